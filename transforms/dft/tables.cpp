#include "transforms/dft/tables.hpp"

#include "ir/traverse.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/estimate.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/numbers.hpp"

#include <fmt/format.h>

namespace weir::transforms::dft {

using namespace ir;

namespace {

/// Keeps the code that runs only once short.
constexpr std::int64_t largest_radix_of_a_table = 4;

Read elements_of(const Container& table) {
  return [table](const Expr& j) { return element(table, {j}); };
}

Container powers_of_generator(Builder& builder, std::int64_t prime) {
  const auto compute = [&](const Container& table) {
    const Read power = elements_of(table);
    const Span j = builder.span("j", prime - 2);
    const Write next{power(j.index + 1), mod(power(j.index) * generator(prime), prime)};
    Block block{{builder.node(Tasklet{{{power(0), 1}}})}};
    append(block, builder.loop(j, {{builder.node(Tasklet{{next}})}}));
    return block;
  };
  return builder.table(std::to_string(prime), {"order", Type::Int64, {prime - 1}}, compute);
}

Expr factor_of(const Link& link) {
  const Factors& factors = link.factors;
  const Terms t = terms_of(link, Type::Float64);
  const auto at = [&](const Expr& k) {
    const Expr unit = root(-mod(factors.exponent(k), factors.period), factors.period);
    return unit * constant(Scalar::of_complex(factors.scale));
  };
  const Expr distance = minimum(t.k, t.m - t.k);
  switch (factors.form) {
  case Factors::Form::Mirrored:
    return select(lt(distance, t.n), at(distance), constant(0, Type::Complex128));
  case Factors::Form::Permuted:
    return at(t.order(mod(t.m - t.k, t.m)));
  case Factors::Form::Plain:
    break;
  }
  return at(t.k);
}

/// Stores the transform of what `entry` gives, over its length, which is the recipe's.
Block spectrum(Builder& builder, const Recipe& recipe, const Container& table, std::int64_t m,
               const Formula& entry) {
  const Container signal = builder.container("signal", Type::Complex128, {m});
  Block block = builder.fill(signal, entry, Placement::Parallel);
  block.locals.push_back(signal);
  const Sink out = sink_of(elements_of(table)).after([&](const Expr&, const Expr& z) {
    return cast(table.type, apply(Op::Div, {z, constant(static_cast<double>(m), z.type())}));
  });
  if (recipe.for_gpu && !recipe.columns.empty()) { // too long for one of its threads
    const Scope scope(builder, recipe, Type::Float64, {}, true);
    append(block, four_step(scope, true, -1, {elements_of(signal)}, {out.put}));
    return block;
  }
  const Recipe scalar{.radices = radices_of(m, largest_radix_of_a_table)};
  append(block, Scope(builder, scalar, Type::Float64, {}, false)
                    .tiles(1, {}, [&](const Scope& tile, const Lane&) {
                      return cooley_tukey(tile, scalar.radices, -1, source_of(elements_of(signal)),
                                          out);
                    }));
  return block;
}

} // namespace

Terms terms_of(const Link& link, Type real) {
  return link.stage->terms(real, link.n, link.m, constant(link.weight, real));
}

Tables tables_of(const Scope& scope, const Link& link) {
  Builder& builder = scope.builder();
  Tables tables;
  if (link.has(Stage::Permutes)) {
    tables.order = elements_of(powers_of_generator(builder, link.n));
  }
  const Factors& factors = link.factors;
  if (factors.count == 0) {
    return tables;
  }
  const Formula entry = [&](const Indices& at) { return tables.bind(factor_of(link), at[0], {}); };
  Container model{"factors", scope.complex(), {factors.count}};
  if (!scope.in_tile() && !scope.recipe().for_gpu) {
    model.layout = {.complex = ComplexLayout::Planar,
                    .pad = round_up(factors.count, scope.recipe().lanes) - factors.count};
  }
  const std::string key = fmt::format("{} {}", factors.count, to_string(factor_of(link)));
  const auto transformed = [&](const Container& table) {
    return spectrum(builder, scope.recipe(), table, factors.count, entry);
  };
  tables.factor =
      elements_of(factors.form == Factors::Form::Plain ? builder.table(key, model, entry)
                                                       : builder.table(key, model, transformed));
  return tables;
}

} // namespace weir::transforms::dft
