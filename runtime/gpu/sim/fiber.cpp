#include "runtime/gpu/sim/fiber.hpp"

// Boost's own fiber class unwinds a stack that is dropped, and compiled kernels cannot be unwound.
#include <boost/context/detail/fcontext.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <string_view>

namespace weir::runtime::gpu::sim {

namespace context = boost::context::detail;

Fiber::Fiber(std::size_t number, std::uint64_t bytes) : mapping_(bytes) {
  const auto guard = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  const std::uint64_t stagger = number % 128 * 448;
  ::mprotect(mapping_.range().data(), guard, PROT_NONE);
  stack_ = {mapping_.range().begin + guard, bytes - guard - stagger};
}

void Fiber::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  other_ = context::make_fcontext(stack_.data() + stack_.bytes, stack_.bytes,
                                  [](context::transfer_t caller) {
                                    auto& self = *static_cast<Fiber*>(caller.data);
                                    self.other_ = caller.fctx;
                                    self.body_(self.argument_);
                                    self.abandon();
                                  });
  resume();
}

void Fiber::resume() {
  other_ = context::jump_fcontext(other_, this).fctx;
}

void Fiber::suspend() {
  other_ = context::jump_fcontext(other_, this).fctx;
}

std::size_t Fiber::fingerprint() const {
  const auto* top = reinterpret_cast<const char*>(stack_.data() + stack_.bytes);
  return std::hash<std::string_view>()({static_cast<const char*>(other_), top});
}

void Fiber::abandon() {
  suspend();
  __builtin_unreachable();
}

} // namespace weir::runtime::gpu::sim
