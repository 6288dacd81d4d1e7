// Schedules to and from text. A line is a Python call.
#include "ir/syntax/parser.hpp"
#include "transforms/step.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::syntax::Expression;
using Kind = Expression::Kind;

bool is_integer(const Expression& item) {
  return item.kind == Kind::Number && item.number.type() == ir::Type::Int64;
}

/// For a Value or an Atom.
template <class Result>
Result read_atom(const Expression& item) {
  if (item.kind == Kind::Name) {
    return item.text;
  }
  if (is_integer(item)) {
    return item.number.integer();
  }
  if (item.kind == Kind::Unary && item.text == "-" && is_integer(item.operands[0])) {
    return -item.operands[0].number.integer();
  }
  throw ir::InputError(item.location,
                       "a step's argument is a name, a 64-bit integer, or a tuple of those");
}

Value read_value(const Expression& item) {
  if (item.kind != Kind::Tuple && item.kind != Kind::List) {
    return read_atom<Value>(item);
  }
  std::vector<Atom> tuple;
  std::ranges::transform(item.operands, std::back_inserter(tuple), read_atom<Atom>);
  return tuple;
}

Call read_call(const Expression& line) {
  if (line.kind != Kind::Call || line.operands[0].kind != Kind::Name) {
    throw ir::InputError(line.location, "expected one step, such as MapTiling(i=4)");
  }
  Call call{.step = line.operands[0].text, .location = line.operands[0].location};
  for (const Expression& argument : std::span(line.operands).subspan(1)) {
    if (argument.kind == Kind::Keyword) {
      call.keywords.emplace_back(argument.text, read_value(argument.operands[0]));
    } else {
      call.arguments.push_back(read_value(argument));
    }
  }
  return call;
}

std::string text_of(const std::string& name) {
  return name;
}

std::string text_of(std::int64_t number) {
  return std::to_string(number);
}

std::string text_of(const std::vector<Atom>& tuple) {
  std::vector<std::string> items;
  items.reserve(tuple.size());
  for (const Atom& atom : tuple) {
    items.push_back(std::visit([](const auto& item) { return text_of(item); }, atom));
  }
  return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

std::string text_of(const Value& value) {
  return std::visit([](const auto& item) { return text_of(item); }, value);
}

} // namespace

Schedule parse_schedule(const ir::SourceFile& text) {
  const auto source = ir::syntax::normalise(text);
  const std::string_view all = source->text;
  Schedule schedule;
  int line = 1;
  for (std::size_t offset = 0; offset < all.size(); ++line) {
    const std::size_t end = std::min(all.find('\n', offset), all.size());
    const std::size_t first = all.find_first_not_of(" \t\f", offset);
    if (first < end && all[first] != '#') {
      schedule.push_back(read_call(ir::syntax::parse_line(source, offset, line)));
    }
    offset = end + 1;
  }
  return schedule;
}

std::string to_string(const Call& call) {
  std::vector<std::string> items;
  items.reserve(call.arguments.size() + call.keywords.size());
  for (const Value& argument : call.arguments) {
    items.push_back(text_of(argument));
  }
  for (const auto& [keyword, argument] : call.keywords) {
    items.push_back(keyword + "=" + text_of(argument));
  }
  return fmt::format("{}({})", call.step, fmt::join(items, ", "));
}

std::string to_string(const Schedule& schedule) {
  std::string text;
  for (const Call& call : schedule) {
    text += to_string(call) + "\n";
  }
  return text;
}

} // namespace weir::transforms
