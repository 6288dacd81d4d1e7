#include "codegen/gpu/tensor_cores.hpp"

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/phases.hpp"
#include "codegen/gpu/placement.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

constexpr std::int64_t warp = 32;
/// The lanes in a row of the warp's grid, and the steps of the sum in one instruction.
constexpr std::int64_t quad = 4;

/// `target += left * right`
struct Term {
  Expr target;
  Expr left;
  Expr right;
};

/// Fails unless the value is a signed sum of products.
bool add_terms(const Expr& target, const Expr& value, bool is_negated, std::vector<Term>& terms) {
  switch (value.op()) {
  case Op::Mul:
    terms.push_back({target, is_negated ? -value[0] : value[0], value[1]});
    return true;
  case Op::Neg:
    return add_terms(target, value[0], !is_negated, terms);
  case Op::Add:
  case Op::Sub:
    return add_terms(target, value[0], is_negated, terms) &&
           add_terms(target, value[1], is_negated != (value.op() == Op::Sub), terms);
  default:
    return false;
  }
}

bool is_unrolled_in(const Loop& loop, std::int64_t groups_of) {
  return loop.schedule.unroll == LoopSchedule::whole &&
         loop.end.as_integer().value_or(1) % groups_of == 0;
}

/// Whether the two values of an index that make a pair name different elements.
bool tells_apart(const Expr& element, const std::string& index, const std::string& other) {
  return std::ranges::any_of(element.operands(), [&](const Expr& axis) {
    const std::optional<Expr> stride = stride_of(axis, index);
    return stride && stride->as_integer().value_or(0) != 0 && !mentions(axis, other);
  });
}

class Product {
public:
  /// `depth` is a loop around just the phase, and `own` names the arrays that are a thread's own.
  Product(const Loop& depth, const Expr& thread, const std::set<std::string>& own)
      : depth_(depth), threads_(sole_loop(depth.body)->end.as_integer().value_or(1)),
        thread_(thread), own_(&own) {
    const std::vector<const Loop*> loops = perfect_nest(depth);
    for (const Loop* counter : std::span(loops).subspan(2)) {
      counters_.push_back(*counter);
    }
  }

  /// Finds the terms, and the loops to take in pairs.
  bool fits() {
    if (counters_.empty() || threads_ % warp != 0 || !find_terms(counters_.back().body)) {
      return false;
    }
    for (const Loop& counter : counters_) {
      const auto follows = [&](Expr Term::* factor, Expr Term::* other) {
        return is_unrolled_in(counter, 2) && std::ranges::all_of(terms_, [&](const Term& term) {
                 return mentions(term.*factor, counter.index) &&
                        !mentions(term.*other, counter.index);
               });
      };
      row_ = follows(&Term::left, &Term::right) ? counter.index : row_;
      column_ = follows(&Term::right, &Term::left) ? counter.index : column_;
    }
    const auto is_alike_in_all_lanes = [](const Loop& loop) { return is_unrolled_in(loop, 1); };
    return !row_.empty() && !column_.empty() &&
           std::ranges::all_of(counters_, is_alike_in_all_lanes) &&
           std::ranges::all_of(terms_, [&](const Term& term) {
             return tells_apart(term.target, row_, column_) &&
                    tells_apart(term.target, column_, row_);
           });
  }

  Node build(const Location& where, Names& names) const {
    // The lane brings one step of the sum for its own rows, and for one column of this thread's.
    const Expr partner = symbol(names.fresh("partner"));
    const Expr step = symbol(depth_.index) * quad + mod(thread_, quad);
    const auto in_pair = [](const std::string& index, const Expr& which) {
      return std::pair(index, symbol(index) * 2 + which);
    };
    Prologue factors(names, where);
    std::map<Expr, Expr> known;
    const std::function<Expr(const Expr&)> kept = [&](const Expr& factor) {
      if (factor.op() == Op::Cast && is_complex(factor.type()) && !is_complex(factor[0].type())) {
        return cast(factor.type(), kept(cast(Type::Float64, factor[0]))); // which halves the work
      }
      return known.contains(factor) ? known.at(factor)
                                    : known[factor] = factors.share(factor, "factor");
    };

    Block products;
    for (const Term& term : terms_) {
      const Expr right = kept(
          simplify(substitute(term.right, {{depth_.index, step},
                                           {thread_.name(), partner},
                                           in_pair(column_, mod(floor_div(thread_, quad), 2))})));
      Block tile;
      for (const int i : {0, 1}) {
        const Expr left =
            kept(simplify(substitute(term.left, {{depth_.index, step}, in_pair(row_, i)})));
        for (const int j : {0, 1}) {
          const Expr target = substitute(term.target, {in_pair(row_, i), in_pair(column_, j)});
          const Write update{simplify(target), left * right, Wcr::of(Op::Add, target.type())};
          tile.nodes.emplace_back(Tasklet{{update}}, where);
        }
      }
      products.nodes.push_back(intrinsic(Intrinsic::WarpProduct, 0, tile, where));
    }
    Block body;
    factors.finish(Node(If{boolean(true), products}, where), body);

    std::vector<Loop> loops{depth_};
    loops.front().end = floor_div(depth_.end, quad);
    for (Loop counter : counters_) {
      counter.end =
          floor_div(counter.end, counter.index == row_ || counter.index == column_ ? 2 : 1);
      loops.push_back(std::move(counter));
    }
    const Expr lane = mod(thread_, warp);
    const Let with_partner{partner.name(), thread_ - lane + floor_div(lane, 2 * quad),
                           nest(loops, body, where)};
    return phase(thread_, threads_, block_of(with_partner, where), where);
  }

private:
  bool find_terms(const Block& body) {
    const auto adds_products = [&](const Write& write) {
      const Expr& target = write.target;
      return write.wcr && write.wcr->op() == Op::Add && real_type(target.type()) == Type::Float64 &&
             own_->contains(target.name()) && !mentions(target, depth_.index) &&
             has_pure_indices(target) && add_terms(target, write.value, false, terms_);
    };
    const auto is_update = [&](const Node& node) {
      const auto* tasklet = node.as<Tasklet>();
      return tasklet != nullptr && std::ranges::all_of(tasklet->writes, adds_products);
    };
    return body.locals.empty() && std::ranges::all_of(body.nodes, is_update) &&
           std::ranges::all_of(terms_, [&](Term& term) { return orient(term); });
  }

  bool orient(Term& term) const {
    const auto first_in_row = [](std::int64_t thread) { return thread - thread % quad; };
    const auto first_in_column = [](std::int64_t thread) {
      return thread - thread % warp + thread % quad;
    };
    if (!is_common(term.left, first_in_row)) {
      std::swap(term.left, term.right);
    }
    return is_common(term.left, first_in_row) && is_common(term.right, first_in_column);
  }

  /// Whether the factor has, in each thread, the value that it has in that thread's leader.
  bool is_common(const Expr& factor, std::int64_t (*leader)(std::int64_t)) const {
    const auto in = [&](std::int64_t thread) {
      return substitute(factor, {{thread_.name(), thread}});
    };
    for (std::int64_t thread = 0; thread < threads_; ++thread) {
      if (in(thread) != in(leader(thread))) {
        return false;
      }
    }
    return std::ranges::none_of(*own_, [&](const auto& name) { return mentions(factor, name); });
  }

  Loop depth_;
  std::int64_t threads_;
  Expr thread_;
  const std::set<std::string>* own_;
  std::vector<Loop> counters_;
  std::vector<Term> terms_;
  std::string row_;
  std::string column_;
};

/// Later GPUs have the instruction too, but their float64 products are no faster in it than in
/// fused multiply-adds.
bool has_fast_float64_products(const Gpu& gpu) {
  return gpu.arch == "sm_90";
}

} // namespace

Block use_tensor_cores(const Block& block, const Gpu& gpu, const Expr& thread, Names& names) {
  if (!has_fast_float64_products(gpu)) {
    return block;
  }
  std::set<std::string> own;
  for_each_local(block, [&](const Container& local) {
    if (local.storage == Storage::Register) {
      own.insert(local.name);
    }
  });
  return rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
    const auto* depth = node.as<Loop>();
    if (depth == nullptr || !is_unrolled_in(*depth, quad) || sole_loop(depth->body) == nullptr ||
        !is_thread_nest(depth->body.nodes.front())) {
      return {node};
    }
    Product product(*depth, thread, own);
    return {product.fits() ? product.build(node.location(), names) : node};
  });
}

} // namespace weir::codegen::gpu
