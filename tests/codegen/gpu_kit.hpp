// What the tests of GPU lowering ask of a kernel.
#pragma once

#include "tests/codegen/compiled.hpp"

namespace weir::test {

/// CHECKs each schedule on each GPU against the interpreter.
inline void check_on_gpus(std::string_view source, const std::vector<Sizes>& sizes,
                          const std::vector<std::string>& schedules = {"", "Auto()"}) {
  const ir::Program program = parse(source);
  for (const ir::Machine& machine : gpu_machines()) {
    for (const std::string& schedule : schedules) {
      check_compiled(program, schedule, sizes, machine);
    }
  }
}

inline std::vector<Sizes> with_lengths(std::initializer_list<std::int64_t> lengths) {
  std::vector<Sizes> all;
  for (const std::int64_t length : lengths) {
    all.push_back({{"N", length}});
  }
  return all;
}

/// A stand-alone file, without its helpers.
struct GpuText {
  explicit GpuText(std::string_view source, std::string_view schedule = "",
                   const ir::Machine& machine = gpu_machines().front()) {
    const std::string whole = source_of(parse(source), schedule, machine);
    const auto between = [&](std::string_view first, std::string_view last) {
      const std::size_t start = whole.find(first);
      return whole.substr(start, whole.find(last, start) - start);
    };
    kernels = between("static __global__", "} // namespace");
    setup = between("static void setup(", "\n}\n");
    run = between("static void run(", "\n}\n");
  }

  std::string kernels;
  std::string setup;
  std::string run;
};

inline int occurrences(std::string_view word, std::string_view text) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    ++count;
  }
  return count;
}

} // namespace weir::test
