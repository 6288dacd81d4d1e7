#include "codegen/passes/contention.hpp"

#include "codegen/passes/settle_schedules.hpp"
#include "ir/analysis/dependence.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

bool is_update(const Access& access) {
  return access.kind == Access::Kind::Update;
}

Node mark_nest(const Node& node, const Context& context) {
  Expr apart = boolean(false);
  for (const Loop* loop : parallel_group(*node.as<Loop>())) {
    apart = either(apart, ne(symbol(loop->index), primed(loop->index)));
  }
  std::vector<Access> updates = accesses(context, std::span(&node, 1));
  std::erase_if(updates, std::not_fn(is_update));

  std::set<Expr> contended;
  for (auto first = updates.begin(); first != updates.end(); ++first) {
    for (auto second = first; second != updates.end(); ++second) {
      const bool is_known = contended.contains(first->memlet) && contended.contains(second->memlet);
      if (first->container() == second->container() && !is_known &&
          overlap(context, *first, *second, apart).possible()) {
        contended.insert({first->memlet, second->memlet});
      }
    }
  }
  const auto mark = [&](Write& write) {
    if (write.wcr) {
      write.wcr->contended = write.wcr->contended || contended.contains(write.target);
    }
  };
  return contended.empty() ? node : rewrite_writes({{node}}, mark).nodes.front();
}

/// The accesses to a container, less the reads of elements that the nest never writes.
std::vector<Access> without_reads_elsewhere(const Context& context, const Block& nest,
                                            const std::string& container) {
  const std::vector<Access> all = accesses(context, nest.nodes, container);
  std::vector<Access> kept;
  std::ranges::copy_if(all, std::back_inserter(kept), [&](const Access& use) {
    return use.kind != Access::Kind::Read || dependence(context, {&use, 1}, all).possible();
  });
  return kept;
}

} // namespace

Block mark_contention(const Block& block, const Context& context) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || !is_concurrent(loop->schedule.placement)) {
      return std::vector{rewrite_children(node, here, rule)};
    }
    const Node marked = mark_nest(node, here);
    return std::vector{loop->schedule.placement == Placement::Block
                           ? rewrite_children(marked, here, rule)
                           : marked};
  };
  return rewrite(block, context, rule);
}

Block without_contention(const Block& block) {
  return rewrite_writes(block, [](Write& write) {
    if (write.wcr) {
      write.wcr->contended = false;
    }
  });
}

std::vector<PrivateCopies> PrivateCopies::find(const Block& nest, const Context& context,
                                               const std::function<bool(const Write&)>& is_wanted,
                                               Arrangement arrangement, Names& names) {
  std::map<std::string, Wcr> updated;
  for_each_write(nest, [&](const Write& write) {
    if (write.wcr && is_wanted(write)) {
      updated.emplace(write.target.name(), *write.wcr);
    }
  });

  std::vector<PrivateCopies> found;
  const std::vector<std::string> inner_names = declared_names(nest);
  for (const auto& [name, wcr] : updated) {
    const std::vector<Access> uses = without_reads_elsewhere(context, nest, name);
    const auto is_alike = [&, &resolution = wcr](const Access& use) {
      return is_update(use) && use.write->wcr && use.write->wcr->function == resolution.function;
    };
    // Two updates in one tasklet would both see a copy's flag as it was before either.
    const bool shares_a_tasklet = std::ranges::adjacent_find(uses, {}, [](const Access& use) {
                                    return &use.node.kind();
                                  }) != uses.end();
    if (!std::ranges::all_of(uses, is_alike) || (shares_a_tasklet && !wcr.identity())) {
      continue;
    }
    PrivateCopies& copies = found.emplace_back();
    copies.shared_ = context.container(name);
    copies.wcr_ = {wcr.function};
    copies.arrangement_ = arrangement;
    copies.name_ = names.fresh(name + (arrangement == Arrangement::Apart ? "_private" : "_ways"));
    copies.flags_ = wcr.identity() ? "" : names.fresh(name + "_is_set");
    for (std::size_t axis = 0; axis < copies.shared_.shape.size(); ++axis) {
      Expr index = uses.front().memlet[axis];
      if (!index.is_pure() || mentions_any(index, inner_names) ||
          std::ranges::any_of(uses, [&](const Access& use) { return use.memlet[axis] != index; })) {
        copies.varying_.push_back(axis);
        copies.loops_.push_back(counted_loop(names.fresh("element"), copies.shared_.shape[axis]));
        index = symbol(copies.loops_.back().index);
      }
      copies.indices_.push_back(index);
    }
  }
  return found;
}

Expr PrivateCopies::elements() const {
  Expr count = constant(1, Type::Float64);
  for (const Loop& loop : loops_) {
    count = count * cast(Type::Float64, loop.end);
  }
  return count;
}

std::vector<Container> PrivateCopies::containers(const Expr& owners) const {
  Container copies{.name = name_, .type = shared_.type, .location = shared_.location};
  copies.shape = {owners * spacing()};
  for (const Loop& loop : loops_) {
    copies.shape.push_back(loop.end);
  }
  for (std::size_t axis = 1;
       arrangement_ == Arrangement::Interleaved && axis <= copies.shape.size(); ++axis) {
    copies.layout.order.push_back(static_cast<int>(axis % copies.shape.size()));
  }
  if (flags_.empty()) {
    return {copies};
  }
  Container flags = copies;
  flags.name = flags_;
  flags.type = Type::Bool;
  return {copies, flags};
}

std::int64_t PrivateCopies::spacing() const {
  constexpr double two_cache_lines = 128;
  if (arrangement_ == Arrangement::Interleaved) {
    return 1;
  }
  const Expr count = elements();
  const double element_bytes = flags_.empty() ? bytes(shared_.type) : 1;
  if (count.op() != Op::Constant) {
    return 2;
  }
  const double copy_bytes = std::max(count.value().real(), 1.0) * element_bytes;
  return copy_bytes > 32 * two_cache_lines
             ? 1
             : 2 + static_cast<std::int64_t>(two_cache_lines / copy_bytes);
}

Expr PrivateCopies::element(const std::string& container, Type type, const Expr& owner,
                            const std::vector<Expr>& indices) const {
  std::vector<Expr> own{owner * spacing()};
  for (const std::size_t axis : varying_) {
    own.push_back(indices[axis]);
  }
  return memlet(container, type, std::move(own));
}

Expr PrivateCopies::copy(const Expr& owner, const std::vector<Expr>& indices) const {
  return element(name_, shared_.type, owner, indices);
}

Expr PrivateCopies::is_set(const Expr& owner, const std::vector<Expr>& indices) const {
  return element(flags_, Type::Bool, owner, indices);
}

Block PrivateCopies::for_each_element(Node::Kind node) const {
  return nest(loops_, block_of(std::move(node), shared_.location), shared_.location);
}

Block PrivateCopies::clear(const Expr& owner) const {
  const std::optional<Expr> identity = wcr_.identity();
  return for_each_element(identity ? assignment(copy(owner, indices_), *identity)
                                   : assignment(is_set(owner, indices_), boolean(false)));
}

Block PrivateCopies::redirect(const Block& block, const Expr& owner) const {
  return rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
    const auto* tasklet = node.as<Tasklet>();
    if (tasklet == nullptr) {
      return {node};
    }
    Tasklet edited;
    for (const Write& write : tasklet->writes) {
      if (write.target.name() != shared_.name) {
        edited.writes.push_back(write);
        continue;
      }
      const Expr own = copy(owner, write.target.operands());
      if (flags_.empty()) {
        edited.writes.push_back({own, write.value, wcr_});
        continue;
      }
      const Expr flag = is_set(owner, write.target.operands());
      edited.writes.push_back({own, select(flag, wcr_.combine(own, write.value), write.value)});
      edited.writes.push_back({flag, boolean(true)});
    }
    return {Node(std::move(edited), node.location())};
  });
}

Block PrivateCopies::merge(const Expr& owner) const {
  // An element that no update reached may lie outside the container.
  const Expr own = copy(owner, indices_);
  const std::optional<Expr> identity = wcr_.identity();
  const Expr was_reached = identity ? ne(own, *identity) : is_set(owner, indices_);
  const Write update{memlet(shared_.name, shared_.type, indices_), own, wcr_};
  return for_each_element(If{was_reached, block_of(Tasklet{{update}}, shared_.location)});
}

} // namespace weir::codegen
