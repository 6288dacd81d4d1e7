// The arrays of one call, checked against what was planned and brought to the processor.
#pragma once

#include "fft/distributed/outline.hpp"

namespace weir::fft::distributed {

using Views = std::span<const driver::View>;

class CallArrays {
public:
  /// Throws InputError, naming the cause.
  CallArrays(const Outline& outline, const Phases& phases, std::shared_ptr<driver::Device> device,
             Views inputs, Views outputs);
  CallArrays(const CallArrays&) = delete;
  CallArrays& operator=(const CallArrays&) = delete;
  ~CallArrays();

  const Arrangement& arrangement() const { return arrangement_; }
  /// For Area::Input or Area::Output.
  const Patch& patch(Area area, std::size_t variable) const {
    return (area == Area::Input ? inputs_ : outputs_)[variable];
  }

  /// Waits for a GPU, and copies the outputs that are on the host.
  void finish() const;

private:
  /// The view, or its twin on the device.
  driver::View placed(const driver::View& view, const std::string& name, bool is_input);

  std::shared_ptr<driver::Device> device_;
  std::vector<Patch> inputs_;
  std::vector<Patch> outputs_;
  Arrangement arrangement_;
  /// With the host's array, if it is an output.
  std::vector<std::pair<driver::DeviceArray, std::optional<driver::View>>> twins_;
};

} // namespace weir::fft::distributed
