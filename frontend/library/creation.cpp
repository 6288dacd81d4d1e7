// NumPy's and DaCe's functions that make arrays.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Of rank 0, a formula would be a number.
Tensor as_array(Builder& builder, const Tensor& value) {
  if (!value.is_scalar()) {
    return value;
  }
  Tensor array = materialise(builder, Tensor{value.element, Tensor::Kind::Blank}, {});
  emit_write(builder, array.element, value.element);
  return array;
}

/// The arguments are a shape or a model, perhaps a value to fill with, a type and an order. After
/// those, a model may be given another shape.
Library::Body filled(bool has_model, Tensor::Kind kind, std::optional<double> constant) {
  return [=](const Call& call) {
    Builder& builder = call.builder;
    const std::size_t dtype = constant ? 1 : 2;
    const Tensor fill = constant ? weak(ir::constant(*constant, Type::Float64)) : call.tensor(1);
    const Tensor model = has_model ? call.tensor(0) : fill;
    const std::size_t given = has_model ? dtype + 2 : 0;
    const Shape shape = call.has(given) ? as_shape(builder, call.arguments[given]) : model.shape;
    const Type type = call.type(dtype).value_or(model.type());
    const std::string order = call.text(dtype + 1, has_model ? "K" : "C");
    return as_array(builder, {broadcast_to(builder, astype(builder, fill, type), shape),
                              kind,
                              shape,
                              {},
                              order == "C" || (order == "K" && is_in_c_order(builder, model))});
  };
}

/// A copy, in the order that argument `order` names.
Tensor copy_of(const Call& call, std::optional<Type> type, std::size_t order,
               const std::string& usual) {
  const auto* tuple = call.arguments[0].as<Tuple>();
  Tensor copy = tuple != nullptr ? stack(call.builder, *tuple, type) : call.tensor(0);
  if (tuple == nullptr) {
    copy = astype(call.builder, copy, type.value_or(copy.type()));
    const std::string wanted = call.text(order, usual);
    copy.in_c_order = wanted == "C" || (wanted == "K" && copy.in_c_order);
  }
  return copy;
}

/// The arguments are an array, a type, an order and whether to copy even if nothing changes.
Library::Body converted(bool usually_copies) {
  return [usually_copies](const Call& call) {
    const auto* source = call.arguments[0].as<Tensor>();
    const bool copies =
        call.has(3) ? call.flag(3) : usually_copies && !call.written_none.contains(3);
    if (copies || source == nullptr || !source->is_view() ||
        call.type(1).value_or(source->type()) != source->type()) {
      return copy_of(call, call.type(1), 2, "K");
    }
    const std::string order = call.text(2, "K");
    return order == "C"   ? contiguous(call.builder, *source)
           : order == "F" ? perhaps_copied(call.builder, *source)
                          : *source;
  };
}

Library::Body in_order(const std::string& order) {
  return [order](const Call& call) {
    const Value array = force(call.builder, call.numpy("atleast_1d", {{call.arguments[0]}}));
    return call.numpy("asarray", {{array, call.arguments[1], Text{order}}});
  };
}

Tensor whole_range(Builder& builder, const std::vector<Tensor>& given) {
  const auto part = [&](std::size_t i) { return as_bound(builder, given[i], "a bound"); };
  const Range range = make_range(builder, part(0), part(1), part(2));
  return as_tensor(builder, range);
}

/// NumPy finds the step from the first two elements.
Tensor fractional_range(Builder& builder, const std::vector<Tensor>& given, Type type) {
  const Tensor span = operate(builder, Op::Sub, {given[1], given[0]});
  const Expr step = convert(builder, given[2], Type::Float64);
  builder.check(ir::ne(step, ir::constant(0, Type::Float64)), "the step of a range cannot be zero");
  const Expr steps = convert(builder, operate(builder, Op::Div, {span, given[2]}), Type::Float64);
  const Expr length = builder.pin(ir::cast(Type::Int64, ir::apply(Op::Ceil, {steps})));
  const Expr first = convert(builder, given[0], type);
  const Expr second = convert(builder, operate(builder, Op::Add, {given[0], given[2]}), type);
  return {first + ir::cast(type, position(0, 1)) * (second - first),
          Tensor::Kind::Computed,
          {ir::maximum(length, 0)}};
}

Outcome arange(const Call& call) {
  const std::vector<Tensor> given{call.has(1) ? call.tensor(0) : weak(0),
                                  call.tensor(call.has(1) ? 1 : 0),
                                  call.has(2) ? call.tensor(2) : weak(1)};
  if (std::ranges::any_of(given, [](const Tensor& part) { return part.rank() > 0; })) {
    call.builder.fail("the arguments of arange must be numbers");
  }
  if (category(common_type(given)) >= Category::Float) {
    return fractional_range(call.builder, given, call.type(3).value_or(Type::Float64));
  }
  return astype(call.builder, whole_range(call.builder, given), call.type(3).value_or(Type::Int64));
}

Outcome linspace(const Call& call) {
  Builder& builder = call.builder;
  const Expr count = call.has(2) ? as_extent(builder, call.arguments[2]) : 50;
  const bool closed = !call.has(3) || call.flag(3);
  if (call.tensor(0).rank() + call.tensor(1).rank() > 0) {
    builder.fail("the ends of linspace must be numbers");
  }
  const Type type =
      common_type({call.tensor(0), call.tensor(1), weak(ir::constant(0, Type::Float64))});
  const Expr start = convert(builder, call.tensor(0), type);
  const Expr stop = convert(builder, call.tensor(1), type);
  const Expr steps = ir::maximum(closed ? count - 1 : count, 1);
  const Expr step = ir::apply(Op::Div, {stop - start, ir::cast(type, steps)});
  const Expr k = position(0, 1);
  Tensor points{ir::select(ir::eq(k, steps), stop, ir::cast(type, k) * step + start),
                Tensor::Kind::Computed,
                {count}};
  if (const auto wanted = call.type(5)) {
    points = astype(builder, ir::is_integer(*wanted) ? ufunc(builder, Op::Floor, {points}) : points,
                    *wanted);
  }
  return call.flag(4) ? Value(Tuple({points, Tensor{step}})) : points;
}

/// `eye` and `tri`, which compare each column with its row.
Library::Body band(Op comparison) {
  return [comparison](const Call& call) {
    const Expr rows = as_extent(call.builder, call.arguments[0]);
    const Expr columns = call.has(1) ? as_extent(call.builder, call.arguments[1]) : rows;
    const Expr offset = call.has(2) ? as_bound(call.builder, call.arguments[2], "k") : 0;
    const Expr inside = ir::apply(comparison, {position(1, 2), position(0, 2) + offset});
    return Tensor{ir::cast(call.type(3).value_or(Type::Float64), inside),
                  Tensor::Kind::Computed,
                  {rows, columns},
                  {},
                  true};
  };
}

Outcome fill(const Call& call) {
  call.numpy("positive", {{call.arguments[1], call.arguments[0]}});
  return None{};
}

/// DaCe's temporaries. Weir chooses their storage and lifetime itself.
void add_locals(Library& library) {
  const auto local = [](Type usual) {
    return [usual](const Call& call) {
      return call.numpy("empty", {{call.arguments[0], DataType{call.type(1).value_or(usual)}}});
    };
  };
  library.add("weir.ndarray", "shape dtype? * storage? lifetime?", local(Type::Float64));
  library.add("weir.define_local", "shape dtype? storage? lifetime?", local(Type::Float32));
  library.add("weir.define_local_scalar", "dtype? storage? lifetime?", [](const Call& call) {
    return Tensor{ir::constant(0, call.type(0).value_or(Type::Float32)), Tensor::Kind::Blank};
  });
  for (const std::string path :
       {"weir.StorageType", "weir.StorageType.Default", "weir.StorageType.Register",
        "weir.StorageType.CPU_Heap", "weir.StorageType.GPU_Global", "weir.StorageType.GPU_Shared",
        "weir.AllocationLifetime", "weir.AllocationLifetime.Scope", "weir.AllocationLifetime.State",
        "weir.AllocationLifetime.SDFG"}) {
    library.add(path, Member{path});
  }
}

} // namespace

void add_creation(Library& library) {
  using enum Tensor::Kind;
  for (const bool like : {false, true}) {
    const auto add = [&](const char* name, const char* more, Library::Body body) {
      library.add(
          fmt::format("numpy.{}{}", name, like ? "_like" : ""),
          fmt::format("{} {} dtype? order? {}", like ? "a" : "shape", more, like ? "* shape?" : ""),
          std::move(body));
    };
    add("empty", "", filled(like, Blank, 0));
    add("zeros", "", filled(like, Computed, 0));
    add("ones", "", filled(like, Computed, 1));
    add("full", "fill_value", filled(like, Computed, std::nullopt));
  }
  library.alias("numpy.ndarray", "numpy.empty");
  library.add("numpy.array", "object dtype? * order? copy?", [](const Call& call) {
    return as_array(call.builder,
                    as_tensor(call.builder, force(call.builder, converted(true)(call))));
  });
  library.add("numpy.astype", "x dtype order? * copy?", converted(true));
  library.add("numpy.asarray", "a dtype? order? * copy?", converted(false));
  library.alias("numpy.asanyarray", "numpy.asarray");
  library.add("numpy.ascontiguousarray", "a dtype?", in_order("C"));
  library.add("numpy.asfortranarray", "a dtype?", in_order("F"));
  library.add("numpy.copy", "a order?", [](const Call& call) { return copy_of(call, {}, 1, "K"); });
  library.add("numpy.ndarray.copy", "a order?",
              [](const Call& call) { return copy_of(call, {}, 1, "C"); });
  library.add("numpy.arange", "start stop? step? dtype?", arange);
  library.add("numpy.linspace", "start stop num? endpoint? retstep? dtype?", linspace);
  library.add("numpy.eye", "N M? k? dtype?", band(Op::Eq));
  library.add("numpy.tri", "N M? k? dtype?", band(Op::Le));
  library.add("numpy.ndarray.fill", "a value", fill);
  add_locals(library);
}

} // namespace weir::frontend
