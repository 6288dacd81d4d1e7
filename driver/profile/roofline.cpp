#include "driver/profile/roofline.hpp"

#include "driver/number.hpp"
#include "driver/profile/map_timer.hpp"
#include "driver/race.hpp"
#include "driver/source.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <mutex>

namespace weir::driver {
namespace {

/// Enough independent multiply-adds to fill every pipeline, in 16 registers.
constexpr int chains = 12;
constexpr std::int64_t lanes = 256;
/// A probe that lasts this long is hardly slowed by starting its threads.
constexpr double long_enough = 2e-3;

/// Each of P threads, or blocks, passes R times over rows of its own. Caches and memories favour
/// different mixes of loads and stores, so there are three.
constexpr std::string_view passes = R"(
def probes(a: float64):
    x = np.empty((P, N))
    y = np.empty((P, N))
    sums = np.empty(P)
    for p_fill in map[0:P]:
        sums[p_fill] = 0.0
        for i_fill in map[0:N]:
            x[p_fill, i_fill] = a
            y[p_fill, i_fill] = a
    for p_sum in map[0:P]:
        for r_sum in range(R):
            for i_sum in map[0:N]:
                sums[p_sum] += x[p_sum, i_sum] * y[p_sum, i_sum]
    for p_add in map[0:P]:
        for r_add in range(R):
            for i_add in map[0:N]:
                y[p_add, i_add] += a * x[p_add, i_add]
    for p_scale in map[0:P]:
        for r_scale in range(R):
            for i_scale in map[0:N]:
                x[p_scale, i_scale] = -x[p_scale, i_scale]
                y[p_scale, i_scale] = -y[p_scale, i_scale]
)";

/// In the order of their maps.
enum Probe : std::uint8_t { Fill, Sum, Add, Scale, Float32, Float64 };
constexpr std::array probe_names{"fill", "sum", "add", "scale", "float32", "float64"};

/// Each lane takes S steps along each of its chains.
std::string arithmetic(std::string_view type) {
  std::string starts;
  std::string steps;
  std::string total = "0";
  for (int chain = 0; chain < chains; ++chain) {
    starts += fmt::format("            {0}_{1} = {0}(a) * {0}(i_{0}) + {1}\n", type, chain);
    steps += fmt::format("                {0}_{1} = {0}_{1} * {0}(a) + 1\n", type, chain);
    total += fmt::format(" + {}_{}", type, chain);
  }
  return fmt::format("    out_{0} = np.empty((P, {1}), dtype={0})\n"
                     "    for p_{0} in map[0:P]:\n"
                     "        for i_{0} in map[0:{1}]:\n{2}"
                     "            for s_{0} in range(S):\n{3}"
                     "            out_{0}[p_{0}, i_{0}] = {4}\n",
                     type, lanes, starts, steps, total);
}

ir::Program probe_program() {
  std::string text = std::string(passes) + arithmetic("float32") + arithmetic("float64");
  for (const char* size : {"P", "N", "R", "S"}) {
    text = fmt::format("{0} = weir.symbol('{0}')\n{1}", size, text);
  }
  return build_graph(source_of({"<roofline>", text}));
}

ir::Program scheduled(const ir::Program& probes, const ir::Machine& machine) {
  std::string text;
  for (std::size_t probe = Fill; probe <= Float64; ++probe) {
    const std::string_view name = probe_names[probe];
    text += machine.gpu
                ? fmt::format("Parallelize(p_{0}, on=block)\nParallelize(i_{0}, on=thread)\n", name)
                : fmt::format("Parallelize(p_{0})\nVectorize(i_{0})\n", name);
    if (!machine.gpu && probe < Float32) {
      text += fmt::format("Unroll(i_{}, by=8)\n", name);
    }
  }
  return transforms::apply(probes, transforms::parse_schedule({"<roofline>", text}), machine)
      .program;
}

class Probes {
public:
  struct Sizes {
    std::int64_t teams = 1;  // P
    std::int64_t length = 0; // N
    std::int64_t passes = 0; // R
    std::int64_t steps = 0;  // S
  };

  Probes(const Options& options, const std::shared_ptr<Device>& device)
      : program_(probe_program()), scheduled_(scheduled(program_, options.machine)),
        maps_(scheduled_),
        timer_(program_, maps_, {.target = options.target, .machine = options.machine}, device) {}

  /// Doubles one of the sizes until a probe lasts long enough, or up to `most`.
  Sizes grown(Sizes sizes, std::int64_t Sizes::* size, Probe probe, std::int64_t most) {
    for (run(sizes, 2); seconds(probe) < long_enough && sizes.*size < most; run(sizes, 2)) {
      sizes.*size *= 2;
    }
    return sizes;
  }

  double bytes_per_second(const Sizes& sizes, int calls) {
    run(sizes, calls);
    const auto row_bytes = static_cast<double>(8 * sizes.teams * sizes.length * sizes.passes);
    return row_bytes * std::max({2 / seconds(Sum), 3 / seconds(Add), 4 / seconds(Scale)});
  }

  /// Gives the number of cores that the process had meanwhile.
  double measure_arithmetic(std::int64_t teams, Roofline& roofline) {
    const Sizes sizes = grown({.teams = teams, .steps = 1}, &Sizes::steps, Float32, 1 << 24);
    const Stopwatch wall;
    const std::clock_t start = std::clock();
    run(sizes, 10);
    const double busy_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const auto operations = static_cast<double>(sizes.teams * lanes * sizes.steps * chains * 2);
    roofline.float32_per_second = operations / seconds(Float32);
    roofline.float64_per_second = operations / seconds(Float64);
    return busy_seconds / wall.seconds();
  }

private:
  void run(const Sizes& sizes, int calls) {
    const auto number = [](std::int64_t value) { return array_of(ir::Scalar::of_integer(value)); };
    Arguments arguments = complete_arguments(program_, {{"a", array_of(ir::Scalar::of_real(0.5))},
                                                        {"P", number(sizes.teams)},
                                                        {"N", number(sizes.length)},
                                                        {"R", number(sizes.passes)},
                                                        {"S", number(sizes.steps)}});
    timer_.forget_times();
    for (int call = 0; call < calls; ++call) {
      timer_.kernel().call(views_of(arguments));
    }
  }

  double seconds(Probe probe) const { return std::ranges::min(timer_.seconds(probe)); }

  ir::Program program_;
  ir::Program scheduled_;
  Maps maps_;
  MapTimer timer_;
};

/// The sizes at which the two arrays take about so many bytes, in rows of whole cache lines.
Probes::Sizes filling(std::int64_t bytes, std::int64_t teams) {
  constexpr std::int64_t grain = 64;
  return {teams, std::max(bytes / (16 * teams) / grain, std::int64_t{1}) * grain, 1};
}

constexpr std::int64_t most_bytes = std::int64_t{1} << 30;

Roofline measure_cpu(Probes& probes, const ir::Machine& machine) {
  const std::int64_t threads = runtime::thread_count();
  Roofline roofline;
  std::int64_t below = 0;
  for (const auto& [name, bytes] : {std::pair("L1", threads * machine.l1_bytes),
                                    {"L2", threads * machine.l2_bytes},
                                    {"L3", machine.l3_bytes}}) {
    if (bytes > 2 * below) {
      // A roof is an upper bound, so the data fill the least that overflows the cache below.
      const std::int64_t used = below == 0 ? bytes / 2 : std::min(3 * below, (below + bytes) / 2);
      const Probes::Sizes sizes =
          probes.grown(filling(used, threads), &Probes::Sizes::passes, Sum, 1 << 20);
      roofline.memories.push_back({name, bytes, probes.bytes_per_second(sizes, 8)});
      below = bytes;
    }
  }
  const Probes::Sizes large = filling(std::min(4 * below, most_bytes), threads);
  roofline.memories.push_back({"memory", std::nullopt, probes.bytes_per_second(large, 4)});
  roofline.is_disturbed =
      probes.measure_arithmetic(threads, roofline) < 0.75 * static_cast<double>(threads);
  return roofline;
}

/// A simulator stops growing its sizes at once.
Roofline measure_gpu(Probes& probes) {
  constexpr std::int64_t block_bytes = 64 << 10;
  const Probes::Sizes large =
      probes.grown(filling(block_bytes, 1), &Probes::Sizes::teams, Sum, most_bytes / block_bytes);
  Roofline roofline{.memories = {{"memory", std::nullopt, probes.bytes_per_second(large, 4)}}};
  probes.measure_arithmetic(large.teams, roofline);
  return roofline;
}

} // namespace

Roofline roofline_of(const Options& options, const std::shared_ptr<Device>& device) {
  using CacheSizes = std::array<std::int64_t, 3>;
  static std::mutex measuring;
  static std::map<std::tuple<Target, std::string, int, CacheSizes>, Roofline> known;
  const ir::Machine& machine = options.machine;
  const std::tuple key(options.target, machine.gpu ? machine.gpu->arch : machine.arch,
                       runtime::thread_count(),
                       CacheSizes{machine.l1_bytes, machine.l2_bytes, machine.l3_bytes});
  const std::scoped_lock lock(measuring);
  if (!known.contains(key) || known.at(key).is_disturbed) {
    Probes probes(options, device);
    known[key] = device ? measure_gpu(probes) : measure_cpu(probes, machine);
  }
  return known.at(key);
}

} // namespace weir::driver
