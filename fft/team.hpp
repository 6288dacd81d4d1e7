// The threads of the process's OpenMP runtime, as plans use them.
#pragma once

#include <cstdint>

namespace weir::fft {

/// How many a run may take here and now, given a plan's option. It is never more than OpenMP's own
/// setting or the number of processors, whichever is larger.
int team_size(int most);

/// Keeps generated code on this thread to a plan's option, for as long as it lives.
class ThreadLimit {
public:
  explicit ThreadLimit(int most);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

private:
  int before_ = 0;
};

namespace detail {
/// The runtime may grant fewer threads.
void run_team(int threads, void (*member)(void* job), void* job);
int own_number();
int granted_threads();
} // namespace detail

/// Calls `work(thread, begin, end)` for equal shares of the numbers below `count`. Short work
/// should capture copies, since each reference that another core follows costs it a cache miss.
template <class Work>
void share_out(std::int64_t count, int threads, const Work& work) {
  if (threads == 1) {
    work(0, 0, count);
    return;
  }
  struct Job {
    std::int64_t count;
    int shares;
    Work work;
  } job{count, threads, work};
  const auto member = [](void* data) {
    const Job& own = *static_cast<const Job*>(data);
    for (int share = detail::own_number(); share < own.shares; share += detail::granted_threads()) {
      own.work(share, own.count * share / own.shares, own.count * (share + 1) / own.shares);
    }
  };
  detail::run_team(threads, member, &job);
}

} // namespace weir::fft
