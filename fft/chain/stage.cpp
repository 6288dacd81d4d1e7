#include "fft/chain/stage.hpp"

#include "transforms/dft/numbers.hpp"

#include <algorithm>

namespace weir::fft::chain {
namespace {

using Form = dft::Factors::Form;

std::size_t member_of(const dft::Stage* stage) {
  return std::ranges::find(dft::stages(), stage) - dft::stages().begin();
}

std::vector<std::int64_t> integers_of(const dft::Link& link) {
  std::vector<std::int64_t> integers(Fields);
  integers[N] = link.n;
  integers[M] = link.m;
  if (link.has(dft::Stage::Permutes)) {
    const std::int64_t generator = dft::generator(link.n);
    for (std::int64_t j = 0, power = 1; j < link.m; ++j, power = power * generator % link.n) {
      integers.push_back(power);
    }
  }
  return integers;
}

std::complex<double> factor(const dft::Link& link, const Roots& roots,
                            std::span<const std::int64_t> integers, std::int64_t k) {
  const dft::Factors& factors = link.factors;
  if (factors.form == Form::Permuted) {
    k = integers[Fields + (k == 0 ? 0 : link.m - k)];
  } else if (factors.form == Form::Mirrored) {
    k = std::min(k, link.m - k);
    if (k >= link.n) {
      return 0;
    }
  }
  const std::int64_t exponent = factors.exponent(k);
  const std::complex<double> unit = roots(std::abs(exponent));
  return factors.scale * (exponent < 0 ? std::conj(unit) : unit);
}

/// From interleaved numbers to the two planes of their spectrum.
void transform_table(const Kit& kit, Call& call, std::int64_t count, const Step& transform,
                     const Rooms& rooms) {
  const std::int64_t plane = call.integers()[Second] - FirstTable;
  const Buffer spectrum(2 * count * kit.size);
  const Buffer lines(rooms.lines.bytes());
  const Buffer tiles(rooms.tiles.bytes());
  transform(call.reals(FirstTable), spectrum.data(), 1, {lines.data(), tiles.data(), 0, 1});
  const auto copy_back = [&](const auto* numbers) {
    for (std::int64_t k = 0; k < count; ++k) {
      call.set_number(FirstTable + k, plane,
                      std::complex<double>(numbers[k]) / static_cast<double>(count));
    }
  };
  kit.size == sizeof(float) ? copy_back(reinterpret_cast<std::complex<float>*>(spectrum.data()))
                            : copy_back(reinterpret_cast<std::complex<double>*>(spectrum.data()));
}

} // namespace

Call stage_call(const Kit& kit, Family family, const dft::Link& link, const Step& transform,
                const Rooms& rooms) {
  const std::int64_t count = link.factors.count;
  const std::int64_t plane = dft::round_up(count, kit.lanes);
  Call call(kit, family, member_of(link.stage), 2 * plane);
  call.integers() = integers_of(link);
  call.set({{Second, FirstTable + plane}});
  call.set_real(RealScale, link.weight);
  if (count == 0) {
    return call;
  }
  const Roots roots(link.factors.period);
  const bool is_plain = link.factors.form == Form::Plain;
  for (std::int64_t k = 0; k < count; ++k) {
    call.set_number(FirstTable + (is_plain ? k : 2 * k), is_plain ? plane : 1,
                    factor(link, roots, call.integers(), k));
  }
  if (!is_plain) {
    transform_table(kit, call, count, transform, rooms);
  }
  return call;
}

} // namespace weir::fft::chain
