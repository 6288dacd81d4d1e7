#include "fft/distributed/tuning.hpp"

#include "runtime/cache.hpp"

#include <fmt/ranges.h>

#include <chrono>

namespace weir::fft::distributed {
namespace {

using Clock = std::chrono::steady_clock;

/// After one to warm up, a candidate gets this many round trips, unless they take too long.
constexpr std::size_t most_rounds = 9;
constexpr std::int64_t nanoseconds_for_a_candidate = 500'000'000;

/// One rank's share, as zeros.
class Sample {
public:
  Sample(const Outline& outline, bool is_spectrum)
      : share_(outline.share(is_spectrum)), shape_(share_.box.shape()),
        strides_(dense_strides(shape_, share_.order)), rank_(outline.problem.rank),
        is_on_device_(outline.strategy.is_on_gpu),
        memory_(is_on_device_ ? driver::open_device(outline.options.local.target,
                                                    *outline.options.local.machine.gpu)
                              : nullptr) {
    memory_.reserve(share_.box.volume() * bytes(share_.type));
  }

  std::array<driver::View, 1> views() const {
    return {{{.data = memory_.data(),
              .type = share_.type,
              .shape = std::span(shape_).first(rank_),
              .strides = std::span(strides_).first(rank_),
              .on_device = is_on_device_}}};
  }

private:
  Share share_;
  Index shape_;
  Index strides_;
  std::size_t rank_;
  bool is_on_device_;
  Memory memory_;
};

/// The median, for going forward and back.
std::int64_t nanoseconds_of(const Ranks& ranks, const Outline& outline) {
  const Sample signal = ranks.alone([&] { return Sample(outline, false); });
  const Sample spectrum = ranks.alone([&] { return Sample(outline, true); });
  Engine engine(ranks, outline);
  const auto round_trip = [&] {
    const Clock::time_point start = Clock::now();
    engine.transform(false, signal.views(), spectrum.views());
    engine.transform(true, spectrum.views(), signal.views());
    std::array<std::int64_t, 1> slowest{std::chrono::nanoseconds(Clock::now() - start).count()};
    ranks.network().take_largest(slowest);
    return slowest[0];
  };
  round_trip();
  Integers times;
  for (std::int64_t spent = 0; times.size() < most_rounds && spent < nanoseconds_for_a_candidate;) {
    spent += times.emplace_back(round_trip());
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

std::string to_string(const Strategy& strategy) {
  std::string text = fmt::format("{} in {} chunks", name(strategy.exchange), strategy.chunks);
  for (const Stop& stop : strategy.route) {
    text += fmt::format("; {}", to_string(stop.distribution));
  }
  return text;
}

std::string key_of(const Outline& outline, std::span<const std::string> candidates,
                   int neighbours) {
  const fft::Options& local = outline.options.local;
  return fmt::format("distributed strategy\n{}\n{}\n{} ranks, {} on the first node\n{} {} {} {} {}",
                     fmt::join(facts_of(outline.problem), "\n"), fmt::join(candidates, "\n"),
                     outline.ranks, neighbours, driver::info_of(local.target).name,
                     local.machine.arch, local.machine.l2_bytes, local.threads,
                     outline.options.gpu_aware);
}

} // namespace

void measure_tiles(Engine& engine) {
  engine.ranks().alone([&] {
    const Sample signal(engine.outline(), false);
    const Sample spectrum(engine.outline(), true);
    engine.measure_tiles(false, signal.views(), spectrum.views());
    engine.measure_tiles(true, spectrum.views(), signal.views());
  });
  engine.ranks().agree();
}

Strategy fastest(const Ranks& ranks, const Outline& outline, std::span<const Strategy> candidates) {
  if (candidates.size() == 1) {
    return candidates.front();
  }
  std::vector<std::string> names;
  for (const Strategy& candidate : candidates) {
    names.push_back(to_string(candidate));
  }
  const std::string key = key_of(outline, names, ranks.network().split_by_node()->size());
  const auto entry = ranks.rank() == 0 ? runtime::find_in_cache(key) : std::nullopt;
  const auto known =
      std::ranges::find(names, ranks.network().broadcast(entry ? entry->note : "", 0));
  if (known != names.end()) {
    return candidates[known - names.begin()];
  }

  Outline trial = outline;
  Integers times;
  for (const Strategy& candidate : candidates) {
    trial.strategy = candidate;
    times.push_back(nanoseconds_of(ranks, trial));
  }
  const auto winner = std::ranges::min_element(times) - times.begin();
  if (ranks.rank() == 0) {
    runtime::store_in_cache(key, {.code = "", .note = names[winner]});
  }
  return candidates[winner];
}

} // namespace weir::fft::distributed
