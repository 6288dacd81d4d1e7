// MKL as a contender, through DFTI. It is opened privately, since it also exports FFTW's names.
#include "bench/fft/library.hpp"
#include "bench/measure.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <regex>
#include <utility>

namespace weir::bench {
namespace {

// From mkl_dfti.h and mkl_service.h.
constexpr int number_of_transforms = 7;
constexpr int conjugate_even_storage = 10;
constexpr int placement = 11;
constexpr int thread_limit = 27;
constexpr int forward_distance = 58;
constexpr int backward_distance = 59;
constexpr int forward_strides = 60;
constexpr int backward_strides = 61;
constexpr int complex_domain = 32;
constexpr int real_domain = 33;
constexpr int single_precision = 35;
constexpr int double_precision = 36;
constexpr int complex_complex = 39;
constexpr int in_place = 43;
constexpr int not_in_place = 44;
constexpr int gnu_threading = 3;

template <class Function>
Function* function(const char* name) {
  return reinterpret_cast<Function*>(installed_function("venv/lib/libmkl_rt.so.3", name));
}

void check(long status) {
  if (status != 0) {
    throw ir::InputError(fmt::format("MKL: {}", function<char*(long)>("DftiErrorMessage")(status)));
  }
}

std::shared_ptr<void> create_descriptor(const Case& tested, bool is_real) {
  const auto create = function<long(void**, int, int, long, ...)>("DftiCreateDescriptor");
  const int precision = tested.is_single() ? single_precision : double_precision;
  const int domain = is_real ? real_domain : complex_domain;
  const long rank = std::ssize(tested.lengths);
  void* descriptor = nullptr;
  check(rank == 1 ? create(&descriptor, precision, domain, rank, tested.lengths.front())
                  : create(&descriptor, precision, domain, rank, tested.lengths.data()));
  return {descriptor, [](void* done) { function<long(void**)>("DftiFreeDescriptor")(&done); }};
}

/// The distance between dense arrays of this shape, then the stride of each dimension.
Lengths layout_of(const Lengths& shape) {
  Lengths layout(shape.size() + 1, 1);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    layout[axis] = layout[axis + 1] * shape[axis];
  }
  return layout;
}

Solver plan(const Job& job) {
  const Case& tested = job.tested;
  if (tested.operation == Operation::Cosine) {
    return {};
  }
  const bool is_real = tested.operation >= Operation::RealForward;
  const std::shared_ptr<void> descriptor = create_descriptor(tested, is_real);
  const auto set = [&](int parameter, auto value) {
    check(function<long(void*, int, ...)>("DftiSetValue")(descriptor.get(), parameter, value));
  };
  const auto set_layout = [&](int distance, int strides, const Lengths& shape) {
    Lengths layout = layout_of(shape);
    set(distance, std::exchange(layout.front(), 0)); // where the strides have an offset
    set(strides, layout.data());
  };
  Lengths spectrum = tested.lengths;
  if (is_real) {
    spectrum.back() = spectrum.back() / 2 + 1;
    set(conjugate_even_storage, complex_complex);
  }
  set_layout(forward_distance, forward_strides, tested.lengths);
  set_layout(backward_distance, backward_strides, spectrum);
  set(number_of_transforms, tested.batch);
  set(placement, job.input == job.output ? in_place : not_in_place);
  set(thread_limit, long{job.threads});
  omp_set_num_threads(job.threads);
  check(function<long(void*)>("DftiCommitDescriptor")(descriptor.get()));

  const bool is_forward =
      tested.operation == Operation::Forward || tested.operation == Operation::RealForward;
  const auto compute =
      function<long(void*, void*, ...)>(is_forward ? "DftiComputeForward" : "DftiComputeBackward");
  return {[=] { check(compute(descriptor.get(), job.input, job.output)); }};
}

} // namespace

Library open_mkl() {
  function<int(int)>("MKL_Set_Threading_Layer")(gnu_threading);
  std::array<char, 256> banner{};
  function<void(char*, int)>("MKL_Get_Version_String")(banner.data(), banner.size() - 1);
  std::cmatch number;
  std::regex_search(banner.data(), number, std::regex(R"(\d{4}\.[\d.]+)"));
  return {"MKL " + number.str(), plan};
}

} // namespace weir::bench
