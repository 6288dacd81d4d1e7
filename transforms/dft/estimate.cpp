#include "transforms/dft/estimate.hpp"

#include "transforms/dft/cooley_tukey.hpp"
#include "transforms/dft/dense.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/pipeline.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace weir::transforms::dft {
namespace {

/// The largest codelet that keeps its values in any machine's registers, or nearly.
constexpr std::int64_t largest_modest_radix = 10;

struct Core {
  Detour detour;
  std::int64_t length;
};

bool has_factors_up_to(std::int64_t n, std::int64_t largest) {
  return n == 1 || prime_factors(n).back() <= largest;
}

/// A symbolic number is taken to be large.
std::int64_t lines_for_lanes(const Lines& lines) {
  const ir::Expr extent = lines.batch.empty() ? 1 : lines.batch.back().extent;
  return std::max<std::int64_t>(extent.as_integer().value_or(1 << 20), 1);
}

/// The complex transforms to which one of n can turn, the usual one first.
std::vector<Core> cores_of(std::int64_t n) {
  if (has_factors_up_to(n, largest_usual_radix)) {
    return {{Detour::None, n}};
  }
  std::vector<std::int64_t> padded;
  for (const std::int64_t odd : {1, 3, 5, 7, 9, 15}) {
    const auto least = static_cast<std::uint64_t>(ceil_div(2 * n - 1, odd));
    padded.push_back(odd * static_cast<std::int64_t>(std::bit_ceil(least)));
  }
  std::ranges::sort(padded);
  std::vector<Core> cores;
  if (has_factors_up_to(n, longest_dense)) {
    cores.push_back({Detour::None, n});
  }
  const bool prime = is_prime(n);
  if (prime && has_factors_up_to(n - 1, largest_usual_radix)) {
    cores.push_back({Detour::Rader, n - 1});
  }
  cores.push_back({Detour::Bluestein, padded[0]});
  cores.push_back({Detour::Bluestein, padded[1]});
  if (cores.front().detour != Detour::None && !prime && has_factors_up_to(n, longest_convolved)) {
    cores.push_back({Detour::None, n});
  }
  return cores;
}

using Ranking = std::multimap<double, Recipe>;

/// Costs are in vector instructions for each point, roughly.
class Model {
public:
  Model(const Lines& lines, const ir::Machine& machine)
      : lines_(&lines), machine_(&machine), lanes_(machine.vector_bytes / bytes(lines.precision)),
        batch_(lines_for_lanes(lines)) {
    for (const Span& span : lines.batch) {
      total_lines_ *= static_cast<double>(span.extent.as_integer().value_or(1));
    }
  }

  /// The cheapest recipes for this core, by their cost for a line, with these largest codelets.
  Ranking ranked(const Core& core, std::span<const std::int64_t> largest, std::size_t most) const {
    Ranking all;
    const std::vector<std::int64_t> factors = divisors(core.length);
    std::vector<std::vector<Factoring>> ways;
    ways.reserve(factors.size());
    for (const std::int64_t factor : factors) {
      ways.push_back(factorings(factor, largest));
    }
    for (std::size_t i = 0; i < std::max<std::size_t>(factors.size() - 1, 1); ++i) {
      for (const Factoring& columns : ways[i]) {
        for (const Factoring& rows : ways[factors.size() - 1 - i]) {
          const double price = for_a_line(core, i == 0 ? across(rows) : along(columns, rows));
          if (all.size() < most || price < all.rbegin()->first) {
            all.emplace(price, recipe_of(core, i == 0 ? Radices{} : columns.radices, rows.radices));
          }
          if (all.size() > most) {
            all.erase(std::prev(all.end()));
          }
        }
      }
    }
    return all;
  }

private:
  static constexpr double shuffles = 2;
  static constexpr double transposition = 6;
  static constexpr double round_trip = 1.5;
  static constexpr double product_cost = 4;
  static constexpr double eviction = 8;
  static constexpr std::int64_t cache_ways = 8;
  static constexpr std::int64_t prefetched_tile_bytes = 64 << 10;
  static constexpr std::int64_t largest_tile_bytes = 2 << 20;
  static constexpr std::int64_t long_run_bytes = 512;

  struct Factoring {
    Radices radices;
    std::int64_t length;
    double cost;
  };

  std::vector<Factoring> factorings(std::int64_t n, std::span<const std::int64_t> largest) const {
    std::vector<Factoring> all;
    for (const std::int64_t radix : largest) {
      Radices radices = radices_of(n, radix);
      const bool is_new = all.empty() || all.back().radices != radices;
      if (is_new && std::ranges::count_if(radices, is_convolved) <= 1) {
        const double price = passes(radices);
        all.push_back({std::move(radices), n, price});
      }
    }
    return all;
  }

  Recipe recipe_of(const Core& core, const Radices& columns, const Radices& radices) const {
    Recipe recipe{core.detour, columns, radices, static_cast<int>(lanes_)};
    const std::int64_t rows = product(columns);
    const bool is_strided = rows > 1 ? !fits_the_cache(core.length, lines_->precision)
                                     : !lines_->reads_rows || !lines_->writes_rows;
    if (is_strided && data_bytes(core.length) > static_cast<double>(machine_->l2_bytes)) {
      recipe.vectors = vectors_of(core.length, rows);
    }
    return recipe;
  }

  /// Longer runs of memory are quicker to fetch, but make a larger tile. One that can be prefetched
  /// whole is best, and one that fits the cache next, unless the runs come from memory itself.
  int vectors_of(std::int64_t n, std::int64_t rows) const {
    const std::int64_t tile_bytes = std::max(rows, n / rows) * point_bytes();
    const bool collides = rows > 1 ? collide(rows) || collide(n / rows) : collide(batch_);
    const bool is_prefetched = !collides && tile_bytes <= prefetched_tile_bytes;
    const bool wants_long_runs = !is_prefetched && is_in_memory(n);
    const std::int64_t room = is_prefetched     ? prefetched_tile_bytes
                              : wants_long_runs ? largest_tile_bytes
                                                : machine_->l2_bytes / 2;
    const std::int64_t most = wants_long_runs ? long_run_bytes / point_bytes() : 4;
    return static_cast<int>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(room / tile_bytes, 1, most))));
  }

  /// Whether points so many numbers apart fall in a few sets of the cache.
  bool collide(std::int64_t stride) const {
    return stride * 2 * bytes(lines_->precision) % 1024 == 0;
  }

  /// A core can count on only so much of a large shared cache.
  bool is_in_memory(std::int64_t n) const {
    return 4 * data_bytes(n) > std::min(static_cast<double>(machine_->l3_bytes), 0x1p25);
  }

  std::int64_t point_bytes() const { return 2 * std::int64_t{machine_->vector_bytes}; }

  double data_bytes(std::int64_t n) const {
    return total_lines_ * static_cast<double>(n) * 2 * bytes(lines_->precision);
  }

  static double for_a_line(const Core& core, double cost) {
    return static_cast<double>(core.length) *
           (core.detour == Detour::None ? cost : 2 * (cost + product_cost));
  }

  double pass(std::int64_t radix, bool has_twiddles) const {
    const auto size = static_cast<double>(radix);
    const double twiddles = has_twiddles ? product_cost * (1 - 1 / size) : 0;
    if (is_convolved(radix)) {
      const Radices inner = convolution_for(radix, {}).radices;
      return static_cast<double>(product(inner)) / size * 2 * (passes(inner) + product_cost) +
             twiddles;
    }
    if (radix > largest_usual_radix && is_prime(radix)) {
      return size + twiddles + 3 * round_trip;
    }
    const int twos = std::countr_zero(static_cast<std::uint64_t>(radix));
    double arithmetic = 2 * twos + 1.25 * std::max(twos - 2, 0);
    for (const std::int64_t prime : prime_factors(radix >> twos)) {
      arithmetic += static_cast<double>(prime) + 1;
    }
    const double registers = (2 * size + (has_twiddles ? 8 : 0)) / machine_->vector_registers;
    return arithmetic + twiddles + round_trip + std::clamp(6 * (registers - 0.8), 0.0, 4.0) +
           4 / size;
  }

  double passes(const Radices& radices) const {
    double total = 0;
    for (const std::int64_t& radix : radices) {
      total += pass(radix, &radix != &radices.back());
    }
    const auto tile_bytes = static_cast<double>(product(radices) * point_bytes());
    const auto beyond = [&](std::int64_t cache) {
      return std::max(0.0, std::log2(2 * tile_bytes / static_cast<double>(cache)));
    };
    return total + 2 * beyond(machine_->l1_bytes) + 8 * beyond(machine_->l2_bytes);
  }

  /// How much of the work goes to lanes that hold nothing.
  double waste(std::int64_t count) const {
    return static_cast<double>(round_up(count, lanes_)) / static_cast<double>(count);
  }

  double across(const Factoring& line) const {
    const double copy = is_one_codelet(line.radices) ? 0 : round_trip;
    const auto end = [&](bool is_rows) { return is_rows ? transposition + copy : shuffles; };
    return waste(batch_) * (line.cost + end(lines_->reads_rows) + end(lines_->writes_rows));
  }

  double along(const Factoring& first, const Factoring& second) const {
    const auto end = [&](bool is_rows) {
      return is_rows ? shuffles : 4.0 * static_cast<double>(lanes_);
    };
    const double turned = is_one_codelet(first.radices) ? pass(first.length, true)
                                                        : first.cost + product_cost + round_trip;
    const std::int64_t n = first.length * second.length;
    const double turn = transposition + (has_every_twiddle(n) ? 0 : product_cost);
    const auto evictions = [&](const Factoring& half) {
      const bool overflows =
          std::ranges::max(half.radices) > cache_ways && collide(n / half.length);
      return overflows && !fits_the_cache(n, lines_->precision) && is_in_memory(n) ? eviction : 0;
    };
    return waste(second.length) * (end(lines_->reads_rows) + turned + turn * waste(first.length)) +
           waste(first.length) * (second.cost + end(lines_->writes_rows)) + evictions(first) +
           evictions(second);
  }

  const Lines* lines_;
  const ir::Machine* machine_;
  std::int64_t lanes_;
  std::int64_t batch_;
  double total_lines_ = 1;
};

/// One kernel if a line fits in shared memory, with enough lines to a block to fill it. Otherwise
/// two, on a matrix as square as can be.
Recipe for_gpu(const Lines& lines, const Core& core) {
  constexpr std::int64_t largest = largest_usual_radix;
  constexpr std::int64_t points_in_a_block = 2048;
  constexpr std::int64_t coalesced_bytes = 128;
  const std::int64_t element_bytes = 2 * std::int64_t{bytes(lines.precision)};
  const auto buffers = std::ssize(lines.sequels) + (core.detour == Detour::None ? 1 : 2) +
                       (lines.transform.kind > Kind::Backward ? 1 : 0);
  const auto fitting = [&](std::int64_t n, std::int64_t count, std::int64_t wanted) {
    const std::int64_t room = ir::Gpu::shared_bytes / ((n + n / 4 + 1) * element_bytes * count);
    return static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(std::min(room, wanted))));
  };
  const std::int64_t n = core.length;
  const bool is_strided = !lines.reads_rows || !lines.writes_rows;
  const std::int64_t wanted =
      std::min(lines_for_lanes(lines),
               std::clamp<std::int64_t>(points_in_a_block / n,
                                        is_strided ? coalesced_bytes / element_bytes : 1, 256));
  const std::vector<std::int64_t> factors = divisors(n);
  if (const int lanes = fitting(n, buffers, wanted); lanes > 0 || factors.size() <= 2) {
    // Threads that take whole rows would not read neighbouring elements.
    const std::int64_t radix = !is_strided && n > 4 && n <= largest ? n / 2 : largest;
    return {core.detour, {}, radices_of(n, radix), std::max(lanes, 1), 1, true};
  }
  const std::int64_t rows = factors[factors.size() / 2];
  const int lanes = std::max(fitting(rows, 1, coalesced_bytes / element_bytes), 1);
  return {core.detour, radices_of(rows, largest), radices_of(n / rows, largest), lanes, 1, true};
}

/// The same factors in other orders, and with other vectors.
std::vector<Recipe> variations(const Recipe& recipe) {
  std::vector<Recipe> all;
  const auto vary = [&](const std::function<void(Recipe&)>& change) {
    change(all.emplace_back(recipe));
  };
  vary([](Recipe& r) {
    std::ranges::reverse(r.radices);
    std::ranges::reverse(r.columns);
  });
  if (recipe.vectors > 1 || (recipe.columns.empty() && recipe.radices.size() > 1)) {
    vary([](Recipe& r) { r.vectors *= 2; });
  }
  if (recipe.vectors > 1) {
    vary([](Recipe& r) { r.vectors /= 2; });
  }
  return all;
}

} // namespace

Radices radices_of(std::int64_t n, std::int64_t largest) {
  std::vector<std::int64_t> primes = prime_factors(n);
  const auto first_alone = std::ranges::upper_bound(primes, largest);
  const Radices alone(first_alone, primes.end());
  primes.erase(first_alone, primes.end());

  Radices radices;
  for (std::size_t count = 1; !primes.empty(); ++count) {
    radices.assign(count, 1);
    for (const std::int64_t prime : std::views::reverse(primes)) {
      *std::ranges::min_element(radices) *= prime;
    }
    if (std::ranges::max(radices) <= largest) {
      break;
    }
  }
  std::ranges::sort(radices);
  radices.insert(radices.end(), alone.begin(), alone.end());
  return n == 1 ? Radices{1} : radices;
}

Recipe convolution_for(std::int64_t prime, const Recipe& outer) {
  const Core core = cores_of(prime).front();
  return {core.detour,   {},           radices_of(core.length, largest_modest_radix), outer.lanes,
          outer.vectors, outer.for_gpu};
}

Recipe estimate(const Lines& lines, const ir::Machine& machine) {
  const std::vector<Core> cores = cores_of(complex_length(lines.transform));
  if (machine.gpu) {
    return for_gpu(lines, cores.front());
  }
  const std::array largest{largest_modest_radix, largest_usual_radix};
  const Model model(lines, machine);
  Ranking best = model.ranked(cores.front(), largest, 1);
  if (cores.size() > 1 && cores.back().detour == Detour::None) {
    best.merge(model.ranked(cores.back(), largest, 1));
  }
  return best.begin()->second;
}

std::vector<Recipe> candidates(const Lines& lines, const ir::Machine& machine, std::size_t most) {
  std::vector<std::vector<Recipe>> families{{estimate(lines, machine)}};
  families.push_back(variations(families[0][0]));
  for (const Core& core : cores_of(complex_length(lines.transform))) {
    const Ranking ranking =
        Model(lines, machine).ranked(core, std::array<std::int64_t, 4>{8, 10, 16, 32}, most);
    std::vector<Recipe>& family = families.emplace_back();
    for (const auto& [cost, recipe] : ranking) {
      if (cost < 2 * ranking.begin()->first) {
        family.push_back(recipe);
      }
    }
  }
  std::vector<Recipe> all;
  for (std::size_t rank = 0; rank < most; ++rank) {
    for (const std::vector<Recipe>& family : families) {
      if (rank < family.size() && all.size() < most && std::ranges::count(all, family[rank]) == 0) {
        all.push_back(family[rank]);
      }
    }
  }
  return all;
}

} // namespace weir::transforms::dft
