// Solves (alpha - Laplacian) u = f in a periodic box, with a kernel between the two transforms.
#include <weir/fft_mpi.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

namespace {

constexpr std::int64_t n = 24;
constexpr double alpha = 2.5;

/// The exact solution, whose Laplacian is -14 times itself.
std::vector<double> solution_in(const weir::mpi::Share& share) {
  std::vector<double> u;
  const auto at = [&](int axis, std::int64_t i) {
    return 2 * std::numbers::pi * static_cast<double>(share.begin[axis] + i) / n;
  };
  for (std::int64_t i = 0; i < share.shape[0]; ++i) {
    for (std::int64_t j = 0; j < share.shape[1]; ++j) {
      for (std::int64_t k = 0; k < share.shape[2]; ++k) {
        u.push_back(std::sin(at(0, i)) * std::cos(2 * at(1, j)) * std::sin(3 * at(2, k)));
      }
    }
  }
  return u;
}

double largest_error() {
  const weir::mpi::Plan plan(MPI_COMM_WORLD, {n, n, n}, WEIR_FLOAT64);
  const weir::mpi::Step invert = weir::mpi::kernel(R"(
def invert(f, kx, ky, kz, alpha):
    return f / (alpha + kx**2 + ky**2 + kz**2)
)");
  const weir::mpi::Chain solve = plan.chain({"forward", invert, "backward"});

  const std::vector<double> exact = solution_in(plan.input());
  std::vector<double> u = exact;
  for (double& value : u) {
    value *= alpha + 14;
  }
  solve(plan.input().view(u), plan.input().view(u), {alpha});

  double error = 0;
  for (std::size_t i = 0; i < u.size(); ++i) {
    error = std::abs(u[i] - exact[i]) <= error ? error : std::abs(u[i] - exact[i]);
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return error;
}

} // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  bool is_right = false;
  try {
    const double error = largest_error();
    is_right = error < 1e-13;
    if (rank == 0) {
      std::cout << "largest error: " << error << "\n";
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}
