// One test's use of a double, which must end with no breach of the contract.
#pragma once

#include "runtime/gpu/real_device.hpp"
#include "tests/runtime/doubles/control.hpp"
#include "tests/support/catch.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>

namespace weir::test::doubles {

using runtime::gpu::Platform;

inline auto platforms() {
  return Catch::Generators::values({Platform::Cuda, Platform::Hip});
}

/// As much of a binary as the doubles read. A NUL follows the name of each kernel.
inline std::string image_for(Platform platform, const std::string& kernels = "scale") {
  std::string image = std::string(sizeof(Elf64_Ehdr), '\0') + kernels + '\0';
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_machine = platform == Platform::Cuda ? EM_CUDA : EM_AMDGPU;
  header.e_shoff = image.size();
  std::memcpy(image.data(), &header, sizeof header);
  return image;
}

class Double {
public:
  explicit Double(Platform platform, const Settings& settings = {})
      : library_(platform, platform == Platform::Cuda ? WEIR_CUDA_DOUBLE : WEIR_HIP_DOUBLE),
        control_(runtime::gpu::Entry<Control*()>(library_.find("weir_double_control")).call()) {
    control_->reset(settings);
  }
  Double(const Double&) = delete;
  Double& operator=(const Double&) = delete;

  ~Double() {
    control_->finish_work();
    for (void* memory : callers_memory_) {
      control_->destroy(memory);
    }
    const std::vector<std::string> breaches = control_->record().breaches;
    CAPTURE(breaches);
    CHECK(breaches.empty());
  }

  Control* operator->() const { return control_; }
  const runtime::gpu::Library& library() const { return library_; }
  std::shared_ptr<runtime::gpu::Device> open() const { return runtime::gpu::open_device(library_); }

  /// The caller's own memory, which lasts as long as this.
  void* allocate(Memory kind, std::size_t bytes) const {
    const std::scoped_lock lock(mutex_);
    return callers_memory_.emplace_back(control_->make_memory(kind, bytes));
  }

  /// How many more there are than when the test began.
  int gained(const std::string& what) const {
    return control_->census().at(what) - before_.at(what);
  }
  bool has_leaks() const { return control_->census() != before_; }

  auto calls(std::string_view in_cuda, std::string_view in_hip) const {
    return std::ranges::count(control_->record().calls,
                              library_.platform() == Platform::Cuda ? in_cuda : in_hip);
  }

private:
  runtime::gpu::Library library_;
  Control* control_;
  Census before_ = control_->census();
  mutable std::mutex mutex_;
  mutable std::vector<void*> callers_memory_;
};

} // namespace weir::test::doubles
