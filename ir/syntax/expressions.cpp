// The grammar of expressions, by precedence climbing.
#include "ir/limits.hpp"
#include "ir/syntax/precedence.hpp"
#include "ir/syntax/token_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <utility>

namespace weir::ir::syntax {
namespace {

using Kind = Expression::Kind;

constexpr std::array<std::pair<std::string_view, Precedence>, 24> infix_operators{{
    {"or", Precedence::Or},         {"and", Precedence::And},        {"<", Precedence::Comparison},
    {">", Precedence::Comparison},  {"<=", Precedence::Comparison},  {">=", Precedence::Comparison},
    {"==", Precedence::Comparison}, {"!=", Precedence::Comparison},  {"in", Precedence::Comparison},
    {"is", Precedence::Comparison}, {"not", Precedence::Comparison}, {"|", Precedence::BitOr},
    {"^", Precedence::BitXor},      {"&", Precedence::BitAnd},       {"<<", Precedence::Shift},
    {">>", Precedence::Shift},      {"+", Precedence::Sum},          {"-", Precedence::Sum},
    {"*", Precedence::Product},     {"/", Precedence::Product},      {"//", Precedence::Product},
    {"%", Precedence::Product},     {"@", Precedence::Product},      {"**", Precedence::Power},
}};

Expression unsupported(Location where, std::string description) {
  return {Kind::Unsupported, std::move(where), std::move(description)};
}

Expression number(Location where, const Scalar& value) {
  return {.kind = Kind::Number, .location = std::move(where), .number = value};
}

double parse_real(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) {
    return value;
  }
  const bool has_exponent = text.find_first_of("eE") != std::string_view::npos;
  const bool tiny = has_exponent ? text.find('-') != std::string_view::npos : text.front() < '1';
  return tiny ? 0 : std::numeric_limits<double>::infinity();
}

Expression parse_integer(const Location& where, std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value, base);
  if (error == std::errc::result_out_of_range) {
    return unsupported(where, "an integer of more than 64 bits");
  }
  if (error != std::errc{} || end != last || (base == 10 && value > 0 && digits.front() == '0')) {
    throw InputError(where, "invalid number");
  }
  const auto bits = std::bit_cast<std::int64_t>(value);
  return number(where, Scalar::of_integer(bits, bits < 0 ? Type::UInt64 : Type::Int64));
}

Expression parse_number(const Location& where, std::string text) {
  std::erase(text, '_');
  const std::size_t prefix = std::string_view("xXoObB").find(text[1]);
  if (prefix != std::string_view::npos) {
    return parse_integer(where, text.substr(2), std::array{16, 8, 2}.at(prefix / 2));
  }
  if (text.back() == 'j' || text.back() == 'J') {
    return number(where, Scalar::of_complex({0, parse_real(text)}));
  }
  if (text.find_first_of(".eE") != std::string::npos) {
    return number(where, Scalar::of_real(parse_real(text)));
  }
  return parse_integer(where, text, 10);
}

/// Makes `operand` the first operand of a new node in its own place.
void wrap(Expression& operand, Kind kind, std::string text = {}) {
  Expression outer{kind, operand.location, std::move(text)};
  outer.operands.push_back(std::move(operand));
  operand = std::move(outer);
}

class ExpressionParser {
public:
  explicit ExpressionParser(TokenReader& in) : in_(in) {}

  Expression expression(Precedence level = Precedence::Conditional) {
    const std::size_t outer = depth_;
    descend();
    Expression result = prefixed(level);
    for (auto found = infix(); found && *found >= level; found = infix()) {
      chain(result, *found);
    }
    if (level == Precedence::Conditional) {
      test_suffix(result);
    }
    depth_ = outer;
    return result;
  }

  /// A tuple if there is a comma.
  Expression sequence(Precedence level) {
    Expression result = element(level);
    if (in_.at(",")) {
      wrap(result, Kind::Tuple);
      while (in_.accept(",") && at_expression(in_)) {
        result.operands.push_back(element(level));
      }
    }
    return result;
  }

private:
  void descend() {
    if (depth_++ > limits::nesting) {
      throw InputError(in_.here(), fmt::format("nesting exceeds the limit of {}", limits::nesting));
    }
  }

  std::optional<Precedence> infix() const {
    if (in_.at(Token::Kind::Reserved)) {
      for (const auto& [text, level] : infix_operators) {
        if (text == in_.peek().text) {
          return level;
        }
      }
    }
    return std::nullopt;
  }

  std::string infix_text() {
    if (in_.accept("not")) {
      in_.expect("in");
      return "not in";
    }
    const std::string& text = in_.take().text;
    return text == "is" && in_.accept("not") ? "is not" : text;
  }

  void chain(Expression& left, Precedence level) {
    if (level <= Precedence::And) {
      wrap(left, Kind::Logical, in_.peek().text);
    } else {
      wrap(left, level == Precedence::Comparison ? Kind::Comparison : Kind::Binary);
    }
    while (infix() == level) {
      left.operators.push_back(infix_text());
      left.operands.push_back(
          expression(level == Precedence::Power ? Precedence::Unary : tighter(level)));
    }
  }

  void test_suffix(Expression& value) {
    if (in_.accept(":=")) {
      expression();
      value = unsupported(value.location, "':='");
    } else if (in_.accept("if")) {
      wrap(value, Kind::Conditional);
      value.operands.insert(value.operands.begin(), expression(Precedence::Or));
      in_.expect("else");
      value.operands.push_back(expression());
    }
  }

  Expression element(Precedence level) {
    return in_.at("*") ? unary(Kind::Starred, Precedence::BitOr) : expression(level);
  }

  Expression unary(Kind kind, Precedence level) {
    Expression result{kind, in_.here(), in_.take().text};
    result.operands.push_back(expression(level));
    return result;
  }

  Expression prefixed(Precedence level) {
    if (in_.at("-") || in_.at("+") || in_.at("~")) {
      return unary(Kind::Unary, Precedence::Unary);
    }
    if (in_.at("not") && level <= Precedence::Not) {
      return unary(Kind::Unary, Precedence::Not);
    }
    if (in_.at("lambda") && level == Precedence::Conditional) {
      return lambda();
    }
    if (in_.at("await") || in_.at("yield")) {
      return suspension();
    }
    Expression result = atom();
    suffixes(result);
    return result;
  }

  Expression suspension() {
    const Location where = in_.here();
    const std::string word = in_.take().text;
    in_.accept("from");
    if (at_expression(in_)) {
      word == "await" ? expression(Precedence::Power) : sequence(Precedence::Conditional);
    }
    return unsupported(where, fmt::format("'{}'", word));
  }

  Expression lambda() {
    Expression result{Kind::Lambda, in_.here()};
    in_.take();
    bool plain = true;
    while (!in_.accept(":")) {
      if (in_.accept("*") || in_.accept("**") || in_.accept("/")) {
        plain = false;
      } else if (in_.accept("=")) {
        plain = false;
        expression();
      } else if (!in_.accept(",")) {
        result.operands.push_back({Kind::Name, in_.here(), in_.name()});
      }
    }
    result.operands.push_back(expression());
    return plain ? result : unsupported(result.location, "a lambda with defaults or '*'");
  }

  void suffixes(Expression& value) {
    for (bool first = true; in_.at(".") || in_.at("(") || in_.at("["); first = false) {
      if (!first) {
        descend();
      }
      if (in_.accept(".")) {
        wrap(value, Kind::Attribute, in_.name());
      } else if (in_.accept("(")) {
        wrap(value, Kind::Call);
        items(value, ")", &ExpressionParser::argument);
      } else {
        in_.take();
        if (in_.at("]")) {
          in_.expected("an index");
        }
        wrap(value, Kind::Subscript);
        value.operands.push_back(bracket(Kind::Tuple, "]", &ExpressionParser::index));
      }
    }
  }

  using Item = Expression (ExpressionParser::*)();

  /// Reads up to and including `close`. Returns whether there was a comma.
  bool items(Expression& list, std::string_view close, Item item) {
    bool comma = false;
    while (!in_.accept(close)) {
      list.operands.push_back((this->*item)());
      if (in_.at("for") || in_.at("async")) {
        comprehension(list.operands.back(), close);
      } else if (in_.accept(",")) {
        comma = true;
      } else if (!in_.at(close)) {
        in_.expected(fmt::format("',' or '{}'", close));
      }
    }
    return comma;
  }

  /// Its text is the bracket that closes it.
  void comprehension(Expression& item, std::string_view close) {
    wrap(item, Kind::Comprehension, std::string(close));
    while (!in_.at(close)) {
      Expression clause{Kind::Clause, in_.here()};
      in_.accept("async");
      in_.expect("for");
      clause.operands.push_back(sequence(Precedence::BitOr));
      in_.expect("in");
      do {
        clause.operands.push_back(expression(Precedence::Or));
      } while (in_.accept("if"));
      item.operands.push_back(std::move(clause));
    }
  }

  Expression bracket(Kind kind, std::string_view close, Item item) {
    Expression list{kind, in_.here()};
    const bool comma = items(list, close, item);
    if (kind == Kind::Tuple && !comma && !list.operands.empty()) {
      return std::move(list.operands.front());
    }
    if (list.operands.size() == 1 && list.operands[0].kind == Kind::Comprehension &&
        std::exchange(list.operands[0].text, {}) == "]") {
      return std::move(list.operands.front());
    }
    return list;
  }

  Expression display_item() { return element(Precedence::Conditional); }

  Expression argument() {
    if (in_.at("**")) {
      return unsupported(unary(Kind::Starred, Precedence::Conditional).location, "'**' in a call");
    }
    if (in_.at(Token::Kind::Name) && in_.at("=", 1)) {
      Expression keyword{Kind::Keyword, in_.here(), in_.name()};
      in_.take();
      keyword.operands.push_back(expression());
      return keyword;
    }
    return in_.at("*") ? unary(Kind::Starred, Precedence::Conditional) : expression();
  }

  Expression slice_part() {
    return at_expression(in_) ? element(Precedence::Conditional)
                              : Expression{Kind::None, in_.here()};
  }

  Expression index() {
    Expression result = in_.at(":") ? slice_part() : element(Precedence::Conditional);
    if (in_.accept(":")) {
      wrap(result, Kind::Slice);
      result.operands.push_back(slice_part());
      result.operands.push_back(in_.accept(":") ? slice_part() : Expression{});
    }
    return result;
  }

  Expression atom() {
    const Location where = in_.here();
    if (in_.at(Token::Kind::Name)) {
      return {Kind::Name, where, in_.name()};
    }
    if (in_.at(Token::Kind::Number)) {
      return parse_number(where, in_.take().text);
    }
    if (in_.at("(") || in_.at("[")) {
      const bool round = in_.take().text == "(";
      Expression inside = bracket(round ? Kind::Tuple : Kind::List, round ? ")" : "]",
                                  &ExpressionParser::display_item);
      if (inside.kind == Kind::Tuple || inside.kind == Kind::List) {
        inside.location = where;
      }
      return inside;
    }
    return literal(where);
  }

  Expression literal(const Location& where) {
    if (in_.at("True") || in_.at("False")) {
      return number(where, Scalar::of_bool(in_.take().text == "True"));
    }
    if (in_.at("None") || in_.at("...")) {
      return {in_.take().text == "None" ? Kind::None : Kind::Ellipsis, where};
    }
    if (in_.at("{")) {
      in_.skip();
      return unsupported(where, "a dict or a set");
    }
    if (!in_.at(Token::Kind::String)) {
      in_.expected("an expression");
    }
    Expression string{Kind::String, where};
    while (in_.at(Token::Kind::String)) {
      string.text += in_.take().text;
    }
    return string;
  }

  TokenReader& in_;
  std::size_t depth_ = 0;
};

} // namespace

bool at_expression(const TokenReader& in) {
  constexpr std::array starters{"(",   "[",      "{",     "-",     "+",    "~",     "*",   "...",
                                "not", "lambda", "await", "yield", "True", "False", "None"};
  return in.at(Token::Kind::Name) || in.at(Token::Kind::Number) || in.at(Token::Kind::String) ||
         std::ranges::any_of(starters, [&](const char* text) { return in.at(text); });
}

Expression read_expression(TokenReader& in) {
  return ExpressionParser(in).expression();
}

Expression read_expressions(TokenReader& in) {
  return ExpressionParser(in).sequence(Precedence::Conditional);
}

Expression read_targets(TokenReader& in) {
  return ExpressionParser(in).sequence(Precedence::BitOr);
}

} // namespace weir::ir::syntax
