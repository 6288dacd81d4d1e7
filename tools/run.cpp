#include "driver/number.hpp"
#include "tools/call.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::tools {
namespace {

/// The elements from `offset` on, in nested brackets for each of these axes.
std::string nested_text(const ir::Array& array, driver::Extents axes, std::int64_t offset) {
  if (axes.empty()) {
    return driver::number_text(array.get(offset));
  }
  const driver::Extents inner = axes.subspan(1);
  std::vector<std::string> parts(static_cast<std::size_t>(axes[0]));
  for (std::string& part : parts) {
    part = nested_text(array, inner, offset);
    offset += driver::element_count(inner);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string contents(const ir::Array& array) {
  constexpr std::int64_t most_shown = 32;
  if (array.size() == 0) {
    return "[]";
  }
  if (array.size() <= most_shown) {
    return nested_text(array, array.shape, 0);
  }
  return fmt::format("{}, {}, ..., {}", driver::number_text(array.get(0)),
                     driver::number_text(array.get(1)),
                     driver::number_text(array.get(array.size() - 1)));
}

} // namespace

std::string run_command(const Request& request) {
  Call call = prepare_call(request);
  if (!request.output.empty()) {
    check_array_paths(request, call.kernel.signature());
  }
  const std::vector<driver::Output> outputs =
      request.check ? driver::outputs_of(call.kernel, call.arguments)
                    : driver::outputs_of(call.kernel, std::move(call.arguments));
  std::string summary = fmt::format("ran {}\n", describe(call, request));
  for (const auto& [name, array] : outputs) {
    summary += fmt::format("  {}: {} = {}\n", name, driver::describe(array.type, array.shape),
                           contents(array));
  }
  if (request.check) {
    summary += check(call, outputs);
  }
  if (!request.output.empty()) {
    write_arrays(request, outputs);
  }
  return summary;
}

} // namespace weir::tools
