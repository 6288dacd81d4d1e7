#include "tests/fft/reference.hpp"

#include "fft/sweeps.hpp"
#include "tests/support/catch.hpp"

#include <cstring>
#include <numbers>

namespace weir::test {

using fft::Kind;
using fft::Place;
using Shape = std::vector<std::int64_t>;

namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

/// Splits off factors of two, which keeps the long tests quick, and sums the rest.
std::vector<Exact> spectrum(const std::vector<Exact>& x, int sign) {
  const std::size_t n = x.size();
  std::vector<Exact> roots(n);
  for (std::size_t k = 0; k < n; ++k) {
    roots[k] = std::polar(1.0L, sign * 2 * pi * k / n);
  }
  std::size_t radix = 2;
  while (radix < n && n % radix != 0) {
    ++radix;
  }
  if (n == 1) {
    return x;
  }
  const std::size_t m = n / radix;
  std::vector<Exact> y(n);
  for (std::size_t r = 0; r < radix; ++r) {
    std::vector<Exact> part(m);
    for (std::size_t j = 0; j < m; ++j) {
      part[j] = x[j * radix + r];
    }
    part = spectrum(part, sign);
    for (std::size_t k = 0; k < n; ++k) {
      y[k] += part[k % m] * roots[r * k % n];
    }
  }
  return y;
}

/// Element (k, j) of the matrix of a transform from reals to reals.
long double entry(Kind kind, std::int64_t n, std::int64_t k, std::int64_t j) {
  const auto cos = [](std::int64_t a, std::int64_t b) { return std::cos(pi * (a % (2 * b)) / b); };
  const auto sin = [](std::int64_t a, std::int64_t b) { return std::sin(pi * (a % (2 * b)) / b); };
  switch (kind) {
  case Kind::Dct1:
    return (j == 0 || j == n - 1 ? 1 : 2) * cos(j * k, n - 1);
  case Kind::Dct2:
    return 2 * cos((2 * j + 1) * k, 2 * n);
  case Kind::Dct3:
    return (j == 0 ? 1 : 2) * cos(j * (2 * k + 1), 2 * n);
  case Kind::Dct4:
    return 2 * cos((2 * j + 1) * (2 * k + 1), 4 * n);
  case Kind::Dst1:
    return 2 * sin((j + 1) * (k + 1), n + 1);
  case Kind::Dst2:
    return 2 * sin((2 * j + 1) * (k + 1), 2 * n);
  case Kind::Dst3:
    return (j == n - 1 ? 1 : 2) * sin((j + 1) * (2 * k + 1), 2 * n);
  case Kind::Dst4:
    return 2 * sin((2 * j + 1) * (2 * k + 1), 4 * n);
  case Kind::ToHalfcomplex:
    return 2 * k <= n ? cos(2 * j * k, n) : sin(2 * j * k, n);
  case Kind::FromHalfcomplex:
    return (j == 0 || 2 * j == n ? 1 : 2) * (2 * j <= n ? cos(2 * j * k, n) : sin(2 * j * k, n));
  default:
    return cos(2 * j * k, n) + sin(2 * j * k, n);
  }
}

std::vector<Exact> real_to_real(Kind kind, std::int64_t n, std::vector<Exact> x, bool orthogonal) {
  const long double weight = orthogonal ? std::numbers::sqrt2_v<long double> : 1;
  x.front() *= kind == Kind::Dct1 || kind == Kind::Dct3 ? weight : 1;
  x.back() *= kind == Kind::Dct1 || kind == Kind::Dst3 ? weight : 1;
  std::vector<Exact> y(n);
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t j = 0; j < n; ++j) {
      y[k] += entry(kind, n, k, j) * x[j];
    }
  }
  y.front() /= kind == Kind::Dct1 || kind == Kind::Dct2 ? weight : 1;
  y.back() /= kind == Kind::Dct1 || kind == Kind::Dst2 ? weight : 1;
  return y;
}

Shape shape_of(const fft::Problem& problem, Place place) {
  Shape shape;
  for (const fft::Dimension& d : problem.dimensions) {
    const Kind kind = d.kind.value_or(Kind::Forward);
    shape.push_back(place == Place::Input ? input_length(kind, d.length)
                                          : output_length(kind, d.length));
  }
  return shape;
}

/// Of the elements, in C order.
Shape offsets_of(const fft::Problem& problem, Place place) {
  Shape offsets{0};
  const Shape shape = shape_of(problem, place);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    const fft::Dimension& dimension = problem.dimensions[d];
    Shape longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < shape[d]; ++i) {
        longer.push_back(offset + i * (place == Place::Input ? dimension.input_stride
                                                             : dimension.output_stride));
      }
    }
    offsets = longer;
  }
  return offsets;
}

std::vector<Exact> along(const fft::Problem& problem, std::size_t d, Shape& shape,
                         const std::vector<Exact>& x) {
  const fft::Dimension& dimension = problem.dimensions[d];
  const std::int64_t inner = std::reduce(shape.begin() + static_cast<long>(d) + 1, shape.end(),
                                         std::int64_t{1}, std::multiplies{});
  const std::int64_t before =
      std::exchange(shape[d], output_length(*dimension.kind, dimension.length));
  std::vector<Exact> y(x.size() / before * shape[d]);
  for (std::int64_t line = 0; line < std::ssize(x) / before; ++line) {
    std::vector<Exact> points(before);
    for (std::int64_t j = 0; j < before; ++j) {
      points[j] = x[(line / inner * before + j) * inner + line % inner];
    }
    points = exact_transform(*dimension.kind, dimension.length, points, problem.orthogonal);
    for (std::int64_t k = 0; k < shape[d]; ++k) {
      y[(line / inner * shape[d] + k) * inner + line % inner] = points[k];
    }
  }
  return y;
}

std::vector<Exact> exact_result(const fft::Problem& problem, std::vector<Exact> x) {
  Shape shape = shape_of(problem, Place::Input);
  for (const bool is_last : {false, true}) {
    for (std::size_t d = shape.size(); d-- > 0;) {
      const std::optional<Kind> kind = problem.dimensions[d].kind;
      if (kind && is_last == (kind != Kind::RealForward && (kind != Kind::Backward))) {
        x = along(problem, d, shape, x);
      }
    }
  }
  return x;
}

/// One side of a trial, in arrays that the other may share.
template <class Real>
struct Side {
  Real* re;
  Real* im;
  Shape offsets;
};

template <class Real>
double trial(const fft::Plan& plan, std::uint64_t seed) {
  const fft::Problem& problem = plan.problem();
  const fft::Reach in = reach_of(problem, Place::Input);
  const fft::Reach out = reach_of(problem, Place::Output);
  constexpr std::int64_t margin = 40;
  const std::int64_t origin = margin + 1 - std::min(in.begin, out.begin);
  const std::int64_t length = origin + std::max(in.end, out.end) + margin;
  std::vector<Real> memory(4 * length, std::numeric_limits<Real>::quiet_NaN());
  const auto side = [&](Place place, std::int64_t first, bool is_real, bool is_split) {
    Real* re = &memory[first * length + origin];
    return Side<Real>{re, is_real ? nullptr : re + (is_split ? length : 1),
                      offsets_of(problem, place)};
  };
  const Side<Real> x = side(Place::Input, 0, reads_reals(problem), problem.split_input);
  const Side<Real> y =
      side(Place::Output, problem.in_place ? 0 : 2, writes_reals(problem), problem.split_output);

  std::mt19937_64 random(seed);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  for (const std::int64_t offset : x.offsets) {
    for (Real* part : {x.re, x.im}) {
      if (part != nullptr) {
        part[offset] = uniform(random);
      }
    }
  }
  const auto value = [](const Side<Real>& of, std::int64_t offset) {
    return Exact(of.re[offset], of.im != nullptr ? of.im[offset] : 0);
  };
  std::vector<Exact> input;
  std::ranges::transform(x.offsets, std::back_inserter(input),
                         std::bind_front(value, std::cref(x)));
  const std::vector<Exact> expected = exact_result(problem, input);

  const std::vector<Real> before = memory;
  plan.run(
      {x.re, problem.split_input ? x.im : nullptr, y.re, problem.split_output ? y.im : nullptr});
  const auto restore = [&](const Side<Real>& of, std::int64_t offset) {
    for (Real* part : {of.re, of.im}) {
      if (part != nullptr) {
        part[offset] = before[part + offset - memory.data()];
      }
    }
  };
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Exact wanted = expected[i] * static_cast<long double>(problem.scale);
    error += std::norm(value(y, y.offsets[i]) - wanted);
    norm += std::norm(wanted);
    restore(y, y.offsets[i]);
  }
  for (const std::int64_t offset : problem.in_place ? x.offsets : Shape{}) {
    restore(x, offset);
  }
  const bool leaves_the_rest_alone =
      std::memcmp(before.data(), memory.data(), memory.size() * sizeof(Real)) == 0;
  REQUIRE(leaves_the_rest_alone);
  return error == 0
             ? 0
             : static_cast<double>(std::sqrt(error / norm)) / std::numeric_limits<Real>::epsilon();
}

} // namespace

std::vector<Exact> exact_transform(Kind kind, std::int64_t n, const std::vector<Exact>& x,
                                   bool orthogonal) {
  if (kind > Kind::RealBackward) {
    return real_to_real(kind, n, x, orthogonal);
  }
  std::vector<Exact> y = x;
  for (std::int64_t k = std::ssize(x); k < n; ++k) {
    y.push_back(std::conj(x[n - k]));
  }
  y = spectrum(y, kind == Kind::Forward || kind == Kind::RealForward ? -1 : 1);
  y.resize(output_length(kind, n));
  if (kind == Kind::RealBackward) {
    std::ranges::transform(y, y.begin(), [](Exact z) { return z.real(); });
  }
  return y;
}

fft::Problem dense_problem(ir::Type precision, const Shape& lengths,
                           const std::vector<std::optional<Kind>>& kinds, bool in_place) {
  fft::Problem problem{.precision = precision, .in_place = in_place};
  for (std::size_t d = 0; d < lengths.size(); ++d) {
    problem.dimensions.push_back({.length = lengths[d], .kind = kinds[d]});
  }
  std::int64_t in = reads_reals(problem) ? 1 : 2;
  std::int64_t out = writes_reals(problem) ? 1 : 2;
  for (std::size_t d = lengths.size(); d-- > 0;) {
    problem.dimensions[d].input_stride = in;
    problem.dimensions[d].output_stride = out;
    in *= shape_of(problem, Place::Input)[d];
    out *= shape_of(problem, Place::Output)[d];
    if (in_place) {
      in = out = std::max(in, out);
    }
  }
  return problem;
}

double error_in_epsilons(const fft::Plan& plan, std::uint64_t seed) {
  return plan.problem().precision == ir::Type::Float32 ? trial<float>(plan, seed)
                                                       : trial<double>(plan, seed);
}

} // namespace weir::test
