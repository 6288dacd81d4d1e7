// A formula, compiled to run on a tile between its sweeps.
#pragma once

#include "driver/pipeline.hpp"
#include "fft/distributed/formulas.hpp"

namespace weir::fft::distributed {

/// What a formula is applied to.
struct Operands {
  ir::Type type;
  std::size_t variables;
  /// A spectrum also gives the formula a wavenumber for each axis.
  bool is_spectrum;
};

/// A tile's memory: for each variable in turn, a dense array in the input's order.
struct Room {
  std::byte* data = nullptr;
  std::int64_t slots = 0;
  Index shape{};
};

class Operator {
public:
  /// Compiles. Throws InputError, naming the cause.
  Operator(const Formula& formula, const Problem& problem, const Operands& operands,
           driver::Target target);

  const std::string& name() const { return name_; }
  /// Tells formulas apart, wherever their text came from.
  std::size_t digest() const { return digest_; }
  std::size_t results() const { return results_; }
  /// The names of the formula's further parameters.
  const std::vector<std::string>& scalars() const { return scalars_; }

  /// Replaces the variables of a box, which lies at this place in the room, by the results.
  void apply(const Room& room, const Box& box, const Index& place,
             std::span<const double> scalars) const;

private:
  std::string name_;
  std::size_t digest_ = 0;
  std::size_t results_ = 0;
  std::vector<std::string> scalars_;
  ir::Type type_;
  std::vector<std::size_t> axes_;
  std::optional<driver::Kernel> kernel_;
};

} // namespace weir::fft::distributed
