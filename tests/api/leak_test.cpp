// Compiling and dropping kernels leaves nothing behind. WEIR_LEAK_CYCLES asks for more cycles.
#include "tests/runtime/sandbox.hpp"

#include <weir/fft.hpp>
#include <weir/weir.hpp>

#include <malloc.h>

#include <fstream>
#include <iostream>

namespace weir::test {
namespace {

struct Holdings {
  std::int64_t heap_bytes = 0;
  std::int64_t code_bytes = 0;
  std::int64_t descriptors = 0;
};

Holdings holdings() {
  const auto heap = ::mallinfo2();
  Holdings now{.heap_bytes = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
               .descriptors = std::ssize(files_in("/proc/self/fd"))};
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::size_t dash = 0;
    const std::uint64_t begin = std::stoull(line, &dash, 16);
    const std::uint64_t end = std::stoull(line.substr(dash + 1), nullptr, 16);
    now.code_bytes += line.find(" r-x") != std::string::npos ? std::int64_t(end - begin) : 0;
  }
  return now;
}

/// Every cycle has a kernel of its own, so that none is found in the cache.
void cycle(int number) {
  const std::string source = "def k(x: float64[N]):\n    return x[0] + " + std::to_string(number);
  const std::vector<double> x{1, 2};
  REQUIRE(Program::parse(source).compile()(view(x))[0].value<double>() == 1 + number);
  REQUIRE_THROWS_AS(Program::parse(source + " + missing"), Error);
  fft::Plan({2 + number % 20}, WEIR_COMPLEX128);
}

TEST_CASE("compiling and dropping kernels leaks nothing", "[leaks]") {
  constexpr int warm_up = 40;
  const char* asked = std::getenv("WEIR_LEAK_CYCLES");
  const int cycles = asked == nullptr ? 200 : std::stoi(asked);
  const ScopedVariable small_cache("WEIR_CACHE_MIB", "1");
  std::string folder = std::filesystem::temp_directory_path() / "weir-leaks-XXXXXX";
  const ScopedVariable cache("WEIR_CACHE_DIR", ::mkdtemp(folder.data()));
  for (int number = 0; number < warm_up; ++number) {
    cycle(number);
  }
  const Holdings before = holdings();
  for (int number = warm_up; number < warm_up + cycles; ++number) {
    cycle(number);
  }
  const Holdings after = holdings();
  std::filesystem::remove_all(folder);
  std::cout << cycles << " cycles: the heap grew by " << after.heap_bytes - before.heap_bytes
            << " bytes\n";
  // The allocator's caches count as in use.
  CHECK(after.heap_bytes - before.heap_bytes < 64 << 10);
  CHECK(after.code_bytes == before.code_bytes);
  CHECK(after.descriptors == before.descriptors);
}

} // namespace
} // namespace weir::test
