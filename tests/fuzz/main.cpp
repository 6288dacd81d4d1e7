// Feeds the reader that WEIR_FUZZ_READER names. Without libFuzzer, the arguments are files to feed
// it, and it prints each that is refused.
#include "ir/diagnostic.hpp"
#include "runtime/files.hpp"
#include "runtime/host.hpp"
#include "tests/fuzz/mutator.hpp"
#include "tests/fuzz/readers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::test {
namespace {

const Reader& chosen_reader() {
  const std::string name = runtime::environment("WEIR_FUZZ_READER");
  const auto found = std::ranges::find(readers(), name, &Reader::name);
  ir::ensure(found != readers().end(),
             "WEIR_FUZZ_READER must be kernel, schedule, graph, npy or plan");
  return *found;
}

/// Gives the refusal, if there is one.
std::string feed(std::string_view bytes) {
  static const Reader& reader = chosen_reader();
  try {
    reader.read(bytes);
    return "";
  } catch (const ir::InputError& error) {
    return error.what();
  }
}

} // namespace
} // namespace weir::test

#ifdef WEIR_HAS_LIBFUZZER
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weir::test::feed({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  static std::string previous;
  weir::test::Random random(seed);
  if (random.chance(20)) {
    return LLVMFuzzerMutate(data, size, most);
  }
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::string changed = mutated(text, previous, random);
  if (random.chance(10)) {
    previous = text;
  }
  return changed.copy(reinterpret_cast<char*>(data), most);
}
#else
// NOLINTNEXTLINE(bugprone-exception-escape): a bug is to end the process, as under libFuzzer
int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, count).subspan(1)) {
    const std::string refusal = weir::test::feed(weir::runtime::read_file(path));
    if (!refusal.empty()) {
      fmt::print("{}: {}\n", path, refusal.substr(0, refusal.find('\n')));
    }
  }
}
#endif
