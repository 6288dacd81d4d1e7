#include "driver/profile/maps.hpp"

#include "ir/traverse.hpp"

namespace weir::driver {
namespace {

using ir::Placement;

bool holds_loop(const ir::Block& block, bool (*predicate)(const ir::Loop&)) {
  return any_node(block, [&](const ir::Node& node) {
    return node.as<ir::Loop>() != nullptr && predicate(*node.as<ir::Loop>());
  });
}

bool is_shared_out(const ir::Loop& loop) {
  return is_concurrent(loop.schedule.placement);
}

bool may_be_shared_out(const ir::Loop& loop) {
  return loop.is_map && loop.schedule.placement != Placement::Sequential;
}

} // namespace

bool is_profiled(const ir::Node& node) {
  if (const auto* repeated = node.as<ir::While>()) {
    return !holds_loop(repeated->body, may_be_shared_out);
  }
  const auto* loop = node.as<ir::Loop>();
  return loop != nullptr &&
         (is_shared_out(*loop) ||
          !holds_loop(loop->body, may_be_shared_out(*loop) ? is_shared_out : may_be_shared_out));
}

Maps::Maps(const ir::Program& program) : program_(&program), twin_(program) {
  twin_.source = std::make_shared<const ir::SourceFile>(ir::SourceFile{program.name, {}});
  for (std::size_t i = 0; i < program.body.nodes.size(); ++i) {
    twin_.body.nodes[i] = numbered({program, i}, 0);
  }
}

std::string Maps::name(std::size_t row) const {
  const auto* outermost = rows_[row].node().as<ir::Loop>();
  if (outermost == nullptr) {
    return "while";
  }
  std::string text = outermost->index;
  for (const ir::Loop* loop = sole_loop(outermost->body);
       loop != nullptr && loop->schedule.placement == outermost->schedule.placement &&
       (is_shared_out(*loop) || (loop->is_map && loop->joined));
       loop = sole_loop(loop->body)) {
    text += ", " + loop->index;
  }
  return text;
}

const ir::Cursor* Maps::node_at(const ir::Location& location) const {
  return location.file == twin_.source ? &nodes_[location.column] : nullptr;
}

ir::Node Maps::numbered(const ir::Cursor& cursor, int line) {
  if (line == 0 && is_profiled(cursor.node())) {
    rows_.push_back(cursor);
    line = static_cast<int>(rows_.size());
  }
  const ir::Location number{twin_.source, line, static_cast<int>(nodes_.size())};
  nodes_.push_back(cursor);
  const ir::Node rebuilt = map_blocks(cursor.node(), [&](ir::Block block, std::size_t which) {
    for (std::size_t i = 0; i < block.nodes.size(); ++i) {
      block.nodes[i] = numbered(cursor.child(i, which), line);
    }
    return block;
  });
  return {rebuilt.kind(), number};
}

} // namespace weir::driver
