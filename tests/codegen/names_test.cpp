// What becomes of users' names and texts in generated code.
#include "codegen/codegen.hpp"
#include "codegen/loop/identifiers.hpp"
#include "tests/codegen/compiled.hpp"

namespace weir::test {
namespace {

TEST_CASE("a name that C takes is exported with a prefix, whatever the host's library has") {
  const std::string name = GENERATE(
      "fadd", "f32xmulf64", "sinpi", "rootnf128", "strlcpy", "stdc_bit_width", "read", "timer",
      "M_PIl", "INT8_MAX", "PRId64", "EOF", "uint", "size_t", "WEIR_FENCE", "weir_complex64");
  CHECK(codegen::exported_name(name, {}) == "weir_" + name);
}

TEST_CASE("a name that only resembles one that C takes is exported as it is") {
  const std::string name = GENERATE("FFT", "FE_SOLVE", "M_T", "LC_filter", "PRIME", "add", "f",
                                    "f32", "step", "sem_mass", "exp_f", "weir_flow", "norm");
  CHECK(codegen::exported_name(name, {}) == name);
}

TEST_CASE("a header's comments keep letters, and lose invalid bytes and changes of direction") {
  ir::Program program = parse("def f(ω: float64[N]): ω[:] = 0");
  program.requirements.push_back({ir::lt(0, ir::symbol("N")), "é\xff<\xe2\x80\xae>\xc2\x85*/\xc3"});
  CHECK_THAT(codegen::generate_cpp(program, {}).header, says("/* ω */") && says(": é < > * / \n"));
}

TEST_CASE("a symbol's name does not decide whether its arithmetic is done in vectors") {
  const ir::NameFilter lane = ir::filter_of("lane");
  std::string size = "S";
  for (int number = 0; (ir::filter_of(size) | lane) != lane; ++number) {
    size = fmt::format("S{}", number);
  }
  const ir::Program program = parse(fmt::format(R"(
      def f(A: int64[4], B: int8[{0}]):
          for i in map[0:4]:
              A[i] = i * {0})",
                                                size));
  CHECK_THAT(source_of(program, "Vectorize(i)"), says("multiply_i64x4(i64x4{0, 1, 2, 3}"));
}

} // namespace
} // namespace weir::test
