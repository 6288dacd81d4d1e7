// What all the rules of one derivation share: its names, its tables and the ranges of its indices.
#pragma once

#include "transforms/dft/lines.hpp"

#include <unordered_map>

namespace weir::transforms::dft {

using Indices = std::vector<ir::Expr>;
using Formula = std::function<ir::Expr(const Indices&)>;

class Builder {
public:
  Builder(ir::Program& program, std::string stem, ir::Location where);

  void reserve(const std::string& name) { last_suffix_.emplace(name, 1); }
  std::string fresh(std::string_view hint);
  /// A dimension with a new symbol.
  Span span(std::string_view hint, const ir::Expr& extent);

  ir::Node node(ir::Node::Kind kind) const { return {std::move(kind), where_}; }
  ir::Container container(std::string_view hint, ir::Type type, Indices shape = {});
  /// A map over the span, with that very symbol.
  ir::Block map(const Span& span, ir::Block body,
                ir::LoopSchedule schedule = {ir::Placement::Sequential}) const;
  /// A sequential loop, likewise.
  ir::Block loop(const Span& span, ir::Block body) const;
  /// Maps that store the formula in every element.
  ir::Block fill(const ir::Container& array, const Formula& formula, ir::Placement outermost);

  /// The constant that `key` identifies. The first time, it is declared like `model`, and the
  /// setup gets what `compute` returns.
  ir::Container table(const std::string& key, ir::Container model,
                      const std::function<ir::Block(const ir::Container&)>& compute);
  ir::Container table(const std::string& key, ir::Container model, const Formula& formula);

  /// Simplifies indices, and decides the comparisons that the ranges of the spans decide. So zero
  /// padding becomes known zeros, and the results that truncation drops are never computed.
  ir::Expr settle(const ir::Expr& expr) const;

private:
  ir::Program* program_;
  std::string stem_;
  ir::Location where_;
  std::unordered_map<std::string, int> last_suffix_;
  std::unordered_map<std::string, std::int64_t> extents_;
  std::map<std::string, ir::Container> tables_;
};

inline ir::Expr element(const ir::Container& array, Indices indices) {
  return memlet(array.name, array.type, std::move(indices));
}

} // namespace weir::transforms::dft
