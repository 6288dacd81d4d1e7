#include "codegen/passes/sub_counters.hpp"

#include "codegen/passes/contention.hpp"
#include "codegen/passes/varying.hpp"
#include "codegen/passes/work.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// An update through memory takes about as many cycles, and a core starts one in each.
constexpr int ways = 8;
/// To clear and to merge one counter, and some to spare.
constexpr double cycles_per_counter = 4;
/// A body with more operations takes longer than an update anyway.
constexpr std::size_t largest_body = 160;

bool is_short(const Block& body) {
  std::size_t size = 0;
  return !any_node(body, [&](const Node& node) {
    for (const Expr& expr : expressions(node)) {
      size += expr.size();
    }
    return size > largest_body || repeats(node);
  });
}

/// The containers that a short vector loop updates at indices from data.
std::set<std::string> histograms_of(const Loop& loop) {
  std::set<std::string> found;
  if (loop.schedule.width == 1 || loop.schedule.unroll == LoopSchedule::whole || loop.step != 1 ||
      !is_short(loop.body)) {
    return found;
  }
  const Varying varying(loop);
  const auto scatters = [&](const Expr& index) { return !index.is_pure() && varying.in(index); };
  for_each_write(loop.body, [&](const Write& write) {
    if (write.wcr && write.wcr->identity() && !is_complex(write.target.type()) &&
        std::ranges::any_of(write.target.operands(), scatters)) {
      found.insert(write.target.name());
    }
  });
  return found;
}

/// Those of the loops in the nest, if one thread runs all of it, and runs it to the end.
std::set<std::string> histograms_in(const Block& nest) {
  std::set<std::string> found;
  const bool has_threads = any_node(nest, [&](const Node& node) {
    const auto* loop = node.as<Loop>();
    if (loop != nullptr) {
      found.merge(histograms_of(*loop));
    }
    return loop != nullptr && loop->schedule.placement == Placement::Parallel;
  });
  if (found.empty() || has_threads || escapes(nest)) {
    return {};
  }
  for_each_local(nest, [&](const Container& local) { found.erase(local.name); });
  for_each_write(nest, [&](const Write& write) {
    if (is_contended(write)) {
      found.erase(write.target.name());
    }
  });
  return found;
}

class Interleaver {
public:
  Interleaver(const Machine& machine, Names& names) : machine_(&machine), names_(&names) {}

  std::vector<Node> operator()(const Node& node, const Context& context) {
    const std::vector<PrivateCopies> copies = copies_for(node, context);
    const Expr pays = copies.empty() ? boolean(false) : do_pay(copies, *node.as<Loop>());
    if (pays.as_integer() == 0) {
      return {rewrite_children(node, context, std::ref(*this))};
    }
    return {{If{pays, interleaved(node, copies), {{node}}}, node.location()}};
  }

private:
  /// None at a loop that fills one histogram after another.
  std::vector<PrivateCopies> copies_for(const Node& node, const Context& context) const {
    if (node.as<Loop>() == nullptr) {
      return {};
    }
    const Block nest{{node}};
    const std::set<std::string> histograms = histograms_in(nest);
    const auto is_wanted = [&](const Write& write) {
      return histograms.contains(write.target.name());
    };
    const std::vector<std::string> inner = declared_names(nest);
    bool has_many = false;
    for_each_write(nest, [&](const Write& write) {
      for (std::size_t axis = 0; is_wanted(write) && axis < write.target.operands().size();
           ++axis) {
        has_many =
            has_many || (write.target[axis].is_pure() && mentions_any(write.target[axis], inner) &&
                         context.container(write.target.name()).shape[axis].op() != Op::Constant);
      }
    });
    return has_many ? std::vector<PrivateCopies>{}
                    : PrivateCopies::find(nest, context, is_wanted,
                                          PrivateCopies::Arrangement::Interleaved, *names_);
  }

  Expr do_pay(const std::vector<PrivateCopies>& copies, const Loop& loop) const {
    Expr counters = real(0);
    Expr size = real(0);
    for (const PrivateCopies& copy : copies) {
      counters = counters + copy.elements() * real(ways);
      size = size + copy.elements() * real(ways * bytes(copy.type()));
    }
    return both(le(size, real(static_cast<double>(machine_->l1_bytes))),
                le(counters * real(cycles_per_counter), estimated_cycles(loop)));
  }

  Block interleaved(const Node& node, const std::vector<PrivateCopies>& copies) const {
    const Expr way = symbol(names_->fresh("way"));
    Block result;
    Block clears;
    Block work{{node}};
    Block merges;
    for (const PrivateCopies& copy : copies) {
      append(result, {.locals = copy.containers(ways)});
      append(clears, copy.clear(way));
      work = copy.redirect(work, way);
      append(merges, copy.merge(way));
    }
    work = rewrite_loops(work, [&](Loop& loop) {
      if (!histograms_of(loop).empty()) {
        loop.body =
            substitute(loop.body, {{way.name(), mod(symbol(loop.index) - loop.begin, ways)}});
        loop.schedule = {.placement = loop.schedule.placement, .unroll = ways};
      }
    });
    result.nodes.emplace_back(counted_loop(way.name(), ways, clears), node.location());
    append(result, substitute(work, {{way.name(), 0}}));
    result.nodes.emplace_back(counted_loop(way.name(), ways, merges), node.location());
    return result;
  }

  const Machine* machine_;
  Names* names_;
};

} // namespace

Block add_sub_counters(const Block& block, const Context& context, const Machine& machine,
                       Names& names) {
  Interleaver interleaver(machine, names);
  return rewrite(block, context, std::ref(interleaver));
}

} // namespace weir::codegen
