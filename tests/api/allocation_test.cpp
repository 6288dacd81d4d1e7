#include "tests/support/catch.hpp"

#include <weir/fft.hpp>
#include <weir/weir.hpp>

#include <cstdlib>
#include <new>

namespace {

thread_local int allocations = 0;

} // namespace

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) {
    return memory;
  }
  throw std::bad_alloc();
}

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes == 0 ? 1 : bytes);
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t) noexcept {
  std::free(memory);
}

TEST_CASE("a repeated call allocates nothing") {
  const weir::Kernel kernel = weir::Program::parse("def f(a: float32, x, y: float64[N]):\n"
                                                   "    y += a * x")
                                  .compile();
  const std::vector<double> x(8, 1);
  std::vector<double> y(4);
  const auto allocations_of_calls = [&] {
    const int before = allocations;
    kernel(2, weir::view(x, {4}), weir::view(y));
    kernel(3.0F, weir::view(x, {2}, {4}), weir::view(y, {2}, {2}));
    return allocations - before;
  };
  CHECK(allocations_of_calls() > 0);
  CHECK(allocations_of_calls() == 0);
  CHECK(y == std::vector<double>{10, 4, 10, 4});
}

TEST_CASE("a repeated transform allocates nothing", "[fft]") {
  const weir::fft::Plan plan({3, 60}, WEIR_FLOAT32, {.kind = "r2c"});
  const std::vector<float> x(180, 1);
  std::vector<std::complex<float>> y(93);
  plan(weir::view(x, {3, 60}), weir::view(y, {3, 31}));
  const int before = allocations;
  plan(weir::view(x, {3, 60}), weir::view(y, {3, 31}, {31, 1}));
  CHECK(allocations - before == 0);
  CHECK(y[31].real() == 60);
}
