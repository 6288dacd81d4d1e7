// A stack of its own for a GPU thread, which can then wait in the middle of a kernel.
#pragma once

#include "runtime/gpu/sim/memory.hpp"

namespace weir::runtime::gpu::sim {

class Fiber {
public:
  /// Fibers with different numbers keep their frames in different sets of the CPU's cache.
  Fiber(std::size_t number, std::uint64_t bytes);

  /// Runs `body`, which must not throw, until it returns or suspends. Whatever the fiber was in
  /// the middle of is dropped, with no destructor called.
  void start(void (*body)(void*), void* argument);
  void resume();
  /// From within, returns to the caller of `start` or `resume`.
  void suspend();
  /// The same, for good.
  [[noreturn]] void abandon();

  /// As it was made with, of which the stack has nearly all.
  std::uint64_t bytes() const { return mapping_.range().bytes; }
  Range stack() const { return stack_; }
  /// A hash of the frames and registers of a suspended fiber.
  std::size_t fingerprint() const;

private:
  Mapping mapping_;
  Range stack_;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  /// Whichever side is not running.
  void* other_ = nullptr;
};

} // namespace weir::runtime::gpu::sim
