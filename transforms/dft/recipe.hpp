// The choices that turn some lines into loops: which rules apply, and with which factors.
#pragma once

#include "transforms/dft/lines.hpp"
#include "transforms/step.hpp"

namespace weir::transforms::dft {

using Radices = std::vector<std::int64_t>;

/// How a complex transform becomes one whose length has only small factors.
enum class Detour : std::uint8_t { None, Rader, Bluestein };

struct Recipe {
  Detour detour = Detour::None;
  /// The first factor of a four-step transform, whose lanes run along a line. Without one, each
  /// lane takes a line of its own.
  Radices columns{};
  /// With `columns`, these multiply to the length of the innermost complex transform.
  Radices radices{};
  /// Of a vector, or on a GPU the lines that a block takes.
  int lanes = 1;
  /// The neighbouring vectors that go through the passes together.
  int vectors = 1;
  bool for_gpu = false;
  /// For work so short that threads would slow it.
  bool is_serial = false;

  bool operator==(const Recipe&) const = default;
};

/// A good recipe, chosen quickly and by rule. It calls none of the lines' formulas.
Recipe estimate(const Lines& lines, const ir::Machine& machine);

/// Throws Refusal unless the recipe can compute this transform.
void require_fit(const Recipe& recipe, const Transform& transform);

/// `Dft(subject, radices=(8, 16), lanes=8)`.
Call to_call(const Value& subject, const Recipe& recipe);
/// From the call's keywords. Throws Refusal.
Recipe recipe_of(const Call& call);

} // namespace weir::transforms::dft
