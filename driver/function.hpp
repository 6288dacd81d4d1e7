// A source made callable. If it has unannotated parameters, each new combination of argument types
// is compiled at its first call.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/source.hpp"

#include <atomic>
#include <mutex>

namespace weir::driver {

class Function {
public:
  /// Compiles at once if the types are known.
  Function(Source source, Options options);

  /// May be called from many threads, and locks only to compile. The kernel lives as long as this.
  const Kernel& kernel_for(std::span<const View> arguments);

private:
  struct Specialisation {
    std::vector<frontend::ArgumentType> types; // of every argument
    Kernel kernel;
    std::unique_ptr<const Specialisation> older;
  };

  const Kernel* find(std::span<const View> arguments) const;
  const Kernel& specialise(std::span<const View> arguments);

  Source source_;
  Options options_;
  std::vector<frontend::ParameterSummary> open_parameters_;
  std::mutex compiling_;
  std::unique_ptr<const Specialisation> owned_;
  std::atomic<const Specialisation*> newest_ = nullptr;
};

} // namespace weir::driver
