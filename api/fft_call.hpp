// Checks the views of a call against what was planned, and finds the arrays in them.
#pragma once

#include "fft/placement.hpp"
#include "fft/request.hpp"
#include "weir/weir.h"

namespace weir::api {

class FftCall {
public:
  FftCall(const fft::Translation& translation, driver::Target target);
  FftCall(const FftCall&) = delete;
  FftCall& operator=(const FftCall&) = delete;
  ~FftCall() = default;

  /// Throws InputError, naming the cause. A sound call allocates nothing, unless its arrays
  /// interleave.
  fft::Arrays arrays_of(std::span<const weir_view> views, driver::Stream stream) const;

  const weir_view& output() const { return output_view_; }

private:
  /// What is asked of the view or views of one side.
  struct Expected {
    Expected(fft::Operand planned, std::string_view side, unsigned forbidden);

    /// The real parts and, if they are apart, the imaginary ones.
    std::pair<void*, void*> parts_of(const weir_view* views, bool on_device) const;
    bool fits(const weir_view& view) const;
    [[noreturn]] void refuse_misfit(const weir_view& view) const;
    void check(const weir_view& view, bool on_device) const;

    fft::Operand operand;
    std::string_view name;
    unsigned forbidden_flags;
    std::size_t view_count;
    std::int64_t real_bytes;
    bool is_dense;
    bool is_empty;
  };

  void check_placement(const fft::Arrays& arrays) const;

  Expected input_;
  Expected output_;
  weir_view output_view_;
  fft::Footprints footprints_;
  driver::TargetInfo target_;
  bool in_place_;
  bool may_omit_output_;
};

} // namespace weir::api
