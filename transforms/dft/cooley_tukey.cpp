#include "transforms/dft/cooley_tukey.hpp"

#include "ir/traverse.hpp"
#include "transforms/dft/codelet.hpp"
#include "transforms/dft/estimate.hpp"
#include "transforms/dft/fused_passes.hpp"
#include "transforms/dft/numbers.hpp"

#include <fmt/format.h>

namespace weir::transforms::dft {

using namespace ir;

namespace {

Block butterfly(const Scope& scope, std::int64_t radix, int sign, const Source& in,
                const Sink& out) {
  if (is_convolved(radix)) {
    const Recipe inner = convolution_for(radix, scope.recipe());
    return fused_passes(scope.following(inner), {sign < 0 ? Kind::Forward : Kind::Backward, radix},
                        false, in, out);
  }
  if (!is_dense(radix)) {
    return scope.innermost(in, out,
                           [&](Statements& code) { emit_codelet(code, radix, sign, in, out); });
  }
  const Container matrix = scope.builder().table(
      std::to_string(radix), {"roots", scope.complex(), {radix / 2, radix / 2}},
      [&](const Indices& at) { return dense_root(at[0], at[1], radix); });
  Block block;
  const Read work = scope.buffer(block, "pairs", scope.complex(), radix);
  const auto entry = [&](const Indices& at) { return element(matrix, at); };
  append(block, dense(scope, radix, sign, entry, source_of(work), sink_of(work), in, out));
  return block;
}

/// A buffer of its own costs room in the cache, but has padded rows and leaves the source clean.
bool works_in_place(const Scope& scope, std::int64_t radix, std::int64_t m, const Source& in) {
  constexpr std::int64_t cache_ways = 8;
  constexpr std::int64_t way_bytes = 4096;
  const bool collides = radix > cache_ways && m * scope.point_bytes() % way_bytes == 0;
  return in.is_scratch && (scope.recipe().for_gpu || !collides);
}

} // namespace

Expr twiddle(const Expr& k, const Expr& j, const Expr& n) {
  return root(-k * j, n);
}

bool is_one_codelet(std::span<const std::int64_t> radices) {
  return radices.size() == 1 && !is_dense(radices.front()) && !is_convolved(radices.front());
}

Block cooley_tukey(const Scope& scope, std::span<const std::int64_t> radices, int sign,
                   const Source& in, const Sink& out) {
  const std::int64_t radix = radices.front();
  if (radices.size() == 1) {
    return butterfly(scope, radix, sign, in, out);
  }
  const std::int64_t m = product(radices.subspan(1));
  // Result 0 needs no twiddle, but a convolution makes it in one loop with the others.
  const std::int64_t first = is_convolved(radix) ? 0 : 1;
  Container twiddles{"twiddles", scope.complex(), {m, radix - first}};
  twiddles.layout.order = scope.recipe().for_gpu ? std::vector{1, 0} : std::vector<int>{};
  twiddles =
      scope.builder().table(fmt::format("{} {}", radix, m), twiddles, [&](const Indices& at) {
        return twiddle(at[1] + first, at[0], radix * m);
      });

  Block block;
  const bool in_place = works_in_place(scope, radix, m, in);
  const std::int64_t pitch = in_place ? m : row_pitch(m);
  const Read work = in_place ? in.at : scope.buffer(block, "work", scope.complex(), radix * pitch);
  append(block, scope.repeat("j", m, true, [&](const Scope& inner, const Expr& j) {
    const auto twiddled = [&](const Expr& k, const Expr& z) {
      const Expr w = element(twiddles, {j, k - first});
      return k == 0 ? z : z * (sign < 0 ? w : conj(w));
    };
    return butterfly(inner, radix, sign, in.slice(j, m),
                     sink_of(work).slice(j, pitch).after(twiddled));
  }));
  append(block, scope.repeat("k", radix, false, [&](const Scope& inner, const Expr& k) {
    return cooley_tukey(inner, radices.subspan(1), sign, source_of(work).slice(k * pitch, 1),
                        out.slice(k, radix));
  }));
  return block;
}

} // namespace weir::transforms::dft
