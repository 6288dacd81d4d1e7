#include "driver/number.hpp"
#include "driver/timing.hpp"
#include "ir/format/cost.hpp"
#include "tools/call.hpp"
#include "tools/commands.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

/// None if the count depends on data, or is only a bound.
std::optional<double> operations_per_call(const Call& call) {
  double total = 0;
  for (const ir::Node& node : call.program.body.nodes) {
    const ir::Count count = ir::operation_count(node);
    if (!count.value || !count.exact || driver::unknown_symbol(*count.value, call.symbols)) {
      return std::nullopt;
    }
    total += static_cast<double>(evaluate(*count.value, call.symbols).integer());
  }
  return total;
}

} // namespace

std::string bench_command(const Request& request) {
  Call call = prepare_call(request);
  std::string report = fmt::format("timed {} ({})\n", describe(call, request), conditions(call));
  const std::string agreement =
      request.check ? check(call, driver::outputs_of(call.kernel, call.arguments)) : "";
  const driver::Timing timing =
      driver::time_kernel(call.program, call.kernel, std::move(call.arguments), request.seconds);
  report += fmt::format("  {} per call (median of {} rounds of {}; best {})\n",
                        driver::duration_text(timing.median_seconds), timing.rounds,
                        timing.calls_per_round, driver::duration_text(timing.best_seconds));
  if (const double operations = operations_per_call(call).value_or(0); operations > 0) {
    report += fmt::format("  {:.3g} GFLOP/s, counting the operations as the source is written\n",
                          operations / timing.median_seconds / 1e9);
  }
  return report + agreement;
}

} // namespace weir::tools
