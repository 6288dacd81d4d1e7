#include "ir/format/expr_reader.hpp"

#include "ir/expr_text.hpp"
#include "ir/syntax/parser.hpp"
#include "ir/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace weir::ir {
namespace {

using syntax::Expression;
using Kind = Expression::Kind;

[[noreturn]] void refuse(const Expression& node, std::string_view message) {
  throw InputError(node.location, message);
}

/// Undoes the escapes of `string_literal`.
std::string unescape(const Expression& literal) {
  std::string result;
  for (std::string_view rest = literal.text; !rest.empty();) {
    unsigned char code = 0;
    if (rest.front() != '\\') {
      result += rest.front();
      rest.remove_prefix(1);
    } else if (rest.starts_with("\\\\") || rest.starts_with("\\\"")) {
      result += rest[1];
      rest.remove_prefix(2);
    } else if (rest.starts_with("\\x") && rest.size() >= 4 &&
               std::from_chars(&rest[2], &rest[3] + 1, code, 16).ptr == &rest[3] + 1) {
      result += static_cast<char>(code);
      rest.remove_prefix(4);
    } else {
      refuse(literal, R"(a string may use only the escapes \\, \" and \xNN)");
    }
  }
  return result;
}

/// The constructors hold the rules of typing, and here a breach of them is the input's fault.
template <class Build>
Expr well_formed(const Expression& node, const Build& build) {
  try {
    Expr result = build();
    if (result.depth() > graph_nesting) {
      refuse(node, too_deep_message());
    }
    return result;
  } catch (const InternalError& error) {
    refuse(node, error.what());
  }
}

Expr apply_operator(const Expression& node, std::string_view symbol, std::vector<Expr> operands) {
  if (symbol == ">" || symbol == ">=") {
    return apply_operator(node, symbol == ">" ? "<" : "<=", {operands[1], operands[0]});
  }
  const auto found = std::ranges::find_if(operations(), [&](const OpInfo& row) {
    return row.symbol == symbol && row.arity == std::ssize(operands);
  });
  if (found == operations().end()) {
    refuse(node, fmt::format("'{}' is not an operator of graphs", symbol));
  }
  return well_formed(node, [&] { return ir::apply(found->op, std::move(operands)); });
}

bool is_numpy_attribute(const Expression& node) {
  return node.kind == Kind::Attribute && node.operands[0].kind == Kind::Name &&
         node.operands[0].text == "np";
}

int position_of(const Expression& node) {
  const std::int64_t value = node.number.integer();
  if (node.kind != Kind::Number || node.number.type() != Type::Int64 ||
      value > std::numeric_limits<int>::max()) {
    refuse(node, "expected a line or a column");
  }
  return static_cast<int>(value);
}

class Reader {
public:
  Reader(const Names& names, Location where) : names_(&names), where_(std::move(where)) {}

  Expr read(const Expression& node) const {
    return well_formed(node, [&] { return build(node); });
  }

private:
  Expr build(const Expression& node) const {
    switch (node.kind) {
    case Kind::Number:
      return constant(node.number);
    case Kind::Attribute:
      return special_number(node);
    case Kind::Name:
      return named(node, {});
    case Kind::Subscript:
      return element(node);
    case Kind::Call:
      return call(node);
    case Kind::Unary:
      return unary(node);
    case Kind::Binary:
    case Kind::Comparison:
    case Kind::Logical:
      return chain(node);
    case Kind::Conditional:
      return ir::apply(Op::Select, read_all(node.operands));
    default:
      refuse(node, "this is not an expression of graphs");
    }
  }

  std::vector<Expr> read_all(std::span<const Expression> nodes) const {
    std::vector<Expr> result;
    result.reserve(nodes.size());
    for (const Expression& node : nodes) {
      result.push_back(read(node));
    }
    return result;
  }

  static Expr special_number(const Expression& node) {
    if (!is_numpy_attribute(node) || (node.text != "nan" && node.text != "inf")) {
      refuse(node, "the only attributes are np.nan and np.inf");
    }
    using Limits = std::numeric_limits<double>;
    return constant(node.text == "nan" ? Limits::quiet_NaN() : Limits::infinity(), Type::Float64);
  }

  Expr named(const Expression& node, std::vector<Expr> indices) const {
    if (node.kind != Kind::Name) {
      refuse(node, "expected a container's name");
    }
    const auto found = names_->find(node.text);
    if (found == names_->end()) {
      refuse(node, fmt::format("{} is not declared", node.text));
    }
    if (found->second.op() == Op::Memlet) {
      return memlet(node.text, found->second.type(), std::move(indices), where_);
    }
    if (!indices.empty()) {
      refuse(node, fmt::format("{} is not a container", node.text));
    }
    return found->second;
  }

  Expr element(const Expression& node) const {
    const Expression& index = node.operands[1];
    return named(node.operands[0],
                 index.kind == Kind::Tuple ? read_all(index.operands) : std::vector{read(index)});
  }

  Expr unary(const Expression& node) const {
    const Expression& operand = node.operands[0];
    // The magnitude of the least int64 is itself too large for one.
    const bool is_wide = node.text == "-" && operand.kind == Kind::Number &&
                         operand.number == Scalar::of_real(0x1p63, Type::UInt64);
    return apply_operator(node, node.text,
                          {is_wide ? cast(Type::Int64, read(operand)) : read(operand)});
  }

  Expr chain(const Expression& node) const {
    if (node.kind == Kind::Comparison && node.operands.size() > 2) {
      refuse(node, "comparisons do not chain in a graph; join them with 'and'");
    }
    Expr result = read(node.operands[0]);
    for (std::size_t next = 1; next < node.operands.size(); ++next) {
      const std::string& symbol = node.kind == Kind::Logical ? node.text : node.operators[next - 1];
      result = apply_operator(node, symbol, {result, read(node.operands[next])});
    }
    return result;
  }

  Expr call(const Expression& node) const {
    const Expression& callee = node.operands[0];
    const auto arguments = std::span(node.operands).subspan(1);
    if (callee.kind != Kind::Name && !is_numpy_attribute(callee)) {
      refuse(node, "expected the name of a function or a type");
    }
    if (callee.text == "checked") {
      return check(node, arguments);
    }
    if (const std::optional<Type> type = type_named(callee.text)) {
      if (arguments.size() != 1) {
        refuse(node, fmt::format("{} takes one argument", callee.text));
      }
      return cast(*type, read(arguments[0]));
    }
    const auto found = std::ranges::find_if(operations(), [&](const OpInfo& row) {
      return row.name == callee.text || function_name(row.op) == callee.text;
    });
    if (found == operations().end()) {
      refuse(node, fmt::format("{} is not a function", callee.text));
    }
    return ir::apply(found->op, read_all(arguments));
  }

  Expr check(const Expression& node, std::span<const Expression> arguments) const {
    if (arguments.size() != 5 || arguments[2].kind != Kind::String) {
      refuse(node, "expected checked(index, extent, \"subject\", line, column)");
    }
    const int line = position_of(arguments[3]);
    return checked(read(arguments[0]), read(arguments[1]), unescape(arguments[2]),
                   {line == 0 ? nullptr : where_.file, line, position_of(arguments[4])});
  }

  const Names* names_;
  Location where_;
};

Expression parse(std::string_view text) {
  return syntax::parse_expression({"expression", std::string(text)});
}

} // namespace

Expr read_expr(std::string_view text, const Names& names, const Location& where) {
  return Reader(names, where).read(parse(text));
}

Wcr read_wcr(std::string_view text, Type type) {
  const Expression lambda = parse(text);
  if (lambda.kind != Kind::Lambda || lambda.operands.size() != 3 ||
      lambda.operands[0].text == lambda.operands[1].text) {
    refuse(lambda, "expected 'lambda a, b: ...'");
  }
  const Names names{{lambda.operands[0].text, symbol("a", type)},
                    {lambda.operands[1].text, symbol("b", type)}};
  return {Reader(names, {}).read(lambda.operands[2])};
}

} // namespace weir::ir
