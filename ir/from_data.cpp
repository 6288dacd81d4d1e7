#include "ir/from_data.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <utility>

namespace weir::ir {

std::vector<std::string> names_from_data(const Block& block) {
  std::vector<std::string> names;
  for_each(block, [&](const Node& node) {
    const auto* let = node.as<Let>();
    if (let != nullptr && (!let->value.is_pure() || mentions_any(let->value, names))) {
      names.push_back(let->name);
    }
  });
  return names;
}

bool has_length_from_data(const Loop& loop, const Block& around) {
  return mentions_any(trip_count(loop), names_from_data(around));
}

std::set<std::string> steering_containers(const Program& program) {
  std::set<std::string> found;
  const auto note = [&](const Expr& expr) {
    for_each(expr, [&](const Expr& part) {
      if (part.op() == Op::Memlet) {
        found.insert(part.name());
      }
    });
  };
  const auto note_indices = [&](const Expr& part) {
    if (part.op() == Op::Memlet) {
      std::ranges::for_each(part.operands(), note);
    }
  };
  const auto visit = [&](const Node& node) {
    const bool steers =
        !blocks(node).empty() || node.as<Check>() != nullptr || changes_any(node, found);
    for (const Expr& expr : expressions(node)) {
      steers ? note(expr) : for_each(expr, note_indices);
    }
  };
  for (std::size_t before = SIZE_MAX; std::exchange(before, found.size()) != found.size();) {
    for_each(program.body, visit);
    for_each(program.setup, visit);
  }
  return found;
}

bool changes_any(const Node& node, const std::set<std::string>& containers) {
  return std::ranges::any_of(
      targets(node), [&](const Expr& target) { return containers.contains(target.name()); });
}

} // namespace weir::ir
