// What the optimiser and the back end know of a CPU, and of the GPU that it may drive.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weir::ir {

struct Gpu {
  enum class Platform : std::uint8_t { Cuda, Hip };

  /// What every supported device allows one block.
  static constexpr int most_threads = 1024;
  static constexpr std::int64_t shared_bytes = std::int64_t{48} << 10;
  /// The widest load or store of one thread.
  static constexpr int vector_bytes = 16;

  Platform platform = Platform::Cuda;
  std::string arch = "sm_90"; // or "gfx90a", and never "native"
  int warp = 32;
};

struct Machine {
  std::string arch = "x86-64"; // as for -march, and never "native"
  int vector_bytes = 16;
  int vector_registers = 16;
  bool has_fma = false;
  std::int64_t l1_bytes = std::int64_t{32} << 10;  // data, per core
  std::int64_t l2_bytes = std::int64_t{512} << 10; // per core
  std::int64_t l3_bytes = std::int64_t{16} << 20;  // shared
  /// Work shorter than this many cycles stays on one thread.
  double threading_cycles = 20'000;
  /// If there is one, it holds the arrays and runs the maps.
  std::optional<Gpu> gpu{};
};

} // namespace weir::ir
