#include "fft/chain/passes.hpp"

#include "fft/chain/convolution.hpp"
#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/numbers.hpp"

#include <algorithm>
#include <utility>

namespace weir::fft::chain {
namespace {

bool has_codelet(std::int64_t radix) {
  return radix <= dft::largest_usual_radix;
}

/// M butterflies, with their twiddles.
Call twiddled_pass(const Kit& kit, std::int64_t radix, std::int64_t m, bool reads_user,
                   const Roots& roots) {
  const std::int64_t twiddles = 2 * m * (radix - 1);
  const std::int64_t order = has_codelet(radix) ? 0 : radix / 2;
  Call call = has_codelet(radix)
                  ? Call(kit, reads_user ? Family::First : Family::Middle, radix - 1, twiddles)
                  : Call(kit, Family::Dense, 0, twiddles + 2 * order * order);
  std::int64_t next = FirstTable;
  const auto add = [&](std::int64_t k) {
    call.set_number(std::exchange(next, next + 2), 1, roots(k));
  };
  const std::int64_t step = roots.order() / (radix * m);
  for (std::int64_t j = 0; j < m; ++j) {
    for (std::int64_t k = 1; k < radix; ++k) {
      add(j * k * step);
    }
  }
  call.set({{Count, m}, {N, radix}, {Second, next}});
  for (std::int64_t k = 1; k <= order; ++k) {
    for (std::int64_t j = 1; j <= order; ++j) {
      add((radix - k * j % radix) * m * step);
    }
  }
  return call;
}

void meet_user(const Kit& kit, const Port& port, Call& call) {
  call.set(
      {{VectorStep, port.line.value_or(2 * kit.lanes)}, {LaneStep, port.line ? 0 : kit.lanes}});
  call.set_number(RealScale, 1, *port.scales);
}

} // namespace

Passes::Passes(const Kit& kit, dft::Radices radices, int shift, const Roots& roots, const Port& in,
               const Port& out, Room& room) {
  // A radix of 1 copies, where no routine has the ends that are needed.
  if (!has_codelet(radices.back())) {
    radices.push_back(1);
  }
  if (in.scales && (radices.size() == 1 || !has_codelet(radices.front()))) {
    radices.insert(radices.begin(), 1);
  }
  const std::int64_t point = 2 * kit.lanes << shift;
  dense_work_ = room.take(
      has_codelet(std::ranges::max(radices)) ? 0 : dft::longest_dense * 2 * kit.lanes * kit.size);

  std::int64_t m = dft::product(radices);
  const bool is_long = m * point * kit.size > most_ahead_bytes;
  std::int64_t in_stride = in.stride;
  std::int64_t out_stride = out.stride;
  std::int64_t pitch = 0;
  for (const std::int64_t radix : std::span(radices).first(radices.size() - 1)) {
    m /= radix;
    pitch = dft::row_pitch(m) * point;
    Level level{{},
                nullptr,
                radix,
                room.take(radix * pitch * kit.size),
                pitch * kit.size,
                out_stride * kit.size};
    const bool reads_user = levels_.empty() && in.scales;
    if (dft::is_convolved(radix)) {
      level.convolution = std::make_shared<Convolution>(kit, radix, shift, in_stride, room);
    } else {
      level.call = twiddled_pass(kit, radix, m, reads_user, roots);
      level.call.set({{Shift, shift},
                      {InStep, in_stride},
                      {InStride, m * in_stride},
                      {OutStep, point},
                      {OutStride, pitch}});
    }
    if (reads_user) {
      const std::int64_t butterflies = dft::ceil_div(least_ahead_bytes, radix * point * kit.size);
      level.call.set({{Ahead, is_long && in.ahead != 0 ? butterflies * in_stride : in.ahead}});
      meet_user(kit, in, level.call);
    }
    levels_.push_back(std::move(level));
    in_stride = point;
    out_stride *= radix;
  }

  const std::int64_t rows = levels_.empty() ? 1 : levels_.back().radix;
  last_ = Call(kit, out.scales ? Family::Last : Family::LastTile, m - 1);
  last_.set({{Count, rows},
             {Shift, shift},
             {InStep, pitch},
             {InStride, in_stride},
             {OutStep, out_stride / rows},
             {OutStride, out_stride}});
  const bool looks_within = is_long && out.ahead != 0 && levels_.size() > 1;
  last_.set(
      {{Ahead, looks_within ? levels_[levels_.size() - 2].out_stride / kit.size : out.ahead}});
  if (out.scales) {
    meet_user(kit, out, last_);
  }
}

void Passes::run(std::size_t depth, const std::byte* in, std::byte* out, std::byte* workspace,
                 std::int64_t active) const {
  if (levels_.empty()) {
    last_(in, out, nullptr, active);
    return;
  }
  const Level& level = levels_[depth];
  std::byte* rows = workspace + level.buffer;
  if (level.convolution) {
    level.convolution->run(in, rows, workspace);
  } else {
    level.call(in, rows, workspace + dense_work_, active);
  }
  if (depth + 1 == levels_.size()) {
    last_(rows, out, nullptr, active);
    return;
  }
  for (std::int64_t k = 0; k < level.radix; ++k) {
    run(depth + 1, rows + k * level.pitch, out + k * level.out_stride, workspace, active);
  }
}

} // namespace weir::fft::chain
