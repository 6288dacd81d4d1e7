#include "bench/gpu/cases.hpp"

namespace weir::bench {
namespace {

constexpr const char* chain_1d = R"(
def chain(A: T[N], B: T[N], C: T[N]):
    U = 2 * A + B
    V = U * U - A
    C[:] = V + 1
)";

constexpr const char* chain_2d = R"(
def chain(A: T[N, M], B: T[N, M], C: T[N, M]):
    U = 2 * A + B
    V = U * U - A
    C[:] = V + 1
)";

// A whole reduction stores its value, since returning it would make every call wait.
constexpr const char* sum = R"(
def total(A: T[N], S: T[1]):
    S[0] = np.sum(A)
)";

constexpr const char* maximum = R"(
def largest(A: T[N], S: T[1]):
    S[0] = np.max(A)
)";

constexpr const char* dot = R"(
def dot(A: T[N], B: T[N], S: T[1]):
    S[0] = np.sum(A * B)
)";

constexpr const char* row_sums = R"(
def row_sums(A: T[N, M], S: T[N]):
    S[:] = np.sum(A, axis=1)
)";

constexpr const char* column_sums = R"(
def column_sums(A: T[N, M], S: T[M]):
    S[:] = np.sum(A, axis=0)
)";

constexpr const char* jacobi = R"(
def jacobi(A: T[N, M], B: T[N, M]):
    B[1:-1, 1:-1] = 0.2 * (A[1:-1, 1:-1] + A[1:-1, :-2] + A[1:-1, 2:] + A[2:, 1:-1] + A[:-2, 1:-1])
)";

constexpr const char* transpose = R"(
def transpose(A: T[N, M], B: T[M, N]):
    B[:] = A.T
)";

constexpr const char* dft = R"(
def dft(F: T[N, N], X: T[N, M], Y: T[N, M]):
    tmp = np.empty((N, M, N), dtype=T)
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)
)";

constexpr const char* matmul = R"(
def matmul(A: T[N, K], B: T[K, M], C: T[N, M]):
    tmp = np.empty((N, M, K), dtype=T)
    for i, j, k in map[0:N, 0:M, 0:K]:
        tmp[i, j, k] = A[i, k] * B[k, j]
    C[:] = np.sum(tmp, axis=2)
)";

constexpr const char* transform = R"(
def transform(X: T[B, N], Y: T[B, N]):
    Y[:] = np.fft.fft(X)
)";

constexpr const char* convolution = R"(
def convolution(X: T[B, N], H: T[N], Y: T[B, N]):
    Y[:] = np.fft.ifft(np.fft.fft(X) * H)
)";

Sizes vector_of(int log2_length) {
  return {{"N", std::int64_t{1} << log2_length}};
}

Sizes matrix_of(std::int64_t rows, std::int64_t columns) {
  return {{"N", rows}, {"M", columns}};
}

std::vector<Case> bandwidth_cases() {
  const Sizes square = matrix_of(8192, 8192);
  const Sizes wide = matrix_of(8192, 16384);
  const Sizes odd = matrix_of(8191, 8195);
  return {
      {"chain", WEIR_FLOAT32, chain_1d, {"N", "N", "N"}, vector_of(26)},
      {"chain", WEIR_FLOAT64, chain_1d, {"N", "N", "N"}, vector_of(25)},
      {"chain", WEIR_COMPLEX64, chain_1d, {"N", "N", "N"}, vector_of(25)},
      {"chain", WEIR_COMPLEX128, chain_1d, {"N", "N", "N"}, vector_of(24)},
      {"chain", WEIR_FLOAT32, chain_2d, {"NM", "NM", "NM"}, odd},
      {"chain", WEIR_FLOAT64, chain_2d, {"NM", "NM", "NM"}, matrix_of(8191, 4099)},
      {"sum", WEIR_FLOAT32, sum, {"N", "1"}, vector_of(27)},
      {"sum", WEIR_FLOAT64, sum, {"N", "1"}, vector_of(26)},
      {"sum", WEIR_COMPLEX64, sum, {"N", "1"}, vector_of(26)},
      {"sum", WEIR_COMPLEX128, sum, {"N", "1"}, vector_of(25)},
      {"max", WEIR_FLOAT32, maximum, {"N", "1"}, vector_of(27)},
      {"dot", WEIR_FLOAT32, dot, {"N", "N", "1"}, vector_of(26)},
      {"row sums", WEIR_FLOAT32, row_sums, {"NM", "N"}, wide},
      {"row sums", WEIR_FLOAT64, row_sums, {"NM", "N"}, odd},
      {"column sums", WEIR_FLOAT32, column_sums, {"NM", "M"}, wide},
      {"column sums", WEIR_FLOAT64, column_sums, {"NM", "M"}, odd},
      {"jacobi", WEIR_FLOAT32, jacobi, {"NM", "NM"}, square},
      {"jacobi", WEIR_FLOAT64, jacobi, {"NM", "NM"}, square},
      {"transpose", WEIR_FLOAT32, transpose, {"NM", "MN"}, square},
      {"transpose", WEIR_FLOAT64, transpose, {"NM", "MN"}, square},
      {"transpose", WEIR_FLOAT32, transpose, {"NM", "MN"}, odd},
      {"transpose", WEIR_FLOAT64, transpose, {"NM", "MN"}, odd},
  };
}

std::vector<Case> product_cases() {
  const Sizes batch = matrix_of(64, 1 << 16);
  const Sizes cube{{"N", 4096}, {"M", 4096}, {"K", 4096}};
  const Sizes odd{{"N", 4000}, {"M", 4001}, {"K", 3999}};
  const std::vector<std::string> dft_shapes{"NN", "NM", "NM"};
  const std::vector<std::string> shapes{"NK", "KM", "NM"};
  return {
      {"dft", WEIR_COMPLEX64, dft, dft_shapes, batch, Peer::Product, true},
      {"dft", WEIR_COMPLEX64, dft, dft_shapes, batch, Peer::Product},
      {"dft", WEIR_COMPLEX128, dft, dft_shapes, batch, Peer::Product, true},
      {"dft", WEIR_COMPLEX128, dft, dft_shapes, batch, Peer::Product},
      {"matmul", WEIR_FLOAT32, matmul, shapes, cube, Peer::Product, true},
      {"matmul", WEIR_FLOAT32, matmul, shapes, cube, Peer::Product},
      {"matmul", WEIR_FLOAT32, matmul, shapes, odd, Peer::Product},
      {"matmul", WEIR_FLOAT64, matmul, shapes, cube, Peer::Product},
  };
}

std::vector<Case> fourier_cases() {
  std::vector<Case> cases;
  const auto add = [&](Case tested, std::int64_t shortest) {
    const std::int64_t points = tested.type == WEIR_COMPLEX64 ? 1 << 24 : 1 << 23;
    for (std::int64_t length = shortest; length <= 4096; length *= 2) {
      tested.sizes = {{"B", points / length}, {"N", length}};
      cases.push_back(tested);
    }
  };
  for (const weir_type type : {WEIR_COMPLEX64, WEIR_COMPLEX128}) {
    add({"fft", type, transform, {"BN", "BN"}, {}, Peer::Transform, true}, 16);
    add({"convolution", type, convolution, {"BN", "N", "BN"}, {}, Peer::Convolution, true}, 256);
  }
  return cases;
}

} // namespace

std::vector<Case> all_cases() {
  std::vector<Case> cases = bandwidth_cases();
  for (const std::vector<Case>& more : {product_cases(), fourier_cases()}) {
    cases.insert(cases.end(), more.begin(), more.end());
  }
  return cases;
}

std::string type_name(weir_type type) {
  static const std::map<weir_type, std::string> names{{WEIR_FLOAT32, "float32"},
                                                      {WEIR_FLOAT64, "float64"},
                                                      {WEIR_COMPLEX64, "complex64"},
                                                      {WEIR_COMPLEX128, "complex128"}};
  return names.at(type);
}

} // namespace weir::bench
