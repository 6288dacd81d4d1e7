#include "ir/expr_text.hpp"

#include "ir/expr.hpp"
#include "ir/syntax/precedence.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

namespace weir::ir {
namespace {

using syntax::Precedence;

bool starts_with_minus(const Scalar& value) {
  return (value.type() == Type::Int64 && value.integer() < 0) ||
         (value.type() == Type::Float64 && std::signbit(value.real()));
}

Precedence precedence(const Expr& expr) {
  switch (expr.op()) {
  case Op::Constant:
    return starts_with_minus(expr.value()) ? Precedence::Unary : Precedence::Atom;
  case Op::Select:
    return Precedence::Conditional;
  case Op::Or:
    return Precedence::Or;
  case Op::And:
    return Precedence::And;
  case Op::Not:
    return Precedence::Not;
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le:
    return Precedence::Comparison;
  case Op::BitOr:
    return Precedence::BitOr;
  case Op::BitXor:
    return Precedence::BitXor;
  case Op::BitAnd:
    return Precedence::BitAnd;
  case Op::ShiftLeft:
  case Op::ShiftRight:
    return Precedence::Shift;
  case Op::Add:
  case Op::Sub:
    return Precedence::Sum;
  case Op::Mul:
  case Op::Div:
  case Op::FloorDiv:
  case Op::Mod:
    return Precedence::Product;
  case Op::Neg:
  case Op::Invert:
    return Precedence::Unary;
  case Op::Pow:
    return Precedence::Power;
  default:
    return Precedence::Atom;
  }
}

/// The fewest digits that read back as `value`, by way of a float64.
std::string shortest_digits(double value, Type type) {
  if (type == Type::Float32) {
    const auto single = static_cast<float>(value);
    std::string digits = fmt::format("{}", single);
    if (static_cast<float>(std::strtod(digits.c_str(), nullptr)) == single) {
      return digits;
    }
  }
  return fmt::format("{}", value);
}

std::string float_literal(double value, Type type) {
  if (!std::isfinite(value)) {
    return fmt::format("{}np.{}", std::signbit(value) ? "-" : "",
                       std::isnan(value) ? "nan" : "inf");
  }
  const std::string digits = shortest_digits(value, type);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

/// The value as a Python number, which has the widest type of its kind.
std::string literal(const Scalar& value) {
  const Type type = value.type();
  if (type == Type::Bool) {
    return value.truth() ? "True" : "False";
  }
  if (is_unsigned(type)) {
    return fmt::to_string(static_cast<std::uint64_t>(value.integer()));
  }
  if (is_signed(type)) {
    return fmt::to_string(value.integer());
  }
  if (is_float(type)) {
    return float_literal(value.real(), type);
  }
  return fmt::format("complex({}, {})", float_literal(value.complex().real(), real_type(type)),
                     float_literal(value.complex().imag(), real_type(type)));
}

std::string constant_text(const Scalar& value) {
  const Type type = value.type();
  const bool is_widest = type == Type::Bool || type == Type::Int64 || type == Type::Float64 ||
                         type == Type::Complex128;
  return is_widest ? literal(value) : fmt::format("{}({})", name(type), literal(value));
}

class Printer {
public:
  std::string take() { return std::move(text_); }

  /// Adds parentheses if the expression binds more loosely than `needed`.
  void print(const Expr& expr, Precedence needed = Precedence::Conditional) {
    const Precedence level = precedence(expr);
    text_ += level < needed ? "(" : "";
    if (level == Precedence::Atom || expr.op() == Op::Constant) {
      atom(expr);
    } else {
      operation(expr, level);
    }
    text_ += level < needed ? ")" : "";
  }

private:
  void atom(const Expr& expr) {
    switch (expr.op()) {
    case Op::Constant:
      text_ += constant_text(expr.value());
      break;
    case Op::Symbol:
    case Op::Memlet:
      text_ += expr.name();
      if (!expr.operands().empty()) {
        list("[", expr, "]");
      }
      break;
    case Op::Checked:
      list("checked(", expr,
           fmt::format(", {}, {}, {})", string_literal(expr.name()), expr.location().line,
                       expr.location().column));
      break;
    default:
      text_ += expr.op() == Op::Cast ? name(expr.type()) : function_name(expr.op());
      list("(", expr, ")");
    }
  }

  void operation(const Expr& expr, Precedence level) {
    if (expr.op() == Op::Select) {
      print(expr[1], tighter(level));
      text_ += " if ";
      print(expr[0], tighter(level));
      text_ += " else ";
      print(expr[2], level);
    } else if (expr.operands().size() == 1) {
      text_ += info(expr.op()).symbol;
      text_ += expr.op() == Op::Not ? " " : "";
      print(expr[0], level);
    } else {
      // Comparisons would chain, and a power groups to the right.
      const bool groups_left = level != Precedence::Comparison && level != Precedence::Power;
      print(expr[0], groups_left ? level : tighter(level));
      text_ += fmt::format(" {} ", info(expr.op()).symbol);
      print(expr[1], level == Precedence::Power ? Precedence::Unary : tighter(level));
    }
  }

  void list(std::string_view open, const Expr& expr, std::string_view close) {
    std::string_view separator = open;
    for (const Expr& operand : expr.operands()) {
      text_ += separator;
      print(operand);
      separator = ", ";
    }
    text_ += close;
  }

  std::string text_;
};

} // namespace

std::string_view function_name(Op op) {
  switch (op) {
  case Op::Min:
    return "min";
  case Op::Max:
    return "max";
  case Op::Abs:
    return "abs";
  case Op::Conj:
    return "conj";
  default:
    return info(op).name;
  }
}

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      result += fmt::format("\\x{:02x}", static_cast<int>(byte));
      continue;
    }
    result += byte == '"' || byte == '\\' ? "\\" : "";
    result += byte;
  }
  return result + '"';
}

std::string to_string(const Expr& expr) {
  Printer printer;
  printer.print(expr);
  return printer.take();
}

} // namespace weir::ir
