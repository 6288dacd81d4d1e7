// numpy.fft. A transform is one Dft node for each axis, with formulas before and after them.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"
#include "ir/dft.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weir::frontend {
namespace {

using Kind = ir::Dft::Kind;

// The arguments of every transform.
constexpr std::size_t lengths_argument = 1;
constexpr std::size_t axes_argument = 2;
constexpr std::size_t norm_argument = 3;

/// The transforms along one axis.
struct Pass {
  Kind kind;
  std::size_t axis;
  Expr length;
};

bool is_forward(Kind kind) {
  return kind == Kind::Forward || kind == Kind::RealForward;
}

// Arguments.

std::vector<std::size_t> last_axes(std::size_t count, std::size_t rank) {
  std::vector<std::size_t> axes(count);
  std::iota(axes.begin(), axes.end(), rank - count);
  return axes;
}

/// `usual_count` is how many axes the function takes by default; none means one for each length.
std::vector<std::size_t> axes_of(const Call& call, std::optional<std::size_t> usual_count) {
  const std::size_t rank = call.tensor(0).rank();
  if (call.has(axes_argument)) {
    return call.axes(axes_argument, rank);
  }
  if (call.written_none.contains(axes_argument)) {
    usual_count.reset();
  }
  const std::size_t count = usual_count.value_or(
      call.has(lengths_argument) ? as_items(call.arguments[lengths_argument]).size() : rank);
  if (count > rank) {
    call.builder.fail("this transform needs an array of rank {} or more, but the rank is {}", count,
                      rank);
  }
  return last_axes(count, rank);
}

/// Checks that the count is positive, and gives it in a form that is never negative.
Expr positive(Builder& builder, const Expr& count, std::string_view what) {
  if (const auto known = count.as_integer(); known && *known < 1) {
    builder.fail("{} must be at least 1, but is {}", what, *known);
  }
  builder.check(ir::lt(0, count),
                fmt::format("{}, {}, must be at least 1", what, builder.names.spell(count)));
  return builder.prove(ir::le(0, count)) ? count : ir::maximum(count, 0);
}

Expr length_of(Builder& builder, Kind kind, const Expr& extent, const Value& given) {
  const Expr usual = kind == Kind::RealBackward ? 2 * (extent - 1) : extent;
  const Expr length = builder.simplify(
      given.as<None>() != nullptr ? usual : as_bound(builder, given, "the length of a transform"));
  if (!Builder::is_known_to_caller(length)) {
    builder.fail("the length of a transform is fixed when compiling, so it may depend on sizes and "
                 "integer parameters, but not on data, a loop index or a variable that changes");
  }
  return positive(builder, length, "the length of a transform");
}

/// One for each axis. None stands for the usual length.
std::vector<Value> given_lengths(const Call& call, const Shape& extents, bool is_tuple) {
  if (!is_tuple) {
    return {call.arguments[lengths_argument]};
  }
  std::vector<Value> lengths = call.has(lengths_argument)
                                   ? as_items(call.arguments[lengths_argument])
                                   : std::vector<Value>(extents.size());
  if (lengths.size() != extents.size()) {
    call.builder.fail("'s' has {} lengths, but there are {} axes", lengths.size(), extents.size());
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (const auto* number = lengths[i].as<Tensor>();
        number != nullptr && number->element.as_integer() == -1) {
      lengths[i] = weak(extents[i]);
    }
  }
  return lengths;
}

/// In the order in which they run. Backward ones mirror forward ones, so that in a convolution the
/// middle two have one axis, and fuse.
std::vector<Pass> passes_of(const Call& call, Kind kind, std::optional<std::size_t> usual_count) {
  const bool takes_tuples = usual_count != 1;
  if (!takes_tuples && (call.has(axes_argument) || call.written_none.contains(axes_argument))) {
    as_constant(call.builder, call.arguments[axes_argument], "an axis");
  }
  if (const Value& given = call.arguments[lengths_argument];
      takes_tuples && call.has(lengths_argument) && given.as<Tuple>() == nullptr) {
    call.builder.fail("'s' must be a tuple or a list of lengths, but is {}", describe(given));
  }
  const std::vector<std::size_t> axes = axes_of(call, usual_count);
  const Shape shape = call.tensor(0).shape;
  Shape extents;
  std::ranges::transform(axes, std::back_inserter(extents),
                         [&](std::size_t axis) { return shape[axis]; });
  const std::vector<Value> lengths = given_lengths(call, extents, takes_tuples);
  const Kind complex_kind = is_forward(kind) ? Kind::Forward : Kind::Backward;
  if (axes.empty() && kind != complex_kind) {
    call.builder.fail("a real transform needs at least one axis");
  }
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Kind own = i + 1 == axes.size() ? kind : complex_kind;
    passes.push_back({own, axes[i], length_of(call.builder, own, extents[i], lengths[i])});
  }
  if (is_forward(kind)) {
    std::ranges::reverse(passes);
  }
  return passes;
}

/// The float64 that multiplies the result, if one does.
std::optional<Expr> scale_of(const Call& call, Kind kind, const std::vector<Pass>& passes) {
  const Value norm = call.has(norm_argument) ? call.arguments[norm_argument] : Text{"backward"};
  Expr points = 1;
  for (const Pass& pass : passes) {
    points = points * pass.length;
  }
  const auto reciprocal = [](const Expr& value) {
    return ir::apply(Op::Div, {ir::constant(1, Type::Float64), value});
  };
  if (norm == Value(Text{"ortho"})) {
    return reciprocal(ir::apply(Op::Sqrt, {ir::cast(Type::Float64, points)}));
  }
  if (norm == Value(Text{is_forward(kind) ? "forward" : "backward"})) {
    return reciprocal(ir::cast(Type::Float64, points));
  }
  if (norm != Value(Text{is_forward(kind) ? "backward" : "forward"})) {
    call.builder.fail(R"('norm' must be "backward", "ortho", "forward" or None)");
  }
  return std::nullopt;
}

// Nodes.

/// The input converted, and cut or padded with zeros, as elements of one container.
Tensor source_for(Builder& builder, Tensor input, const Pass& pass, Type type,
                  const std::string& stem) {
  const Expr wanted = builder.simplify(ir::input_length(pass.kind, pass.length));
  const Expr extent = std::exchange(input.shape[pass.axis], wanted);
  input.element = convert(builder, input, type);
  if (wanted != extent && !builder.prove(ir::le(wanted, extent))) {
    input.element = ir::select(ir::lt(position(pass.axis, input.rank()), extent), input.element,
                               ir::constant(0, type));
  }
  if (input.element.op() == Op::Memlet && ir::has_pure_indices(input.element)) {
    return input;
  }
  input.kind = Tensor::Kind::Computed;
  return materialise(builder, input, {stem + "_in"});
}

Draft as_draft(const ir::Block& block) {
  Draft draft;
  for (const ir::Node& node : block.nodes) {
    std::vector<Draft> inner;
    const ir::Node hollow = ir::map_blocks(node, [&](const ir::Block& body, std::size_t) {
      inner.push_back(as_draft(body));
      return ir::Block{};
    });
    draft.push_back({hollow, std::move(inner)});
  }
  return draft;
}

Tensor emit_pass(Builder& builder, const Tensor& input, const Pass& pass, const std::string& stem) {
  const Type precision = real_type(input.type()) == Type::Float32 ? Type::Float32 : Type::Float64;
  const auto type_unless = [&](Kind real) {
    return pass.kind == real ? precision : complex_type(precision);
  };
  const Tensor source = source_for(builder, input, pass, type_unless(Kind::RealForward), stem);
  Tensor blank{ir::constant(0, type_unless(Kind::RealBackward)), Tensor::Kind::Blank, input.shape};
  blank.shape[pass.axis] = builder.simplify(ir::output_length(pass.kind, pass.length));
  Tensor result = materialise(builder, blank, {stem});

  ir::Dft dft{pass.kind, pass.length};
  std::vector<Expr> indices;
  std::vector<std::string> zeroing;
  for (std::size_t axis = 0; axis < input.rank(); ++axis) {
    zeroing.push_back(builder.names.make({fmt::format("{}_init_{}", stem, axis)}));
    indices.push_back(ir::symbol(builder.names.make({fmt::format("{}_{}", stem, axis)})));
    if (axis != pass.axis) {
      dft.batch.push_back({indices.back().name(), input.shape[axis]});
    }
  }
  dft.target = element_at(result, indices);
  dft.target_index = indices[pass.axis].name();
  dft.source_index = builder.names.make({fmt::format("{}_{}", stem, input.rank())});
  indices[pass.axis] = ir::symbol(dft.source_index);
  dft.source = element_at(source, indices);
  builder.spend();
  builder.emit(
      as_draft({{ir::Node(ir::define(dft, zeroing, builder.location()), builder.location())}}));
  return result;
}

// Functions.

Library::Body transform(Kind kind, std::optional<std::size_t> usual_count,
                        const std::string& stem) {
  return [=](const Call& call) {
    Tensor result = call.tensor(0);
    if (kind == Kind::RealForward && ir::is_complex(result.type())) {
      call.builder.fail("a real transform takes no complex numbers; write `.real`, or use fft");
    }
    const std::vector<Pass> passes = passes_of(call, kind, usual_count);
    const std::optional<Expr> scale = scale_of(call, kind, passes);
    for (const Pass& pass : passes) {
      result = emit_pass(call.builder, result, pass, stem);
    }
    if (scale && !passes.empty()) {
      result.element = result.element * ir::cast(result.type(), *scale);
      result.kind = Tensor::Kind::Computed;
    }
    return result;
  };
}

Library::Body frequencies(Kind kind) {
  return [kind](const Call& call) {
    Builder& builder = call.builder;
    const Expr n = positive(builder, as_bound(builder, call.arguments[0], "the number of samples"),
                            "the number of samples");
    const Tensor one = weak(ir::constant(1, Type::Float64));
    const Tensor spacing = call.has(1) ? call.tensor(1) : one;
    const Tensor step =
        operate(builder, Op::Div, {one, operate(builder, Op::Mul, {weak(n), spacing})});
    const Expr k = position(0, 1);
    const Tensor cycles{kind == Kind::Forward ? ir::select(ir::lt(2 * k, n), k, k - n) : k,
                        Tensor::Kind::Computed,
                        {ir::output_length(kind, n)}};
    return ufunc(builder, Op::Mul, {cycles, step});
  };
}

Library::Body shift(bool is_inverse) {
  return [is_inverse](const Call& call) {
    const Tensor source = call.tensor(0);
    const std::size_t rank = source.rank();
    std::vector<Expr> indices = positions(rank);
    for (const std::size_t axis : call.has(1) ? call.axes(1, rank) : last_axes(rank, rank)) {
      const Expr& n = source.shape[axis];
      const Expr moved = indices[axis] - ir::floor_div(is_inverse ? n + 1 : n, 2);
      indices[axis] = ir::select(ir::lt(moved, 0), moved + n, moved);
    }
    return Tensor{element_at(source, indices), Tensor::Kind::Computed, source.shape};
  };
}

} // namespace

void add_fft(Library& library) {
  const std::string module = "numpy.fft.";
  library.add("numpy.fft", Member{"numpy.fft"});
  for (const auto& [name, kind] : {std::pair<std::string, Kind>{"fft", Kind::Forward},
                                   {"ifft", Kind::Backward},
                                   {"rfft", Kind::RealForward},
                                   {"irfft", Kind::RealBackward}}) {
    library.add(module + name, "a n? axis? norm?", transform(kind, 1, name));
    library.add(module + name + "2", "a s? axes? norm?", transform(kind, 2, name));
    library.add(module + name + "n", "a s? axes? norm?", transform(kind, std::nullopt, name));
  }
  library.add(module + "fftfreq", "n d?", frequencies(Kind::Forward));
  library.add(module + "rfftfreq", "n d?", frequencies(Kind::RealForward));
  library.add(module + "fftshift", "x axes?", shift(false));
  library.add(module + "ifftshift", "x axes?", shift(true));
}

} // namespace weir::frontend
