// A kit for tests that write a kernel in the language and assert numbers.
//
//     const auto program = parse(R"(
//         def twice(A: float64[N], B: float64[N]):
//             B[:] = 2 * A)");
//     CHECK(run(program, {{"A", {1, 2, 3}}})["B"] == Numbers{2, 4, 6});
//     check_schedule(program, "MapTiling(B_0=4)");
#pragma once

#include "frontend/frontend.hpp"
#include "ir/format/text.hpp"
#include "ir/interpreter.hpp"
#include "ir/machine.hpp"
#include "tests/support/catch.hpp"

namespace weir::test {

using Numbers = std::vector<double>;
using ComplexNumbers = std::vector<std::complex<double>>;
using Shape = std::vector<std::int64_t>;
using Sizes = std::map<std::string, std::int64_t>;

// Programs.

/// Drops a leading newline and the first line's indentation from every line.
std::string dedent(std::string_view text);
/// The dedented source, as the file "kernel.py".
ir::Program parse(std::string_view source, const frontend::Options& options = {});
/// Applies a schedule, one step per line, and validates the result.
ir::Program scheduled(const ir::Program& program, std::string_view schedule,
                      const ir::Machine& machine = {});

// Arrays.

/// From elements in C order, converted to `type`.
ir::Array array(ir::Type type, Shape shape, const ComplexNumbers& elements);
/// Small whole numbers, whose sums and products are exact in any order.
ir::Array random_array(ir::Type type, Shape shape, std::uint64_t seed = 0);
Numbers numbers(const ir::Array& array);
ComplexNumbers complex_numbers(const ir::Array& array);

/// Empty if the arrays agree, else a sentence on the first element that does not. Integers agree
/// exactly, a non-finite number with any other, and the rest within `tolerance` of the largest
/// magnitude in `expected`: by default 1e-4 in single precision and 1e-11 in double.
std::string difference(const ir::Array& actual, const ir::Array& expected,
                       std::optional<double> tolerance = {});
/// The same for every array of `expected`.
std::string difference(const ir::Environment& actual, const ir::Environment& expected,
                       std::optional<double> tolerance = {});

// Running.

/// The value of a parameter or a size, which is converted to its declared type.
struct Argument {
  Argument(std::string parameter, ir::Array data);
  Argument(std::string parameter, const ir::Scalar& number);
  Argument(std::string parameter, double number);
  Argument(std::string parameter, std::initializer_list<double> vector);
  Argument(std::string parameter, std::initializer_list<std::initializer_list<double>> matrix);

  std::string name;
  ir::Array value;
};

/// Sizes that are not given come from the arrays, and arrays that are not given are zeros.
ir::Environment arguments(const ir::Program& program, const std::vector<Argument>& given);
/// Random data for every parameter. `sizes` may also fix integer parameters.
ir::Environment random_arguments(const ir::Program& program, const Sizes& sizes,
                                 std::uint64_t seed = 0);

/// The arrays after a run.
struct Outcome {
  ir::Environment environment;
  std::vector<ir::Array> results;

  const ir::Array& array(const std::string& name) const { return environment.arrays.at(name); }
  Numbers operator[](const std::string& name) const { return numbers(array(name)); }
  ComplexNumbers complex(const std::string& name) const { return complex_numbers(array(name)); }
  Numbers result(std::size_t index = 0) const { return numbers(results.at(index)); }
};

/// Runs in the interpreter.
Outcome run(const ir::Program& program, const std::vector<Argument>& given = {},
            ir::MapOrder order = ir::MapOrder::Forward);

// Steps.

/// Every size at 0, 1 and 4, then mixtures of 1, 3, 5, 8 and 11; less those that the program's
/// requirements refuse.
std::vector<Sizes> awkward_sizes(const ir::Program& program);

/// CHECKs that `changed` gives the results of `original` on random data, with its maps run forwards
/// and backwards, at these sizes or else at the awkward ones.
void check_same_results(const ir::Program& original, const ir::Program& changed,
                        std::vector<Sizes> sizes = {});
/// CHECKs that the schedule keeps the results, and returns the scheduled program.
ir::Program check_schedule(const ir::Program& program, std::string_view schedule,
                           std::vector<Sizes> sizes = {});

} // namespace weir::test
