// NumPy's reductions, and weir.reduce.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/resolution.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"
#include "ir/limits.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Marks the axes that argument `i` names, or all of them.
std::vector<bool> reduced_axes(const Call& call, std::size_t i, std::size_t rank) {
  std::vector<bool> reduced(rank, !call.has(i));
  if (call.has(i)) {
    for (const std::size_t axis : call.axes(i, rank)) {
      reduced[axis] = true;
    }
  }
  return reduced;
}

Expr start_value(const Call& call, std::size_t i, Type type) {
  const Tensor start = call.tensor(i);
  if (start.rank() > 0) {
    call.builder.fail("a reduction starts from a number, not an array");
  }
  return convert(call.builder, start, type);
}

/// The first arguments are `a`, `axis`; the last are `keepdims`, `initial`.
Reduction reduce_with(const Call& call, Op op, Type type) {
  const Op actual = type == Type::Bool ? on_bools(op) : op;
  if (!ir::accepts(actual, type)) {
    call.builder.fail("{}", ir::is_complex(type)
                                ? "complex numbers have no order; write `abs(...)` or `.real`"
                                : "a reduction of bits takes integers or bools");
  }
  const Tensor source = astype(call.builder, call.tensor(0), type);
  const std::size_t initial = call.arguments.size() - 1;
  Reduction reduction = reduce_axes(source, reduced_axes(call, 1, source.rank()),
                                    call.flag(initial - 1), ir::Wcr::of(actual, type));
  if (call.has(initial)) {
    reduction.start = start_value(call, initial, type);
  } else if (ir::is_extremum(op)) {
    check_not_empty(call.builder, reduction);
  }
  return reduction;
}

/// `np.prod(a.shape)` and the like stay formulas, which a result's shape may use.
Library::Body folding(Op op, Library::Body general) {
  return [op, general = std::move(general)](const Call& call) -> Outcome {
    const std::vector<Value> items = as_items(call.arguments[0]);
    const auto is_index = [](const Value& item) {
      const auto* number = item.as<Tensor>();
      return number != nullptr && number->is_scalar() && number->type() == Type::Int64;
    };
    const auto is_none = [](const Value& option) { return option.as<None>() != nullptr; };
    if (items.empty() || items.size() > ir::limits::rank || !std::ranges::all_of(items, is_index) ||
        !std::all_of(call.arguments.begin() + 1, call.arguments.end(), is_none)) {
      return general(call);
    }
    Expr total = items.front().as<Tensor>()->element;
    for (auto item = items.begin() + 1; item != items.end(); ++item) {
      total = ir::apply(op, {total, item->as<Tensor>()->element});
    }
    return Tensor{total};
  };
}

/// Small integers accumulate in 64 bits.
Library::Body accumulation(Op op) {
  return [op](const Call& call) {
    Type type = call.tensor(0).type();
    if (category(type) <= Category::Integer) {
      type = ir::is_unsigned(type) ? Type::UInt64 : Type::Int64;
    }
    return reduce_with(call, op, call.type(2).value_or(type));
  };
}

Library::Body in_type(Op op, std::optional<Type> type) {
  return
      [=](const Call& call) { return reduce_with(call, op, type.value_or(call.tensor(0).type())); };
}

Outcome mean(const Call& call) {
  Builder& builder = call.builder;
  const Type own = call.tensor(0).type();
  const Type type = call.type(2).value_or(category(own) <= Category::Integer ? Type::Float64 : own);
  const Reduction sum = reduce_with(call, Op::Add, type);
  const Expr count =
      element_count({sum.source.shape.begin() + std::ssize(sum.shape), sum.source.shape.end()});
  return astype(builder, ufunc(builder, Op::Div, {materialise(builder, sum, {"sum"}), weak(count)}),
                type);
}

/// `np.add.reduce` and the like, which go along the first axis unless told otherwise.
Outcome reduce_ufunc(const Call& call) {
  static const std::map<std::string, Library::Body> reductions{
      {"numpy.add", accumulation(Op::Add)},
      {"numpy.multiply", accumulation(Op::Mul)},
      {"numpy.minimum", in_type(Op::Min, {})},
      {"numpy.maximum", in_type(Op::Max, {})},
      {"numpy.logical_and", in_type(Op::BitAnd, Type::Bool)},
      {"numpy.logical_or", in_type(Op::BitOr, Type::Bool)},
      {"numpy.logical_xor", in_type(Op::BitXor, Type::Bool)},
      {"numpy.bitwise_and", in_type(Op::BitAnd, {})},
      {"numpy.bitwise_or", in_type(Op::BitOr, {})},
      {"numpy.bitwise_xor", in_type(Op::BitXor, {})},
  };
  const std::string& path = std::get<Member>(call.arguments[0]).path;
  const auto found = reductions.find(path);
  if (found == reductions.end()) {
    call.builder.fail("{0}.reduce is not supported in a kernel; write `{0}.accumulate(...)[-1]`",
                      path);
  }
  Call own{call.builder, {call.arguments.begin() + 1, call.arguments.end()}, call.invoke};
  if (!call.has(2) && !call.written_none.contains(2)) {
    own.arguments[1] = weak(0);
  }
  if (const auto type = call.type(3)) {
    own.arguments[0] = astype(call.builder, own.tensor(0), *type);
  }
  return found->second(own);
}

Tensor destination(const Call& call) {
  Tensor target = call.tensor(2);
  const bool is_element =
      target.is_scalar() && target.element.op() == Op::Memlet && !target.element.operands().empty();
  if (!target.is_view() && !is_element) {
    call.builder.fail("the destination of weir.reduce must be an array or an element of one; for a "
                      "variable, write `x = weir.reduce(function, source)`");
  }
  target.kind = Tensor::Kind::View;
  return target;
}

Outcome reduce(const Call& call) {
  Builder& builder = call.builder;
  const auto target = call.has(2) ? std::optional(destination(call)) : std::nullopt;
  const Type type = ir::promote(call.tensor(1).type(), target ? target->type() : Type::Bool);
  const Tensor source = astype(builder, call.tensor(1), type);
  const auto combine = [&builder, type, invoke = call.invoke,
                        function = call.arguments[0]](const Expr& a, const Expr& b) {
    const Tensor result = as_tensor(builder, invoke(function, {{Tensor{a}, Tensor{b}}}));
    if (result.rank() > 0) {
      builder.fail("the function of weir.reduce must give a number, not an array");
    }
    return convert(builder, result, type);
  };
  const auto wcr = as_wcr(builder, combine, type);
  Reduction reduction = reduce_axes(source, reduced_axes(call, 3, source.rank()), false,
                                    wcr.value_or(ir::Wcr{ir::symbol("a", type)}));
  if (!wcr) {
    reduction.combine = combine;
  }
  if (call.has(4)) {
    reduction.start = start_value(call, 4, type);
  } else {
    check_not_empty(builder, reduction);
  }
  if (!target) {
    return reduction;
  }
  store(builder, *target, reduction, stem_of(builder, *target));
  return call.arguments[2];
}

} // namespace

void add_reductions(Library& library) {
  constexpr std::string_view typed = "a axis? dtype? * keepdims? initial?";
  constexpr std::string_view untyped = "a axis? * keepdims? initial?";
  library.add("numpy.sum", typed, folding(Op::Add, accumulation(Op::Add)));
  library.add("numpy.prod", typed, folding(Op::Mul, accumulation(Op::Mul)));
  library.add("numpy.mean", typed, mean);
  library.add("numpy.min", untyped, folding(Op::Min, in_type(Op::Min, {})));
  library.add("numpy.max", untyped, folding(Op::Max, in_type(Op::Max, {})));
  library.add("numpy.any", untyped, in_type(Op::BitOr, Type::Bool));
  library.add("numpy.all", untyped, in_type(Op::BitAnd, Type::Bool));
  library.alias("numpy.amin", "numpy.min");
  library.alias("numpy.amax", "numpy.max");
  library.add("numpy.ufunc.reduce", "ufunc array axis? dtype? * keepdims? initial?", reduce_ufunc);
  library.add("weir.reduce", "function src dst? axis? identity?", reduce);
}

} // namespace weir::frontend
