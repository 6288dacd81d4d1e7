// What a distributed plan computes, as users ask for it and after that has been checked.
#pragma once

#include "fft/distributed/axis.hpp"
#include "fft/distributed/box.hpp"
#include "fft/request.hpp"

namespace weir::fft::distributed {

using Integers = std::vector<std::int64_t>;

/// What is left empty is the plan's to choose. Negative axes count from the end.
struct LayoutRequest {
  Integers grid{};
  /// The axis that each dimension of the grid splits.
  Integers axes{};
  /// Outermost first.
  Integers order{};
  /// This rank's box, in place of a grid.
  Integers begin{};
  Integers end{};
};

/// A list that is not empty has one entry for each axis.
struct Request {
  Integers shape{};
  ir::Type type = ir::Type::Complex128;
  /// One alone serves every axis.
  std::vector<std::string> kinds{};
  /// "2/3", or empty.
  std::string prune{};
  /// With 0, all that `prune` leaves.
  Integers modes{};
  std::vector<double> domain{};
  Norm norm = Norm::Backward;
  LayoutRequest input{};
  LayoutRequest output{};
};

struct Layout {
  std::vector<int> grid{};
  std::vector<std::size_t> axes{};
  Order order{};
  std::optional<Box> box{};

  bool is_open() const { return grid.empty() && !box; }
};

/// Forwards, from the input to the output.
struct Problem {
  std::size_t rank = 0;
  std::array<Axis, most_axes> axes{};
  ir::Type type = ir::Type::Complex128;
  Norm norm = Norm::Backward;
  Layout input{};
  Layout output{};

  Index input_shape() const;
  Index output_shape() const;
  ir::Type output_type() const;
  std::optional<std::size_t> real_axis() const;
};

/// Throws InputError, naming the cause.
Problem problem_of(const Request& request, int ranks);

/// All that ranks must agree on, as clauses: "the shape is (8, 8)".
std::vector<std::string> facts_of(const Problem& problem);

/// "[0:4, 2:3]"
std::string to_string(const Box& box, std::size_t rank);
std::string_view kind_word(const Axis& axis);

} // namespace weir::fft::distributed
