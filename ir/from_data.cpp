#include "ir/from_data.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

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

} // namespace weir::ir
