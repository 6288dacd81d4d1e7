// Host and device arrays on GPUs, as a user of the C++ interface sees them.
#include "tests/support/catch.hpp"
#include "tests/support/target_names.hpp"

#include <weir/weir.hpp>

#include <atomic>
#include <thread>

namespace {

using weir::to_device;
using weir::view;
using weir::test::says;
using Numbers = std::vector<double>;

constexpr const char* axpy = "def axpy(a: float64, x: float64[N], y: float64[N]):\n"
                             "    y += a * x\n";

std::string each_gpu() {
  return GENERATE(from_range(weir::test::gpu_target_names()));
}

weir::Kernel compile(const char* source, const std::string& target) {
  return weir::Program::parse(source).compile({.target = target});
}

Numbers numbers(const weir::Array& array) {
  const weir::Array copy = array.to_host();
  return {copy.data<double>(), copy.data<double>() + copy.size()};
}

TEST_CASE("host arrays of any strides go to the device and back", "[gpu]") {
  const weir::Kernel kernel = compile(axpy, each_gpu());
  const Numbers x{1, 2, 3};
  Numbers y(6);
  kernel(1, view(x), view(y.data(), {3}));
  CHECK(y == Numbers{1, 2, 3, 0, 0, 0});
  kernel(10.0F, view(&x[2], {3}, {-1}), view(y, {3}, {2}));
  CHECK(y == Numbers{31, 2, 23, 0, 10, 0});
  kernel(1, view(Numbers{}), view(y, {0}));
  CHECK(y == Numbers{31, 2, 23, 0, 10, 0});
}

TEST_CASE("what a kernel does not store keeps the caller's values", "[gpu]") {
  const weir::Kernel kernel =
      compile("def f(n: int64, A: float64[N], B: float64[N], C: float64[N], D: float64[N]):\n"
              "    A[:] = 7\n"
              "    B[1:] = 7\n"
              "    C[::2] = 7\n"
              "    if n > 0:\n"
              "        return\n"
              "    D[:] = 7\n",
              each_gpu());
  std::vector<Numbers> arrays(4, {1, 2, 3});
  kernel(1, view(arrays[0]), view(arrays[1]), view(arrays[2]), view(arrays[3]));
  CHECK(arrays == std::vector<Numbers>{{7, 7, 7}, {1, 7, 7}, {7, 2, 7}, {1, 2, 3}});
}

TEST_CASE("device arrays are used in place, and mix with the host's", "[gpu]") {
  const std::string target = each_gpu();
  const weir::Kernel kernel = compile(axpy, target);
  Numbers host{1, 2, 3};
  const weir::Array x = to_device(view(&host[2], {3}, {-1}), target);
  const weir::Array y = to_device(view(Numbers(4)), target);
  kernel(1, x, weir::device_view(y.data<double>() + 1, {3}));
  kernel(10, view(host), weir::device_view(y.data<double>(), {3}));
  CHECK(numbers(y) == Numbers{10, 23, 32, 1});
  kernel(2, x, view(host));
  CHECK(host == Numbers{7, 6, 5});
}

TEST_CASE("a strided parameter takes a device view with gaps", "[gpu]") {
  const std::string target = each_gpu();
  const weir::Array y = to_device(view(Numbers{1, 2, 3, 4, 5}), target);
  const weir::View backwards = weir::device_view(y.data<double>() + 4, {3}, {-2});
  compile("def f(y: weir.strided(float64[N])):\n    y += 10 * np.arange(N)\n", target)(backwards);
  CHECK(numbers(y) == Numbers{21, 2, 13, 4, 5});
  CHECK_THROWS_WITH(compile(axpy, target)(1, view(Numbers(3)), backwards),
                    says("argument y is on the device but is not dense"));
}

TEST_CASE("array results follow the arguments, and scalars come to the host", "[gpu]") {
  const std::string target = each_gpu();
  const weir::Kernel kernel = compile("def f(x):\n    return 2 * x, np.sum(x)\n", target);
  const Numbers x{1, 2, 3};
  CHECK_FALSE(kernel(view(x))[0].on_device());
  const std::vector<weir::Array> first = kernel(to_device(view(x), target));
  const std::vector<weir::Array> third = kernel(kernel(first[0])[0]);
  CHECK(first[0].on_device());
  CHECK_FALSE(first[1].on_device());
  CHECK(first[1].value<double>() == 6);
  CHECK(numbers(first[0]) == Numbers{2, 4, 6});
  CHECK(numbers(third[0]) == Numbers{8, 16, 24});
}

TEST_CASE("an Auto() applied before the target is known is replayed for a GPU", "[gpu]") {
  const weir::Program program = weir::Program::parse(axpy).apply("Auto()");
  Numbers y{1, 1};
  const weir::Kernel kernel = program.compile({.target = each_gpu(), .sizes = {{"N", 2}}});
  kernel(2, view(Numbers{1, 2}), view(y));
  CHECK(y == Numbers{3, 5});
  CHECK_THROWS_WITH(kernel(2, view(Numbers{1}), view(y, {1})), says("must be float64[2]"));
}

TEST_CASE("threads share a GPU kernel", "[gpu]") {
  const weir::Kernel kernel = compile("def f(x: float64[N]):\n    return np.sum(x)\n", each_gpu());
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int size = 1; size <= 6; ++size) {
        right += kernel(view(Numbers(size, thread)))[0].value<double>() == size * thread ? 1 : 0;
      }
    });
  }
  threads.clear();
  CHECK(right == 24);
}

TEST_CASE("memory in the wrong place is refused, and the kernel stays usable", "[gpu]") {
  const std::string target = each_gpu();
  const weir::Kernel kernel = compile(axpy, target);
  Numbers y{1, 2};
  const weir::Array x = to_device(view(y), target);
  CHECK_THROWS_WITH(kernel(1, x, weir::device_view(y.data(), {2})),
                    says("argument y is a device view, but is not in the memory of"));
  CHECK_THROWS_WITH(kernel(1, view(x.data<double>(), {2}), view(y)),
                    says("argument x is in the device's memory; pass it as a device view"));
  CHECK_THROWS_WITH(kernel(weir::device_view(x.data<double>(), {}), x, view(y)),
                    says("argument a is passed by value"));
  CHECK_THROWS_WITH(kernel(1, x, x), says("shares an element"));
  CHECK_THROWS_WITH(compile(axpy, "cpu")(1, x, view(y)), says("argument x is on a device"));
  CHECK_THROWS_WITH(compile(axpy, "interp").on(&y)(1, view(y), view(y)), says("has a stream"));
  CHECK_THROWS_WITH(to_device(view(y), "cpu"), says("the target cpu has no device"));
  kernel(1, x, view(y));
  CHECK(y == Numbers{2, 4});
}

TEST_CASE("device views may be empty, but not too long or misaligned", "[gpu]") {
  const std::string target = each_gpu();
  const weir::Kernel kernel =
      compile("def f(x: float64[N]):\n    return 2 * x, np.sum(x)\n", target);
  const std::vector<weir::Array> empty = kernel(to_device(view(Numbers{}), target));
  CHECK(numbers(empty[0]).empty());
  CHECK(empty[1].value<double>() == 0);
  CHECK(kernel(weir::device_view(static_cast<double*>(nullptr), {0}))[1].value<double>() == 0);

  const weir::Array x = to_device(view(Numbers{1, 2, 3}), target);
  auto* halfway = reinterpret_cast<double*>(reinterpret_cast<float*>(x.data<double>()) + 1);
  CHECK_THROWS_WITH(kernel(weir::device_view(halfway, {2})), says("aligned"));
  CHECK_THROWS_WITH(compile("def f(x: float64[N]):\n    x[0] = 1\n",
                            target)(weir::device_view(x.data<double>(), {1LL << 40})),
                    says("reaches outside the memory of"));
  CHECK_THROWS_WITH(to_device(weir::device_view(x.data<double>(), {3}), target),
                    says("already on a device"));
  CHECK(kernel(x)[1].value<double>() == 6);
}

TEST_CASE("the C interface takes device views and a stream", "[gpu]") {
  const std::string target = each_gpu();
  weir_program* program = nullptr;
  weir_kernel* kernel = nullptr;
  const weir_options options{target.c_str(), nullptr, 0, 0, nullptr};
  REQUIRE(weir_program_parse("def f(x: int32[N]):\n    return -x\n", nullptr, &program) == nullptr);
  REQUIRE(weir_program_compile(program, &options, &kernel) == nullptr);

  std::vector<int> x{1, 2};
  const std::int64_t size = 2;
  const weir_view original{x.data(), WEIR_INT32, 1, &size, nullptr, WEIR_READ_ONLY};
  weir_result* there = nullptr;
  weir_result* result = nullptr;
  weir_result* back = nullptr;
  REQUIRE(weir_copy_to_device(&original, target.c_str(), &there) == nullptr);
  REQUIRE(weir_kernel_call_on(kernel, nullptr, &there->view, 1, &result) == nullptr);
  weir_kernel_free(kernel); // a result outlives its kernel
  weir_program_free(program);
  CHECK(result->view.flags == WEIR_ON_DEVICE);
  REQUIRE(weir_copy_to_host(result, &back) == nullptr);
  CHECK(static_cast<int*>(back->view.data)[1] == -2);
  for (weir_result* each : {there, result, back}) {
    weir_result_free(each);
  }
}

TEST_CASE("a real GPU either does the work or is named as missing") {
  const std::string target = GENERATE("cuda", "hip");
  CHECK_THROWS_WITH(weir::Program::parse(axpy).compile({.target = target, .arch = "vax"}),
                    says("unknown architecture 'vax'"));
  Numbers y{1, 2};
  try {
    compile(axpy, target)(1, to_device(view(y), target), view(y));
  } catch (const weir::Error& error) {
    CHECK_FALSE(error.is_bug());
    CHECK_THAT(error.what(), says("cannot load") || says(" device: check ") || says("driver"));
    CHECK(y == Numbers{1, 2});
    compile(axpy, target + "-sim")(1, view(Numbers{1, 2}), view(y));
  }
  CHECK(y == Numbers{2, 4});
}

TEST_CASE("too little device memory is named, and the kernel stays usable", "[gpu]") {
  const weir::Kernel kernel = compile("def f(x: float64[N]):\n    return np.sum(x)\n", each_gpu());
  const Numbers x{1, 2};
  CHECK_THROWS_WITH(kernel(view(x, {1LL << 45}, {0})),
                    says("not enough device memory for x") && says("281474976710656 bytes"));
  CHECK(kernel(view(x))[0].value<double>() == 3);
}

} // namespace
