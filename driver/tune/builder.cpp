#include "driver/tune/builder.hpp"

#include "codegen/stoppable.hpp"
#include "ir/validate.hpp"
#include "runtime/compile.hpp"
#include "transforms/fourier/deriving.hpp"

#include <fmt/format.h>

#include <future>

namespace weir::driver::tuning {
namespace {

/// A compiler cannot be stopped, so the code may grow only by this factor, and then this much.
constexpr std::size_t most_growth = 3;
constexpr std::size_t spare_bytes = 100 << 10;

std::size_t bytes_of(const codegen::HostedGpuCode& code) {
  return code.host.size() + code.device.size();
}

} // namespace

Builder::Builder(ir::Program program, Options options, std::shared_ptr<Device> device,
                 const ir::Program& yardstick)
    : program_(std::move(program)), options_(std::move(options)), device_(std::move(device)),
      most_bytes_(most_growth * bytes_of(generate(yardstick)) + spare_bytes) {}

std::optional<Kernel> Builder::build(const ir::Program& scheduled) {
  ir::validate(scheduled);
  const codegen::HostedGpuCode code = generate(scheduled);
  if (!is_new(code)) {
    return std::nullopt;
  }
  if (bytes_of(code) > most_bytes_) {
    throw ir::InputError(fmt::format("{} bytes of code are too many to compile", bytes_of(code)));
  }
  return kernel_of(program_, options_, runtime::compile(code.host, options_.machine), device_,
                   code.device);
}

bool Builder::within(double seconds, const std::function<void()>& work) {
  std::promise<void> done;
  std::future<void> watchdog =
      std::async(std::launch::async, [this, seconds, end = done.get_future()] {
        is_stopped_ =
            end.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout;
      });
  std::exception_ptr fault;
  try {
    work();
  } catch (...) {
    fault = std::current_exception();
  }
  done.set_value();
  watchdog.get();
  if (is_stopped_.exchange(false)) {
    return false;
  }
  if (fault) {
    std::rethrow_exception(fault);
  }
  return true;
}

codegen::HostedGpuCode Builder::generate(const ir::Program& scheduled) const {
  const ir::Program ready = transforms::fourier::derive_all(scheduled, options_.machine);
  const codegen::Options plain{.machine = options_.machine, .checked = options_.checked};
  if (device_) {
    return codegen::generate_hosted_gpu(ready, plain);
  }
  return {.device = {}, .host = codegen::generate_stoppable(ready, plain, is_stopped_)};
}

bool Builder::is_new(const codegen::HostedGpuCode& code) {
  const std::size_t hash = std::hash<std::string>{}(code.host + code.device);
  const std::scoped_lock lock(seeing_);
  return seen_.insert(hash).second;
}

} // namespace weir::driver::tuning
