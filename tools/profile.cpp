#include "driver/profile.hpp"

#include "tools/call.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"
#include "viewer/page.hpp"

#include <fmt/format.h>

namespace weir::tools {

std::string profile_command(const Request& request) {
  if (!request.output.empty()) {
    protect_inputs(request, request.output);
  }
  Call call = prepare_call(request);
  const std::string agreement =
      request.check ? check(call, driver::outputs_of(call.kernel, call.arguments)) : "";
  const driver::Profile profile =
      driver::profile(call.program, call.options, call.arguments, request.seconds);
  std::string table = fmt::format("profiled {} ({})\n{}{}", describe(call, request),
                                  conditions(call), to_text(profile), agreement);
  std::string report = request.format == "json" ? to_json(profile) : table;
  if (request.format == "html") {
    report = viewer::to_html(profile.program, call.options, &profile);
  }
  if (request.output.empty()) {
    return report;
  }
  write_files(request, {{request.output, std::move(report)}});
  return table;
}

} // namespace weir::tools
