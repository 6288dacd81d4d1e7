#include "transforms/steps/layout.hpp"

#include "transforms/arguments.hpp"

#include <algorithm>
#include <numeric>

namespace weir::transforms {
namespace {

constexpr std::int64_t most_padding = 4096;

std::vector<int> read_order(const Arguments& arguments, const ir::Container& container) {
  const std::vector<std::int64_t> given = arguments.integers("order");
  std::vector<std::int64_t> c_order(container.shape.size());
  std::iota(c_order.begin(), c_order.end(), 0);
  if (!std::ranges::is_permutation(given, c_order)) {
    refuse("`order` must list each dimension of {} once, from 0 to {}", container.name,
           c_order.back());
  }
  return given == c_order ? std::vector<int>() : std::vector<int>(given.begin(), given.end());
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"temporary"}, {"order", "pad"});
  Local local = require_local(program, arguments.name("temporary"));
  ir::Layout& chosen = local.container.layout;
  if (local.container.shape.empty()) {
    refuse("{} is a scalar", local.container.name);
  }
  if (!arguments.has("order") && !arguments.has("pad")) {
    refuse("it needs `order` or `pad`");
  }
  if (arguments.has("order")) {
    chosen.order = read_order(arguments, local.container);
  }
  if (arguments.has("pad")) {
    chosen.pad = arguments.integer("pad");
    if (chosen.pad < 0 || chosen.pad > most_padding) {
      refuse("`pad` must be from 0 to {}", most_padding);
    }
  }
  return redeclare(local);
}

Schedule candidates(const ir::Program& program) {
  constexpr std::int64_t pad = 8;
  Schedule calls;
  for (const ir::Container& local : all_locals(program)) {
    if (local.shape.size() < 2) {
      continue;
    }
    if (local.layout.order.empty()) {
      std::vector<Atom> reversed;
      for (auto axis = static_cast<std::int64_t>(local.shape.size()); axis-- > 0;) {
        reversed.emplace_back(axis);
      }
      calls.push_back({"Layout", {local.name}, {{"order", reversed}}});
    }
    if (local.layout.pad == 0) {
      calls.push_back({"Layout", {local.name}, {{"pad", pad}}});
    }
  }
  return calls;
}

} // namespace

const Step layout{"Layout", "Layout(TEMPORARY, order=, pad=)",
                  "Chooses a temporary's order of dimensions and its padding in memory.", run,
                  candidates};

} // namespace weir::transforms
