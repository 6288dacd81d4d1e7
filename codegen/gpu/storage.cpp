#include "codegen/gpu/storage.hpp"

#include "codegen/gpu/placement.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/contention.hpp"
#include "ir/analysis/access.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/shared_memory.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// The driver reserves this much for every thread that the device could hold.
constexpr std::int64_t most_private_bytes = 4 << 10;

/// One axis, dealt in turn to `count` threads in runs of `run` elements. The runs may be dealt
/// again.
struct Deal {
  std::size_t axis;
  Expr coordinate;
  std::int64_t run;
  std::int64_t count = 1;

  /// The index as `round * count * run + coordinate * run + within`.
  std::pair<Expr, Expr> parts(const Expr& index) const {
    const std::int64_t period = run * count;
    Linear within = linear(index - coordinate * run);
    Linear round{{}, within.offset / period};
    within.offset %= period;
    std::erase_if(within.terms, [&](const auto& term) {
      return term.second % period == 0 &&
             round.terms.emplace(term.first, term.second / period).second;
    });
    return {to_expr(round), to_expr(within)};
  }

  Expr own_index(const Expr& index) const {
    const auto [round, within] = parts(index);
    return simplify(round * run + within);
  }
};

class Distribution {
public:
  Distribution(const std::vector<Access>& uses, const Expr& thread) : thread_(thread) {
    is_valid_ = !uses.empty() && find_deals(uses.front()) &&
                std::ranges::all_of(uses, [&](const Access& use) { return agrees(use); });
  }

  bool is_valid() const { return is_valid_; }

  Container part_of(Container whole) const {
    for (const Deal& deal : deals_) {
      whole.shape[deal.axis] = ceil_div(whole.shape[deal.axis], deal.run * deal.count) * deal.run;
    }
    whole.layout = {};
    return whole;
  }

  Expr own_element(const Expr& memlet) const {
    std::vector<Expr> indices = memlet.operands();
    for (const Deal& deal : deals_) {
      indices[deal.axis] = deal.own_index(indices[deal.axis]);
    }
    return memlet.with_operands(std::move(indices));
  }

private:
  /// The extent of the phase that the access is in, if it is in one.
  std::optional<Fact> phase_of(const Access& use) const {
    const std::vector<Fact> facts = use.context.facts();
    const auto found = std::ranges::find(facts, thread_.name(), &Fact::symbol);
    return found == facts.end() ? std::nullopt : std::optional(*found);
  }

  /// Whether the coordinates in its indices tell all the threads of its phase apart.
  bool find_deals(const Access& use) {
    const std::optional<Fact> phase = phase_of(use);
    if (!phase) {
      return false;
    }
    phase_ = phase->condition;
    for (std::size_t axis = 0; axis < use.memlet.operands().size(); ++axis) {
      for (const auto& [term, scale] : linear(use.memlet[axis]).terms) {
        if (mentions(term, thread_.name())) {
          deals_.push_back({axis, term, scale});
        }
      }
    }
    std::ranges::sort(deals_, std::greater(), &Deal::run);

    const Context inside = Context(use.context.program()).with(*phase);
    std::vector<std::vector<std::int64_t>> places(constant_maximum(inside, thread_).value_or(0) +
                                                  1);
    for (Deal& deal : deals_) {
      for (std::size_t thread = 0; thread < places.size(); ++thread) {
        const Substitution number{{thread_.name(), static_cast<std::int64_t>(thread)}};
        const std::int64_t value = substitute(deal.coordinate, number).as_integer().value_or(-1);
        if (value < 0 || deal.run < 1) {
          return false;
        }
        places[thread].push_back(value);
        deal.count = std::max(deal.count, value + 1);
      }
    }
    return std::set(places.begin(), places.end()).size() == places.size();
  }

  bool agrees(const Access& use) const {
    const std::optional<Fact> phase = phase_of(use);
    std::vector<Expr> indices = use.memlet.operands();
    const auto is_own = [&](const Deal& deal) {
      const Expr within = deal.parts(indices[deal.axis]).second;
      indices[deal.axis] = deal.own_index(indices[deal.axis]);
      return within.is_pure() && prove(use.context, both(le(0, within), lt(within, deal.run)));
    };
    return phase && phase->condition == phase_ && std::ranges::all_of(deals_, is_own);
  }

  Expr thread_;
  Expr phase_;
  /// Those with longer runs come first.
  std::vector<Deal> deals_;
  bool is_valid_ = false;
};

void distribute(Container& array, Block& block, const Context& context, const Expr& thread) {
  // No atomic instruction reaches a thread's own memory.
  if (array.storage == Storage::Register && !atomic_containers(block).contains(array.name)) {
    const Distribution distribution(accesses(context, block.nodes, array.name), thread);
    if (distribution.is_valid() && fits_in(distribution.part_of(array), most_private_bytes)) {
      array = distribution.part_of(array);
      block = rewrite_memlets(block, array.name,
                              [&](const Expr& memlet) { return distribution.own_element(memlet); });
      block = rewrite_writes(block, [&](Write& write) {
        if (write.wcr && write.target.name() == array.name) {
          write.wcr->contended = false;
        }
      });
      return;
    }
  }
  array.storage = is_shared(array.storage) ? array.storage : Storage::Shared;
}

class Allotter {
public:
  explicit Allotter(const Launch& launch) : launch_(&launch) {}

  Allotted allot(const Block& block) {
    Block body = take_arrays(block, false);
    append(body, {.locals = shared_});
    for (const Overflow& array : overflow_) {
      const Expr worker = launch_->block * launch_->threads + launch_->thread;
      body = rewrite_memlets(body, array.original.name, [&](const Expr& element) {
        std::vector<Expr> indices = element.operands();
        indices.insert(array.is_shared ? indices.begin() : indices.end(),
                       array.is_shared ? launch_->block : worker);
        return memlet(element.name(), element.type(), std::move(indices), element.location());
      });
    }
    return {body, overflow_};
  }

private:
  Block take_arrays(Block block, bool is_in_phase) {
    std::erase_if(block.locals, [&](const Container& local) { return take(local, is_in_phase); });
    for (Container& local : block.locals) {
      local.storage = Storage::Register;
    }
    for (Node& node : block.nodes) {
      node =
          map_blocks(node, [&, is_phase = is_thread_nest(node)](const Block& inner, std::size_t) {
            return take_arrays(inner, is_in_phase || is_phase);
          });
    }
    return block;
  }

  /// Whether the local leaves the block that declares it. The versions of a tile each declare it.
  bool take(const Container& local, bool is_in_phase) {
    const bool is_common = !is_in_phase && is_shared(local.storage);
    const bool is_asked = local.storage != Storage::Automatic && local.storage != Storage::Heap;
    if (local.shape.empty() ||
        (!is_common && fits_in(local, is_asked ? most_private_bytes : private_bytes_unasked))) {
      return false;
    }
    if (!taken_.insert(local.name).second) {
      return true;
    }
    Container array = local;
    array.storage = Storage::Shared;
    if (is_common && fits_in(array, room_) && shared_bytes(array) <= room_) {
      room_ -= (shared_bytes(array) + Gpu::vector_bytes - 1) & -Gpu::vector_bytes;
      shared_.push_back(array);
    } else {
      overflow_.push_back({local, is_common});
    }
    return true;
  }

  const Launch* launch_;
  std::int64_t room_ = Gpu::shared_bytes;
  std::set<std::string> taken_;
  std::vector<Container> shared_;
  std::vector<Overflow> overflow_;
};

} // namespace

bool declares_shared(const Block& block) {
  bool found = false;
  for_each_local(block, [&](const Container& local) { found |= is_shared(local.storage); });
  return found;
}

Block distribute_arrays(const Block& block, const Context& context, const Expr& thread) {
  Block result = block;
  const Context inside = context.declaring(block.locals);
  std::vector<Container> locals = block.locals;
  for (Container& local : locals) {
    if (!local.shape.empty()) {
      distribute(local, result, inside, thread);
    }
  }
  result.locals = std::move(locals);
  for (Node& node : result.nodes) {
    if (!is_thread_nest(node)) {
      node = map_blocks(node, [&](const Block& inner, std::size_t which) {
        return distribute_arrays(inner, inside.inside(node, which), thread);
      });
    }
  }
  return result;
}

Container Overflow::container(const Expr& blocks, const Expr& workers) const {
  Container array = original;
  array.shape.insert(is_shared ? array.shape.begin() : array.shape.end(),
                     is_shared ? blocks : workers);
  array.storage = Storage::Heap;
  array.layout = {};
  return array;
}

Expr Overflow::bytes_per_block(int threads) const {
  Expr size = constant(bytes(original.type) * (is_shared ? 1 : threads), Type::Float64);
  for (const Expr& extent : original.shape) {
    size = size * cast(Type::Float64, maximum(extent, 0));
  }
  return size;
}

Allotted allot_memory(const Block& block, const Launch& launch) {
  return Allotter(launch).allot(block);
}

} // namespace weir::codegen::gpu
