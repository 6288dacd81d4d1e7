// Complex transforms of interleaved lines, whose length has only small factors.
#pragma once

#include "fft/chain/passes.hpp"

namespace weir::fft::chain {

/// In reals.
struct Strides {
  std::int64_t line;
  std::int64_t point;
  /// Whether the array is too large to stay in a core's cache.
  bool is_far = false;
};

/// The memory and the threads of one run.
struct Crew {
  /// For what is as long as a line, and so is shared by the threads that share one.
  std::byte* lines;
  /// The first thread's own memory, which the others' follow.
  std::byte* tiles;
  std::int64_t tile_bytes;
  int threads;
};

struct Rooms {
  Room lines;
  Room tiles;
};

struct CoreProblem {
  dft::Recipe recipe;
  int sign;
  double scale;
  Strides in;
  Strides out;
  /// If not, the arrays may be the same.
  bool is_apart;
  /// The most that a run has.
  std::int64_t lines;
};

/// Whether a core can take such an end as it is.
bool is_direct(const dft::Recipe& recipe, const Strides& strides);

/// How many of these lines a core likes to take together.
std::int64_t lines_in_a_call(const Kit& kit, const dft::Recipe& recipe, std::int64_t lines);

using Step =
    std::function<void(const std::byte* in, std::byte* out, std::int64_t lines, const Crew&)>;

Step core(const Kit& kit, const CoreProblem& problem, Rooms& rooms);

} // namespace weir::fft::chain
