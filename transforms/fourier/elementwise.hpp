// Element-wise work as writes that happen at once, so that it can join a transform's ends.
#pragma once

#include "transforms/motion/inverse.hpp"

namespace weir::transforms::fourier {

/// A write that happens only where its guard holds.
struct Output {
  ir::Write write;
  ir::Expr guard = ir::boolean(true);
};

/// Their values are all evaluated before any is written.
using Outputs = std::vector<Output>;

/// What comes of `earlier`, and then of the `later` writes where the guard holds. There is none if
/// those read a container that the earlier write, other than just what one of them stores.
std::optional<Outputs> followed_by(Outputs earlier, std::vector<ir::Write> later,
                                   const ir::Expr& guard, const ir::Context& context);

/// A perfect nest of maps around a few tasklets that cannot fault.
struct Elementwise {
  ir::Cursor nest;
  ir::Cursor tasklet; // the first
  /// Those of one iteration, with the values of its own scalars in their places.
  std::vector<ir::Write> writes;

  std::optional<Inverse> inverse(const ir::Expr& memlet) const {
    return Inverse::of(memlet, tasklet, nest.depth());
  }
};

std::optional<Elementwise> as_elementwise(const ir::Cursor& nest);

/// Rebuilds a write with its target and its value passed through `rule`.
ir::Write map_write(const ir::Write& write, const std::function<ir::Expr(const ir::Expr&)>& rule);

/// With `image` in place of each occurrence of `part`.
ir::Expr replace(const ir::Expr& expr, const ir::Expr& part, const ir::Expr& image);

/// A transform's code repeats its formulas for each input of a butterfly, so they must stay small.
inline constexpr std::size_t largest_formula = 256;

} // namespace weir::transforms::fourier
