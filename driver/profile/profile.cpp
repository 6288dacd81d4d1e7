#include "driver/profile.hpp"

#include "driver/profile/remarks.hpp"
#include "driver/profile/roofline.hpp"
#include "driver/race.hpp"
#include "driver/timing.hpp"
#include "ir/traverse.hpp"
#include "runtime/openmp.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::driver {
namespace {

/// So both kernels meet the same conditions, and their ratio is the cost of watching.
void time_in_turns(Bench& bench, const Kernel& plain, MapTimer& timer, double seconds,
                   Profile& result) {
  const std::int64_t calls = bench.calls_per_round(plain, seconds / 100);
  bench.run(timer.kernel(), 1);
  timer.forget_times();
  const auto entrant = [&](const Kernel& kernel) {
    return Entrant{
        [&](std::int64_t) { return bench.run(kernel, calls) / static_cast<double>(calls); }, 1};
  };
  const std::vector<Laps> laps =
      race(std::array{entrant(plain), entrant(timer.kernel())},
           {.fewest_turns = 3, .most_turns = 100'000, .seconds = seconds, .hopeless = HUGE_VAL});
  result.seconds = laps[0].median();
  result.watched_seconds = result.seconds * laps[1].relative_to(laps[0]);
}

/// Integers are held to the peak of the floats that are as wide.
bool computes_in_64_bits(const ir::Node& map) {
  return ir::any_node({{map}}, [](const ir::Node& node) {
    const auto* tasklet = node.as<ir::Tasklet>();
    return tasklet != nullptr && std::ranges::any_of(tasklet->writes, [](const ir::Write& write) {
             return bytes(real_type(write.value.type())) == 8;
           });
  });
}

void place_under(const Roofline& roofline, const ir::Node& node, const Work& work,
                 MapProfile& map) {
  const auto memory = std::ranges::find_if(roofline.memories, [&](const Roofline::Memory& level) {
    return work.footprint <= level.bytes.value_or(INT64_MAX);
  });
  map.memory = memory->name;
  map.peak_per_second =
      computes_in_64_bits(node) ? roofline.float64_per_second : roofline.float32_per_second;
  const double computing = static_cast<double>(work.operations) / map.peak_per_second;
  const double moving = static_cast<double>(work.bytes) / memory->bytes_per_second;
  map.is_compute_bound = computing > moving;
  if (computing + moving > 0 && map.seconds > 0) {
    map.share_of_roofline = std::max(computing, moving) / map.seconds;
  }
}

} // namespace

Profile profile(const ir::Program& program, const Options& options, Arguments arguments,
                double seconds) {
  if (options.target == Target::Interpreter) {
    throw ir::InputError("a profile is of compiled code, so it needs another target than interp");
  }
  const Kernel plain = compile(program, options);
  Bench bench(program, plain, arguments); // its first call reports any fault at its true place
  Profile result{.program = as_called(program, options, views_of(arguments)),
                 .target = std::string(info_of(options.target).name),
                 .threads = plain.device() ? 0 : runtime::thread_count()};

  const ir::Program scheduled = ready_to_lower(result.program, options).program;
  const Maps maps(scheduled);
  MapTimer timer(program, maps, options, plain.device());
  time_in_turns(bench, plain, timer, seconds, result);
  const std::vector<Work> work = count_work(program, maps, options, std::move(arguments));
  result.roofline = roofline_of(options, plain.device());
  result.remarks = remarks_on(maps, work, timer);

  double total = lower_median(timer.seconds_outside());
  for (std::size_t row = 0; row < work.size(); ++row) {
    total += lower_median(timer.seconds(row));
  }
  for (std::size_t row = 0; row < work.size(); ++row) {
    const ir::Node& node = maps.rows()[row].node();
    MapProfile map{.name = maps.name(row),
                   .location = node.location(),
                   .runs = work[row].runs,
                   .seconds = lower_median(timer.seconds(row)),
                   .bytes = work[row].bytes,
                   .exact = work[row].exact,
                   .operations = work[row].operations};
    map.share_of_time = total > 0 ? map.seconds / total : 0;
    place_under(result.roofline, node, work[row], map);
    if (map.runs > 0) {
      result.maps.push_back(std::move(map));
    }
  }
  return result;
}

} // namespace weir::driver
