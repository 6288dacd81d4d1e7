#include "codegen/gpu/double_buffer.hpp"

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/placement.hpp"
#include "ir/analysis/access.hpp"
#include "ir/analysis/prefetchable.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// The copy is the outermost dimension.
Block in_copy(const Block& block, const std::string& buffer, const Expr& copy) {
  return rewrite_memlets(block, buffer, [&](const Expr& element) {
    std::vector<Expr> indices = element.operands();
    indices.insert(indices.begin(), copy);
    return memlet(buffer, element.type(), std::move(indices), element.location());
  });
}

Container doubled(Container buffer) {
  buffer.shape.insert(buffer.shape.begin(), 2);
  if (std::vector<int>& order = buffer.layout.order; !order.empty()) {
    std::ranges::transform(order, order.begin(), [](int axis) { return axis + 1; });
    order.insert(order.begin(), 0);
  }
  return buffer;
}

/// Whether it is a nest of threads that does nothing but store to the buffer.
bool can_split(const Node& fill) {
  const auto needs_data = [](const Node& node) {
    return node.as<Tasklet>() == nullptr && !std::ranges::all_of(expressions(node), &Expr::is_pure);
  };
  return is_thread_nest(fill) && written_containers({{fill}}).size() == 1 &&
         !any_node({{fill}}, needs_data);
}

/// A copy between buffers may as well move whole tiles, if they hold them, and so needs no guards.
Block in_whole_tiles(const Block& copy, const Context& context) {
  const Block whole = rewrite_loops(copy, [](Loop& loop) {
    if (const std::optional<std::int64_t> most = most_trips(loop)) {
      loop.end = simplify(loop.begin + *most * loop.step);
    }
  });
  const auto fits = [](const Access& use) { return is_in_range(use.context, use.memlet); };
  return std::ranges::all_of(accesses(context, whole.nodes), fits) ? whole : copy;
}

class Pipeline {
public:
  Pipeline(const Node& node, const Context& context, Names& names)
      : loop_(*node.as<Loop>()), where_(node.location()), names_(&names),
        copy_(symbol(names.fresh("copy"))) {
    const Loop& original = *node.as<Loop>();
    std::set<std::size_t> fills;
    for (const Container& local : original.body.locals) {
      const auto found = prefetchable_fill(original, local.name);
      const auto* position = std::get_if<std::size_t>(&found);
      if (local.storage == Storage::DoubleShared && position != nullptr &&
          can_split(original.body.nodes[*position]) && !escapes(original.body)) {
        add(local, {{original.body.nodes[*position]}}, context);
        fills.insert(*position);
      }
    }
    std::for_each(fills.rbegin(), fills.rend(), [&](std::size_t position) {
      loop_.body.nodes.erase(loop_.body.nodes.begin() + static_cast<std::ptrdiff_t>(position));
    });
  }

  bool has_buffers() const { return !first_.locals.empty(); }

  Node build() const {
    const Expr index = symbol(loop_.index);
    const auto for_next = [&](const Block& block) {
      return Node(If{lt(index + loop_.step, loop_.end),
                     substitute(block, {{loop_.index, index + loop_.step}})},
                  where_);
    };
    Block body{.nodes = {for_next(loads_)}, .locals = staged_};
    append(body, loop_.body);
    body.nodes.push_back(for_next(stores_));
    body.nodes.push_back(barrier());

    Loop loop = loop_;
    const Expr parity = mod(floor_div(index - loop.begin, loop.step), 2);
    loop.body = block_of(Let{copy_.name(), simplify(parity), body}, where_);
    Block whole = substitute(first_, {{loop.index, loop.begin}});
    whole.nodes.push_back(barrier());
    whole.nodes.emplace_back(std::move(loop), where_);
    return {If{lt(loop_.begin, loop_.end), whole}, where_};
  }

private:
  void add(const Container& buffer, const Block& fill, const Context& context) {
    staged_.push_back({.name = names_->fresh(buffer.name + "_next"),
                       .type = buffer.type,
                       .shape = buffer.shape,
                       .storage = Storage::Register,
                       .location = buffer.location});
    const auto staged = [&](const Expr& element) {
      return memlet(staged_.back().name, element.type(), element.operands());
    };
    append(first_, in_copy(fill, buffer.name, 0));
    first_.locals.push_back(doubled(buffer));
    append(loads_, rewrite_memlets(fill, buffer.name, staged));
    const std::vector<Container> both{buffer, staged_.back()};
    const Block store = in_whole_tiles(
        rewrite_writes(fill, [&](Write& write) { write.value = staged(write.target); }),
        context.declaring(both));
    append(stores_, in_copy(store, buffer.name, 1 - copy_));
    std::erase_if(loop_.body.locals, [&](const Container& c) { return c.name == buffer.name; });
    loop_.body = in_copy(loop_.body, buffer.name, copy_);
  }

  Loop loop_;
  Location where_;
  Names* names_;
  Expr copy_;
  Block first_;
  Block loads_;
  Block stores_;
  std::vector<Container> staged_;
};

bool is_double(const Container& container) {
  return container.storage == Storage::DoubleShared;
}

Block as_single(Block block) {
  for (Container& local : block.locals) {
    local.storage = is_double(local) ? Storage::Shared : local.storage;
  }
  return block;
}

} // namespace

Block double_buffers(const Block& block, const Context& context, Names& names) {
  Block result = as_single(block);
  for (Node& node : result.nodes) {
    const auto* loop = node.as<Loop>();
    const auto inside = [&](const Block& inner, std::size_t) {
      return double_buffers(inner, context, names);
    };
    if (loop == nullptr || std::ranges::none_of(loop->body.locals, is_double)) {
      node = is_thread_nest(node) ? node : map_blocks(node, inside);
    } else if (const Pipeline pipeline(node, context, names); pipeline.has_buffers()) {
      node = map_blocks(pipeline.build(), [&](const Block& whole, std::size_t which) {
        return Block{inside(whole, which).nodes, whole.locals};
      });
    } else {
      node = map_blocks(node, inside);
    }
  }
  return result;
}

} // namespace weir::codegen::gpu
