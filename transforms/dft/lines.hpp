// A batch of one-dimensional transforms, whose ends are formulas rather than arrays. That is how
// element-wise work joins the first and the last pass.
#pragma once

#include "ir/graph.hpp"
#include "transforms/dft/kind.hpp"

namespace weir::transforms::dft {

/// One dimension of a map: the symbol `index` runs from 0 up to `extent`.
struct Span {
  ir::Expr index;
  ir::Expr extent;
};

/// Writes that happen only where the guard holds.
struct Store {
  std::vector<ir::Write> writes;
  ir::Expr guard = ir::boolean(true);
};

/// Element j of a line. Zero padding is a Select.
using Read = std::function<ir::Expr(const ir::Expr& j)>;
/// What becomes of result k. Truncation is a guard.
using Put = std::function<Store(const ir::Expr& k, const ir::Expr& value)>;

/// The plain elements that a line's results end up in, where they may hold other values until then.
struct Home {
  Read at;
  Put put;
};

struct Transform {
  Kind kind = Kind::Forward;
  std::int64_t length = 1;
  /// Weighs the ends of a cosine or sine transform as scipy.fft's `orthogonalize` does.
  bool orthogonal = false;
};

/// A further transform, of what `between` makes of each result of the one before. It has the same
/// length, and reads as many elements as that one writes.
struct Sequel {
  std::function<ir::Expr(const ir::Expr& k, const ir::Expr& value)> between;
  Kind kind = Kind::Backward;
};

/// A line is read whole before any of it is written, but no line may write what another reads.
struct Lines {
  /// Float32 or Float64. Every value passed has this type or its complex one, as the kinds say.
  ir::Type precision = ir::Type::Float64;
  Transform transform{};
  std::vector<Sequel> sequels{};
  /// Outermost first. The formulas may mention these symbols, which the program does not declare.
  std::vector<Span> batch{};
  Read read{};
  Put put{};
  /// Only if `read` touches none of it. It spares a long transform its workspace.
  std::optional<Home> home{};
  /// Whether the elements of a line lie closer together in memory than the lines do.
  bool reads_rows = true;
  bool writes_rows = true;
  /// Whether real and imaginary parts alternate in memory, where the ends are complex.
  bool is_interleaved = true;
  /// False inside a map, whose iterations have the threads already.
  bool may_thread = true;
};

} // namespace weir::transforms::dft
