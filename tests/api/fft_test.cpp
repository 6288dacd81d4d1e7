// Plans as a user of the C++ interface sees them. tests/fft has the numerical tests.
#include "tests/support/catch.hpp"
#include "tests/support/target_names.hpp"

#include <weir/fft.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <numbers>
#include <thread>

namespace {

using weir::view;
using weir::fft::Plan;
using weir::test::says;
using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;
using Reals = std::vector<double>;

template <class Numbers>
bool is_near(const Numbers& got, const Numbers& wanted) {
  return std::ranges::equal(got, wanted, [](auto a, auto b) { return std::abs(a - b) < 1e-12; });
}

/// Whether the plan takes an impulse at 1 to a wave.
bool works(const Plan& plan, std::size_t n) {
  Complexes x(n);
  Complexes y(n);
  x[1] = 1;
  plan(view(x), view(y));
  for (std::size_t k = 0; k < n; ++k) {
    x[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n));
  }
  return is_near(y, x);
}

Complexes ramp() {
  return {1, 2, 3, 4};
}

Complexes spectrum() {
  return {10, {-2, 2}, -2, {-2, -2}};
}

TEST_CASE("a plan has the choices of scipy.fft", "[fft]") {
  Complexes y(4);
  Plan({4}, WEIR_COMPLEX128)(view(ramp()), view(y));
  CHECK(is_near(y, spectrum()));
  Plan({4}, WEIR_COMPLEX128, {.inverse = true, .norm = "ortho"})(view(spectrum()), view(y));
  CHECK(is_near(y, Complexes{2, 4, 6, 8}));
  Plan({2, 2}, WEIR_COMPLEX128, {.axes = {0}})(view(ramp(), {2, 2}), view(y, {2, 2}));
  CHECK(is_near(y, Complexes{4, 6, -2, -2}));

  const Plan odd({2}, WEIR_COMPLEX128, {.kind = "c2r", .real_length = 3});
  CHECK(odd.output_type() == WEIR_FLOAT64);
  CHECK(odd.output_shape() == std::vector<std::int64_t>{3});
  Reals x(3);
  odd(view(Complexes{3, 3}), view(x));
  CHECK(is_near(x, Reals{3, 0, 0}));
}

TEST_CASE("a plan takes strides and layouts", "[fft]") {
  const Reals parts{1, 2, 3, 4, 0, 0, 0, 0};
  Reals y(8);
  Plan({4}, WEIR_COMPLEX128, {.input = {"planar"}, .output = {"planar", {1, 2}}})(
      view(parts, {2, 4}), view(y, {2, 4}, {1, 2}));
  CHECK(is_near(y, Reals{10, 0, -2, 2, -2, 0, -2, -2}));

  const Complexes backwards{4, 3, 2, 1};
  const Plan split({4}, WEIR_COMPLEX128, {.input = {.strides = {-1}}, .output = {"split"}});
  split(view(&backwards[3], {4}, {-1}), view(&y[4], {4}), view(y.data(), {4}));
  CHECK(is_near(y, Reals{0, 2, 0, -2, 10, -2, -2, -2}));
  CHECK_THROWS_WITH(split(view(&backwards[3], {4}, {-1}), view(&y[3], {4}), view(y.data(), {4})),
                    says("the real and the imaginary parts of the output overlap"));

  Complexes columns{1, 0, 2, 0, 3, 0, 4, 0};
  Plan({4}, WEIR_COMPLEX128, {.input = {.strides = {2}}, .output = {.strides = {2}}})(
      view(columns, {4}, {2}), view(&columns[1], {4}, {2}));
  CHECK(is_near(columns, Complexes{1, 10, 2, {-2, 2}, 3, -2, 4, {-2, -2}}));

  const Plan empty({0, 4}, WEIR_COMPLEX128);
  CHECK_NOTHROW(empty(view(Complexes{}, {0, 4}), view(columns, {0, 4}, {7, 7})));
}

TEST_CASE("a plan in place", "[fft]") {
  Complexes x = ramp();
  const Plan plan({4}, WEIR_COMPLEX128, {.in_place = true});
  plan(view(x));
  CHECK(is_near(x, spectrum()));
  CHECK_THROWS_WITH(plan(view(ramp()), view(x)), says("the plan is in place"));
  CHECK_THROWS_WITH(plan(view(std::as_const(x))), says("the output is read-only"));

  Complexes rows{{1, 2}, {3, 4}, 0, {1, 1}, {1, 1}, 0};
  Plan({2, 4}, WEIR_FLOAT64, {.kind = "r2c", .input = {.strides = {6, 1}}, .in_place = true})(
      view(reinterpret_cast<double*>(rows.data()), {2, 4}, {6, 1}), view(rows, {2, 3}));
  CHECK(is_near(rows, Complexes{10, {-2, 2}, -2, 4, 0, 0}));

  Reals real{1, 2, 3, 4};
  Reals imag(4);
  const Plan split({4}, WEIR_COMPLEX128,
                   {.input = {"split"}, .output = {"split"}, .in_place = true});
  split(view(real), view(imag));
  CHECK(is_near(imag, Reals{0, 2, 0, -2}));
  CHECK_THROWS_WITH(split(view(real), view(imag), view(imag), view(real)), says("is in place"));
}

TEST_CASE("a request that cannot be planned names its cause", "[fft]") {
  const auto refused = [](const weir::Extents& shape, const weir::fft::Options& options,
                          const std::string& cause, weir_type type = WEIR_COMPLEX128) {
    CHECK_THROWS_WITH(Plan(shape, type, options), says(cause));
  };
  constexpr std::int64_t big = std::int64_t{1} << 30;
  refused({3, 0}, {}, "axis 1 has length 0");
  refused({-3, 4}, {}, "(-3, 4) has a negative length");
  refused({big + 1}, {}, "the longest transform has 1073741824 points");
  refused({big, big, big}, {}, "overflows");
  refused({4}, {.input = {.strides = {INT64_MAX}}},
          "the size of the input, complex128[4], overflows");
  refused({4}, {.output = {.strides = {INT64_MIN}}}, "overflows");
  refused({4}, {.axes = {1}}, "axis 1 is out of range");
  refused({4, 4}, {.axes = {-2, 0}}, "axis 0 is repeated");
  refused({4}, {.axes = {}}, "the list of axes is empty");
  refused({4}, {.kind = "c2r", .real_length = 8}, "the real length 8 does not match");
  refused({2, 4}, {.output = {.strides = {3, 1}}}, "its elements overlap each other");
  refused({4}, {.output = {"planar", {3, 1}}}, "its two planes overlap");
  refused({4}, {.input = {"planar"}, .output = {"planar", {5, 1}}, .in_place = true},
          "as far apart as the input's, 4, not 5");
  refused({4}, {.input = {"planar", {1}}}, "is float64[2, 4], so it needs 2 strides, not 1");
  refused({4}, {.kind = "c2r", .output = {"split"}}, "the output of c2r cannot be split");
  refused({4}, {}, "c2c takes complex64 or complex128, not float64", WEIR_FLOAT64);
  refused({4}, {.kind = "dct2"}, "not int32", WEIR_INT32);
  refused({4}, {.kind = "fft"}, "there is no kind 'fft'; choose from c2c, r2c");
  refused({4}, {.norm = "none"}, "there is no norm");
  refused({4}, {.effort = "patient"}, "there is no effort");
  refused({4}, {.target = "tpu"}, "there is no target");
  refused({4}, {.threads = -1}, "is negative");
  refused({4}, {.input = {"blocked"}}, "there is no layout");
}

TEST_CASE("a call that differs from the plan is refused before anything runs", "[fft]") {
  const Plan plan({4}, WEIR_COMPLEX128);
  Complexes y(8, 7);
  const weir::View output = view(y, {4});
  const Complexes x = ramp();
  CHECK_THROWS_WITH(plan(view(Reals(4)), output),
                    says("the input is float64[4], but the plan is for complex128[4]"));
  CHECK_THROWS_WITH(plan(view(x), view(y)), says("the output is complex128[8]"));
  CHECK_THROWS_WITH(plan(view(x, {1, 4}), output), says("the input is complex128[1, 4]"));
  CHECK_THROWS_WITH(plan(view(x), view(y, {4}, {2})), says("strides (2), but the plan is for (1)"));
  CHECK_THROWS_WITH(plan(output), says("takes 2 views"));
  CHECK_THROWS_WITH(plan(output, output), says("not made with in_place"));
  CHECK_THROWS_WITH(plan(view(&y[3], {4}), output), says("the output overlaps the input"));
  CHECK_THROWS_WITH(plan(output, view(x)), says("the output is read-only"));
  CHECK_THROWS_WITH(plan(view(static_cast<Complex*>(nullptr), {4}), output), says("null pointer"));
  CHECK_THROWS_WITH(
      plan(view(reinterpret_cast<Complex*>(reinterpret_cast<char*>(y.data()) + 4), {4}), output),
      says("not aligned to 8 bytes"));
  CHECK_THROWS_WITH(plan(weir::device_view(x.data(), {4}), output),
                    says("the plan's target is cpu"));
  CHECK_THROWS_WITH(Plan({4}, WEIR_COMPLEX128, {.output = {.strides = {2}}})(view(x), output),
                    says("strides (1), but the plan is for (2)"));
  CHECK(y == Complexes(8, 7));
  CHECK_NOTHROW(plan(view(&y[4], {4}), output));
}

TEST_CASE("the C interface refuses null pointers", "[fft]") {
  const auto message_of = [](weir_status* status) {
    std::string message = weir_status_message(status);
    weir_status_free(status);
    return message;
  };
  const std::int64_t length = 4;
  weir_fft_plan* plan = nullptr;
  CHECK_THAT(message_of(weir_fft_plan_create(WEIR_COMPLEX64, 1, nullptr, nullptr, &plan)),
             says("shape"));
  CHECK_THAT(message_of(weir_fft_plan_call(plan, nullptr, 0)), says("the plan is a null pointer"));
  REQUIRE(weir_fft_plan_create(WEIR_COMPLEX64, 1, &length, nullptr, &plan) == nullptr);
  CHECK_THAT(message_of(weir_fft_plan_call(plan, nullptr, 2)), says("views is a null pointer"));
  CHECK_THAT(message_of(weir_fft_plan_call(plan, nullptr, 0)), says("but got 0"));
  CHECK_THAT(message_of(weir_fft_plan_export(plan, nullptr)), says("null pointer"));
  weir_fft_plan_free(plan);
}

TEST_CASE("a plan is exported and imported", "[fft]") {
  const Plan plan({12}, WEIR_COMPLEX128, {.effort = "measure"});
  CHECK_THAT(plan.explain(), says("Dft("));
  const std::string text = plan.exported();
  const Plan imported({12}, WEIR_COMPLEX128, {.imported = text});
  CHECK(imported.explain() == plan.explain());
  CHECK(imported.exported() == text);
  CHECK(works(imported, 12));
  CHECK_THROWS_WITH(Plan({24}, WEIR_COMPLEX128, {.imported = text}), says("has no plan for this"));

  const auto is_refused = [](const std::string& damaged) {
    try {
      const Plan accepted({12}, WEIR_COMPLEX128, {.imported = damaged});
      return false;
    } catch (const weir::Error& error) {
      return !error.is_bug();
    }
  };
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    std::string flipped = text;
    flipped[at] ^= 0x10;
    CAPTURE(at);
    CHECK(is_refused(flipped));
    CHECK(is_refused(text.substr(0, at)));
  }
}

TEST_CASE("a plan runs on host arrays and on device arrays", "[fft][gpu]") {
  const std::string target = GENERATE(from_range(weir::test::gpu_target_names()));
  const Plan plan({4}, WEIR_COMPLEX128, {.target = target});
  CHECK(works(plan, 4));

  const weir::Array x = weir::to_device(view(ramp()), target);
  const weir::Array y = weir::to_device(view(Complexes(4)), target);
  plan.on(nullptr)(x, y);
  const weir::Array back = y.to_host();
  CHECK(is_near(Complexes(back.data<Complex>(), back.data<Complex>() + 4), spectrum()));

  Complexes host(4);
  CHECK_THROWS_WITH(plan(x, view(host)), says("all be on the host, or all on the device"));
  CHECK_THROWS_WITH(plan(x, weir::device_view(host.data(), {4})), says("device"));

  const Plan mingled({4}, WEIR_COMPLEX128, {.target = target, .output = {"planar", {1, 2}}});
  Reals parts(8);
  CHECK_THROWS_WITH(mingled(view(ramp()), view(parts, {2, 4}, {1, 2})),
                    says("must not interleave"));
}

TEST_CASE("eight threads plan, run and destroy", "[fft][threads]") {
  const Plan shared({360}, WEIR_COMPLEX128);
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t n = 2; n < 42; ++n) {
        const Plan own({n}, WEIR_COMPLEX128, {.effort = n == 4 ? "measure" : "estimate"});
        right += works(own, n) && works(shared, 360) ? 1 : 0;
      }
    });
  }
  threads.clear();
  CHECK(right == 8 * 40);
}

TEST_CASE("forked workers transform after their parent's threads have", "[fft]") {
  constexpr std::size_t n = 1 << 17;
  const Plan plan({n}, WEIR_COMPLEX128, {.threads = 2});
  REQUIRE(works(plan, n));
  const pid_t worker = fork();
  if (worker == 0) {
    alarm(60);
    _exit(works(plan, n) && works(Plan({n}, WEIR_COMPLEX128, {.threads = 2}), n) ? 0 : 1);
  }
  int status = 1;
  CHECK(waitpid(worker, &status, 0) == worker);
  CHECK(status == 0);
}

} // namespace
