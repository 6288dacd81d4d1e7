#include "codegen/passes/flatten.hpp"

#include "codegen/passes/marks.hpp"
#include "codegen/passes/split_complex.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

bool is_sum_of_products(const Expr& expr) {
  const bool is_signed_sum = expr.op() == Op::Add || expr.op() == Op::Sub || expr.op() == Op::Neg;
  return is_signed_sum ? std::ranges::all_of(expr.operands(), is_sum_of_products)
                       : expr.op() == Op::Mul;
}

/// Adds or subtracts the products one at a time, so that each is one fused multiply-add.
Expr accumulate(const Expr& sum, const Expr& value, bool subtracts = false) {
  if (value.op() == Op::Mul || !is_sum_of_products(value)) {
    return subtracts ? sum - value : sum + value;
  }
  if (value.op() == Op::Neg) {
    return accumulate(sum, value[0], !subtracts);
  }
  return accumulate(accumulate(sum, value[0], subtracts), value[1],
                    subtracts != (value.op() == Op::Sub));
}

/// Even in different lanes of a vector.
bool never_meet(const Expr& a, const Expr& b) {
  if (a.name() != b.name()) {
    return true;
  }
  for (std::size_t axis = 0; axis < a.operands().size(); ++axis) {
    if (a[axis].op() == Op::Constant && b[axis].op() == Op::Constant && a[axis] != b[axis]) {
      return true;
    }
  }
  return false;
}

/// Whether an update must see an earlier write of its own tasklet.
bool has_dependent_updates(const Tasklet& tasklet) {
  for (auto write = tasklet.writes.begin(); write != tasklet.writes.end(); ++write) {
    const auto meets = [&](const Write& earlier) {
      return !never_meet(earlier.target, write->target);
    };
    if (write->wcr && std::any_of(tasklet.writes.begin(), write, meets)) {
      return true;
    }
  }
  return false;
}

/// A copy that later writes cannot change, even where `value` is a scalar.
Expr snapshot(const Expr& value, Prologue& prologue) {
  if (value.is_pure()) {
    return value;
  }
  const Expr kept = prologue.variable(value.type(), "t");
  prologue.add(assignment(kept, value));
  return kept;
}

/// Gives a tasklet with several writes fixed indices and, if need be, one tasklet for each write.
/// The parts of a complex number count as two, where the first could change the index.
Block separate_writes(const Block& block, Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    if (node.as<Tasklet>() == nullptr) {
      result.nodes.push_back(node);
      continue;
    }
    Prologue prologue(names, node.location());
    Tasklet tasklet = *node.as<Tasklet>();
    const bool one_by_one = has_dependent_updates(tasklet);
    for (Write& write : tasklet.writes) {
      std::vector<Expr> indices = write.target.operands();
      for (Expr& index : indices) {
        const bool may_change = tasklet.writes.size() > 1 || (is_complex(write.target.type()) &&
                                                              mentions(index, write.target.name()));
        index = may_change ? snapshot(index, prologue) : index;
      }
      write.target = write.target.with_operands(std::move(indices));
      write.value = one_by_one ? snapshot(write.value, prologue) : write.value;
    }
    while (one_by_one && tasklet.writes.size() > 1) {
      prologue.add(Tasklet{{tasklet.writes.front()}});
      tasklet.writes.erase(tasklet.writes.begin());
    }
    prologue.finish(Node(std::move(tasklet), node.location()), result);
  }
  return result;
}

void flatten_real(const Write& write, ComplexSplitter& splitter, std::vector<Write>& flat) {
  const Expr target = splitter.real(write.target);
  if (!write.wcr || write.wcr->contended) {
    flat.push_back({target, splitter.real(write.value), write.wcr});
  } else if (write.wcr->op() == Op::Add) {
    flat.push_back({target, accumulate(target, splitter.real(write.value))});
  } else {
    flat.push_back({target, splitter.real(write.wcr->combine(write.target, write.value))});
  }
}

void flatten_complex(const Write& write, ComplexSplitter& splitter, std::vector<Write>& flat) {
  const Parts target = splitter.parts(write.target);
  const bool is_sum = write.wcr && write.wcr->op() == Op::Add;
  const bool is_contended = codegen::is_contended(write);
  const bool is_spelled_out = write.wcr && !is_sum && !is_contended;
  const Parts value =
      splitter.parts(is_spelled_out ? write.wcr->combine(write.target, write.value) : write.value);
  if (is_contended && !is_sum) {
    flat.push_back({apply(Op::Complex, {target.re, target.im}),
                    apply(Op::Complex, {value.re, value.im}), write.wcr});
    return;
  }
  for (const auto& [place, part] : {std::tie(target.re, value.re), std::tie(target.im, value.im)}) {
    if (is_contended) {
      flat.push_back({place, part, Wcr{Wcr::of(Op::Add, part.type()).function, true}});
    } else {
      flat.push_back({place, is_sum ? accumulate(place, part) : part});
    }
  }
}

/// In the sums of a vector loop, a uniform complex factor comes first, as `pairs.hpp` needs it.
Block with_uniform_factors_first(const Loop& loop) {
  return rewrite_writes(loop.body, [&](Write& write) {
    const Expr& term = write.value;
    if (write.wcr && term.op() == Op::Mul && is_complex(term.type()) &&
        mentions(term[0], loop.index) && !mentions(term[1], loop.index)) {
      write.value = term[1] * term[0];
    }
  });
}

Expr joined_parts(const Expr& value, ComplexSplitter& splitter) {
  if (!is_complex(value.type())) {
    return splitter.real(value);
  }
  const Parts parts = splitter.parts(value);
  return apply(Op::Complex, {parts.re, parts.im});
}

} // namespace

const Addressing& Flattener::declare(const Container& container) {
  return declare(container, false);
}

const Addressing& Flattener::declare(const Container& container, bool is_local) {
  Container real_shaped = container;
  ComplexSplitter splitter([&](const Expr& expr, int part) { return leaf(expr, part); },
                           std::identity{});
  for (Expr& extent : real_shaped.shape) {
    extent = splitter.real(extent);
  }
  return containers_
      .insert_or_assign(container.name, Addressing(real_shaped, is_local, *machine_, *names_))
      .first->second;
}

const std::vector<Expr>& Flattener::declare_symbol(const Container& parameter) {
  const Addressing addressing(parameter, true, *machine_, *names_);
  std::vector<Expr>& parts = symbols_[parameter.name];
  for (const Container& part : addressing.arrays()) {
    parts.push_back(symbol(part.name, part.type));
  }
  return parts;
}

Expr Flattener::leaf(const Expr& expr, int part) const {
  if (expr.op() == Op::Memlet && expr.name() != prefetch_sink) {
    return containers_.at(expr.name()).element(expr.operands(), part);
  }
  return is_complex(expr.type()) ? symbols_.at(expr.name()).at(part) : expr;
}

Block Flattener::flatten(const Block& block) {
  const Block separated = separate_writes(block, *names_);
  Block result;
  for (const Container& local : separated.locals) {
    append(result, {.locals = local.storage == Storage::Stream ? std::vector{local}
                                                               : declare(local, true).arrays()});
  }
  for (const Node& node : separated.nodes) {
    Prologue prologue(*names_, node.location());
    // Bounds must stay free of scalars, and may repeat a little index arithmetic instead.
    const auto share = [&](const Expr& value) {
      return node.as<Loop>() != nullptr ? value : prologue.share(value);
    };
    ComplexSplitter splitter([&](const Expr& expr, int part) { return leaf(expr, part); }, share);

    Node flat = node;
    if (const auto* tasklet = node.as<Tasklet>()) {
      Tasklet writes;
      for (const Write& write : tasklet->writes) {
        const auto add = is_complex(write.target.type()) ? flatten_complex : flatten_real;
        add(write, splitter, writes.writes);
      }
      flat = Node(std::move(writes), node.location());
    } else if (const auto* push = node.as<Push>()) {
      flat = Node(Push{push->stream, joined_parts(push->value, splitter)}, node.location());
    } else if (const auto* consume = node.as<Consume>()) {
      declare(consume->items_container(), true);
      flat = map_blocks(node, [&](const Block& inner, std::size_t) { return flatten(inner); });
    } else {
      flat = map_expressions(node, [&](const Expr& expr) { return splitter.real(expr); });
      const auto* loop = node.as<Loop>();
      flat = map_blocks(flat, [&](const Block& inner, std::size_t) {
        return flatten(loop != nullptr && loop->schedule.width > 1
                           ? with_uniform_factors_first(*loop)
                           : inner);
      });
    }
    prologue.finish(flat, result);
  }
  return result;
}

} // namespace weir::codegen
