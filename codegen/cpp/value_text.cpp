#include "codegen/cpp/value_text.hpp"

#include "codegen/cpp/masked_moves.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>

namespace weir::codegen::cpp {

using ir::Op;
using loop::Value;
using Kind = Value::Kind;

namespace {

/// How tightly an expression binds. Operators whose order readers forget share the level `Logic`,
/// which takes parentheses around any other operator but a comparison.
enum class Level : std::uint8_t { Choice, Logic, Comparison, Bits, Sum, Product, Prefix, Atom };

struct Text {
  std::string text;
  Level level = Level::Atom;

  std::string at(Level needed) const { return level < needed ? "(" + text + ")" : text; }
};

struct Infix {
  std::string_view symbol;
  Level level;
};

Text float_text(double value, ir::Type type, const Dialect& dialect) {
  const std::string_view suffix = type == ir::Type::Float32 ? "f" : "";
  const Level level = std::signbit(value) ? Level::Prefix : Level::Atom;
  if (!std::isfinite(value)) {
    return {(value < 0 ? "-" : "") + dialect.non_finite(std::abs(value), type), level};
  }
  const std::string digits =
      suffix.empty() ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  const bool is_whole = digits.find_first_of(".e") == std::string::npos;
  return {fmt::format("{}{}{}", digits, is_whole ? ".0" : "", suffix), level};
}

/// The operator for a binary operation, if C++ has one that means the same.
std::optional<Infix> infix_of(const Value& value) {
  const Value& right = value.operands.back();
  const bool cannot_wrap = value.fits || ir::is_float(value.type.element);
  const auto when = [](bool condition, Infix infix) {
    return condition ? std::optional(infix) : std::nullopt;
  };
  const std::string_view symbol = ir::info(value.op).symbol;
  switch (value.op) {
  case Op::Add:
  case Op::Sub:
    return when(cannot_wrap, {symbol, Level::Sum});
  case Op::Mul:
  case Op::Div:
    return when(cannot_wrap, {symbol, Level::Product});
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le:
    return Infix{symbol, Level::Comparison};
  case Op::And:
  case Op::Or:
    return Infix{value.op == Op::And ? "&&" : "||", Level::Logic};
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor:
    return Infix{symbol, Level::Logic};
  case Op::ShiftRight:
    return when(right.kind == Kind::Constant && right.constant.integer() >= 0 &&
                    right.constant.integer() < 8 * std::int64_t{ir::bytes(value.type.element)},
                {symbol, Level::Bits});
  default:
    return std::nullopt;
  }
}

class Printer {
public:
  explicit Printer(Helpers& helpers) : helpers_(&helpers) {}

  Text print(const Value& value) {
    switch (value.kind) {
    case Kind::Constant:
      return constant(value.constant);
    case Kind::Variable:
      return {value.name};
    case Kind::Load:
      if (value.type == loop::Type{ir::Type::Bool}) { // NumPy takes any byte but 0 for true
        return {fmt::format("*(const u8*)&{} != 0", element(value)), Level::Comparison};
      }
      return {value.type.lanes == 1
                  ? element(value)
                  : fmt::format("{}(&{})", helpers_->load(value.type), element(value))};
    case Kind::Address:
      return {fmt::format("reinterpret_cast<i64>(&{})", element(value.operands[0]))};
    case Kind::MaskedLoad:
      return {fmt::format("{}(&{}, {})", masked_load(*helpers_, value.type),
                          element(value.operands[0]), print(value.operands[1]).text)};
    case Kind::Operation:
      return operation(value);
    case Kind::Convert:
      return conversion(value);
    case Kind::Broadcast:
      return call(helpers_->broadcast(value.type), value);
    case Kind::Pack:
      return {fmt::format("{}{{{}}}", helpers_->type(value.type), arguments(value))};
    case Kind::Lane:
      return {fmt::format("{}[{}]", print(value.operands[0]).at(Level::Atom), value.lanes[0])};
    case Kind::Shuffle:
      return {fmt::format("__builtin_shufflevector({}, {})", arguments(value),
                          fmt::join(value.lanes, ", "))};
    case Kind::Rarely:
      return {fmt::format("__builtin_expect({}, 0)", arguments(value))};
    case Kind::Any:
      return call(helpers_->any(value.operands[0].type), value);
    case Kind::FirstWhere:
      return call(helpers_->first_where(value.operands[0].type), value);
    case Kind::ComplexPart:
      break;
    }
    return call(
        helpers_->dialect().complex_part(*helpers_, value.op, value.type.element, value.lanes[0]),
        value);
  }

  std::string element(const Value& load) {
    return fmt::format("{}[{}]", load.name, print(load.operands[0]).text);
  }

private:
  std::string arguments(const Value& value) {
    std::vector<std::string> texts;
    texts.reserve(value.operands.size());
    for (const Value& operand : value.operands) {
      texts.push_back(print(operand).text);
    }
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  Text call(const std::string& function, const Value& value) {
    return {fmt::format("{}({})", function, arguments(value))};
  }

  Text as(loop::Type type, const Text& text) {
    return {fmt::format("({}){}", helpers_->type(type), text.at(Level::Prefix)), Level::Prefix};
  }

  Text constant(const ir::Scalar& value) {
    if (ir::is_float(value.type())) {
      return float_text(value.real(), value.type(), helpers_->dialect());
    }
    if (value.type() == ir::Type::Bool) {
      return {value.truth() ? "true" : "false"};
    }
    const Text number = value.integer() == std::numeric_limits<std::int64_t>::min()
                            ? Text{"-0x7fffffffffffffff - 1", Level::Sum}
                            : Text{fmt::format("{}", value.integer()),
                                   value.integer() < 0 ? Level::Prefix : Level::Atom};
    return value.type() == ir::Type::Int64 ? number : as({value.type()}, number);
  }

  Text conversion(const Value& value) {
    const Value& source = value.operands[0];
    if (ir::is_float(source.type.element) && ir::is_integer(value.type.element)) {
      return call(helpers_->to_integer(source.type, value.type), value);
    }
    if (value.type.lanes == 1) {
      return as(value.type, print(source));
    }
    return {fmt::format("__builtin_convertvector({}, {})", print(source).text,
                        helpers_->type(value.type))};
  }

  /// Restores the type where C++ would have another: `int` for a literal or a narrow integer, and a
  /// type of its own choice for a mask.
  Text retyped(const Value& value, const Text& text) {
    const bool is_narrow = value.type.lanes == 1 && ir::is_integer(value.type.element) &&
                           ir::bytes(value.type.element) < 4;
    const bool is_mask = value.type.lanes > 1 && text.level == Level::Comparison;
    const bool may_be_int = value.op == Op::Select && value.type == loop::Type{ir::Type::Int64};
    return is_narrow || is_mask || may_be_int ? as(value.type, text) : text;
  }

  Text binary(const Value& value, const Infix& infix) {
    const auto side = [&](const Value& operand, bool is_left) {
      // A float meets a vector as it is.
      const bool is_implied = operand.kind == Kind::Broadcast && ir::is_float(operand.type.element);
      const Text text = print(is_implied ? operand.operands[0] : operand);
      if (infix.level >= Level::Sum) {
        return text.at(is_left ? infix.level
                               : static_cast<Level>(static_cast<int>(infix.level) + 1));
      }
      if (value.op == Op::And || value.op == Op::Or) {
        return text.at(is_left && operand.op == value.op ? Level::Logic : Level::Comparison);
      }
      return text.at(infix.level == Level::Comparison ? Level::Sum : Level::Prefix);
    };
    return {fmt::format("{} {} {}", side(value.operands[0], true), infix.symbol,
                        side(value.operands[1], false)),
            infix.level};
  }

  Text operation(const Value& value) {
    const std::vector<Value>& operands = value.operands;
    if (value.op == Op::Select) {
      return retyped(value, {fmt::format("{} ? {} : {}", print(operands[0]).at(Level::Logic),
                                         print(operands[1]).at(Level::Logic),
                                         print(operands[2]).at(Level::Logic)),
                             Level::Choice});
    }
    const bool negates = value.op == Op::Neg && (value.fits || ir::is_float(value.type.element));
    if (negates || value.op == Op::Not || value.op == Op::Invert) {
      const std::string_view sign = value.op == Op::Not ? "!" : ir::info(value.op).symbol;
      return retyped(
          value, {fmt::format("{}{}", sign, print(operands[0]).at(Level::Atom)), Level::Prefix});
    }
    if (const std::optional<Infix> infix = infix_of(value)) {
      return retyped(value, binary(value, *infix));
    }
    return call(helpers_->operation(value.op, value.type), value);
  }

  Helpers* helpers_;
};

} // namespace

std::string value_text(const Value& value, Helpers& helpers) {
  return Printer(helpers).print(value).text;
}

std::string place_text(const Value& place, Helpers& helpers) {
  return place.kind == Kind::Load ? Printer(helpers).element(place) : value_text(place, helpers);
}

} // namespace weir::codegen::cpp
