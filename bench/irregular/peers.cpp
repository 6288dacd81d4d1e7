// What a C++ programmer would write or call instead of Weir. native.py builds and loads this.
#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <execution>
#include <utility>

namespace {

using std::int32_t;
using std::int64_t;

template <class Real>
void eigen_spmv(int64_t height, int64_t width, const int32_t* starts, const int32_t* cols,
                const Real* data, const Real* x, Real* y) {
  using Matrix = Eigen::SparseMatrix<Real, Eigen::RowMajor>;
  using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
  const Eigen::Map<const Matrix> matrix(height, width, starts[height], starts, cols, data);
  Eigen::Map<Vector>(y, height).noalias() = matrix * Eigen::Map<const Vector>(x, width);
}

/// One thread's part of the next frontier, which it appends to the whole in blocks.
class LocalQueue {
public:
  LocalQueue(int32_t* shared, std::atomic<int64_t>& end) : shared_(shared), end_(end) {}

  void push(int32_t vertex) {
    vertices_[size_++] = vertex;
    if (size_ == std::ssize(vertices_)) {
      flush();
    }
  }

  void flush() {
    std::copy_n(vertices_.begin(), size_, shared_ + end_.fetch_add(size_));
    size_ = 0;
  }

private:
  int32_t* shared_;
  std::atomic<int64_t>& end_;
  std::array<int32_t, 4096> vertices_;
  int64_t size_ = 0;
};

bool claim(int32_t& depth, int32_t level) {
  const std::atomic_ref<int32_t> place(depth);
  int32_t unseen = -1;
  return place.load(std::memory_order_relaxed) == unseen &&
         place.compare_exchange_strong(unseen, level, std::memory_order_relaxed);
}

} // namespace

extern "C" {

/// MKL asks this before it takes its fastest paths, which run on any CPU with the instructions.
int mkl_serv_intel_cpu_true() {
  return 1;
}

int64_t read_all(int64_t count, const int64_t* words) {
  int64_t sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int64_t i = 0; i < count; ++i) {
    sum += words[i];
  }
  return sum;
}

int64_t parallel_copy_if(int64_t count, const float* values, float threshold, float* out) {
  const auto is_kept = [=](float value) { return value > threshold; };
  return std::copy_if(std::execution::par_unseq, values, values + count, out, is_kept) - out;
}

void private_histogram(int64_t count, const std::uint8_t* levels, int64_t* counts) {
  std::fill_n(counts, 256, 0);
#pragma omp parallel
  {
    std::array<std::uint32_t, 256> own{};
#pragma omp for nowait
    for (int64_t i = 0; i < count; ++i) {
      ++own[levels[i]];
    }
#pragma omp critical
    std::transform(own.begin(), own.end(), counts, counts, std::plus{});
  }
}

void eigen_spmv_float32(int64_t height, int64_t width, const int32_t* starts, const int32_t* cols,
                        const float* data, const float* x, float* y) {
  eigen_spmv(height, width, starts, cols, data, x, y);
}

void eigen_spmv_float64(int64_t height, int64_t width, const int32_t* starts, const int32_t* cols,
                        const double* data, const double* x, double* y) {
  eigen_spmv(height, width, starts, cols, data, x, y);
}

/// All frontiers lie one after another in `queue`, which has room for every vertex.
void frontier_bfs(int64_t threads, int64_t vertices, const int32_t* starts,
                  const int32_t* neighbours, int64_t source, int32_t* depth, int32_t* queue) {
#pragma omp parallel for num_threads(threads)
  for (int64_t v = 0; v < vertices; ++v) {
    depth[v] = -1;
  }
  depth[source] = 0;
  queue[0] = static_cast<int32_t>(source);
  std::atomic<int64_t> end = 1;
  int32_t level = 1;
  for (int64_t first = 0, last = 1; first < last; first = std::exchange(last, end), ++level) {
#pragma omp parallel num_threads(threads)
    {
      LocalQueue found(queue, end);
#pragma omp for schedule(dynamic, 64) nowait
      for (int64_t i = first; i < last; ++i) {
        const int32_t stop = starts[queue[i] + 1];
        for (int32_t edge = starts[queue[i]]; edge < stop; ++edge) {
          if (claim(depth[neighbours[edge]], level)) {
            found.push(neighbours[edge]);
          }
        }
      }
      found.flush();
    }
  }
}

} // extern "C"
