#include "ir/cursor.hpp"

#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

using Predicate = std::function<bool(const Node&)>;

void collect(const Cursor& cursor, NameFilter filter, const Predicate& wanted,
             std::vector<Cursor>& found) {
  if (wanted(cursor.node())) {
    found.push_back(cursor);
  }
  const std::vector<const Block*> inner = blocks(cursor.node());
  for (std::size_t which = 0; which < inner.size(); ++which) {
    for (std::size_t index = 0; index < inner[which]->nodes.size(); ++index) {
      if ((inner[which]->nodes[index].names() & filter) == filter) {
        collect(cursor.child(index, which), filter, wanted, found);
      }
    }
  }
}

/// The wanted nodes, among those that have all the names in `filter`.
std::vector<Cursor> search(const Program& program, NameFilter filter, const Predicate& wanted) {
  std::vector<Cursor> found;
  for (std::size_t index = 0; index < program.body.nodes.size(); ++index) {
    if ((program.body.nodes[index].names() & filter) == filter) {
      collect(Cursor(program, index), filter, wanted, found);
    }
  }
  return found;
}

bool has_local(const Block& block, std::string_view name) {
  return !block.nodes.empty() &&
         std::ranges::find(block.locals, name, &Container::name) != block.locals.end();
}

} // namespace

Cursor::Cursor(const Program& program, std::size_t index)
    : program_(&program), path_{{&program.body, 0, index}} {}

std::optional<Cursor> Cursor::parent() const {
  if (path_.size() == 1) {
    return std::nullopt;
  }
  Cursor cursor = *this;
  cursor.path_.pop_back();
  return cursor;
}

Cursor Cursor::sibling(std::size_t index) const {
  Cursor cursor = *this;
  cursor.path_.back().index = index;
  return cursor;
}

Cursor Cursor::child(std::size_t index, std::size_t which_block) const {
  Cursor cursor = *this;
  cursor.path_.push_back({blocks(node()).at(which_block), which_block, index});
  return cursor;
}

Context Cursor::context() const {
  Context context(*program_);
  for (std::size_t level = 1; level < path_.size(); ++level) {
    const Hop& outer = path_[level - 1];
    context = context.inside(outer.block->nodes[outer.index], path_[level].which);
  }
  return context;
}

Program Cursor::replace(std::vector<Node> nodes) const {
  Block edited = block();
  const auto place =
      edited.nodes.erase(edited.nodes.begin() + static_cast<std::ptrdiff_t>(index()));
  edited.nodes.insert(place, std::move_iterator(nodes.begin()), std::move_iterator(nodes.end()));
  return replace_block(std::move(edited));
}

Program Cursor::replace_block(Block block) const {
  if (const std::optional<Cursor> outer = parent()) {
    return outer->replace({map_blocks(outer->node(), [&](const Block& old, std::size_t which) {
      return which == path_.back().which ? block : old;
    })});
  }
  // Spelled out so as not to copy the old body. A new member stops this from compiling.
  const auto& [name, source, parameters, results, returns_tuple, sizes, requirements, constants,
               setup, body, scheduled] = *program_;
  return {name,         source,    parameters, results,          returns_tuple, sizes,
          requirements, constants, setup,      std::move(block), scheduled};
}

std::vector<Cursor> all_nodes(const Program& program) {
  return search(program, 0, [](const Node&) { return true; });
}

std::optional<Cursor> find_loop(const Program& program, std::string_view index) {
  const std::vector<Cursor> found = search(program, filter_of(index), [&](const Node& node) {
    return node.as<Loop>() != nullptr && node.as<Loop>()->index == index;
  });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Cursor> find_uses(const Program& program, std::string_view name) {
  return search(program, filter_of(name),
                [&](const Node& node) { return uses_itself(node, name); });
}

std::vector<Cursor> find_uses(const Cursor& within, std::string_view name) {
  std::vector<Cursor> found;
  collect(
      within, filter_of(name), [&](const Node& node) { return uses_itself(node, name); }, found);
  return found;
}

bool uses_itself(const Node& node, std::string_view name) {
  return std::ranges::any_of(expressions(node),
                             [&](const Expr& expr) { return mentions(expr, name); });
}

std::optional<Cursor> find_scope(const Program& program, std::string_view local) {
  if (has_local(program.body, local)) {
    return Cursor(program, 0);
  }
  // A parameter may be mentioned in every node, none of which need be searched.
  if (Context(program).find(local) != nullptr) {
    return std::nullopt;
  }
  const auto declares_local = [&](const Block* block) { return has_local(*block, local); };
  const std::vector<Cursor> owners = search(program, filter_of(local), [&](const Node& node) {
    return std::ranges::any_of(blocks(node), declares_local);
  });
  if (owners.empty()) {
    return std::nullopt;
  }
  return owners.front().child(0, declares_local(blocks(owners.front().node()).front()) ? 0 : 1);
}

} // namespace weir::ir
