#include "ir/ragged.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

namespace weir::ir {

bool is_ragged(const Loop& loop, const Block& around) {
  std::vector<std::string> from_data;
  for_each(around, [&](const Node& node) {
    const auto* let = node.as<Let>();
    if (let != nullptr && (!let->value.is_pure() || mentions_any(let->value, from_data))) {
      from_data.push_back(let->name);
    }
  });
  return mentions_any(trip_count(loop), from_data);
}

} // namespace weir::ir
