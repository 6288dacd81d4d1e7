// Removes the regions and exits that plain branches can replace.
#include "frontend/graph/draft.hpp"

#include <algorithm>
#include <utility>

namespace weir::frontend {
namespace {

// Each guard that is turned into an `else` nests what follows one level deeper.
constexpr int most_guards = 24;

bool is_exit(const Item& item, const std::string& label) {
  const auto* exit = item.as<ir::Exit>();
  return exit != nullptr && exit->label == label;
}

bool may_exit(const Draft& draft, const std::string& label) {
  return std::ranges::any_of(draft, [&](const Item& item) {
    return is_exit(item, label) || std::ranges::any_of(item.blocks, [&](const Draft& block) {
             return may_exit(block, label);
           });
  });
}

bool always_exits(const Draft& draft) {
  return !draft.empty() && (draft.back().as<ir::Exit>() != nullptr ||
                            (draft.back().as<ir::If>() != nullptr &&
                             std::ranges::all_of(draft.back().blocks, always_exits)));
}

/// Turns `if c: ...; exit` and what follows into `if c: ...; exit; else: what follows`.
void nest_after_first_guard(Draft& draft, const std::string& label) {
  const auto guards = [&](const Draft& block) {
    return always_exits(block) && may_exit(block, label);
  };
  const auto guard = std::ranges::find_if(draft, [&](const Item& item) {
    return item.as<ir::If>() != nullptr && std::ranges::any_of(item.blocks, guards);
  });
  if (guard != draft.end()) {
    Draft& other = guard->blocks.at(guards(guard->blocks.front()) ? 1 : 0);
    std::move(guard + 1, draft.end(), std::back_inserter(other));
    draft.erase(guard + 1, draft.end());
  }
}

/// The end of the draft is the end of the region.
void drop_final_exits(Draft& draft, const std::string& label, int guards_left) {
  if (guards_left > 0) {
    nest_after_first_guard(draft, label);
  }
  if (draft.empty()) {
    return;
  }
  if (is_exit(draft.back(), label)) {
    draft.pop_back();
  } else if (draft.back().as<ir::If>() != nullptr || draft.back().as<ir::Region>() != nullptr) {
    for (Draft& block : draft.back().blocks) {
      drop_final_exits(block, label, guards_left - 1);
    }
  }
}

/// Keeps a branch's work in its `then`.
void normalise_branch(Item& item) {
  if (const auto* branch = item.as<ir::If>();
      branch != nullptr && item.blocks[0].empty() && !item.blocks[1].empty()) {
    item.content = ir::Node(ir::If{ir::negation(branch->condition)},
                            std::get<ir::Node>(item.content).location());
    std::swap(item.blocks[0], item.blocks[1]);
  }
}

void normalise_branches(Draft& draft) {
  for (Item& item : draft) {
    std::ranges::for_each(item.blocks, normalise_branches);
    normalise_branch(item);
  }
}

void tidy_into(Draft& result, Draft draft) {
  for (Item& item : draft) {
    if (const auto* gap = std::get_if<Gap>(&item.content)) {
      tidy_into(result, std::move(**gap));
      continue;
    }
    for (Draft& block : item.blocks) {
      tidy_into(block, std::exchange(block, {}));
    }
    if (const auto* region = item.as<ir::Region>()) {
      drop_final_exits(item.blocks[0], region->label, most_guards);
      if (!may_exit(item.blocks[0], region->label)) {
        append(result, std::move(item.blocks[0]));
        continue;
      }
    }
    result.push_back(std::move(item));
  }
}

} // namespace

void append(Draft& draft, Draft more) {
  std::ranges::move(more, std::back_inserter(draft));
}

Draft tidy(Draft draft) {
  Draft result;
  tidy_into(result, std::move(draft));
  normalise_branches(result);
  return result;
}

} // namespace weir::frontend
