// Applies a container's layout: where in which real array each part of each element lies.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

class Addressing {
public:
  /// A local scalar stays one; any other container becomes one array of reals, or two.
  Addressing(const ir::Container& container, bool is_local, const ir::Machine& machine,
             Names& names);

  /// Their shapes are the extents in memory, yet their memlets have one index: the offset.
  const std::vector<ir::Container>& arrays() const { return arrays_; }
  /// For each array of a strided parameter, the symbols that the caller gives its strides in.
  const std::vector<std::vector<std::string>>& strides() const { return strides_; }

  /// Part 0 or 1 of the element with these logical indices.
  ir::Expr element(const std::vector<ir::Expr>& indices, int part) const;

private:
  struct Digit {
    ir::Expr index;
    ir::Expr extent;
  };

  /// Outermost first.
  std::vector<Digit> digits(const std::vector<ir::Expr>& indices, int part) const;

  ir::Container container_;
  std::int64_t lanes_;
  bool is_scalar_;
  std::vector<ir::Container> arrays_;
  std::vector<std::vector<std::string>> strides_;
};

} // namespace weir::codegen
