#include "transforms/dft/derive.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/fused_passes.hpp"
#include "transforms/dft/numbers.hpp"

#include <algorithm>

namespace weir::transforms::dft {

using namespace ir;

namespace {

/// The transform and its sequels, where `which` may stand for the last index of the batch.
Block whole_line(const Scope& scope, const Lines& lines, const std::optional<Expr>& which = {},
                 const Expr& exists = boolean(true)) {
  const auto placed = [&](const Expr& expr) {
    return which ? substitute(expr, {{lines.batch.back().index.name(), *which}}) : expr;
  };
  const auto put = [&](const Expr& k, const Expr& z) {
    Store store = lines.put(k, z);
    for (Write& write : store.writes) {
      write = {placed(write.target), placed(write.value), write.wcr};
    }
    return std::vector{Store{store.writes, both(exists, placed(store.guard))}};
  };

  const auto passes_of = [&](Kind kind, const Source& in, const Sink& out) {
    return fused_passes(scope, {kind, lines.transform.length, lines.transform.orthogonal},
                        lines.is_interleaved, in, out);
  };

  Kind kind = lines.transform.kind;
  Source in{[&](const Expr& j) { return placed(lines.read(j)); }, exists,
            scope.in_tile() && lines.reads_rows ? scope.run_of(scope.input_type(kind)) : 1};
  Block block;
  for (const Sequel& sequel : lines.sequels) {
    const Read line = scope.buffer(block, "between", scope.input_type(sequel.kind),
                                   input_length(sequel.kind, lines.transform.length));
    const Expr sample = sequel.between(symbol("(any)"), constant(1, scope.output_type(kind)));
    const Sink between = sink_of(line).after(
        [&](const Expr& k, const Expr& z) { return placed(sequel.between(k, z)); });
    const Sink out = placed(sample) == sample ? between : between.guarded(exists);
    append(block, passes_of(kind, in, out));
    in = source_of(line);
    in.guard = placed(sample) == sample ? boolean(true) : exists;
    kind = sequel.kind;
  }
  const Sink out{put,
                 scope.in_tile() && lines.writes_rows ? scope.run_of(scope.output_type(kind)) : 1,
                 false, lines.home};
  append(block, passes_of(kind, in, out));
  return block;
}

/// Threads share each line only where it is long, and the lines are too few to go round.
bool threads_take_whole_lines(const Lines& lines) {
  constexpr std::int64_t long_line = 1 << 13;
  constexpr std::int64_t line_beyond_the_cache = 1 << 17;
  constexpr double many_lines = 16;
  double count = 1;
  for (const Span& span : lines.batch) {
    count *= static_cast<double>(span.extent.as_integer().value_or(
        lines.transform.length < line_beyond_the_cache ? INT32_MAX : 1));
  }
  return count > 1 && (lines.transform.length < long_line || count >= many_lines);
}

Block across_lines(Builder& builder, Lines lines, const Recipe& recipe) {
  if (lines.batch.empty()) {
    lines.batch.push_back(builder.span("line", 1));
  }
  const Kind kind = lines.transform.kind;
  const bool pairs_parts = lines.is_interleaved && !reads_reals(kind) && !writes_reals(kind) &&
                           !(lines.reads_rows && lines.writes_rows);
  const Scope scope(builder, recipe, lines.precision, {lines.batch.begin(), lines.batch.end() - 1},
                    lines.may_thread && !recipe.is_serial);
  // Transposed rows take a mask each, which can cost more than all of a short transform.
  const bool spares_masks = !recipe.for_gpu && recipe.vectors == 1 &&
                            is_one_codelet(recipe.radices) &&
                            (lines.reads_rows || lines.writes_rows);
  const Expr count = lines.batch.back().extent;
  const auto body = [&](const Scope& tile, const Lane& at) -> Block {
    Block masked = whole_line(tile, lines, at.line, at.exists);
    if (!spares_masks || at.exists == boolean(true) ||
        count.as_integer().value_or(INT64_MAX) < recipe.lanes) {
      return masked;
    }
    const Expr is_full = le((at.vector + 1) * recipe.lanes, count);
    return {{builder.node(If{is_full, whole_line(tile, lines, at.line), masked})}};
  };
  return scope.tiles(count, tiling_of(recipe, lines.precision, pairs_parts), body);
}

/// A pass over one short line would wait for the last results of the pass before, so each pass
/// takes several.
std::int64_t lines_in_a_group(const Lines& lines, const Recipe& recipe) {
  constexpr std::int64_t group_bytes = 4096;
  constexpr std::int64_t fewest = 4;
  if (recipe.for_gpu || lines.batch.empty()) {
    return 1;
  }
  const std::int64_t line_bytes =
      2 * product(recipe.columns) * product(recipe.radices) * bytes(lines.precision);
  const std::int64_t count = std::min(group_bytes / line_bytes,
                                      lines.batch.back().extent.as_integer().value_or(INT64_MAX));
  return count < fewest ? 1 : count;
}

Block along_lines(Builder& builder, const Lines& lines, const Recipe& recipe) {
  const auto over = [&](const std::vector<Span>& batch, const Scope::Body<>& body) {
    return Scope(builder, recipe, lines.precision, batch, lines.may_thread && !recipe.is_serial)
        .open(threads_take_whole_lines(lines), body);
  };
  const std::int64_t size = lines_in_a_group(lines, recipe);
  if (size == 1) {
    return over(lines.batch, [&](const Scope& scope) { return whole_line(scope, lines); });
  }
  const Expr count = lines.batch.back().extent;
  std::vector<Span> groups = lines.batch;
  groups.back() = builder.span("group", simplify(ceil_div(count, size)));
  const Expr first = groups.back().index * size;
  const Span member =
      builder.span("member", simplify(mod(count, size)) == 0 ? size : minimum(count - first, size));
  return over(groups, [&](const Scope&) {
    return whole_line({builder, recipe, lines.precision, {member}, false}, lines,
                      first + member.index);
  });
}

} // namespace

Block derive(Program& program, const Lines& lines, const Recipe& recipe, const std::string& stem,
             const Location& where) {
  require_fit(recipe, lines.transform);
  for (const Sequel& sequel : lines.sequels) {
    require_fit(recipe, {sequel.kind, lines.transform.length});
  }
  // The batch's symbols could be among the names that the builder will make.
  Builder builder(program, stem, where);
  for (const Span& span : lines.batch) {
    builder.reserve(span.index.name());
  }
  return recipe.columns.empty() ? across_lines(builder, lines, recipe)
                                : along_lines(builder, lines, recipe);
}

} // namespace weir::transforms::dft
