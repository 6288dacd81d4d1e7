#include "transforms/dft/derive.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/real.hpp"
#include "transforms/dft/tables.hpp"

#include <algorithm>

namespace weir::transforms::dft {

using namespace ir;

namespace {

Type input_type(const Scope& scope, Kind kind) {
  return reads_reals(kind) ? scope.real() : scope.complex();
}

Type output_type(const Scope& scope, Kind kind) {
  return writes_reals(kind) ? scope.real() : scope.complex();
}

/// One transform of one line, or of one tile of them, as few passes as its stages allow.
class Chain {
public:
  Chain(const Scope& scope, const Lines& lines, Kind kind)
      : scope_(&scope), is_interleaved_(lines.is_interleaved),
        transform_{kind, lines.transform.length, lines.transform.orthogonal},
        links_(pipeline_of(transform_, scope.recipe())) {
    if (scope.recipe().detour == Detour::Rader) {
      side_ = scope.buffer(block_, "side", scope.complex(), 2);
    }
  }

  Block derive(Source in, const Sink& out) {
    const Kind kind = transform_.kind;
    if (needs_a_copy(links_.front(), in.run)) {
      const std::int64_t count = input_length(kind, transform_.length);
      const Read rows = scope_->buffer(block_, "rows", input_type(*scope_, kind), count);
      append(block_, copy(*scope_, input_type(*scope_, kind), count, in, sink_of(rows)));
      in = source_of(rows);
    }
    if (!needs_a_copy(links_.back(), out.run)) {
      passes(links_, in, out);
      return block_;
    }
    const std::int64_t count = output_length(kind, transform_.length);
    const Read rows = scope_->buffer(block_, "rows", output_type(*scope_, kind), count);
    passes(links_, in, sink_of(rows));
    append(block_, copy(*scope_, output_type(*scope_, kind), count, source_of(rows), out));
    return block_;
  }

private:
  /// Whether a transform can have an end with this run, which takes neighbours in one tasklet.
  bool can_transpose(std::int64_t run) const {
    return run == 1 || scope_->recipe().for_gpu || is_one_codelet(scope_->recipe().radices);
  }

  bool is_long() const {
    return !scope_->in_tile() && !fits_the_cache(transform_.length / 2, scope_->real());
  }

  bool needs_a_copy(const Link& outermost, std::int64_t run) const {
    return outermost.stage == nullptr ? !can_transpose(run)
                                      : run > 1 && outermost.has(Stage::Permutes);
  }

  std::pair<Pieces, Tables> instantiate(const Link& link) const {
    Tables tables = tables_of(*scope_, link);
    tables.side = side_;
    tables.to_side = sink_of(side_);
    return {link.stage->define(terms_of(link, scope_->real())), tables};
  }

  /// Each round makes one link's loops, with the stages that can join them on either side.
  void passes(std::span<const Link> links, Source in, const Sink& out) {
    while (links.size() > 1 && links.front().has(Stage::Pulls) && can_transpose(in.run)) {
      auto [pieces, tables] = instantiate(links.front());
      Source joined = pulled(pieces, tables, in);
      append(block_, run_pieces(*scope_, pieces, tables, in, tables.to_side));
      in = std::move(joined);
      links = links.subspan(1);
    }
    std::size_t count = 1;
    while (count < links.size() && links[count].has(Stage::Pushes) &&
           (count + 1 < links.size() || can_transpose(out.run))) {
      ++count;
    }
    if (count == links.size()) {
      pass(links, in, out);
      return;
    }
    const Link& last = links[count - 1];
    const Type type = last.has(Stage::WritesReals) ? scope_->real() : scope_->complex();
    if (count + 1 == links.size() && links.back().has(Stage::Overwrites) && out.home && is_long()) {
      Sink waiting = sink_of(out.home->put);
      waiting.home = out.home;
      pass(links.first(count), in, waiting);
      pass(links.last(1), {out.home->at}, out);
      return;
    }
    const Read line = scope_->buffer(block_, "line", type, last.outputs);
    pass(links.first(count), in, sink_of(line));
    passes(links.subspan(count), source_of(line), out);
  }

  /// All links but the first push.
  void pass(std::span<const Link> links, const Source& in, const Sink& out) {
    const Link& link = links.back();
    if (link.stage == nullptr) {
      append(block_, scope_->in_tile()
                         ? cooley_tukey(*scope_, scope_->recipe().radices, link.sign, in, out)
                         : four_step(*scope_, is_interleaved_, link.sign, in, out));
      return;
    }
    auto [pieces, tables] = instantiate(link);
    if (links.size() > 1) {
      Sink joined = pushed(pieces, tables, out);
      if (out.home && is_packing(link)) {
        joined.home = in_pairs(*out.home);
      }
      pass(links.first(links.size() - 1), in, joined);
    }
    append(block_, run_pieces(*scope_, pieces, tables, in, out));
  }

  const Scope* scope_;
  bool is_interleaved_;
  Transform transform_;
  Pipeline links_;
  Block block_;
  Read side_;
};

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

  Kind kind = lines.transform.kind;
  Source in{[&](const Expr& j) { return placed(lines.read(j)); }, exists,
            scope.in_tile() && lines.reads_rows ? scope.run_of(input_type(scope, kind)) : 1};
  Block block;
  for (const Sequel& sequel : lines.sequels) {
    const Read line = scope.buffer(block, "between", input_type(scope, sequel.kind),
                                   input_length(sequel.kind, lines.transform.length));
    const Expr sample = sequel.between(symbol("(any)"), constant(1, output_type(scope, kind)));
    const Sink between = sink_of(line).after(
        [&](const Expr& k, const Expr& z) { return placed(sequel.between(k, z)); });
    const Sink out = placed(sample) == sample ? between : between.guarded(exists);
    append(block, Chain(scope, lines, kind).derive(in, out));
    in = source_of(line);
    in.guard = placed(sample) == sample ? boolean(true) : exists;
    kind = sequel.kind;
  }
  const Sink out{put,
                 scope.in_tile() && lines.writes_rows ? scope.run_of(output_type(scope, kind)) : 1,
                 false, lines.home};
  append(block, Chain(scope, lines, kind).derive(in, out));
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
  return scope.tiles(lines.batch.back().extent, tiling_of(recipe, lines.precision, pairs_parts),
                     [&](const Scope& tile, const Lane& at) {
                       return whole_line(tile, lines, at.line, at.exists);
                     });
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
