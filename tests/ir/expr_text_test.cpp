#include "ir/format/expr_reader.hpp"
#include "tests/support/catch.hpp"

#include <array>
#include <limits>
#include <random>

namespace weir::test {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

const ir::Names& names() {
  static const ir::Names table{
      {"i", ir::symbol("i")},
      {"j", ir::symbol("j")},
      {"x", ir::symbol("x", Type::Float32)},
      {"p", ir::symbol("p", Type::Bool)},
      {"z", ir::memlet("z", Type::Complex64, {})},
      {"A", ir::memlet("A", Type::Float64, {})},
      {"sin", ir::memlet("sin", Type::Float64, {})},
      {"checked", ir::symbol("checked")},
      {"float32", ir::symbol("float32")},
      {"np", ir::symbol("np", Type::Float64)},
      {"nan", ir::symbol("nan", Type::Float64)},
  };
  return table;
}

Expr read(std::string_view text) {
  return read_expr(text, names(), {std::make_shared<ir::SourceFile>()});
}

} // namespace

TEST_CASE("an expression prints with the fewest parentheses, and reads back") {
  for (const char* text : {
           "i + j * 2",
           "(i + j) * 2",
           "i - (j - 1)",
           "i - j - 1",
           "i // (j % 3)",
           "-i ** j",
           "(-i) ** j",
           "(-2) ** j",
           "i ** -j",
           "i ** j ** i",
           "(i ** j) ** i",
           "~(i | j) & i ^ j << 2",
           "(i < j) == p",
           "not i < j and (p or j <= 0)",
           "(not p) == p",
           "i if p else j if i < 0 else 0",
           "(i if p else j) if i < 0 else 0",
           "x * float32(0.1) + float32(i)",
           "z * complex64(complex(0.0, -1.0))",
           "complex(real(z), x) + conj(z)",
           "min(A[i, j], abs(A[-1, 0])) / 1e+100",
           "A[checked(i, j, \"axis 0 of \\\"A\\\\\\x0a\", 3, 9)]",
           "-9223372036854775808",
           "uint64(18446744073709551615)",
           "int8(-128)",
           "-0.0",
           "float32(-np.inf)",
           "True",
           "sin(sin[checked]) + float64(float32(float32))",
           "np + np.nan + nan",
       }) {
    CHECK(to_string(read(text)) == text);
  }
  CHECK(read("x * float32(0.1)").type() == Type::Float32);
  CHECK(read("i > j") == read("j < i"));
  CHECK(read("np.minimum(i, j)") == read("min(i, j)"));
}

TEST_CASE("every constant reads back with the same bits") {
  std::mt19937_64 bits(1);
  const double rounds_twice = 7.038531e-26F;
  std::vector<ir::Scalar> numbers{ir::Scalar::of_real(rounds_twice, Type::Float32),
                                  ir::Scalar::of_real(std::numeric_limits<double>::denorm_min())};
  for (int type = static_cast<int>(Type::Int8); type <= static_cast<int>(Type::Complex128);
       ++type) {
    for (int count = 0; count < 50; ++count) {
      const std::array element{bits(), bits()};
      numbers.push_back(ir::Scalar::load(static_cast<Type>(type), element.data()));
    }
  }
  for (const ir::Scalar& number : numbers) {
    const std::string text = to_string(constant(number));
    INFO(text);
    REQUIRE(read(text) == constant(number));
  }
}

TEST_CASE("every operation reads back") {
  for (const ir::OpInfo& row : ir::operations()) {
    for (const char* operand : {"i", "x", "p", "z"}) {
      if (row.op != Op::Select && accepts(row.op, read(operand).type())) {
        const Expr expr = ir::apply(row.op, std::vector(row.arity, read(operand)));
        INFO(to_string(expr));
        CHECK(read(to_string(expr)) == expr);
      }
    }
  }
}

TEST_CASE("what is not an expression of graphs is refused") {
  std::string long_sum = "i";
  for (int term = 0; term < 2000; ++term) {
    long_sum += " + j";
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x * 2.0", "multiply does not take float32 float64"},
      {"sqrt()", "sqrt does not take"},
      {"A[x]", "an index is an int64"},
      {"i[0]", "i is not a container"},
      {"k", "k is not declared"},
      {"open(i)", "open is not a function"},
      {"i @ j", "'@' is not an operator"},
      {"0 < i < j", "comparisons do not chain"},
      {"A[0:i]", "not an expression of graphs"},
      {"checked(i, j)", "expected checked(index, extent"},
      {"np.pi", "np.nan and np.inf"},
      {long_sum, "limit of 200"},
  };
  for (const auto& [text, message] : cases) {
    CHECK_THROWS_WITH(read(text), says(message));
    CHECK_THROWS_AS(read(text), ir::InputError);
  }
}

} // namespace weir::test
