#include "tests/support/catch.hpp"

#include <weir/weir.hpp>

#include <atomic>
#include <thread>

namespace {

using weir::test::says;
using Numbers = std::vector<double>;

constexpr const char* axpy = "def axpy(a: float64, x: float64[N], y: float64[N]):\n"
                             "    for i in map[0:N]:\n"
                             "        y[i] += a * x[i]\n";

template <class T = double>
std::vector<T> elements(const weir::Array& array) {
  return {array.data<T>(), array.data<T>() + array.size()};
}

/// Every target must bind and return alike.
weir::Kernel compile_for_each_target(const char* source) {
  return weir::Program::parse(source).compile({.target = GENERATE("cpu", "interp")});
}

TEST_CASE("views of pointers, containers and any strides") {
  const weir::Kernel kernel = compile_for_each_target(axpy);
  const Numbers x{1, 2, 3};
  Numbers y(6);
  kernel(1, weir::view(x), weir::view(y.data(), {3}));
  CHECK(y == Numbers{1, 2, 3, 0, 0, 0});
  kernel(10.0F, weir::view(&x[2], {x.size()}, {-1}), weir::view(y, {3}, {2}));
  CHECK(y == Numbers{31, 2, 23, 0, 10, 0});
  kernel(1.0, weir::view(x, {6}, {0}), weir::view(y));
  CHECK(y == Numbers{32, 3, 24, 1, 11, 1});
  kernel(-1, weir::view(&y[1], {3}, {2}), weir::view(y, {3}, {2}));
  CHECK(y == Numbers{29, 3, 23, 1, 10, 1});
  kernel(1, weir::view(Numbers{}), weir::view(y, {0}));
  CHECK(y == Numbers{29, 3, 23, 1, 10, 1});
}

TEST_CASE("strides are obeyed, whether or not the kernel takes them") {
  const weir::Kernel kernel =
      compile_for_each_target("def f(A: float64[N, M], B: weir.strided(float64[N, M])):\n"
                              "    return np.sum(A), np.sum(B[0])");
  const Numbers matrix{1, 2, 9, 3, 4, 9};
  const auto sums = kernel(weir::view(matrix, {2, 2}, {3, 1}), weir::view(matrix, {2, 2}, {1, 3}));
  CHECK(sums[0].value<double>() == 10);
  CHECK(sums[1].value<double>() == 4);
}

TEST_CASE("wrong arguments are refused before anything runs") {
  const weir::Kernel kernel = compile_for_each_target(axpy);
  const Numbers x{1, 2, 3};
  Numbers y{4, 5, 6};
  std::vector<float> single(3);
  double* const null = nullptr;
  kernel(0, weir::view(x), weir::view(y)); // the binding that it remembers must not blind it
  CHECK_THROWS_WITH(kernel(1, weir::view(x)), says("axpy(a, x, y) takes 3 arguments, but got 2"));
  CHECK_THROWS_WITH(kernel(1, weir::view(single), weir::view(y)), says("but is float32[3]"));
  CHECK_THROWS_WITH(kernel(1, weir::view(x), weir::view(y, {2})), says("where N = 3"));
  CHECK_THROWS_WITH(kernel(1, weir::view(x), weir::view(x)), says("y is read-only"));
  CHECK_THROWS_WITH(kernel(1, weir::view(std::as_const(y)), weir::view(y)),
                    says("y is written, but shares an element with argument x"));
  CHECK_THROWS_WITH(kernel(1, weir::view(&y[1], {2}), weir::view(y, {2})), says("shares"));
  CHECK_THROWS_WITH(kernel(1, weir::view(x), weir::view(y, {3}, {0})), says("with itself"));
  CHECK_THROWS_WITH(kernel(1, weir::view(x), weir::view(null, {3})), says("y is a null pointer"));
  CHECK_THROWS_WITH(kernel(1, weir::view(x), weir::view(y.data(), {-3})), says("no array can"));
  CHECK_THROWS_WITH(weir::view(y, {2, 2}), says("outside its container of 3 elements"));
  CHECK_THROWS_WITH(weir::view(y, {2}, {-1}), says("outside its container"));
  CHECK_THROWS_WITH(weir::view(y, {1, 1}, {1}), says("one stride for each dimension"));
  CHECK_THROWS_AS(kernel(), weir::Error);
  CHECK(y == Numbers{4, 5, 6});
}

TEST_CASE("each result is fresh, and its shape may follow a scalar") {
  const weir::Kernel kernel = compile_for_each_target("def f(x: float64[N], n: int32):\n"
                                                      "    return 2 * x[:n]");
  const auto first = kernel(weir::view(Numbers{1, 2, 3}), 3);
  const auto second = kernel(first[0], 3);
  CHECK(elements(first[0]) == Numbers{2, 4, 6});
  CHECK(elements(second[0]) == Numbers{4, 8, 12});
  CHECK(kernel(first[0], 1)[0].shape() == std::vector<std::int64_t>{1});
  CHECK_THROWS_WITH(first[0].data<float>(), says("another element type"));
  CHECK_THROWS_WITH(first[0].value<double>(), says("not a scalar"));
}

TEST_CASE("a size that no dimension gives is fixed, or passed last") {
  const auto program = weir::Program::parse("def f(v: int8):\n    return np.ones(N, int8) * v");
  CHECK(elements<std::int8_t>(program.compile()(7, 2)[0]) == std::vector<std::int8_t>{7, 7});
  CHECK(program.compile({.sizes = {{"N", 3}}})(7)[0].size() == 3);
  CHECK_THROWS_WITH(program.compile()(7, -2), says("size N cannot be negative"));
  CHECK_THROWS_WITH(program.compile()(7, 1LL << 58), says("not enough memory for the result"));
  CHECK_THROWS_WITH(program.fix({{"N", 3}}).fix({{"N", 4}}), says("N is already fixed at 3"));
}

TEST_CASE("a kernel stays usable after a fault") {
  const weir::Kernel kernel = compile_for_each_target("def f(x: float64[N], p: int32[1]):\n"
                                                      "    return x[p[0]]");
  const auto at = [&](int index) {
    return kernel(weir::view(Numbers{1, 2}), weir::view(&index, {1}))[0].value<double>();
  };
  CHECK_THROWS_WITH(at(2), says("<source>:2:") && says("out of range"));
  CHECK(at(1) == 2);
}

TEST_CASE("steps make new programs") {
  const auto program = weir::Program::parse(axpy);
  const auto tiled = program.apply("MapTiling(i=2)");
  CHECK_THAT(tiled.to_json(), says("i_tile"));
  CHECK_THAT(program.to_json(), !says("i_tile"));
  CHECK(weir::Program::parse(tiled.to_json()).to_json() == tiled.to_json());
  CHECK(program.apply(program.steps().at(0)).to_json() != program.to_json());
  CHECK_THROWS_WITH(program.apply("MapTiling(q=2)"), says("q"));
  CHECK_THROWS_WITH(program.compile({.target = "tpu"}), says("there is no target tpu"));
  CHECK_THROWS_WITH(weir::Program::parse("def f(:"), says("<source>:1:"));
  CHECK_THROWS_WITH(weir::Program::parse(std::string_view("x\0y", 3)), says("NUL"));
  CHECK_THROWS_WITH(weir::Program::load("absent.py"), says("absent.py"));

  Numbers y(3);
  tiled.compile({.sizes = {{"N", 3}}})(2, weir::view(Numbers{1, 2, 3}), weir::view(y));
  CHECK(y == Numbers{2, 4, 6});
}

TEST_CASE("unannotated parameters take the types of each call") {
  const weir::Kernel kernel = weir::Program::parse("def f(a, x):\n    return a * x").compile();
  const std::vector<float> x{1, 2};
  CHECK(elements<float>(kernel(2.0, weir::view(x))[0]) == std::vector<float>{2, 4});
  CHECK(elements(kernel(weir::view(Numbers{3}), weir::view(x))[0]) == Numbers{3, 6});
  CHECK(elements(kernel(weir::view(Numbers{3, 4}), weir::view(x))[0]) == Numbers{3, 8});
  CHECK(kernel(2, 3)[0].value<std::int64_t>() == 6);
  CHECK_THROWS_WITH(kernel(2), says("argument x is missing"));
}

TEST_CASE("many threads compile and call at once", "[threads]") {
  const auto program = weir::Program::parse("def f(x):\n"
                                            "    t = x + 1\n"
                                            "    return np.sum(t * t[::-1] - t[::-1] * x)");
  const weir::Kernel shared = program.compile({.optimise = false});
  std::atomic<int> right = 0;
  const auto work = [&](int thread) {
    const weir::Kernel kernel = thread % 4 == 0 ? program.compile() : shared;
    for (int call = 0; call < 200; ++call) {
      const Numbers x(2 + (thread + call) % 7, thread);
      const double expected = static_cast<double>(x.size()) * (thread + 1);
      right += kernel(weir::view(x))[0].value<double>() == expected ? 1 : 0;
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(12);
  for (int thread = 0; thread < 12; ++thread) {
    threads.emplace_back(work, thread);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK(right == 12 * 200);
}

TEST_CASE("the C interface refuses what a later version may give a meaning") {
  CHECK(weir_version() == std::to_string(WEIR_VERSION_MAJOR) + '.' +
                              std::to_string(WEIR_VERSION_MINOR) + '.' +
                              std::to_string(WEIR_VERSION_PATCH));
  using weir::detail::check;
  weir_program* program = nullptr;
  weir_kernel* kernel = nullptr;
  check(weir_program_parse("def f(a: float64): return a", nullptr, &program));
  const weir_options later{nullptr, nullptr, 0, 0, "more"};
  CHECK_THROWS_WITH(check(weir_program_compile(program, &later, &kernel)), says("newer Weir"));
  check(weir_program_compile(program, nullptr, &kernel));
  double a = 1;
  const weir_view flagged{&a, WEIR_FLOAT64, 0, nullptr, nullptr, WEIR_READ_ONLY | 8};
  CHECK_THROWS_WITH(check(weir_kernel_call(kernel, &flagged, 1, nullptr)), says("not know: 0x8"));
  weir_kernel_free(kernel);
  weir_program_free(program);
}

TEST_CASE("the C interface reports its misuse") {
  const auto message = [](weir_status* status) {
    std::string text = weir_status_message(status);
    CHECK_FALSE(weir_status_is_bug(status));
    weir_status_free(status);
    return text;
  };
  weir_program* program = nullptr;
  weir_kernel* kernel = nullptr;
  CHECK(message(weir_program_parse(nullptr, nullptr, &program)) ==
        "error: the source is a null pointer");
  CHECK_THAT(message(weir_program_parse("", nullptr, nullptr)), says("output is a null pointer"));
  CHECK_THAT(message(weir_program_compile(nullptr, nullptr, &kernel)), says("program is a null"));
  REQUIRE(weir_program_parse("def f(x: float64[1]): return x[0]", "f", &program) == nullptr);
  REQUIRE(weir_program_compile(program, nullptr, &kernel) == nullptr);
  weir_program_free(program);

  std::array<double, 2> x{};
  const std::int64_t one = 1;
  const auto call = [&](void* data, int type, int rank, const std::int64_t* shape) {
    const weir_view view{data, type, rank, shape, nullptr, 0};
    return message(weir_kernel_call(kernel, &view, 1, nullptr));
  };
  CHECK(call(x.data(), WEIR_FLOAT64, 1, &one).empty());
  CHECK_THAT(call(x.data(), 99, 1, &one), says("no such type as 99"));
  CHECK_THAT(call(x.data(), WEIR_FLOAT64, -1, &one), says("rank from 0 to 32"));
  CHECK_THAT(call(x.data(), WEIR_FLOAT64, 1, nullptr), says("a shape of that length"));
  CHECK_THAT(call(reinterpret_cast<char*>(x.data()) + 1, WEIR_FLOAT64, 1, &one),
             says("not aligned"));
  weir_kernel_free(kernel);
}

} // namespace
