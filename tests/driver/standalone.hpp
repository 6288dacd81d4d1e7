// Runs the file that `weir compile` writes for a GPU. For a real one, nvcc or hipcc builds it. For
// a simulator, the system's compiler builds its host code against a runtime that is made here.
#pragma once

#include "ir/graph.hpp"
#include "runtime/gpu/device.hpp"
#include "runtime/module.hpp"

#include <set>

namespace weir::test {

/// What the host code has asked of the simulated runtime.
struct RuntimeRecord {
  std::set<void*> streams;
  int waits = 0;
  int live_allocations = 0;
};

/// There may be one at a time.
class Standalone {
public:
  Standalone(const ir::Program& program, const ir::Machine& machine);
  Standalone(const Standalone&) = delete;
  Standalone& operator=(const Standalone&) = delete;
  ~Standalone();

  /// Calls an exported function. The arguments must have exactly its types.
  template <class Result = int, class... Arguments>
  Result call(const std::string& function, Arguments... arguments) const {
    return module_.function<Result(Arguments...)>(function)(arguments...);
  }

  /// A copy on the device, which lasts as long as this.
  template <class T>
  T* upload(const std::vector<T>& values) {
    void* memory = arrays_.emplace_back(device_->allocate(values.size() * sizeof(T)));
    device_->copy_in(memory, values.data(), values.size() * sizeof(T), nullptr);
    device_->wait(nullptr);
    return static_cast<T*>(memory);
  }

  template <class T>
  std::vector<T> download(const T* memory, std::size_t count) const {
    std::vector<T> values(count);
    device_->copy_out(values.data(), memory, count * sizeof(T), nullptr);
    return values;
  }

  /// Only for a simulator. Reading it starts the streams and the waits afresh.
  RuntimeRecord take_record();

private:
  std::shared_ptr<runtime::gpu::Device> device_;
  runtime::Module module_;
  std::vector<void*> arrays_;
};

} // namespace weir::test
