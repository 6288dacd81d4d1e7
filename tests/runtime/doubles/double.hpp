// One test's use of a double, which must end with no breach of the contract.
#pragma once

#include "runtime/gpu/real_device.hpp"
#include "tests/runtime/doubles/control.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <string_view>

namespace weir::test::doubles {

using runtime::gpu::Platform;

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
    CHECK(control_->record().breaches == std::vector<std::string>{});
  }

  Control* operator->() const { return control_; }
  const runtime::gpu::Library& library() const { return library_; }
  std::shared_ptr<runtime::gpu::Device> open() const { return runtime::gpu::open_device(library_); }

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
};

} // namespace weir::test::doubles
