// Reads DaCe's memlet lines: `a << A[i]` and `b >> B(volume, resolution)[j]`.
#pragma once

#include "ir/syntax/walk.hpp"

namespace weir::frontend {

namespace syntax = ir::syntax;
using syntax::NameSet;

/// Gives the dotted path that a name, or a call of it, stands for, such as "weir.map".
using PathOf = std::function<std::string(const syntax::Expression&)>;

struct MemletLine {
  bool is_output = false;
  syntax::Expression connector{};
  /// Without the volume and the resolution: `B[j]`.
  syntax::Expression place{};
  /// Its volume is not known, so every assignment moves data.
  bool is_dynamic = false;
  std::optional<syntax::Expression> resolution{};
};

/// Whether the statement is a shift whose result is dropped.
bool is_memlet(const syntax::Statement& statement);
/// Removes the memlet lines, also those in branches and loops, and returns them in their order.
std::vector<MemletLine> take_memlets(syntax::Suite& suite, const PathOf& path_of);

} // namespace weir::frontend
