// The straight-line code at the bottom of a nest, and the ends through which data reaches it.
#pragma once

#include "transforms/dft/builder.hpp"

namespace weir::transforms::dft {

/// Where a transform finds its input.
struct Source {
  Read at;
  /// Elsewhere there is no line, and the values are zeros.
  ir::Expr guard = ir::boolean(true);
  /// How many neighbours to move at once, so that lowering can transpose them. More than 1 says
  /// that they are adjacent in memory, while the lanes are not.
  std::int64_t run = 1;
  /// Whether `at` gives elements of a buffer, which may be overwritten once they have been read.
  bool is_scratch = false;

  /// Elements `first`, `first + stride`, ...
  Source slice(const ir::Expr& first, const ir::Expr& stride) const;
};

/// Where it leaves its results.
struct Sink {
  std::function<std::vector<Store>(const ir::Expr& k, const ir::Expr& value)> put;
  std::int64_t run = 1;
  bool is_scratch = false;
  std::optional<Home> home{};

  Sink slice(const ir::Expr& first, const ir::Expr& stride) const;
  Sink guarded(const ir::Expr& guard) const;
  /// Passes each result through a function first.
  Sink after(std::function<ir::Expr(const ir::Expr& k, const ir::Expr& value)> change) const;
};

/// The two ends of a buffer.
Source source_of(Read place);
Sink sink_of(const Read& place);

Sink sink_of(const Put& put);

class Statements {
public:
  explicit Statements(Builder& builder) : builder_(&builder) {}

  /// A variable with this value, which may be assigned again.
  ir::Expr variable(const ir::Expr& value);
  /// The value, computed once.
  ir::Expr keep(const ir::Expr& value);
  /// Reads all in one tasklet.
  std::vector<ir::Expr> load(std::vector<ir::Expr> values, const ir::Expr& guard);
  /// Neighbours with one guard share a tasklet.
  void store(const std::vector<Store>& stores);
  void add(const ir::Block& block);

  Builder& builder() const { return *builder_; }
  const ir::Block& block() const { return block_; }

private:
  ir::Expr declare(ir::Type type);
  void emit(std::vector<ir::Write> writes, const ir::Expr& guard);

  Builder* builder_;
  ir::Block block_;
};

} // namespace weir::transforms::dft
