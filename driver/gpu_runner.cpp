#include "driver/device_queue.hpp"
#include "driver/inputs.hpp"
#include "driver/runner.hpp"
#include "ir/analysis/races.hpp"

#include <fmt/format.h>

#include <set>

namespace weir::driver {
namespace {

struct GpuCode {
  ir::Program program;
  bool checked;
  runtime::Module host;
  std::shared_ptr<Device> device;
  std::shared_ptr<const runtime::gpu::Kernels> kernels;
  /// The parameters whose old contents do not matter.
  std::set<std::string> overwritten;
};

/// Views as the generated code gets them, with a twin on the device for each array on the host.
struct Twinned {
  std::vector<View> views;
  std::vector<std::optional<DeviceArray>> twins;

  explicit Twinned(std::size_t count) : views(count), twins(count) {}
};

bool is_host_array(const Slot& slot, const View& view) {
  return slot.kind == Slot::Kind::Array && !view.on_device;
}

/// What a simulator finds is Weir's bug, unless the author had promised that it would not happen.
void assigning_blame(const GpuCode& code, const auto& work) {
  try {
    work();
  } catch (const runtime::gpu::StrayAccess& stray) {
    if (code.checked) {
      throw;
    }
    throw ir::InputError(fmt::format("{}; run it with checks to find the index", stray.what()));
  } catch (const runtime::gpu::DataRace& race) {
    const std::vector<ir::Location> promises = ir::refuse_races(code.program);
    if (promises.empty()) {
      throw;
    }
    throw ir::InputError(
        promises.size() == 1 ? promises[0] : ir::Location{},
        fmt::format("{}; the iterations of a map must be independent", race.what()));
  }
}

/// Moves the host's arrays to and from the device, around a native runner of the host code.
class GpuRunner final : public Runner {
public:
  GpuRunner(std::shared_ptr<const GpuCode> code, const Signature& signature, Extents sizes)
      : code_(std::move(code)), signature_(&signature), sizes_(sizes.begin(), sizes.end()),
        arguments_(signature.arguments.size()), results_(signature.results.size()),
        queue_(code_->device, code_->kernels) {}

  void prepare(std::span<const View> arguments) override {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Slot& slot = signature_->arguments[i];
      if (arguments[i].on_device && !slot.container.layout.strided && !is_dense(arguments[i])) {
        throw ir::InputError(slot.container.location,
                             fmt::format("argument {} is on the device but is not dense; pass a "
                                         "dense array, or declare it weir.strided({})",
                                         slot.name, describe(slot)));
      }
    }
    is_prepared_ = false;
  }

  void run(std::span<const View> arguments, std::span<const View> results, Stream stream) override {
    place(signature_->arguments, arguments, arguments_);
    place(signature_->results, results, results_);
    assigning_blame(*code_, [&] {
      queue_.submit(stream, [&] {
        prepare_host_code();
        bring_in(arguments, stream);
        host_code_->run(arguments_.views, results_.views, stream);
        take_out(signature_->arguments, arguments_, arguments, stream);
        take_out(signature_->results, results_, results, stream);
      });
    });
  }

private:
  void place(const std::vector<Slot>& slots, std::span<const View> given, Twinned& placed) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].kind == Slot::Kind::Array) {
        check_residence(*code_->device, given[i], "argument " + slots[i].name);
      }
      placed.views[i] = is_host_array(slots[i], given[i])
                            ? twin_for(slots[i], given[i], placed.twins[i])
                            : given[i];
    }
  }

  View twin_for(const Slot& slot, const View& view, std::optional<DeviceArray>& twin) {
    if (twin && std::ranges::equal(twin->view().shape, view.shape)) {
      return twin->view();
    }
    if (twin) {
      queue_.finish();
    }
    return twin.emplace(code_->device, view.type, view.shape, slot.name).view();
  }

  /// The state is made at the first call, so that its tables are filled on the caller's stream.
  void prepare_host_code() {
    if (!host_code_) {
      host_code_ = native_engine(code_->host, queue_.calls())(*signature_, sizes_);
    }
    if (!is_prepared_) {
      host_code_->prepare(arguments_.views);
      is_prepared_ = true;
    }
  }

  void bring_in(std::span<const View> arguments, Stream stream) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Slot& slot = signature_->arguments[i];
      if (is_host_array(slot, arguments[i]) && !code_->overwritten.contains(slot.container.name)) {
        upload(*code_->device, arguments[i], arguments_.views[i], stream);
      }
    }
  }

  void take_out(const std::vector<Slot>& slots, const Twinned& placed, std::span<const View> given,
                Stream stream) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].written && is_host_array(slots[i], given[i])) {
        download(*code_->device, placed.views[i], given[i], stream);
      }
    }
  }

  std::shared_ptr<const GpuCode> code_;
  const Signature* signature_;
  Shape sizes_;
  bool is_prepared_ = false;
  // The state releases its memory to the queue, which waits for the work before the twins go.
  Twinned arguments_;
  Twinned results_;
  DeviceQueue queue_;
  std::unique_ptr<Runner> host_code_;
};

} // namespace

Engine gpu_engine(const ir::Program& program, bool checked, const runtime::Module& host,
                  std::shared_ptr<Device> device, const std::string& kernels) {
  GpuCode code{program, checked, host, std::move(device), nullptr, {}};
  code.kernels = code.device->load(kernels);
  for (const ir::Parameter& parameter : program.parameters) {
    if (!parameter.by_value && is_overwritten(program, parameter.container)) {
      code.overwritten.insert(parameter.container.name);
    }
  }
  return [shared = std::make_shared<const GpuCode>(std::move(code))](const Signature& signature,
                                                                     Extents sizes) {
    return std::make_unique<GpuRunner>(shared, signature, sizes);
  };
}

} // namespace weir::driver
