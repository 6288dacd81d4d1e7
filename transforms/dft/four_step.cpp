#include "transforms/dft/four_step.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/stage.hpp"

#include <fmt/format.h>

namespace weir::transforms::dft {

using namespace ir;

namespace {

class FourStep {
public:
  FourStep(const Scope& scope, bool is_interleaved, int sign, const Source& in, const Sink& out)
      : scope_(&scope), sign_(sign), rows_(product(scope.recipe().columns)),
        columns_(product(scope.recipe().radices)),
        first_(tiling_of(scope.recipe(), scope.real(), is_interleaved && !in.is_scratch)),
        second_(tiling_of(scope.recipe(), scope.real(), is_interleaved && !out.is_scratch)),
        lanes_(first_.lanes), in_(&in), out_(&out),
        is_small_(fits_the_cache(rows_ * columns_, scope.real())),
        is_at_home_(out.home && !is_small_ && !for_gpu()) {}

  Block derive() {
    Block block;
    const std::int64_t padded_columns = round_up(columns_, lanes_);
    if (for_gpu()) {
      matrix_ = scope_->array(block, "T", scope_->complex(),
                              {round_up(rows_, lanes_), padded_columns}, {});
    } else if (!is_at_home_) {
      matrix_ = scope_->array(block, "T", scope_->complex(),
                              {ceil_div(rows_, lanes_), padded_columns + 1, lanes_},
                              {ComplexLayout::Blocked});
    }
    append(block, scope_->tiles(columns_, first_, std::bind_front(&FourStep::columns, this)));
    append(block, scope_->tiles(rows_, second_, std::bind_front(&FourStep::rows, this)));
    return block;
  }

private:
  bool for_gpu() const { return scope_->recipe().for_gpu; }

  Expr place(const Expr& k, const Expr& j) const {
    return for_gpu()
               ? matrix_({k, j})
               : matrix_({floor_div(k, lanes_), j, second_.lane_of(simplify(mod(k, lanes_)))});
  }

  Container table(std::string_view name, Indices shape, bool has_lanes,
                  const Formula& formula) const {
    Container model{std::string(name), scope_->complex(), std::move(shape)};
    model.layout.complex =
        has_lanes && !for_gpu() ? ComplexLayout::Blocked : ComplexLayout::Interleaved;
    const std::string key = fmt::format("{} {} {} {}", rows_, columns_, lanes_, first_.block);
    return scope_->builder().table(key, model, formula);
  }

  Expr twiddle_at(const Expr& k, const Lane& at) const {
    const std::int64_t n = rows_ * columns_;
    const std::int64_t vectors = ceil_div(columns_, lanes_);
    if (has_every_twiddle(n)) {
      const auto formula = [&](const Indices& i) {
        return twiddle(i[1], i[0] * lanes_ + first_.line_of(i[2]), n);
      };
      return element(table("turns", {vectors, rows_, lanes_}, true, formula),
                     {at.vector, k, at.lane});
    }
    const auto of_vector = [&](const Indices& i) { return twiddle(i[1], i[0] * lanes_, n); };
    const auto of_lane = [&](const Indices& i) { return twiddle(i[0], first_.line_of(i[1]), n); };
    return element(table("coarse", {vectors, rows_}, false, of_vector), {at.vector, k}) *
           element(table("fine", {rows_, lanes_}, true, of_lane), {k, at.lane});
  }

  /// With the last row come zeros for the lanes that no row takes.
  Sink into_own_matrix(const Lane& at) const {
    return sink_of(Put([this, at](const Expr& k, const Expr& z) {
      Store store{{Write{place(k, at.line), z}}};
      for (std::int64_t row = rows_; k == rows_ - 1 && row % lanes_ != 0; ++row) {
        store.writes.push_back({place(row, at.line), constant(0, z.type())});
      }
      return store;
    }));
  }

  Sink into_matrix(const Lane& at) const {
    Sink out = is_at_home_ ? sink_of(out_->home->put).slice(at.line * rows_, 1).guarded(at.exists)
                           : into_own_matrix(at);
    out.run = for_gpu() ? 1 : lanes_;
    return out.after([this, at](const Expr& k, const Expr& z) {
      const Expr w = twiddle_at(k, at);
      return k == 0 ? z : z * (sign_ < 0 ? w : conj(w));
    });
  }

  /// Passes that overwrote a large T would have to write it back to memory.
  Source from_matrix(const Scope& tile, const Lane& at) const {
    if (is_at_home_) {
      return Source{out_->home->at, at.exists}.slice(at.line, rows_);
    }
    if (for_gpu()) {
      return {[this, at](const Expr& j) { return place(at.line, j); }, at.exists,
              tile.run_of(tile.complex())};
    }
    return {.at = [this, at](const Expr& j) { return matrix_({at.vector, j, at.lane}); },
            .is_scratch = is_small_};
  }

  Block columns(const Scope& tile, const Lane& at) const {
    const Radices& radices = tile.recipe().columns;
    const Source in{in_->slice(at.line, columns_).at, both(in_->guard, at.exists)};
    if (for_gpu() || is_one_codelet(radices)) {
      return cooley_tukey(tile, radices, sign_, in, into_matrix(at));
    }
    Block block;
    const Read spectrum = tile.buffer(block, "columns", tile.complex(), rows_);
    append(block, cooley_tukey(tile, radices, sign_, in, sink_of(spectrum)));
    append(block, copy(tile, tile.complex(), rows_, source_of(spectrum), into_matrix(at)));
    return block;
  }

  Block rows(const Scope& tile, const Lane& at) const {
    const Sink out{out_->slice(at.line, rows_).guarded(at.exists).put};
    return cooley_tukey(tile, tile.recipe().radices, sign_, from_matrix(tile, at), out);
  }

  const Scope* scope_;
  int sign_;
  std::int64_t rows_;
  std::int64_t columns_;
  Tiling first_;
  Tiling second_;
  std::int64_t lanes_;
  const Source* in_;
  const Sink* out_;
  bool is_small_;
  bool is_at_home_;
  Formula matrix_;
};

} // namespace

Block four_step(const Scope& scope, bool is_interleaved, int sign, const Source& in,
                const Sink& out) {
  return FourStep(scope, is_interleaved, sign, in, out).derive();
}

} // namespace weir::transforms::dft
