#include "transforms/dft/fused_passes.hpp"

#include "ir/traverse.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/rules/real.hpp"
#include "transforms/dft/tables.hpp"

namespace weir::transforms::dft {

using namespace ir;

namespace {

class Chain {
public:
  Chain(const Scope& scope, const Transform& transform, bool is_interleaved)
      : scope_(&scope), is_interleaved_(is_interleaved), transform_(transform),
        links_(pipeline_of(transform_, scope.recipe())) {
    if (scope.recipe().detour == Detour::Rader) {
      side_ = scope.buffer(block_, "side", scope.complex(), 2);
    }
  }

  Block derive(Source in, const Sink& out) {
    const Kind kind = transform_.kind;
    if (needs_a_copy(links_.front(), in.run)) {
      const std::int64_t count = input_length(kind, transform_.length);
      const Read rows = scope_->buffer(block_, "rows", scope_->input_type(kind), count);
      append(block_, copy(*scope_, scope_->input_type(kind), count, in, sink_of(rows)));
      in = source_of(rows);
    }
    if (!needs_a_copy(links_.back(), out.run)) {
      passes(links_, in, out);
      return block_;
    }
    const std::int64_t count = output_length(kind, transform_.length);
    const Read rows = scope_->buffer(block_, "rows", scope_->output_type(kind), count);
    passes(links_, in, sink_of(rows));
    append(block_, copy(*scope_, scope_->output_type(kind), count, source_of(rows), out));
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

} // namespace

Block fused_passes(const Scope& scope, const Transform& transform, bool is_interleaved,
                   const Source& in, const Sink& out) {
  return Chain(scope, transform, is_interleaved).derive(in, out);
}

} // namespace weir::transforms::dft
