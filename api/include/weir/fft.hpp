// Weir's Fourier, cosine and sine transforms, for C++. Results are those of scipy.fft.
//
//     const weir::fft::Plan plan({32, 1000}, WEIR_FLOAT64, {.kind = "r2c", .effort = "measure"});
//     plan(weir::view(x, {32, 1000}), weir::view(y, {32, 501}));
//
// Faults throw weir::Error. A plan never changes, is cheap to copy, and may run in many threads at
// once. All here is inline, over <weir/fft.h>.
#pragma once

#include <weir/fft.h>
#include <weir/weir.hpp>

#include <optional>

namespace weir::fft::inline v1 {

/// How the input or the output lies in memory.
struct Storage {
  /// For complex numbers. A "planar" array is one real view with a leading axis of 2, and a "split"
  /// one is two real views.
  std::string layout = "interleaved";
  /// Those of its view. With none, it is dense, in C order.
  Extents strides{};
};

struct Options {
  /// Negative ones count from the end. For r2c and c2r, the last in the list is the real one.
  Extents axes{-1};
  std::string kind = "c2c"; // or "r2c", "c2r", "dct1" to "dct4", "dst1" to "dst4"
  /// c2r is the inverse of r2c, with or without this.
  bool inverse = false;
  std::string norm = "backward"; // or "ortho", "forward"
  /// Of c2r's output. Without it, the even one.
  std::optional<std::int64_t> real_length{};
  std::string effort = "estimate"; // or "measure"
  std::string target = "cpu";
  std::string arch = "native";
  /// The most that a run uses. With 0, as many as OpenMP would.
  int threads = 0;
  Storage input{};
  Storage output{};
  /// Whether the output starts where the input does.
  bool in_place = false;
  /// The text of a plan file, to follow rather than plan afresh.
  std::optional<std::string> imported{};
};

class Plan {
public:
  /// Takes the input's shape and type, whatever its layout.
  Plan(const Extents& shape, weir_type type, const Options& options = {}) {
    const weir_fft_options c_options{options.axes.begin(),
                                     options.axes.size(),
                                     c_string(options.kind),
                                     options.inverse ? 1 : 0,
                                     c_string(options.norm),
                                     options.real_length ? &*options.real_length : nullptr,
                                     c_string(options.effort),
                                     c_string(options.target),
                                     c_string(options.arch),
                                     options.threads,
                                     c_storage(options.input),
                                     c_storage(options.output),
                                     options.in_place ? 1 : 0,
                                     options.imported ? c_string(*options.imported) : nullptr,
                                     nullptr};
    weir_fft_plan* plan = nullptr;
    detail::check(weir_fft_plan_create(type, static_cast<int>(shape.size()), shape.begin(),
                                       &c_options, &plan));
    handle_.reset(plan, weir_fft_plan_free);
  }

  /// Takes a view or an Array for the input, then for the output, with two for a split one. They
  /// must be as planned. In place, the output's may be left out if they are the input's.
  ///
  /// On a GPU, arrays on the host are copied there and back. With arrays on the device, the call
  /// only enqueues.
  template <class... Views>
  void operator()(const Views&... views) const {
    const std::array<weir_view, sizeof...(Views)> all{views.c_view()...};
    detail::check(weir_fft_plan_call_on(handle_.get(), stream_, all.data(), all.size()));
  }

  /// The same plan, whose calls go to this cudaStream_t or hipStream_t.
  Plan on(void* stream) const {
    Plan copy = *this;
    copy.stream_ = stream;
    return copy;
  }

  // Of the output's view.
  weir_type output_type() const { return static_cast<weir_type>(output().type); }
  std::vector<std::int64_t> output_shape() const {
    return {output().shape, output().shape + output().rank};
  }

  /// Its schedule, one step on each line.
  std::string explain() const { return detail::text(weir_fft_plan_explain, handle_.get()); }
  /// The text of a plan file, for `Options::imported`.
  std::string exported() const { return detail::text(weir_fft_plan_export, handle_.get()); }

private:
  static const char* c_string(const std::string& text) {
    detail::refuse_nul(text);
    return text.c_str();
  }

  static weir_fft_storage c_storage(const Storage& storage) {
    return {c_string(storage.layout), storage.strides.begin(), storage.strides.size()};
  }

  const weir_view& output() const { return *weir_fft_plan_output(handle_.get()); }

  std::shared_ptr<weir_fft_plan> handle_;
  void* stream_ = nullptr;
};

} // namespace weir::fft::inline v1
