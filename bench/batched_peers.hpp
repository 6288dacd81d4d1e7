// The ways in which OpenBLAS and MKL multiply a batch of small matrices.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace weir::bench {

/// C[b, n, m] = A[b, n, k] B[b, k, m], for `count` values of b.
struct Batch {
  enum class Form : std::uint8_t { Plain, Accumulated, SharedLeft, SharedRight };

  char type; // as in BLAS: s, d, c or z
  int n;
  int m;
  int k;
  Form form = Form::Plain;
  int count = 1;

  bool is_complex() const { return type == 'c' || type == 'z'; }
  int real_bytes() const { return type == 's' || type == 'c' ? 4 : 8; }
  int element_bytes() const { return real_bytes() * (is_complex() ? 2 : 1); }
  /// The elements from one matrix to the next.
  int a_stride() const { return form == Form::SharedLeft ? 0 : n * k; }
  int b_stride() const { return form == Form::SharedRight ? 0 : k * m; }
  int c_stride() const { return n * m; }
};

struct Peer {
  std::string name;
  /// It takes as many threads as OpenMP allows.
  std::function<void()> run;
};

/// MKL is among them if `bench/fft/install_peers` has been run.
std::vector<Peer> batched_peers(const Batch& batch, const void* a, const void* b, void* c);

/// Runs `work(first, count)` on each OpenMP thread, for its own part of the batch.
void in_parts(const Batch& batch, const std::function<void(int, int)>& work);

} // namespace weir::bench
