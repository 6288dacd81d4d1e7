// Functions of one element of each variable: a user's own, and those that Weir brings.
#pragma once

#include "driver/source.hpp"
#include "fft/distributed/problem.hpp"

namespace weir::fft::distributed {

/// Gives the graph of a function of scalars whose first parameters have these types. Any others
/// take a Python float.
using Formula = std::function<ir::Program(std::span<const ir::Type> leading)>;

Formula formula_of(driver::Source source);

// Each of these is for so many variables, and treats them alike.

/// Throws InputError if the axis or the order does not suit.
Formula derivative(const Problem& problem, std::int64_t axis, std::int64_t order,
                   std::size_t variables);
Formula laplacian(const Problem& problem, std::size_t variables);
/// The result's mean is 0.
Formula inverse_laplacian(const Problem& problem, std::size_t variables);
/// It gives one variable.
Formula product(std::size_t variables);

} // namespace weir::fft::distributed
