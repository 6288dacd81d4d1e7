#include "bench/fft/library.hpp"

#include <fmt/format.h>

#include <dlfcn.h>

#include <filesystem>
#include <memory>

extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_num_threads();
extern "C" int omp_get_thread_num();

namespace weir::bench {
namespace {

/// The inverse transform's 1 / n rides along, since the loop waits for memory.
template <class Real>
void multiply(Real* __restrict row, const Real* __restrict filter, std::int64_t length) {
  const Real scale = 1 / static_cast<Real>(length);
#pragma clang loop vectorize(enable)
  for (std::int64_t k = 0; k < length; ++k) {
    const Real re = scale * row[2 * k];
    const Real im = scale * row[2 * k + 1];
    row[2 * k] = re * filter[2 * k] - im * filter[2 * k + 1];
    row[2 * k + 1] = re * filter[2 * k + 1] + im * filter[2 * k];
  }
}

template <class Real>
void multiply_rows(const Job& job) {
  const std::int64_t length = job.tested.points();
  share_out(job.tested.batch, job.threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      multiply(static_cast<Real*>(job.output) + 2 * length * row,
               static_cast<const Real*>(job.filter), length);
    }
  });
}

Solver plan_convolution(const Library& peer, const Job& job) {
  Job part = job;
  part.tested.operation = Operation::Forward;
  const Solver forward = peer.plan(part);
  if (!forward.run || forward.time) {
    return {};
  }
  part.tested.operation = Operation::Backward;
  part.input = part.output;
  return {[job, forward, backward = peer.plan(part)] {
    forward.run();
    job.tested.is_single() ? multiply_rows<float>(job) : multiply_rows<double>(job);
    backward.run();
  }};
}

} // namespace

Library with_convolution(const Library& peer) {
  return {peer.version, [peer](const Job& job) {
            return job.tested.operation == Operation::Convolution ? plan_convolution(peer, job)
                                                                  : peer.plan(job);
          }};
}

std::string installed(const std::string& file) {
  std::string path = WEIR_PEERS "/" + file;
  if (!std::filesystem::exists(path)) {
    throw ir::InputError(fmt::format("there is no {}; bench/fft/install_peers makes it", path));
  }
  return path;
}

void* installed_function(const std::string& file, const char* name) {
  void* library = ::dlopen(installed(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw ir::InputError(::dlerror());
  }
  return function;
}

void share_out(std::size_t count, int threads,
               const std::function<void(std::size_t begin, std::size_t end)>& work) {
  if (threads == 1) {
    work(0, count);
    return;
  }
  auto own_part = [&] {
    const std::size_t thread = omp_get_thread_num();
    const std::size_t team = omp_get_num_threads();
    work(count * thread / team, count * (thread + 1) / team);
  };
  GOMP_parallel([](void* data) { (*static_cast<decltype(own_part)*>(data))(); }, &own_part, threads,
                0);
}

} // namespace weir::bench
