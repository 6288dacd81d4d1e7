// A block while it is being built. It is flat where the graph nests, and may have gaps to fill in.
#pragma once

#include "ir/graph.hpp"

#include <set>

namespace weir::frontend {

struct Item;
using Draft = std::vector<Item>;
/// A place for items that are not known yet.
using Gap = std::shared_ptr<Draft>;

struct Item {
  /// A node's own blocks are empty. A Let and a container last to the end of the draft.
  std::variant<ir::Node, ir::Container, Gap> content;
  std::vector<Draft> blocks;

  template <class Kind>
  const Kind* as() const {
    const auto* node = std::get_if<ir::Node>(&content);
    return node != nullptr ? node->as<Kind>() : nullptr;
  }
};

void append(Draft& draft, Draft more);

/// Closes the gaps, and replaces exits by nested branches wherever that leaves the nesting shallow.
Draft tidy(Draft draft);

/// Gives each Let and each container the smallest scope that holds its declaration and its uses.
/// The `external` containers are left undeclared.
ir::Block finish(const Draft& tidied, const std::set<std::string>& external);

} // namespace weir::frontend
