#include "transforms/motion/run.hpp"

#include "ir/traverse.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {
namespace {

bool is_idle(const ir::Node& node) {
  if (const auto* tasklet = node.as<ir::Tasklet>()) {
    return tasklet->writes.empty();
  }
  const std::vector<const ir::Block*> inner = ir::blocks(node);
  return !inner.empty() && node.as<ir::While>() == nullptr && node.as<ir::Consume>() == nullptr &&
         std::ranges::all_of(inner, [](const ir::Block* block) { return block->nodes.empty(); }) &&
         !may_fault(node);
}

bool keeps_form(const ir::Library& library) {
  std::vector<ir::Write> writes;
  ir::for_each(library.definition, [&](const ir::Node& node) {
    if (const auto* tasklet = node.as<ir::Tasklet>()) {
      writes.insert(writes.end(), tasklet->writes.begin(), tasklet->writes.end());
    }
  });
  if (library.kind == ir::Library::Kind::Copy) {
    return writes.size() == 1 && !writes[0].wcr && writes[0].value.op() == ir::Op::Memlet;
  }
  return writes.size() == 2 && !writes[0].wcr && writes[1].wcr;
}

void append_rewritten(const ir::Cursor& cursor, std::string_view name, const UseRule& rule,
                      std::vector<ir::Node>& output) {
  if (!ir::mentions(cursor.node(), name)) {
    output.push_back(cursor.node());
    return;
  }
  const ir::Node rebuilt =
      ir::map_blocks(cursor.node(), [&](const ir::Block& block, std::size_t which) {
        ir::Block result{.locals = block.locals};
        for (std::size_t index = 0; index < block.nodes.size(); ++index) {
          append_rewritten(cursor.child(index, which), name, rule, result.nodes);
        }
        return result;
      });
  std::vector<ir::Node> nodes{rebuilt};
  if (const auto* library = rebuilt.as<ir::Library>();
      library != nullptr && !keeps_form(*library)) {
    nodes = library->definition.nodes;
  } else if (ir::uses_itself(rebuilt, name)) {
    nodes = rule(cursor, rebuilt);
  }
  std::ranges::remove_copy_if(nodes, std::back_inserter(output), is_idle);
}

bool undeclare(ir::Block& block, std::string_view name) {
  return std::erase_if(block.locals,
                       [&](const ir::Container& local) { return local.name == name; }) != 0;
}

/// The program with this block in place of the cursor's. Scopes that it leaves empty go too.
ir::Program rebuild(const ir::Cursor& place, ir::Block block, std::string_view retired) {
  const std::optional<ir::Cursor> parent = place.parent();
  if (!parent) {
    return place.replace_block(std::move(block));
  }
  const ir::Node node = ir::map_blocks(parent->node(), [&](const ir::Block& old, std::size_t) {
    return &old == &place.block() ? std::exchange(block, {}) : ir::Block(old);
  });
  return splice({*parent}, is_idle(node) ? ir::Block{} : ir::Block{{node}}, retired);
}

} // namespace

Run Run::between(const ir::Cursor& from, const ir::Cursor& to) {
  return {from, to.index() + 1 - from.index()};
}

std::span<const ir::Node> Run::nodes() const {
  return std::span(first.block().nodes).subspan(first.index(), size);
}

ir::Cursor Run::holder(const ir::Cursor& inner) const {
  return ancestor(inner, first.depth());
}

std::vector<ir::Cursor> Run::uses(std::string_view name) const {
  std::vector<ir::Cursor> found;
  for (std::size_t index = first.index(); index < first.index() + size; ++index) {
    if (ir::mentions(first.block().nodes[index], name)) {
      std::ranges::move(ir::find_uses(first.sibling(index), name), std::back_inserter(found));
    }
  }
  return found;
}

std::vector<ir::Access> Run::accesses(std::string_view container) const {
  return ir::accesses(first.context(), nodes(), container);
}

ir::Cursor ancestor(ir::Cursor cursor, std::size_t depth) {
  while (cursor.depth() > depth) {
    cursor = cursor.parent().value();
  }
  return cursor;
}

bool same_node(const ir::Cursor& a, const ir::Cursor& b) {
  if (&a.node() != &b.node() || a.depth() != b.depth()) {
    return false;
  }
  // Structure is shared, so one address may stand in several places.
  return a.depth() == 1 || same_node(a.parent().value(), b.parent().value());
}

bool encloses(const ir::Cursor& outer, const ir::Cursor& inner) {
  return same_node(outer, ancestor(inner, outer.depth()));
}

std::pair<ir::Cursor, ir::Cursor> common_block(const ir::Cursor& a, const ir::Cursor& b) {
  for (std::size_t depth = std::min(a.depth(), b.depth());; --depth) {
    const ir::Cursor left = ancestor(a, depth);
    const ir::Cursor right = ancestor(b, depth);
    if (same_node(left.sibling(0), right.sibling(0))) {
      return {left, right};
    }
  }
}

std::vector<ir::Access> own_accesses(const ir::Cursor& cursor, std::string_view container) {
  std::vector<ir::Access> found = Run{cursor}.accesses(container);
  std::erase_if(found, [&](const ir::Access& access) {
    return &access.node.kind() != &cursor.node().kind();
  });
  return found;
}

std::vector<ir::Access> of_kind(std::vector<ir::Access> accesses, ir::Access::Kind kind) {
  std::erase_if(accesses, [&](const ir::Access& access) { return access.kind != kind; });
  return accesses;
}

std::vector<ir::Access> without_kind(std::vector<ir::Access> accesses, ir::Access::Kind kind) {
  std::erase_if(accesses, [&](const ir::Access& access) { return access.kind == kind; });
  return accesses;
}

std::vector<ir::Node> rewrite_uses(const Run& run, std::string_view name, const UseRule& rule) {
  std::vector<ir::Node> nodes;
  for (std::size_t offset = 0; offset < run.size; ++offset) {
    append_rewritten(run.first.sibling(run.first.index() + offset), name, rule, nodes);
  }
  return nodes;
}

ir::Node without_writes(const ir::Node& node, std::string_view container) {
  const auto* tasklet = node.as<ir::Tasklet>();
  if (tasklet == nullptr) {
    return node;
  }
  ir::Tasklet rest = *tasklet;
  std::erase_if(rest.writes,
                [&](const ir::Write& write) { return write.target.name() == container; });
  return {std::move(rest), node.location()};
}

ir::Program splice(const Run& run, ir::Block replacement, std::string_view retired) {
  ir::Block block = run.first.block();
  const auto begin = block.nodes.begin() + static_cast<std::ptrdiff_t>(run.first.index());
  block.nodes.insert(block.nodes.erase(begin, begin + static_cast<std::ptrdiff_t>(run.size)),
                     replacement.nodes.begin(), replacement.nodes.end());
  const bool settled = retired.empty() || undeclare(block, retired);
  std::ranges::move(replacement.locals, std::back_inserter(block.locals));
  return rebuild(run.first, std::move(block), settled ? std::string_view() : retired);
}

} // namespace weir::transforms
