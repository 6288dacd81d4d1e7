// FFTW as a contender, at each of its efforts, and as the reference.
#include "bench/fft/library.hpp"

#include <fftw3.h>

#include <filesystem>
#include <memory>

namespace weir::bench {
namespace {

template <class Real>
struct Fftw;

// FFTW has one set of names for each precision.
#define WEIR_FFTW(Real, prefix)                                                                    \
  template <>                                                                                      \
  struct Fftw<Real> {                                                                              \
    using Complex = prefix##_complex;                                                              \
    static constexpr auto wisdom_file = WEIR_PEERS "/" #prefix ".wisdom";                          \
    static constexpr auto init_threads = prefix##_init_threads;                                    \
    static constexpr auto use_threads = prefix##_plan_with_nthreads;                               \
    static constexpr auto limit_time = prefix##_set_timelimit;                                     \
    static constexpr auto c2c = prefix##_plan_many_dft;                                            \
    static constexpr auto r2c = prefix##_plan_many_dft_r2c;                                        \
    static constexpr auto c2r = prefix##_plan_many_dft_c2r;                                        \
    static constexpr auto r2r = prefix##_plan_many_r2r;                                            \
    static constexpr auto execute = prefix##_execute;                                              \
    static constexpr auto destroy = prefix##_destroy_plan;                                         \
    static constexpr auto load = prefix##_import_wisdom_from_filename;                             \
    static constexpr auto save = prefix##_export_wisdom_to_filename;                               \
    static constexpr auto forget = prefix##_forget_wisdom;                                         \
  }
WEIR_FFTW(float, fftwf);
WEIR_FFTW(double, fftw);
WEIR_FFTW(long double, fftwl);
#undef WEIR_FFTW

template <class Real>
auto make_plan(const Job& job, unsigned flags) {
  using Api = Fftw<Real>;
  const Case& tested = job.tested;
  const std::vector<int> n(tested.lengths.begin(), tested.lengths.end());
  const auto plan_with = [&]<class In, class Out>(auto planner, In* input, Out* output,
                                                  auto... rest) {
    const auto distance = [&](std::size_t reals, std::size_t element_bytes) {
      return static_cast<int>(reals * sizeof(Real) / element_bytes / tested.batch);
    };
    return planner(static_cast<int>(n.size()), n.data(), static_cast<int>(tested.batch), input,
                   nullptr, 1, distance(tested.input_reals(), sizeof(In)), output, nullptr, 1,
                   distance(tested.output_reals(), sizeof(Out)), rest..., flags);
  };
  const auto reals = [](void* array) { return static_cast<Real*>(array); };
  const auto numbers = [](void* array) { return static_cast<typename Api::Complex*>(array); };
  switch (tested.operation) {
  case Operation::RealForward:
    return plan_with(Api::r2c, reals(job.input), numbers(job.output));
  case Operation::RealBackward:
    return plan_with(Api::c2r, numbers(job.input), reals(job.output));
  case Operation::Cosine:
    return plan_with(Api::r2r, reals(job.input), reals(job.output),
                     std::vector(n.size(), FFTW_REDFT10).data());
  default:
    return plan_with(Api::c2c, numbers(job.input), numbers(job.output),
                     tested.operation == Operation::Forward ? FFTW_FORWARD : FFTW_BACKWARD);
  }
}

template <class Real>
Solver plan_in(const Job& job, unsigned effort, double seconds) {
  using Api = Fftw<Real>;
  Api::init_threads();
  Api::use_threads(job.threads);
  Api::limit_time(seconds);
  if (effort == FFTW_MEASURE) {
    Api::load(Api::wisdom_file);
  }
  const auto plan = make_plan<Real>(job, effort);
  if (plan == nullptr) {
    throw ir::InputError("FFTW made no plan");
  }
  const std::shared_ptr<std::remove_pointer_t<decltype(plan)>> owned(plan, Api::destroy);
  if (effort == FFTW_MEASURE) {
    Api::save(Api::wisdom_file);
  }
  if (effort != FFTW_ESTIMATE) {
    Api::forget(); // or ESTIMATE would make use of what was measured
  }
  return {[owned] { Api::execute(owned.get()); }};
}

Library open_fftw(unsigned effort, double seconds = FFTW_NO_TIMELIMIT) {
  return {static_cast<const char*>(fftw_version), [=](const Job& job) {
            return job.tested.is_single() ? plan_in<float>(job, effort, seconds)
                                          : plan_in<double>(job, effort, seconds);
          }};
}

} // namespace

Library open_fftw_estimate() {
  return open_fftw(FFTW_ESTIMATE);
}

Library open_fftw_measure() {
  std::filesystem::create_directories(WEIR_PEERS);
  return open_fftw(FFTW_MEASURE);
}

void forget_fftw_wisdom() {
  std::filesystem::remove(Fftw<float>::wisdom_file);
  std::filesystem::remove(Fftw<double>::wisdom_file);
}

Library open_fftw_patient(double seconds) {
  return open_fftw(FFTW_PATIENT, seconds);
}

Library open_reference() {
  return {static_cast<const char*>(fftwl_version), [](const Job& job) {
            return plan_in<long double>(job, FFTW_ESTIMATE, FFTW_NO_TIMELIMIT);
          }};
}

} // namespace weir::bench
