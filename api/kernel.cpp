#include "api/program.hpp"
#include "api/result.hpp"
#include "api/status.hpp"
#include "api/view.hpp"
#include "driver/function.hpp"

#include <algorithm>
#include <array>
#include <new>

struct weir_kernel {
  mutable weir::driver::Function function;
};

namespace weir::api {
namespace {

weir_kernel* compile(const weir_program& program, const weir_options& given) {
  const driver::Target target =
      driver::target_named(given.target == nullptr ? "cpu" : given.target);
  driver::Options options{
      .target = target,
      .machine = driver::machine_for(target, given.arch == nullptr ? "native" : given.arch),
      .schedule = program.pending,
      .checked = given.unchecked == 0};
  if (options.machine.gpu && program.before_auto) {
    options.schedule = program.before_auto->steps;
    return new weir_kernel{{program.before_auto->source, std::move(options)}};
  }
  const bool has_steps = program.graph ? program.graph->scheduled : !program.pending.empty();
  if (!has_steps && given.unoptimised == 0) {
    options.schedule = driver::automatic_schedule();
  }
  return new weir_kernel{
      {program.graph ? driver::Source{*program.graph} : program.source, std::move(options)}};
}

class ResultList {
public:
  ResultList() = default;
  ResultList(const ResultList&) = delete;
  ResultList& operator=(const ResultList&) = delete;
  ~ResultList() { weir_result_free(first_); }

  void* add(const driver::Slot& slot, driver::Extents shape,
            const std::shared_ptr<driver::Device>& device) {
    weir_result* added = new_result(slot.type, shape, slot.name, device).release();
    *std::exchange(end_, &added->next) = added;
    return added->view.data;
  }

  weir_result* release() { return std::exchange(first_, nullptr); }

private:
  weir_result* first_ = nullptr;
  weir_result** end_ = &first_;
};

weir_result* call(const weir_kernel& handle, driver::Stream stream,
                  std::span<const weir_view> arguments) {
  // Each view is made in place, in memory that is not cleared first: this is much of a short call.
  constexpr std::size_t most_on_stack = 32;
  alignas(driver::View) std::array<std::byte, most_on_stack * sizeof(driver::View)> stack;
  std::vector<driver::View> heap(arguments.size() > most_on_stack ? arguments.size() : 0);
  const std::span views(heap.empty() ? reinterpret_cast<driver::View*>(stack.data()) : heap.data(),
                        arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    new (&views[i]) driver::View(driver_view(arguments[i], i));
  }
  ResultList results;
  const driver::Kernel& kernel = handle.function.kernel_for(views);
  const driver::CallOptions options{stream, std::ranges::any_of(views, &driver::View::on_device)};
  const auto allocate = [&](std::size_t, const driver::Slot& slot, driver::Extents shape) {
    return results.add(slot, shape, options.is_on_device(slot) ? kernel.device() : nullptr);
  };
  kernel.call(views, std::cref(allocate), options);
  return results.release();
}

} // namespace
} // namespace weir::api

using namespace weir;
using api::produce;
using api::required;

weir_status* weir_program_compile(const weir_program* program, const weir_options* options,
                                  weir_kernel** kernel) {
  return produce(kernel, [&] {
    return api::compile(*required(program, "the program"), api::options_or_defaults(options));
  });
}

weir_status* weir_kernel_call(const weir_kernel* kernel, const weir_view* arguments, size_t count,
                              weir_result** results) {
  return weir_kernel_call_on(kernel, nullptr, arguments, count, results);
}

weir_status* weir_kernel_call_on(const weir_kernel* kernel, void* stream,
                                 const weir_view* arguments, size_t count, weir_result** results) {
  weir_result* dropped = nullptr;
  weir_status* status = produce(results == nullptr ? &dropped : results, [&] {
    return api::call(
        *required(kernel, "the kernel"), stream,
        {count == 0 ? arguments : required(arguments, "the list of arguments"), count});
  });
  weir_result_free(dropped);
  return status;
}

void weir_kernel_free(weir_kernel* kernel) {
  delete kernel;
}
