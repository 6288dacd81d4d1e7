// A chain of transforms and operators as phases: the work between one exchange and the next. They
// are the same on every rank.
#pragma once

#include "fft/distributed/operator.hpp"
#include "fft/distributed/route.hpp"

#include <variant>

namespace weir::fft::distributed {

/// One link of a chain.
struct Step {
  /// "forward", "backward", "derivative", "laplacian", "inverse_laplacian", "product",
  /// "convolution" or "kernel".
  std::string name;
  /// Of a derivative.
  std::int64_t axis = 0;
  std::int64_t order = 1;
  Formula kernel{};
};

/// The data as it is between two tasks.
struct Field {
  ir::Type type = ir::Type::Complex128;
  Index shape{};
  std::size_t variables = 1;

  std::int64_t bytes_in(const Box& box) const {
    return box.volume() * static_cast<std::int64_t>(variables) * bytes(type);
  }

  bool operator==(const Field&) const = default;
};

struct AxisSweep {
  std::size_t axis;
  bool is_backward;
};

struct Task {
  std::variant<AxisSweep, Operator> work;
  Field before;
  Field after;

  bool is_operator() const { return std::holds_alternative<Operator>(work); }
};

struct Phase {
  /// Its number on the route.
  std::size_t stop = 0;
  Field before{};
  std::vector<Task> tasks{};

  const Field& after() const { return tasks.empty() ? before : tasks.back().after; }
  bool transforms(std::size_t axis) const;
};

struct Phases {
  std::vector<Phase> all;
  bool takes_spectra = false;
  bool gives_spectra = false;
  /// The operators' further parameters, by first appearance. Equal names are one.
  std::vector<std::string> scalars{};
  /// "forward, laplacian, backward of 2 variables"
  std::string description{};
};

/// Compiles the operators. Throws InputError, naming the cause.
Phases phases_of(std::span<const Step> steps, std::int64_t variables, const Problem& problem,
                 const Route& route, driver::Target target);

} // namespace weir::fft::distributed
