#include "codegen/cuda/files.hpp"

#include "codegen/cpp/statement_printer.hpp"
#include "codegen/cpp/support_text.hpp"
#include "codegen/cuda/kernels.hpp"
#include "codegen/cuda/needs.hpp"
#include "codegen/cuda/spellings.hpp"
#include "codegen/cuda/support_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::codegen::cuda {

using namespace loop;
using cpp::Listing;

namespace {

/// Enough that the threads in flight seldom meet at a lock by chance.
constexpr int lock_count = 1 << 14;
constexpr int narrow_warp = 32;

class HostPrinter final : public cpp::StatementPrinter {
public:
  /// In `handle`, {0} is a kernel's number and {1} its name.
  HostPrinter(const Module& module, std::string_view handle)
      : StatementPrinter(cpp::host_dialect), module_(&module), handle_(handle) {}

  void function(const Function& function, bool waits_for_all) {
    waits_for_all_ = waits_for_all;
    host_function(function, "", "");
  }

  using StatementPrinter::operator();

  void operator()(const HeapArray& array) {
    line(fmt::format("{0}* const {1} = reserve<{0}>(workspace, {2}, {3}, {4});",
                     helpers().type({array.element}), array.name, array.slot, text(array.count),
                     array.fault));
    line(fmt::format("if (!{}) return;", array.name));
  }

  void operator()(const Launch& launch) {
    const Kernel& kernel = module_->kernels.at(launch.kernel);
    const Needs needs = needs_of(kernel.function);
    std::vector<std::string> arguments{text(launch.blocks), std::to_string(kernel.threads)};
    if (needs.status()) {
      arguments.emplace_back("workspace.status");
    }
    for (const auto& [name, type, form] : kernel.function.parameters) {
      arguments.push_back(
          form == Parameter::Form::Stream ? fmt::format("inlet(workspace, {})", name) : name);
    }
    if (needs.fails || waits_for_all_) {
      line("workspace.must_check = true;");
    }
    line(fmt::format("if (!launch(workspace, {}, {})) return;",
                     fmt::format(fmt::runtime(handle_), launch.kernel, kernel.function.name),
                     fmt::join(arguments, ", ")));
  }

  void operator()(const Fetch& fetch) {
    line(fmt::format("if (!fetch(workspace, {}, {})) return;", text(fetch.variable),
                     address(fetch.element)));
  }

  void operator()(const OpenDeviceStream& stream) {
    line(fmt::format("if (!open_stream(workspace, {}, {}, {})) return;", stream.number,
                     stream.value_bytes, stream.fault));
    line(fmt::format("Stream& {} = workspace.streams[{}];", stream.name, stream.number));
  }

  void operator()(const Tally& tally) {
    line(fmt::format("if (!tally(workspace, {})) return;", text(tally.overflowed)));
  }

  void operator()(const Take& take) {
    line(fmt::format("const i64 {} = {}.count;", take.count, take.stream));
    line(fmt::format("const {0}* const {1} = take<{0}>(workspace, {2}, {3});",
                     helpers().type({take.element}), take.items, take.stream, take.is_refilled));
    line(fmt::format("if (!{}) return;", take.items));
  }

private:
  void print(const Statement& statement) override { std::visit(*this, statement.kind); }

  const Module* module_;
  std::string_view handle_;
  bool waits_for_all_ = false;
};

/// What the host and the kernels both know.
std::string common_text(const Module& module) {
  const bool has_streams = module.device_streams > 0;
  const bool has_locks = needs_of(module.kernels).locks;
  return fmt::format("{}\nconstexpr int stream_count = {}{};\nstruct Misfit {{ bool is_known; i64 "
                     "value, size; }};\n"
                     "// What a call's kernels share. It starts as zeros.\n"
                     "struct Status {{ int fault; Misfit misfit;{}{} }};\n{}",
                     support::types, module.device_streams,
                     has_locks ? fmt::format(", lock_count = {}", lock_count) : "",
                     has_streams ? " u64 pushed[stream_count];" : "",
                     has_locks ? " int locks[lock_count];" : "", has_streams ? support::inlet : "");
}

/// Follows a definition of `Device`.
Listing host_text(const Module& module, std::string_view handle) {
  HostPrinter printer(module, handle);
  // A call may come on another stream than the one that the setup used.
  printer.function(module.setup, true);
  printer.function(module.run, false);
  const bool has_streams = module.device_streams > 0;
  const bool has_status =
      has_streams || needs_of(module.kernels).status() || needs_of(module.setup).launches;
  const std::string opening =
      fmt::format("\nconstexpr int slot_count = {}, no_memory_for_state = {}, device_failed = {};\n"
                  "constexpr bool has_status = {};\n{}{}\n",
                  module.slots + 2 * module.device_streams, no_memory_for_state, device_failed,
                  has_status, support::workspace, has_streams ? support::streams : "");
  return Listing(opening) + printer.definitions() + Listing(cpp::support::closing);
}

} // namespace

Listing standalone_text(const Module& module, const ir::Gpu& gpu) {
  const Spellings& spellings = spellings_of(gpu);
  const bool needs_wide_warps = needs_of(module.kernels).farthest_exchange >= narrow_warp;
  const std::string opening = fmt::format(
      "// Generated by Weir, in {}. Build it with\n//   {}{} -c\n{}{}{}\nnamespace weir {{\n"
      "namespace {{\n{}\nnamespace kernels {{\n",
      spellings.language, spellings.compiler, gpu.arch, spellings.includes, support::pragmas,
      needs_wide_warps ? support::wide_warps_only : "", common_text(module));
  const std::string device = fmt::format(support::runtime_device, fmt::arg("gpu", spellings.prefix),
                                         fmt::arg("out_of_memory", spellings.out_of_memory));
  return Listing(opening) + kernels_text(module, gpu, "static") +
         Listing("\n} // namespace kernels\n" + device) + host_text(module, "kernels::{1}");
}

std::string hosted_device_text(const Module& module, const ir::Gpu& gpu) {
  return fmt::format("namespace weir {{\n{}{}\n}} // namespace weir\n", common_text(module),
                     kernels_text(module, gpu, "extern \"C\"").text());
}

std::string hosted_host_text(const Module& module) {
  return fmt::format("{}{}\nnamespace weir {{\nnamespace {{\n{}{}{}", cpp::support::keep_branches,
                     support::pragmas, common_text(module), support::hosted_device,
                     host_text(module, "Kernel{{{0}, \"{1}\"}}").text());
}

} // namespace weir::codegen::cuda
