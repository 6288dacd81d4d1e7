#include "fft/chain/block.hpp"

#include "fft/chain/stage.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/real.hpp"

#include <algorithm>

namespace weir::fft::chain {

using Trait = dft::Stage::Trait;

namespace {

/// So many strided lines are fetched together, if their rows stay within this size.
constexpr std::int64_t strided_lines = 32;
constexpr std::int64_t strided_block_bytes = 256 << 10;

template <class Real>
void carry_reals(Real* user, const Strides& far, Real* rows, const Strides& near,
                 std::int64_t lines, std::int64_t points, bool is_in) {
  Strides from = is_in ? far : near;
  Strides to = is_in ? near : far;
  if (lines > 1 && std::abs(far.line) <= std::abs(far.point)) {
    std::swap(lines, points); // the inner loop follows the user's nearer neighbours
    std::swap(from.line, from.point);
    std::swap(to.line, to.point);
  }
  for (std::int64_t line = 0; line < lines; ++line) {
    const Real* source = (is_in ? user : rows) + line * from.line;
    Real* target = (is_in ? rows : user) + line * to.line;
    for (std::int64_t point = 0; point < points; ++point) {
      target[point * to.point] = source[point * from.point];
    }
  }
}

std::int64_t reals_of(const dft::Link& link) {
  return link.outputs * (link.has(Trait::WritesReals) ? 1 : 2);
}

/// A pipeline without the stages that move nothing. One link takes the scale as its weight.
dft::Pipeline links_of(const Sweep& sweep, const dft::Recipe& recipe) {
  dft::Pipeline links = pipeline_of(sweep.transform, recipe);
  std::erase_if(links, dft::is_packing);
  std::ranges::find_if(links.rbegin(), links.rend(), [](const dft::Link& link) {
    return link.stage == nullptr || link.has(Trait::Permutes);
  })->weight = sweep.scale;
  return links;
}

} // namespace

Block::Block(const Kit& kit, const Sweep& sweep, const dft::Recipe& recipe, std::int64_t slices)
    : size_(kit.size) {
  const dft::Pipeline links = links_of(sweep, recipe);
  const auto [kind, n, orthogonal] = sweep.transform;
  const auto ferry = [&](const End& end, const dft::Link& link, std::int64_t points, bool is_real) {
    const Strides strides{end.strides.back(), points == 1 ? (is_real ? 1 : 2) : end.point_stride};
    const bool fits = is_real                 ? strides.point == 1
                      : link.stage == nullptr ? is_direct(recipe, strides)
                                              : strides.point == 2;
    return Ferry{strides, points, is_real, end.is_split || !fits};
  };
  in_ = ferry(sweep.from, links.front(), dft::input_length(kind, n), dft::reads_reals(kind));
  out_ = ferry(sweep.to, links.back(), dft::output_length(kind, n), dft::writes_reals(kind));

  choose_spots(links, !dft::fits_the_cache(n / 2, kit.precision), sweep.is_apart);
  const bool is_alone = spots_ == std::vector{Spot::Input, Spot::Output};
  pitch_ = in_.points * (in_.is_real ? 1 : 2);
  for (const dft::Link& link : links) {
    pitch_ = std::max(pitch_, reals_of(link));
  }
  pitch_ = dft::round_up(pitch_, 2 * kit.lanes) + kit.lanes;
  lines_ = lines_in_a_call(kit, recipe, sweep.batch.back());
  if (is_alone && recipe.columns.empty()) {
    lines_ *= recipe.vectors;
  } else if (in_.is_needed || out_.is_needed) {
    lines_ = std::max(lines_, std::min(strided_block_bytes / (pitch_ * size_), strided_lines));
  }
  for (const Spot spot : {Spot::Rows, Spot::OtherRows}) {
    const bool is_used = std::ranges::count(spots_, spot) != 0;
    rows_.at(static_cast<std::size_t>(spot)) =
        rooms_.lines.take(is_used ? lines_ * pitch_ * size_ : 0);
  }
  side_ = rooms_.lines.take(recipe.detour == dft::Detour::Rader ? 4 * lines_ * size_ : 0);

  const Rooms common = rooms_;
  const bool is_far = slices * dft::product(sweep.batch) * pitch_ * size_ > kit.near_bytes;
  const auto strides = [&](Spot spot) {
    const Ferry& end = spot == Spot::Input ? in_ : out_;
    return spot < Spot::Input
               ? Strides{pitch_, 2}
               : Strides{end.strides.line, end.is_real ? 2 : end.strides.point,
                         is_far || (spot == Spot::Input ? kit.reads_far : kit.writes_far)};
  };
  for (const dft::Link& link : links) {
    const Spot from = spots_[steps_.size()];
    const Spot to = spots_[steps_.size() + 1];
    if (link.stage != nullptr) {
      steps_.push_back(stage(kit, link, from == to, strides(from), strides(to)));
      continue;
    }
    Rooms own = common; // each core needs its room only while it runs
    const bool is_apart = from != to && (sweep.is_apart || !is_alone);
    steps_.push_back(core(
        kit,
        {recipe, link.sign, link.weight, strides(from), strides(to), is_apart, sweep.batch.back()},
        own));
    rooms_.lines.cover(own.lines);
    rooms_.tiles.cover(own.tiles);
  }
}

/// From the end backwards. To spare workspace, a long line waits in the output where it can, and
/// is otherwise transformed in place.
void Block::choose_spots(const dft::Pipeline& links, bool is_long, bool is_apart) {
  const bool may_wait_in_output =
      is_long && is_apart && !out_.is_needed && (out_.is_real || out_.strides.point == 2);
  const std::int64_t room = may_wait_in_output ? out_.points * (out_.is_real ? 1 : 2) : 0;
  spots_.assign(links.size() + 1, out_.is_needed ? Spot::Rows : Spot::Output);
  for (std::size_t i = links.size(); i-- > 0;) {
    const Spot next = spots_[i + 1];
    const bool fits = i > 0 && reals_of(links[i - 1]) <= room;
    const bool overwrites = links[i].has(Trait::Overwrites);
    const bool stays = next == Spot::Output
                           ? overwrites && fits
                           : overwrites || (is_long && !fits && links[i].stage == nullptr);
    if (i == 0 && !in_.is_needed) {
      spots_[i] = Spot::Input;
    } else if (stays) {
      spots_[i] = next;
    } else if (next != Spot::Output && fits) {
      spots_[i] = Spot::Output;
    } else {
      spots_[i] = next == Spot::Rows ? Spot::OtherRows : Spot::Rows;
    }
  }
}

Step Block::stage(const Kit& kit, const dft::Link& link, bool in_place, const Strides& in,
                  const Strides& out) const {
  // Where its table needs a transform, that is the step just before it.
  const auto call =
      std::make_shared<Call>(stage_call(kit, in_place ? Family::StageInPlace : Family::Stage, link,
                                        steps_.empty() ? Step{} : steps_.back(), rooms_));
  call->set({{InStep, in.line}, {OutStep, out.line}});
  return [call, side = side_](const std::byte* from, std::byte* to, std::int64_t lines,
                              const Crew& crew) { (*call)(from, to, crew.lines + side, lines); };
}

void Block::carry(const Ferry& ferry, Parts user, std::byte* rows, std::int64_t lines,
                  bool is_in) const {
  const Strides near{pitch_, ferry.is_real ? 1 : 2};
  for (std::int64_t part = 0; part < near.point; ++part) {
    std::byte* far = part == 1 && user.imag != nullptr ? user.imag : user.real + part * size_;
    const auto as = [&]<class Real>(Real) {
      carry_reals(reinterpret_cast<Real*>(far), ferry.strides, reinterpret_cast<Real*>(rows) + part,
                  near, lines, ferry.points, is_in);
    };
    size_ == sizeof(float) ? as(float{}) : as(double{});
  }
}

void Block::run(Parts in, Parts out, std::int64_t lines, const Crew& crew) const {
  if (steps_.size() == 1 && !in_.is_needed && !out_.is_needed) {
    steps_.front()(in.real, out.real, lines, crew);
    return;
  }
  for (std::int64_t first = 0; first < lines; first += lines_) {
    const std::int64_t count = std::min(lines - first, lines_);
    const Parts from = in + first * in_.strides.line * size_;
    const Parts to = out + first * out_.strides.line * size_;
    const std::array places{crew.lines + rows_[0], crew.lines + rows_[1], from.real, to.real};
    const auto before = [&](std::size_t step) {
      return places[static_cast<std::size_t>(spots_[step])];
    };
    if (in_.is_needed) {
      carry(in_, from, before(0), count, true);
    }
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      steps_[step](before(step), before(step + 1), count, crew);
    }
    if (out_.is_needed) {
      carry(out_, to, before(steps_.size()), count, false);
    }
  }
}

} // namespace weir::fft::chain
