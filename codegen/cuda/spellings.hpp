// All that differs between CUDA and HIP.
#pragma once

#include "ir/machine.hpp"

#include <string_view>

namespace weir::codegen::cuda {

struct Spellings {
  std::string_view language;
  /// What the names of the runtime start with.
  std::string_view prefix;
  std::string_view out_of_memory;
  /// How a stand-alone file starts.
  std::string_view includes;
  /// The command that builds one, up to the architecture.
  std::string_view compiler;
  /// A call, up to the value and the distance.
  std::string_view shuffle;
  /// The mask of the lanes that run this together, and what must be defined for it.
  std::string_view active_lanes;
  std::string_view active_lanes_support;
  /// A call among those `lanes`, up to the value and the lane that has it.
  std::string_view broadcast;
  /// The condition on which a thread goes round a spin lock's loop.
  std::string_view keeps_trying;
  /// What follows the number of threads in a kernel's launch bounds. Unless told that one resident
  /// block will do, NVIDIA's compiler spills registers to make room for more.
  std::string_view other_bounds;
  /// Whether an atomic minimum, maximum, and, or and xor is right on any memory. AMD's GPUs can
  /// lose them on fine-grained memory, where only sums, swaps and comparisons cross the bus.
  bool has_all_integer_atomics;
};

inline constexpr Spellings cuda_spellings{
    .language = "CUDA",
    .prefix = "cuda",
    .out_of_memory = "cudaErrorMemoryAllocation",
    .includes = "#include <cuda_runtime.h>\n\n"
                "// Unused names, tests of unsigned numbers against 0, and unreachable code.\n"
                "#pragma nv_diag_suppress 111, 128, 177, 186, 550\n",
    .compiler = "nvcc -arch=",
    .shuffle = "__shfl_xor_sync(0xffffffff, ",
    .active_lanes = "__activemask()",
    .active_lanes_support = "",
    .broadcast = "__shfl_sync((u32)lanes, ",
    .keeps_trying = "waits",
    .other_bounds = ", 1",
    .has_all_integer_atomics = true,
};

inline constexpr Spellings hip_spellings{
    .language = "HIP",
    .prefix = "hip",
    .out_of_memory = "hipErrorOutOfMemory",
    .includes = "#include <hip/hip_runtime.h>\n\n",
    .compiler = "hipcc --offload-arch=",
    .shuffle = "__shfl_xor(",
    .active_lanes = "__ballot(is_here<__LINE__>())",
    .active_lanes_support =
        R"(// A 1 that differs from line to line, or the compiler would make one vote for both sides of a branch.
template <int line> static __device__ __forceinline__ int is_here() {
  int one = 1;
#ifdef __AMDGCN__
  asm volatile("; line %1" : "+v"(one) : "n"(line));
#endif
  return one;
}
)",
    .broadcast = "__shfl(",
    // The lanes of a warp move as one, so a lane that left the loop early would wait for the others
    // there, and the compiler could put its unlocking there too.
    .keeps_trying = "__any(waits)",
    .other_bounds = "",
    .has_all_integer_atomics = false,
};

inline const Spellings& spellings_of(const ir::Gpu& gpu) {
  return gpu.platform == ir::Gpu::Platform::Cuda ? cuda_spellings : hip_spellings;
}

} // namespace weir::codegen::cuda
