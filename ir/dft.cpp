#include "ir/dft.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace weir::ir {
namespace {

using Kind = Dft::Kind;
using Axes = std::vector<Dft::Axis>;

/// A perfect nest of maps around one write.
struct Nest {
  Axes axes;
  Write write;
};

std::optional<Nest> as_nest(const Node& node) {
  if (const Write* write = sole_write(node)) {
    return Nest{{}, *write};
  }
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || !loop->is_map || loop->begin != 0 || loop->step != 1 ||
      loop->body.nodes.size() != 1 || !loop->body.locals.empty()) {
    return std::nullopt;
  }
  std::optional<Nest> inner = as_nest(loop->body.nodes[0]);
  if (inner) {
    inner->axes.insert(inner->axes.begin(), {loop->index, loop->end});
  }
  return inner;
}

bool are_equivalent(const Nest& a, const Nest& b) {
  const auto same = [](const Expr& x, const Expr& y) {
    return x == y || simplify(x) == simplify(y);
  };
  return std::ranges::equal(a.axes, b.axes, same, &Dft::Axis::extent, &Dft::Axis::extent) &&
         same(a.write.target, b.write.target) && same(a.write.value, b.write.value) &&
         a.write.wcr == b.write.wcr;
}

Axes output_axes(const Dft& dft) {
  Axes axes = dft.batch;
  axes.push_back({dft.target_index, output_length(dft.kind, dft.length)});
  return axes;
}

std::vector<std::string> indices_of(const Axes& axes) {
  std::vector<std::string> indices;
  std::ranges::transform(axes, std::back_inserter(indices), &Dft::Axis::index);
  return indices;
}

Nest zeroing_nest(const Dft& dft, const std::vector<std::string>& indices) {
  Axes axes = output_axes(dft);
  Substitution renamed;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    renamed.emplace(std::exchange(axes[i].index, indices.at(i)), symbol(indices[i]));
  }
  return {axes, {substitute(dft.target, renamed), constant(0, dft.target.type())}};
}

Expr term_of(const Dft& dft) {
  const auto real = [](double value) { return constant(value, Type::Float64); };
  const Expr j = symbol(dft.source_index);
  const Type precision = real_type(dft.target.type());
  const bool is_forward = dft.kind == Kind::Forward || dft.kind == Kind::RealForward;
  const Expr step = apply(
      Op::Div, {real((is_forward ? -2 : 2) * std::numbers::pi), cast(Type::Float64, dft.length)});
  const Expr angle = step * cast(Type::Float64, mod(j * symbol(dft.target_index), dft.length));
  const Expr twiddle = apply(Op::Exp, {apply(Op::Complex, {real(0), angle})});
  Expr term = cast(complex_type(precision), dft.source) * cast(complex_type(precision), twiddle);
  if (dft.kind != Kind::RealBackward) {
    return term;
  }
  // All but the ends of the half spectrum stand for their mirror images too.
  return apply(Op::Real, {term}) *
         select(eq(mod(2 * j, dft.length), 0), constant(1, precision), constant(2, precision));
}

Nest summing_nest(const Dft& dft) {
  Axes axes = output_axes(dft);
  axes.push_back({dft.source_index, input_length(dft.kind, dft.length)});
  return {axes, {dft.target, term_of(dft), Wcr::of(Op::Add, dft.target.type())}};
}

std::optional<Expr> first_memlet(const Expr& expr) {
  std::optional<Expr> found;
  for_each(expr, [&](const Expr& part) {
    if (!found && part.op() == Op::Memlet) {
      found = part;
    }
  });
  return found;
}

std::vector<Kind> kinds_between(Type source, Type target) {
  if (real_type(source) != real_type(target) || !is_float(real_type(source))) {
    return {};
  }
  if (source != target) {
    return {is_complex(target) ? Kind::RealForward : Kind::RealBackward};
  }
  return is_complex(source) ? std::vector{Kind::Forward, Kind::Backward} : std::vector<Kind>{};
}

/// Whether each index moves a dimension of the memlet that no other does.
bool tells_apart(const Expr& memlet, const std::vector<std::string>& indices) {
  return std::ranges::all_of(indices, [&](const std::string& index) {
    return std::ranges::any_of(memlet.operands(), [&](const Expr& subscript) {
      const auto moves = [&](const std::string& any) { return mentions(subscript, any); };
      return stride_of(subscript, index).value_or(0).as_integer().value_or(0) != 0 &&
             std::ranges::count_if(indices, moves) == 1;
    });
  });
}

/// Whether the sums are separate transforms, none of which disturbs another.
bool has_separate_lines(const Dft& dft, const Axes& all_axes) {
  const std::vector<std::string> indices = indices_of(all_axes);
  const auto varies = [&](const Dft::Axis& axis) { return mentions_any(axis.extent, indices); };
  return std::ranges::none_of(all_axes, varies) && !mentions(dft.source, dft.target.name()) &&
         !mentions(dft.source, dft.target_index) && !mentions(dft.target, dft.source_index) &&
         has_pure_indices(dft.target) && tells_apart(dft.target, indices_of(output_axes(dft)));
}

Expr half_spectrum(const Expr& length) {
  return simplify(floor_div(length, 2) + 1);
}

} // namespace

Expr input_length(Kind kind, const Expr& length) {
  return kind == Kind::RealBackward ? half_spectrum(length) : length;
}

Expr output_length(Kind kind, const Expr& length) {
  return kind == Kind::RealForward ? half_spectrum(length) : length;
}

Block nest(const Axes& axes, Block body, const Location& where) {
  std::vector<Loop> loops;
  loops.reserve(axes.size());
  for (const auto& [index, extent] : axes) {
    loops.push_back(
        {.index = index, .begin = 0, .end = extent, .is_map = true, .joined = !loops.empty()});
  }
  return nest(std::move(loops), std::move(body), where);
}

Library define(const Dft& dft, const std::vector<std::string>& zeroing, const Location& where) {
  Library library{Library::Kind::Dft};
  for (const auto& [axes, write] : {zeroing_nest(dft, zeroing), summing_nest(dft)}) {
    append(library.definition, nest(axes, {{Node(Tasklet{{write}}, where)}}, where));
  }
  return library;
}

bool is_dft(const Node& node) {
  return node.as<Library>() != nullptr && node.as<Library>()->kind == Library::Kind::Dft;
}

std::optional<Dft> as_dft(const Library& library) {
  const auto& [nodes, locals] = library.definition;
  if (library.kind != Library::Kind::Dft || nodes.size() != 2 || !locals.empty()) {
    return std::nullopt;
  }
  const std::optional<Nest> zeroing = as_nest(nodes[0]);
  const std::optional<Nest> sums = as_nest(nodes[1]);
  if (!zeroing || !sums || zeroing->axes.empty() || sums->axes.size() != zeroing->axes.size() + 1) {
    return std::nullopt;
  }
  const std::optional<Expr> source = first_memlet(sums->write.value);
  if (!source) {
    return std::nullopt;
  }
  const auto along = sums->axes.end() - 2; // the target's axis, then the source's
  for (const Kind kind : kinds_between(source->type(), sums->write.target.type())) {
    Dft dft{.kind = kind,
            .length = along[kind == Kind::RealBackward ? 0 : 1].extent,
            .batch = {sums->axes.begin(), along},
            .source = *source,
            .source_index = along[1].index,
            .target = sums->write.target,
            .target_index = along[0].index};
    if (are_equivalent(*sums, summing_nest(dft)) &&
        are_equivalent(*zeroing, zeroing_nest(dft, indices_of(zeroing->axes))) &&
        has_separate_lines(dft, sums->axes)) {
      return dft;
    }
  }
  return std::nullopt;
}

std::optional<Dft> as_dft(const Node& node) {
  return is_dft(node) ? as_dft(*node.as<Library>()) : std::nullopt;
}

std::vector<Expr> length_symbols(const Program& program) {
  std::vector<Expr> inputs;
  std::ranges::transform(program.sizes, std::back_inserter(inputs),
                         [](const std::string& size) { return symbol(size); });
  for (const auto& [container, by_value] : program.parameters) {
    if (by_value) {
      inputs.push_back(symbol(container.name, container.type));
    }
  }
  std::vector<Expr> lengths;
  for (const Block* block : {&program.setup, &program.body}) {
    for_each(*block, [&](const Node& node) {
      if (const std::optional<Dft> dft = as_dft(node)) {
        lengths.push_back(dft->length);
      }
    });
  }
  std::erase_if(inputs, [&](const Expr& input) {
    return std::ranges::none_of(lengths,
                                [&](const Expr& length) { return mentions(length, input.name()); });
  });
  return inputs;
}

} // namespace weir::ir
