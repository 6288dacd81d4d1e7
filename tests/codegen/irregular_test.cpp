// Ragged rows, gathers and histograms: their results, their faults, and how they are divided.
#include "codegen/passes/expose_effects.hpp"
#include "codegen/passes/lengths.hpp"
#include "tests/codegen/compiled.hpp"

#include <fmt/format.h>

#include <numeric>
#include <random>

namespace weir::test {
namespace {

using Integers = std::vector<std::int64_t>;

ir::Array vector_of(const Integers& values) {
  return array(ir::Type::Float64, {std::ssize(values)}, {values.begin(), values.end()});
}

/// From `least` up to `end`, in no order.
Integers scattered(std::size_t count, std::int64_t least, std::int64_t end) {
  std::minstd_rand random;
  Integers values(count);
  std::ranges::generate(values, [&] { return least + std::int64_t(random() % (end - least)); });
  return values;
}

Integers starts_of(const Integers& lengths) {
  Integers starts{0};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(starts));
  return starts;
}

void check_call(const driver::Kernel& kernel, const ir::Program& program,
                const std::vector<Argument>& given) {
  const std::string fault =
      difference(call(kernel, program, given).environment, run(program, given).environment, 0);
  INFO(fault);
  CHECK(fault.empty());
}

constexpr std::int64_t width = 23;

ir::Program product(std::string_view index, std::string_view real, std::string_view rows) {
  return parse(fmt::format("def f(starts: {0}[H + 1], cols: {0}[Z], data: {1}[Z], x: {1}[W], "
                           "y: {1}[H]):\n{2}",
                           index, real, rows));
}

std::vector<Argument> matrix(const Integers& starts, const Integers& cols) {
  return {{"starts", vector_of(starts)},
          {"cols", vector_of(cols)},
          {"data", vector_of(scattered(cols.size(), 1, 9))},
          {"x", vector_of(scattered(width, 1, 99))}};
}

constexpr std::string_view in_maps = R"(
    for i in map[0:H]:
        for k in map[starts[i]:starts[i + 1]]:
            y[i] += data[k] * x[cols[k]])";

constexpr std::string_view in_loops = R"(
    for i in range(H):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += data[k] * x[cols[k]]
        y[i] = total)";

constexpr std::string_view in_slices = R"(
    for i in range(H):
        a, b = starts[i], starts[i + 1]
        y[i] = data[a:b] @ x[cols[a:b]])";

constexpr std::string_view with_a_temporary = R"(
    for i in range(H):
        picked = x[cols[starts[i]:starts[i + 1]]]
        y[i] = np.sum(data[starts[i]:starts[i + 1]] * picked))";

/// What `make` computes from the row lengths of the kernel's only loop.
Numbers measured(std::string_view loop, const std::vector<Argument>& given,
                 const std::function<std::vector<ir::Expr>(const codegen::RowLengths&,
                                                           codegen::Prologue&)>& make) {
  ir::Program program = parse(fmt::format(
      "def f(starts: int64[H + 1], rows: int64[H], y: float64[H], out: float64[5]):\n{}", loop));
  codegen::Names names(program);
  const ir::Node map =
      expose_effects(program.body, ir::Context(program), {.shortcuts = true}, names).nodes.at(0);
  const auto lengths = codegen::RowLengths::find(*map.as<ir::Loop>(), ir::Context(program), names);
  REQUIRE(lengths);
  codegen::Prologue prologue(names, {});
  ir::Tasklet stores;
  for (const ir::Expr& value : make(lengths.value(), prologue)) {
    stores.writes.push_back({ir::memlet("out", ir::Type::Float64, {std::ssize(stores.writes)}),
                             cast(ir::Type::Float64, value)});
  }
  program.body = {};
  prologue.finish({stores, {}}, program.body);
  return run(program, given)["out"];
}

constexpr std::string_view rows_in_order = R"(
    for i in map[0:H]:
        for k in range(starts[i], starts[i + 1]):
            y[i] += k)";

constexpr std::string_view rows_by_number = R"(
    for i in map[0:H]:
        for k in range(starts[rows[i]], starts[rows[i] + 1]):
            y[i] += k)";

constexpr std::string_view rows_in_whiles = R"(
    for i in map[0:H]:
        k = starts[i]
        while k < starts[i + 1]:
            y[i] += k
            k += 1)";

Numbers quarters(const Integers& starts) {
  return measured(rows_in_order, {{"starts", vector_of(starts)}},
                  [](const codegen::RowLengths& lengths, codegen::Prologue& prologue) {
                    REQUIRE(lengths.have_offsets());
                    std::vector<ir::Expr> cuts;
                    for (std::int64_t part = 0; part <= 4; ++part) {
                      cuts.push_back(lengths.cut(part, 4, prologue));
                    }
                    return cuts;
                  });
}

} // namespace

TEST_CASE("a sparse product is right for rows of any length, in any form") {
  const auto [index, real, rows, vector_bytes] =
      GENERATE(table<std::string_view, std::string_view, std::string_view, int>(
          {{"int32", "float32", in_maps, 32},
           {"int16", "float32", in_slices, 64},
           {"uint32", "float64", in_loops, 32},
           {"int64", "float64", in_slices, 16},
           {"int64", "float64", with_a_temporary, 16}}));
  INFO(index << " " << real << rows);
  const ir::Program program = product(index, real, rows);
  const driver::Kernel kernel = compiled(program, "Auto()", eager_machine(vector_bytes));
  const bool is_signed = !index.starts_with('u');
  for (const Integers& lengths :
       {Integers{}, {0, 0, 0}, {1}, {900, 0, 17, 0, 0, 3, 16, 0}, scattered(150, 0, 40)}) {
    const Integers starts = starts_of(lengths);
    check_call(kernel, program, matrix(starts, scattered(starts.back(), 0, width)));
    check_call(kernel, program,
               matrix(starts, scattered(starts.back(), is_signed ? -width : 0, width)));
  }
  // Rows may overlap, run backwards, and count from the end.
  check_call(kernel, program,
             matrix(scattered(150, is_signed ? -60 : 0, 61), scattered(60, 0, width)));
}

TEST_CASE("a bad index from data is reported as it was given") {
  const ir::Program program = product("int32", "float32", in_maps);
  const driver::Kernel kernel = compiled(program);
  for (const std::size_t place : {5, 18}) { // in a vector, and after the last
    for (const std::int64_t bad : Integers{width, -width - 1, INT32_MIN, INT32_MAX}) {
      Integers cols = scattered(20, -width, width);
      cols[place] = bad;
      CHECK_THROWS_WITH(call(kernel, program, matrix({0, 20}, cols)),
                        says("kernel.py:5:") &&
                            says(fmt::format("of x (got {}, but the size is 23)", bad)));
    }
  }
  const Integers cols(20, 0);
  CHECK_THROWS_WITH(call(kernel, program, matrix({0, 4, 30}, cols)),
                    says("kernel.py:5:") && says("(got 20, but the size is 20)"));
  CHECK_THROWS_WITH(call(kernel, program, matrix({-27, 4}, cols)),
                    says("kernel.py:5:") && says("(got -27, but the size is 20)"));
}

TEST_CASE("an index from data is checked only where it is used") {
  const ir::Program program = parse(R"(
      def f(p: int64[N], q: uint8[M], x: float64[W], y: float64[N]):
          for i in map[0:N]:
              y[i] = x[q[p[i]]] if -M <= p[i] < M else -1.0)");
  for (const int vector_bytes : {32, 64}) {
    const driver::Kernel kernel = compiled(program, "Auto()", eager_machine(vector_bytes));
    std::vector<Argument> given{{"p", vector_of(scattered(99, -9, 9))},
                                {"q", {2, 0, 1, 255, 1}},
                                {"x", vector_of(scattered(256, 0, 99))}};
    check_call(kernel, program, given);
    given.back() = {"x", {1, 2, 3}};
    CHECK_THROWS_WITH(call(kernel, program, given), says("of x (got 255, but the size is 3)"));
  }
}

TEST_CASE("rows with offsets are cut by their work") {
  Integers lengths(1000, 1);
  CHECK(quarters(starts_of(lengths)) == Numbers{0, 250, 500, 750, 1000});
  std::fill_n(lengths.begin() + 600, 4, 1'000'000);
  CHECK(quarters(starts_of(lengths)) == Numbers{0, 601, 602, 603, 1000});
  CHECK(quarters({0}) == Numbers{0, 0, 0, 0, 0});
  for (const Integers& junk : {scattered(101, -1'000'000, 1'000'000), scattered(101, 0, 900)}) {
    const Numbers cuts = quarters(junk);
    CHECK(std::ranges::is_sorted(cuts));
    CHECK((cuts.front() == 0 && cuts.back() == 100));
  }
}

TEST_CASE("the work of a few long rows is read from the data") {
  const auto cycles = [](const codegen::RowLengths& lengths, codegen::Prologue& prologue) {
    return std::vector{
        lengths.cycles(ir::constant(0, ir::Type::Float64), ir::boolean(true), prologue)};
  };
  const double worth_threads = ir::Machine{}.threading_cycles;
  for (const std::string_view loop : {rows_in_order, rows_by_number, rows_in_whiles}) {
    const Argument rows{"rows", {1, 1000, 0}}; // the loop may fault, but not its estimate
    CHECK(measured(loop, {{"starts", {0, 2, 4, 6}}, rows}, cycles)[0] < worth_threads / 100);
    CHECK(measured(loop, {{"starts", {0, 1e6, 2e6, 2e6}}, rows}, cycles)[0] > worth_threads);
  }
}

TEST_CASE("sums of floats over ragged rows are the same in every run") {
  const ir::Program program = parse(R"(
      def f(starts: int64[H + 1], cols: int64[Z], total: float32[1], y: float32[W], n: int64[H]):
          for i in map[0:H]:
              for k in range(starts[i], starts[i + 1]):
                  total[0] += 1 / (k + 1)
          for i in map[0:H]:
              for k in range(starts[i], starts[i + 1]):
                  y[cols[k]] += 1 / (k + 1)
          for i in map[0:H]:
              left = i
              while left > 0:
                  left //= 3
                  n[i] += 1
                  total[0] += 1 / (i + 1))");
  const Integers starts = starts_of(scattered(3000, 0, 30));
  const std::vector<Argument> given{{"starts", vector_of(starts)},
                                    {"cols", vector_of(scattered(starts.back(), 0, 40))},
                                    {"W", 40}};
  const driver::Kernel kernel = compiled(program, "");
  const ir::Environment first = call(kernel, program, given).environment;
  CHECK(difference(first, run(program, given).environment).empty());
  for (int repeat = 0; repeat < 20; ++repeat) {
    CHECK(difference(call(kernel, program, given).environment, first, 0).empty());
  }
}

TEST_CASE("a histogram is right however its keys fall") {
  const ir::Program program = parse(R"(
      def f(keys: int16[N], counts: int64[B], sums: float64[B], last: int32[B]):
          for i in range(N):
              counts[keys[i]] += 1
              sums[keys[i]] += i % 4
          for i in map[0:N]:
              last[keys[i]] = max(last[keys[i]], i))");
  REQUIRE_THAT(source_of(program), says("_ways"));
  const driver::Kernel kernel = compiled(program);
  for (const double bins : {5, 5000}) {
    for (const Integers& keys : {Integers{}, {4}, Integers(4001, 3), scattered(4003, -5, 5)}) {
      check_call(kernel, program, {{"keys", vector_of(keys)}, {"B", bins}});
    }
  }
  Integers keys(4001, 3);
  keys[1234] = -6;
  CHECK_THROWS_WITH(call(kernel, program, {{"keys", vector_of(keys)}, {"B", 5}}),
                    says("(got -6, but the size is 5)"));
}

TEST_CASE("an image's histograms need no checks or divisions") {
  const ir::Program program = parse(R"(
      def f(image: uint8[H, W], whole: int64[256], by_row: int32[H, 256]):
          for i in map[0:H * W]:
              whole[image.flat[i]] += 1
          for i, j in map[0:H, 0:W]:
              by_row[i, image[i, j]] += 1)");
  CHECK_THAT(source_of(program),
             !says("axis 0 of whole") && !says("axis 1 of by_row") && !says("remainder_i64"));
  check_compiled(program, "Auto()",
                 {{{"H", 0}, {"W", 3}}, {{"H", 7}, {"W", 5}}, {{"H", 2}, {"W", 50'001}}});
}

} // namespace weir::test
