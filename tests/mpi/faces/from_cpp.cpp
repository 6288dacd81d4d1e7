// What the examples leave out of the C++ and C interfaces. It needs three ranks.
#include <weir/fft_mpi.hpp>

#include <iostream>
#include <numeric>

namespace {

using Complex = std::complex<double>;
using weir::mpi::Integers;
using weir::mpi::Plan;

void require(bool condition, const std::string& what) {
  if (!condition) {
    std::cerr << "failed: " << what << "\n";
    std::exit(1);
  }
}

void require_error(const std::string& text, const auto& work) {
  try {
    work();
  } catch (const weir::Error& error) {
    require(std::string(error.what()).find(text) != std::string::npos, error.what());
    return;
  }
  require(false, "no error says: " + text);
}

void test_preview() {
  const Plan plan =
      Plan::preview(6, 5, {12, 8, 10}, WEIR_FLOAT32,
                    {.input = {.grid = {3, 2}}, .output = {.grid = {3, 2}, .axes = {1, 2}}});
  require(plan.input().begin == Integers{8, 4, 0}, "the preview's box");
  require(plan.output().type == WEIR_COMPLEX64, "the output's type");
  require(plan.output().global_shape == Integers{12, 8, 6}, "the output's shape");
  require(plan.cost().messages == 3, "the messages");
  require(plan.explain().find("r2c along 2") != std::string::npos, "the explanation");
  require_error("a preview has no ranks", [&] { plan.chain({"forward"}); });
}

void test_redistribution(int rank) {
  const Plan plan(
      MPI_COMM_WORLD, {3, 6}, WEIR_INT32,
      {.kinds = "none", .input = {.axes = {0}}, .output = {.axes = {1}, .order = {1, 0}}});
  std::vector<int> row(6);
  std::vector<int> columns(6);
  std::iota(row.begin(), row.end(), 10 * rank);
  plan.forward(plan.input().view(row), plan.output().view(columns));
  const int j = 2 * rank;
  require(columns == std::vector{j, j + 10, j + 20, j + 1, j + 11, j + 21}, "the columns");

  columns.resize(rank == 1 ? 5 : 6);
  require_error("the output is int32[5], but the box [0:3, 2:4] needs int32[3, 2] (on rank 1)",
                [&] { plan.forward(plan.input().view(row), plan.output().view(columns)); });
}

void test_variables(int rank) {
  const Plan plan(MPI_COMM_WORLD, {3, 3}, WEIR_COMPLEX128, {.exchange = "alltoall"});
  const weir::mpi::Share share = plan.input();
  std::vector<Complex> ones(3, 1);
  std::vector<Complex> twos(3, 2);
  const weir::mpi::Variables inputs{share.view(ones), share.view(twos)};
  plan.forward(inputs, {plan.output().view(ones), plan.output().view(twos)});
  const double sum = rank == 0 ? 9 : 0;
  require(std::abs(ones[0] - sum) + std::abs(twos[0] - 2 * sum) < 1e-14, "the sums");
  require(plan.wavenumbers(0) == std::vector<double>{0, 1, -1}, "the wavenumbers");
  require_error("the call has 1 outputs, but needs 2", [&] {
    plan.forward({share.view(ones), share.view(twos)}, plan.output().view(ones));
  });
  require_error("<source>:1:6: error: '(' was never closed (on rank 2)", [&] {
    plan.chain({weir::mpi::kernel(rank == 2 ? "def f(" : "def f(u, kx, ky): return u")});
  });
}

} // namespace

int main(int argc, char** argv) try {
  test_preview();
  require_error("MPI is not running",
                [] { const Plan plan(MPI_COMM_WORLD, {4, 4}, WEIR_FLOAT64); });
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  test_redistribution(rank);
  test_variables(rank);
  require_error("the output is a null pointer (on rank 1)", [&] {
    const std::array<std::int64_t, 2> shape{4, 4};
    weir_mpi_plan* plan = nullptr;
    weir::detail::check(weir_mpi_plan_create(MPI_COMM_WORLD, WEIR_FLOAT64, 2, shape.data(), nullptr,
                                             rank == 1 ? nullptr : &plan));
  });
  require_error("the communicator is null",
                [] { const Plan plan(MPI_COMM_NULL, {4, 4}, WEIR_FLOAT64); });
  const Plan survivor(MPI_COMM_WORLD, {4, 4}, WEIR_FLOAT64);
  MPI_Finalize();
  require_error("MPI has been finalised", [&] { survivor.chain({"forward"}); });
  std::cout << "passed\n";
} catch (const std::exception& error) {
  require(false, error.what());
}
