#include "codegen/gpu/reduce.hpp"

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/phases.hpp"
#include "codegen/gpu/placement.hpp"

#include <algorithm>
#include <numeric>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// A partial result. If its Wcr has no identity, a flag says whether it holds a value yet.
struct Partial {
  Expr value;
  std::optional<Expr> is_set;
};

class Reduction {
public:
  Reduction(const Write& update, Location where, Names& names)
      : target_(update.target), wcr_{update.wcr.value_or(Wcr{}).function}, where_(std::move(where)),
        names_(&names), own_(declare("_own", {})) {}

  Block start() const {
    const std::optional<Expr> identity = wcr_.identity();
    return block_of(own_.is_set ? assignment(*own_.is_set, boolean(false))
                                : assignment(own_.value, identity.value_or(0)),
                    where_);
  }

  /// The writes that stand for an update of the target.
  std::vector<Write> take(const Expr& value) const {
    if (!own_.is_set) {
      return {{own_.value, value, wcr_}};
    }
    return {{own_.value, select(*own_.is_set, wcr_.combine(own_.value, value), value)},
            {*own_.is_set, boolean(true)}};
  }

  /// If no update was reached, the target may lie outside its container.
  Block flush() const {
    const Expr was_reached = own_.is_set.value_or(ne_identity());
    const Write update{target_, own_.value, Wcr{wcr_.function, true}};
    return block_of(If{was_reached, block_of(Tasklet{{update}}, where_)}, where_);
  }

  /// Each run of `span` threads makes one update. `span` divides the block. It also divides a warp,
  /// or is a multiple of one.
  Block flush_together(std::int64_t span, int warp, const Launch& launch) {
    const Expr& thread = launch.thread;
    const auto in_first_of = [&](std::int64_t run, const Block& body) {
      const Expr place = run == launch.threads ? thread : mod(thread, run);
      return block_of(If{eq(place, 0), body}, where_);
    };
    Block in_warp = shuffles(std::min<std::int64_t>(span, warp));
    if (span <= warp) {
      append(in_warp, in_first_of(span, flush()));
      return {{phase(thread, launch.threads, in_warp, where_)}};
    }
    const Partial warps = declare("_of_warp", {launch.threads / warp});
    append(in_warp, in_first_of(warp, copy(own_, at(warps, floor_div(thread, warp)))));
    const Expr other = symbol(names_->fresh("warp"));
    const Block add = merge(at(warps, floor_div(thread, warp) + other + 1));
    Block in_block = block_of(unrolled_loop(other.name(), span / warp - 1, add), where_);
    append(in_block, flush());
    return {{phase(thread, launch.threads, in_warp, where_),
             phase(thread, launch.threads, in_first_of(span, in_block), where_)}};
  }

  const std::vector<Container>& locals() const { return locals_; }

private:
  Expr ne_identity() const { return ne(own_.value, wcr_.identity().value_or(own_.value)); }

  Partial declare(const std::string& suffix, const std::vector<Expr>& shape) {
    const auto make = [&](const std::string& name, Type type) {
      locals_.push_back({.name = names_->fresh(target_.name() + name),
                         .type = type,
                         .shape = shape,
                         .storage = shape.empty() ? Storage::Automatic : Storage::Shared,
                         .location = where_});
      return memlet(locals_.back().name, type, std::vector<Expr>(shape.size()));
    };
    Partial partial{make(suffix, target_.type()), {}};
    if (!wcr_.identity()) {
      partial.is_set = make(suffix + "_is_set", Type::Bool);
    }
    return partial;
  }

  static Partial at(const Partial& array, const Expr& index) {
    return {array.value.with_operands({index}),
            array.is_set ? std::optional(array.is_set->with_operands({index})) : std::nullopt};
  }

  Block copy(const Partial& from, const Partial& to) const {
    Block block = block_of(assignment(to.value, from.value), where_);
    if (from.is_set && to.is_set) {
      append(block, block_of(assignment(*to.is_set, *from.is_set), where_));
    }
    return block;
  }

  Block merge(const Partial& other) const {
    const Block update = block_of(Tasklet{take(other.value)}, where_);
    return other.is_set ? block_of(If{*other.is_set, update}, where_) : update;
  }

  Block shuffles(std::int64_t lanes) {
    const Partial other = declare("_other", {});
    Block block;
    for (std::int64_t distance = lanes / 2; distance > 0; distance /= 2) {
      block.nodes.push_back(intrinsic(Intrinsic::Exchange, distance, copy(own_, other), where_));
      append(block, merge(other));
    }
    return block;
  }

  Expr target_;
  Wcr wcr_;
  Location where_;
  Names* names_;
  std::vector<Container> locals_;
  Partial own_;
};

/// The longest runs of neighbours in which the expression has one value. 0 stands for all threads.
std::int64_t agreeing_threads(const Expr& expr, const Expr& thread) {
  if (expr.op() == Op::FloorDiv && expr[0] == thread && expr[1].as_integer() > 0) {
    return expr[1].as_integer().value_or(1);
  }
  std::int64_t run = expr == thread ? 1 : 0;
  for (const Expr& operand : expr.operands()) {
    run = std::gcd(run, agreeing_threads(operand, thread));
  }
  return run;
}

/// The contended updates whose targets mention none of the names, in containers that the block only
/// updates, and in one way.
std::vector<std::pair<Write, Location>> steady_updates(const Block& block,
                                                       std::span<const std::string> varying) {
  std::map<std::string, int> other_uses;
  for_each_memlet(block, [&](const Expr& memlet) { ++other_uses[memlet.name()]; });
  std::map<std::string, std::set<Expr>> resolutions;
  std::vector<std::pair<Write, Location>> found;
  std::set<Expr> targets;
  for_each(block, [&](const Node& node) {
    const auto* tasklet = node.as<Tasklet>();
    for (const Write& write :
         tasklet != nullptr ? std::span(tasklet->writes) : std::span<Write>()) {
      const Expr& target = write.target;
      // Two updates in one tasklet would both see a flag as it was before either.
      if (!write.wcr || (tasklet->writes.size() > 1 && !write.wcr->identity())) {
        continue;
      }
      --other_uses[target.name()];
      resolutions[target.name()].insert(write.wcr->function);
      if (write.wcr->contended && has_pure_indices(target) && !mentions_any(target, varying) &&
          targets.insert(target).second) {
        found.emplace_back(write, node.location());
      }
    }
  });
  std::erase_if(found, [&](const auto& update) {
    const std::string& name = update.first.target.name();
    return other_uses[name] != 0 || resolutions[name].size() != 1;
  });
  return found;
}

/// The container's other updates become atomic, since the target's now come at another time.
Block redirected(const Block& block, const Expr& target, const Reduction& reduction) {
  return rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
    if (node.as<Tasklet>() == nullptr || !mentions(node, target.name())) {
      return {node};
    }
    Tasklet edited;
    for (Write write : node.as<Tasklet>()->writes) {
      if (write.wcr && write.target.name() == target.name()) {
        write.wcr->contended = true;
      }
      std::ranges::move(write.target == target ? reduction.take(write.value) : std::vector{write},
                        std::back_inserter(edited.writes));
    }
    return {Node(std::move(edited), node.location())};
  });
}

} // namespace

Reducer::Hoisted Reducer::hoist(const Block& block, std::vector<std::string> varying) const {
  std::ranges::copy(declared_names(block), std::back_inserter(varying));
  std::erase(varying, launch_.thread.name());
  return hoist(block, varying, Place::AroundPhases);
}

Reducer::Hoisted Reducer::hoist(const Block& block, const std::vector<std::string>& varying,
                                Place place) const {
  Hoisted result{.before = {}, .body = block, .after = {}};
  for (const auto& [update, where] : steady_updates(block, varying)) {
    const std::int64_t agreeing = agreeing_threads(update.target, launch_.thread);
    std::int64_t span = std::gcd(agreeing, launch_.threads);
    span = span % warp_ == 0 ? span : std::gcd(span, warp_);
    if ((place == Place::AroundPhase && span == 1) || prompt_.contains(update.target.name())) {
      continue;
    }
    Reduction reduction(update, where, *names_);
    append(result.before, reduction.start());
    result.body = redirected(result.body, update.target, reduction);
    if (place == Place::InPhase) {
      append(result.after, reduction.flush());
    } else if (span == 1) {
      result.after.nodes.push_back(
          phase(launch_.thread, launch_.threads, reduction.flush(), where));
    } else {
      append(result.after, reduction.flush_together(span, warp_, launch_));
    }
    append(result.before, {.locals = reduction.locals()});
  }
  return result;
}

Block Reducer::reduce(const Block& block, bool is_in_phase) const {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    const bool is_phase = is_thread_nest(node);
    Hoisted hoisted{.before = {}, .body = {{node}}, .after = {}};
    if (repeats(node) && !escapes(hoisted.body)) {
      std::vector<std::string> varying = declared_names(hoisted.body);
      std::erase(varying, launch_.thread.name());
      hoisted = hoist(hoisted.body, varying,
                      is_in_phase ? Place::InPhase
                      : is_phase  ? Place::AroundPhase
                                  : Place::AroundPhases);
    }
    append(result, hoisted.before);
    result.nodes.push_back(map_blocks(hoisted.body.nodes.front(), [&](const Block& inner, auto) {
      return reduce(inner, is_in_phase || is_phase);
    }));
    append(result, hoisted.after);
  }
  return result;
}

} // namespace weir::codegen::gpu
