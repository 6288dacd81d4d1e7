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
void run_team(int threads, void (*work)(const void* context, int thread), const void* context);
}

/// Calls `work(thread, begin, end)` for equal shares of the numbers below `count`.
template <class Work>
void share_out(std::int64_t count, int threads, const Work& work) {
  if (threads == 1) {
    work(0, 0, count);
    return;
  }
  const auto share = [&](int thread) {
    work(thread, count * thread / threads, count * (thread + 1) / threads);
  };
  detail::run_team(
      threads, [](const void* own, int thread) { (*static_cast<decltype(&share)>(own))(thread); },
      &share);
}

} // namespace weir::fft
