// Letting go of Python's global lock.
#pragma once

#include "api/python/python.hpp"

#include <unistd.h>

#include <utility>

namespace weir::python {

/// This thread holds the lock before this exists, and again after.
class Lock {
public:
  Lock() = default;
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { acquire(); }

  void release() { thread_ = PyEval_SaveThread(); }

  void acquire() noexcept {
    try {
      if (thread_ != nullptr) {
        PyEval_RestoreThread(std::exchange(thread_, nullptr));
      }
    } catch (...) {
      // Python is ending, and stops a daemon thread by unwinding it. The destructors on its stack
      // would touch objects without the lock, so it waits here for the process to end.
      for (;;) {
        ::pause();
      }
    }
  }

private:
  PyThreadState* thread_ = nullptr;
};

/// Other threads run for as long as it lives.
class Unlocked {
public:
  Unlocked() { lock_.release(); }

private:
  Lock lock_;
};

} // namespace weir::python
