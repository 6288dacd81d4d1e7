#include "fft/team.hpp"

#include "runtime/host.hpp"
#include "runtime/openmp.hpp"

#include <algorithm>

namespace weir::fft {
namespace {

template <class Signature>
Signature* entry(const char* name) {
  return reinterpret_cast<Signature*>(runtime::host_symbol(name));
}

struct OpenMp {
  void (*parallel)(void (*)(void*), void*, unsigned, unsigned) =
      entry<void(void (*)(void*), void*, unsigned, unsigned)>("GOMP_parallel");
  int (*in_parallel)() = entry<int()>("omp_in_parallel");
  int (*most_threads)() = entry<int()>("omp_get_max_threads");
  void (*set_most_threads)(int) = entry<void(int)>("omp_set_num_threads");
  int processors = entry<int()>("omp_get_num_procs")();
  int (*threads)() = entry<int()>("omp_get_num_threads");
  int (*thread)() = entry<int()>("omp_get_thread_num");
};

const OpenMp& openmp() {
  static const OpenMp entries;
  return entries;
}

} // namespace

int team_size(int most) {
  if (most == 1 || openmp().in_parallel() != 0 || runtime::is_forked()) {
    return 1;
  }
  const int usual = openmp().most_threads();
  return most > 0 ? std::min(most, std::max(usual, openmp().processors)) : usual;
}

ThreadLimit::ThreadLimit(int most) {
  if (most > 1 && most != openmp().most_threads()) {
    before_ = openmp().most_threads();
    openmp().set_most_threads(team_size(most));
  }
}

ThreadLimit::~ThreadLimit() {
  if (before_ > 0) {
    openmp().set_most_threads(before_);
  }
}

void detail::run_team(int threads, void (*member)(void*), void* job) {
  openmp().parallel(member, job, threads, 0);
}

int detail::own_number() {
  return openmp().thread();
}

int detail::granted_threads() {
  return openmp().threads();
}

} // namespace weir::fft
