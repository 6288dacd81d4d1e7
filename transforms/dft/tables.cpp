#include "transforms/dft/tables.hpp"

#include "ir/traverse.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/estimate.hpp"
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

/// Stores the transform of what `entry` gives, over its length.
Block spectrum(Builder& builder, const Container& table, std::int64_t m, const Formula& entry) {
  const Container signal = builder.container("signal", Type::Complex128, {m});
  Block block = builder.fill(signal, entry, Placement::Parallel);
  block.locals.push_back(signal);
  const Sink out = sink_of(elements_of(table)).after([&](const Expr&, const Expr& z) {
    return cast(table.type, apply(Op::Div, {z, constant(static_cast<double>(m), z.type())}));
  });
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
  return link.stage->terms(real, link.n, link.m, link.sign, constant(link.weight, real));
}

Tables tables_of(const Scope& scope, const Link& link) {
  Builder& builder = scope.builder();
  Tables tables;
  if (link.has(Stage::Permutes)) {
    tables.order = elements_of(powers_of_generator(builder, link.n));
  }
  if (link.stage->factor == nullptr) {
    return tables;
  }
  const Expr formula = link.stage->factor(terms_of(link, Type::Float64));
  const Formula entry = [&](const Indices& at) { return tables.bind(formula, at[0], {}); };
  Container model{std::string(link.stage->name), scope.complex(), {link.factors}};
  if (!scope.in_tile() && !scope.recipe().for_gpu) {
    model.layout = {.complex = ComplexLayout::Planar,
                    .pad = round_up(link.factors, scope.recipe().lanes) - link.factors};
  }
  const std::string key = fmt::format("{} {}", link.factors, to_string(formula));
  const auto transformed = [&](const Container& table) {
    return spectrum(builder, table, link.factors, entry);
  };
  tables.factor = elements_of(link.has(Stage::Convolves) ? builder.table(key, model, transformed)
                                                         : builder.table(key, model, entry));
  return tables;
}

} // namespace weir::transforms::dft
