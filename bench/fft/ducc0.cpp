// ducc0 as a contender. It keeps its plans in a cache, which the first call fills.
#include "bench/fft/ducc0/interface.hpp"
#include "bench/fft/library.hpp"

#include <numeric>

namespace weir::bench {
namespace {

DuccCall call_of(const Job& job) {
  const Case& tested = job.tested;
  DuccCall call{.operation = name_of(tested.operation),
                .is_single = tested.is_single(),
                .shape = {tested.lengths.begin(), tested.lengths.end()},
                .axes = std::vector<std::size_t>(tested.lengths.size()),
                .input = job.input,
                .output = job.output,
                .threads = static_cast<std::size_t>(job.threads)};
  // It vectorises within a transform only if the array has no other axis.
  const bool has_batch = tested.batch > 1;
  if (has_batch) {
    call.shape.insert(call.shape.begin(), tested.batch);
  }
  std::iota(call.axes.begin(), call.axes.end(), has_batch ? 1 : 0);
  return call;
}

} // namespace

Library open_ducc0() {
  auto* transform =
      reinterpret_cast<DuccTransform*>(installed_function("libducc0.so", "transform"));
  return {"compiled for this machine", [transform](const Job& job) {
            return Solver{[transform, call = call_of(job)] { transform(call); }};
          }};
}

} // namespace weir::bench
