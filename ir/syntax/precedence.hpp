// How tightly Python's operators bind, for reading expressions and for writing them.
#pragma once

#include <cstdint>

namespace weir::ir::syntax {

/// Loosest first.
enum class Precedence : std::uint8_t {
  Conditional,
  Or,
  And,
  Not,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Unary,
  Power,
  Atom,
};

constexpr Precedence tighter(Precedence level) {
  return static_cast<Precedence>(static_cast<int>(level) + 1);
}

} // namespace weir::ir::syntax
