// Applies layouts, splits complex numbers and spells updates out.
#pragma once

#include "codegen/passes/addressing.hpp"

namespace weir::codegen {

/// In what it returns, containers are real, and memlets have an offset or, for a scalar, no index.
/// Only contended updates keep their Wcr. Those of complex numbers, other than sums, must change
/// both parts at once, so their target and value are each a `complex(re, im)`. So is what is pushed
/// to a complex stream, which keeps its type.
class Flattener {
public:
  Flattener(const ir::Machine& machine, Names& names) : machine_(&machine), names_(&names) {}

  /// Declares a parameter, a result or a constant.
  const Addressing& declare(const ir::Container& container);
  /// The real symbols that stand for a scalar parameter.
  const std::vector<ir::Expr>& declare_symbol(const ir::Container& parameter);

  ir::Block flatten(const ir::Block& block);

private:
  const Addressing& declare(const ir::Container& container, bool is_local);
  ir::Expr leaf(const ir::Expr& expr, int part) const;

  const ir::Machine* machine_;
  Names* names_;
  std::map<std::string, Addressing> containers_;
  std::map<std::string, std::vector<ir::Expr>> symbols_;
};

} // namespace weir::codegen
