#include "transforms/dft/pipeline.hpp"

#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/bluestein.hpp"
#include "transforms/dft/rules/halfcomplex.hpp"
#include "transforms/dft/rules/quarter_shift.hpp"
#include "transforms/dft/rules/rader.hpp"
#include "transforms/dft/rules/real.hpp"
#include "transforms/dft/rules/reorder.hpp"
#include "transforms/dft/rules/symmetric.hpp"

#include <algorithm>
#include <numbers>

namespace weir::transforms::dft {
namespace {

Pieces define_weigh(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), select(eq(t.k, t.m), t.in(t.k) * t.weight, t.in(t.k))}}}};
}

constexpr Stage weigh{
    "weigh", Stage::ReadsReals | Stage::WritesReals | Stage::Pulls | Stage::Pushes, define_weigh};

Pipeline plain(Kind kind, std::int64_t n) {
  switch (kind) {
  case Kind::Forward:
    return {complex_transform(n, -1)};
  case Kind::Backward:
    return {complex_transform(n, 1)};
  case Kind::RealForward:
    return real_forward(n);
  case Kind::RealBackward:
    return real_backward(n);
  case Kind::Dct1:
  case Kind::Dst1:
    return type_1(n, kind == Kind::Dst1);
  case Kind::Dct2:
  case Kind::Dst2:
    return type_2(n, kind == Kind::Dst2);
  case Kind::Dct3:
  case Kind::Dst3:
    return type_3(n, kind == Kind::Dst3);
  case Kind::Dct4:
  case Kind::Dst4:
    return type_4(n, kind == Kind::Dst4);
  case Kind::ToHalfcomplex:
    return to_halfcomplex(n);
  case Kind::FromHalfcomplex:
    return from_halfcomplex(n);
  case Kind::Hartley:
    break;
  }
  return hartley(n);
}

/// The weights that make a transform's matrix orthogonal, up to a scale.
Pipeline weights(std::int64_t n, bool at_first, bool at_last, double weight) {
  Pipeline links;
  for (const auto& [is_wanted, place] : {std::pair{at_first, std::int64_t{0}}, {at_last, n - 1}}) {
    if (is_wanted) {
      links.push_back({.stage = &weigh, .n = n, .m = place, .weight = weight});
    }
  }
  return links;
}

Pipeline::iterator find_complex(Pipeline& links) {
  return std::ranges::find(links, nullptr, &Link::stage);
}

} // namespace

Pipeline pipeline_of(const Transform& transform) {
  const auto [kind, n, orthogonal] = transform;
  if (!orthogonal) {
    return plain(kind, n);
  }
  const bool both_ends = kind == Kind::Dct1;
  constexpr double root_2 = std::numbers::sqrt2;
  return weights(n, both_ends || kind == Kind::Dct3, both_ends || kind == Kind::Dst3, root_2) +
         plain(kind, n) +
         weights(n, both_ends || kind == Kind::Dct2, both_ends || kind == Kind::Dst2, root_2 / 2);
}

std::int64_t complex_length(const Transform& transform) {
  Pipeline links = plain(transform.kind, transform.length);
  return find_complex(links)->n;
}

Pipeline pipeline_of(const Transform& transform, const Recipe& recipe) {
  Pipeline links = pipeline_of(transform);
  if (recipe.detour == Detour::None) {
    return links;
  }
  const Link direct = *find_complex(links);
  const Pipeline detour =
      recipe.detour == Detour::Rader
          ? rader(direct.n, direct.sign)
          : bluestein(direct.n, product(recipe.columns) * product(recipe.radices), direct.sign);
  links.insert(links.erase(find_complex(links)), detour.begin(), detour.end());
  return links;
}

std::span<const Stage* const> stages() {
  static const std::vector<const Stage*> table = [] {
    std::vector<const Stage*> all{&weigh};
    for (const auto own :
         {real_stages(), symmetric_stages(), reorder_stages(), quarter_shift_stages(),
          halfcomplex_stages(), rader_stages(), bluestein_stages()}) {
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }();
  return table;
}

} // namespace weir::transforms::dft
