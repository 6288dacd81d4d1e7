// What the GPU benchmark times: plain kernels, which the optimiser schedules.
#pragma once

#include <weir/weir.hpp>

namespace weir::bench {

enum class Peer : std::uint8_t {
  Copy,        // a copy within the device, by bytes read and written
  Product,     // cuBLAS, for which the arrays are the two factors and their product
  Transform,   // cuFFT, on the B rows of length N
  Convolution, // cuFFT, a multiplication by the second array, and cuFFT again
};

struct Case {
  std::string name;
  weir_type type;
  /// A kernel that calls its element type T, takes two or three arrays, and writes the last.
  std::string source;
  /// Of each array, with a letter for each size, or a 1.
  std::vector<std::string> shapes;
  Sizes sizes;
  Peer peer = Peer::Copy;
  /// Whether the sizes are known when compiling.
  bool is_fixed = false;

  bool is_fourier() const { return peer == Peer::Transform || peer == Peer::Convolution; }
};

std::vector<Case> all_cases();

/// "float32"
std::string type_name(weir_type type);

} // namespace weir::bench
