#include "codegen/gpu/attempts.hpp"

#include "codegen/gpu/intrinsics.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

using Containers = std::set<std::string>;

bool is_stream(const Container& container) {
  return container.storage == Storage::Stream;
}

/// Puts a tally before each Consume that a push may have come before, since the last tally.
class Tallies {
public:
  Tallies(std::string retry, Names& names) : retry_(std::move(retry)), names_(&names) {}

  Block place(const Block& block) {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      const Block whole{{node}};
      if (node.as<Consume>() != nullptr && std::exchange(has_pushed_, false)) {
        append(result, tally(node.location()));
      }
      const bool may_tally = holds<Consume>(whole);
      if (repeats(node) || !may_tally) {
        written_.merge(written_containers(whole));
      }
      const bool on_entry = has_pushed_ || (repeats(node) && holds<Push>(whole));
      const bool on_leaving = has_pushed_ || holds<Push>(whole);
      result.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t) {
        has_pushed_ = on_entry;
        return may_tally ? place(inner) : inner;
      }));
      has_pushed_ = on_leaving;
    }
    return result;
  }

  /// What may have been written when an attempt is abandoned.
  const Containers& spoiled() const { return spoiled_; }

private:
  Block tally(const Location& where) {
    spoiled_ = written_;
    const Container flag{.name = names_->fresh("overflowed"), .type = Type::Bool};
    const Expr overflowed = memlet(flag.name, flag.type, {});
    const Block result = block_of(assignment(overflowed, boolean(false)), where);
    return {{intrinsic(Intrinsic::Tally, 0, result, where),
             Node(If{overflowed, block_of(Exit{retry_}, where)}, where)},
            {flag}};
  }

  std::string retry_;
  Names* names_;
  bool has_pushed_ = false;
  Containers written_;
  Containers spoiled_;
};

Block copy(const Container& from, const Container& to, const Location& where, Names& names) {
  std::vector<Loop> loops;
  std::vector<Expr> indices;
  for (const Expr& extent : from.shape) {
    loops.push_back({.index = names.fresh("element"), .begin = 0, .end = extent, .is_map = true});
    indices.push_back(symbol(loops.back().index));
  }
  const Tasklet element =
      assignment(memlet(to.name, to.type, indices), memlet(from.name, from.type, indices));
  return nest(std::move(loops), block_of(element, where), where);
}

/// `live` holds the containers that may have a value at its start.
Block attempted(const Block& work, const Context& context, const Containers& live, Names& names) {
  const Location& where = work.nodes.front().location();
  const std::string done = names.fresh("attempts_end");
  const std::string retry = names.fresh("retry");
  Tallies tallies(retry, names);
  Block attempt = tallies.place(work);
  attempt.nodes.emplace_back(Exit{done}, where);

  Block result;
  Block round = block_of(Region{retry, attempt}, where);
  for (const std::string& name : tallies.spoiled()) {
    if (live.contains(name)) {
      const Container& original = context.container(name);
      const Container saved{.name = names.fresh(name + "_saved"),
                            .type = original.type,
                            .shape = original.shape,
                            .location = where};
      result.locals.push_back(saved);
      append(result, copy(original, saved, where, names));
      append(round, copy(saved, original, where, names));
    }
  }
  result.nodes.emplace_back(Region{done, block_of(While{boolean(true), round}, where)}, where);
  return result;
}

/// The first position after `first` at which none of the block's streams is in use.
std::size_t end_of_use(const Block& block, std::size_t first) {
  std::size_t end = first + 1;
  for (std::size_t user = first; user < end; ++user) {
    for (const Container& local : block.locals) {
      if (is_stream(local) && mentions(block.nodes[user], local.name)) {
        for (std::size_t later = end; later < block.nodes.size(); ++later) {
          end = mentions(block.nodes[later], local.name) ? later + 1 : end;
        }
      }
    }
  }
  return end;
}

/// Moves to `part` the locals of `rest` that none of the other nodes use.
void take_locals(Block& part, Block& rest, std::span<const Node> later) {
  std::erase_if(rest.locals, [&](const Container& local) {
    const auto uses = [&](const Node& node) { return mentions(node, local.name); };
    const bool moves = std::ranges::any_of(part.nodes, uses) &&
                       std::ranges::none_of(rest.nodes, uses) && std::ranges::none_of(later, uses);
    if (moves) {
      part.locals.push_back(local);
    }
    return moves;
  });
}

/// No loop is around the block. An attempt takes in whole loops, so that it saves once for them.
Block with_attempts(const Block& block, const Context& context, Containers live, Names& names) {
  if (!holds<Consume>(block)) {
    return block;
  }
  const std::span<const Node> nodes = block.nodes;
  Block result{.locals = block.locals};
  for (std::size_t first = 0, end = 0; first < nodes.size(); first = end) {
    end = end_of_use(block, first);
    const Node& node = nodes[first];
    const std::span<const Node> run = nodes.subspan(first, end - first);
    Block part{{run.begin(), run.end()}};
    const auto uses_it = [&](const Container& c) { return is_stream(c) && mentions(node, c.name); };
    if (!holds<Consume>(part)) {
      append(result, part);
    } else if (repeats(node) || std::ranges::any_of(block.locals, uses_it)) {
      take_locals(part, result, nodes.subspan(end));
      append(result, attempted(part, context, live, names));
    } else {
      result.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t which) {
        return with_attempts(inner, context.inside(node, which), live, names);
      }));
    }
    live.merge(written_containers(part));
  }
  return result;
}

} // namespace

Block in_attempts(const Block& block, const Context& context, Names& names) {
  Containers given;
  for (const Parameter& parameter : context.program().parameters) {
    given.insert(parameter.container.name);
  }
  return with_attempts(block, context.declaring(block.locals), given, names);
}

} // namespace weir::codegen::gpu
