#include "codegen/passes/rounds.hpp"

namespace weir::codegen {

using namespace ir;

bool refills(const Consume& consume) {
  return written_containers(consume.body).contains(consume.stream.name());
}

Block spell_out_rounds(const Block& block, Names& names) {
  return rewrite_nodes(block, [&](const Node& node) {
    const auto* consume = node.as<Consume>();
    if (consume == nullptr || !consume->until_empty) {
      return std::vector{node};
    }
    const Location& where = node.location();
    Consume round = *consume;
    round.until_empty = false;
    if (!refills(round)) {
      round.body = block_of(If{lt(0, symbol(round.count)), round.body}, where);
      return std::vector{Node(std::move(round), where)};
    }
    const std::string end = names.fresh(consume->stream.name() + "_is_empty");
    round.body.nodes.emplace(round.body.nodes.begin(),
                             If{eq(symbol(round.count), 0), block_of(Exit{end}, where)}, where);
    const While rounds{boolean(true), block_of(std::move(round), where)};
    return block_of(Region{end, block_of(rounds, where)}, where).nodes;
  });
}

} // namespace weir::codegen
