#include "bench/gpu/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir::bench {
namespace {

/// Several times the L2 cache of any current GPU.
constexpr double uncached_bytes = 256 << 20;
constexpr double most_copies = 8;
/// Between the starts of two arrays' windows on the random reals.
constexpr std::size_t window_step = 100'002;

std::vector<Shape> shapes_of(const Case& tested) {
  std::vector<Shape> shapes;
  for (const std::string& letters : tested.shapes) {
    Shape& shape = shapes.emplace_back();
    for (const char size : letters) {
      shape.push_back(size == '1' ? 1 : tested.sizes.at({size}));
    }
  }
  return shapes;
}

template <class Operand>
void call(const Kernel& kernel, const std::vector<Operand>& arrays) {
  if (arrays.size() == 2) {
    kernel(arrays[0], arrays[1]);
  } else {
    kernel(arrays[0], arrays[1], arrays.at(2));
  }
}

} // namespace

Program program_of(const Case& tested, weir_type type) {
  const Program program = Program::parse("T = " + type_name(type) + tested.source);
  return tested.is_fixed ? program.fix(tested.sizes) : program;
}

Solver solver_of(const Kernel& kernel) {
  return [kernel](const Operands& operands) { call(kernel, operands); };
}

std::size_t reals_needed(const Case& tested) {
  std::size_t most = 0;
  for (const Shape& shape : shapes_of(tested)) {
    most = std::max(most, real_count(tested.type, shape));
  }
  return most + tested.shapes.size() * window_step;
}

template <class Real>
std::vector<Real> Problem::solve_on_cpu(weir_type type) const {
  std::vector<View> views;
  views.reserve(shapes_.size());
  for (std::size_t array = 0; array < shapes_.size(); ++array) {
    views.push_back(original(array, type));
  }
  const auto* noise = static_cast<const Real*>(views.back().c_view().data);
  std::vector<Real> result(noise, noise + real_count(type, shapes_.back()));
  views.back() = view_of(result.data(), type, shapes_.back());
  call(program_of(case_, type).compile(), views);
  return result;
}

Problem::Problem(Case tested, RandomReals& random, std::string target)
    : case_(std::move(tested)), shapes_(shapes_of(case_)), random_(&random),
      target_(std::move(target)) {
  expected_ = solve_on_cpu<double>(widened(case_.type));
  copies_.resize(
      static_cast<std::size_t>(std::min(std::ceil(uncached_bytes / bytes()), most_copies)));
  for (Operands& operands : copies_) {
    for (std::size_t array = 0; array < shapes_.size(); ++array) {
      operands.push_back(to_device(original(array, case_.type), target_));
    }
  }
}

void Problem::check(const Solver& solver, const std::string& name) {
  Operands& operands = copies_.front();
  operands.back() = to_device(original(shapes_.size() - 1, case_.type), target_);
  solver(operands);
  const double error = relative_error(operands.back().to_host(), expected_);
  // A product in TF32 would be wrong by about 1e-3.
  const double tolerance = case_.type == widened(case_.type) ? 1e-11 : 1e-4;
  if (!(error <= tolerance)) {
    throw std::runtime_error(fmt::format("{} is wrong, by {:.3g}", name, error));
  }
}

double Problem::difference_from_cpu() const {
  const Array result = copies_.front().back().to_host();
  if (case_.type == widened(case_.type)) {
    return relative_error(result, expected_);
  }
  const std::vector<float> on_cpu = solve_on_cpu<float>(case_.type);
  return relative_error(result, std::vector<double>(on_cpu.begin(), on_cpu.end()));
}

double Problem::bytes() const {
  std::size_t elements = 0;
  for (const Shape& shape : shapes_) {
    elements += element_count(shape);
  }
  return static_cast<double>(elements * element_bytes(case_.type));
}

double Problem::operations() const {
  if (case_.is_fourier()) {
    const double transforms = case_.peer == Peer::Convolution ? 2 : 1;
    return 5 * transforms * static_cast<double>(element_count(shapes_[0])) *
           std::log2(shapes_[0].at(1));
  }
  const double multiply_add = widened(case_.type) == WEIR_COMPLEX128 ? 8 : 2;
  return multiply_add * static_cast<double>(element_count(shapes_[0]) * shapes_[1].at(1));
}

View Problem::original(std::size_t array, weir_type type) const {
  return view_of(random_->from(array * window_step, type), type, shapes_[array]);
}

} // namespace weir::bench
