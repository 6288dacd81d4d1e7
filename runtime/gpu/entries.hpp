// What Weir calls in the CUDA and HIP libraries, declared here so that it builds without their
// headers. Handles and device addresses are `void*`, and enumerations are `int`.
//
// CUDA's names are the versioned ones that its header's macros give. The plain names are exported
// too, for old programs, and take 32-bit sizes.
#pragma once

#include "runtime/gpu/library.hpp"

#include <array>
#include <cstddef>

namespace weir::runtime::gpu {

using Status = int;

/// The platforms agree on these numbers.
namespace status {
constexpr Status success = 0;
constexpr Status invalid_value = 1;
constexpr Status out_of_memory = 2;
constexpr Status stub_library = 34; // CUDA only
constexpr Status insufficient_driver = 35;
constexpr Status no_device = 100;
constexpr Status invalid_device = 101;
constexpr Status invalid_image = 200;
constexpr Status no_binary_for_gpu = 209;
constexpr Status not_ready = 600;
constexpr Status illegal_address = 700;
constexpr Status launch_failure = 719;
} // namespace status

constexpr unsigned event_without_timing = 2;

/// The calls that the platforms share but for their names.
struct DriverEntries {
  Library library;

  Entry<Status(unsigned flags)> init = library.find("cuInit", "hipInit");
  Entry<Status(int* version)> version = library.find("cuDriverGetVersion", "hipRuntimeGetVersion");
  Entry<Status(int* count)> count_devices = library.find("cuDeviceGetCount", "hipGetDeviceCount");
  Entry<Status(int* device, int ordinal)> get_device = library.find("cuDeviceGet", "hipDeviceGet");
  Entry<Status(char* name, int room, int device)> device_name =
      library.find("cuDeviceGetName", "hipDeviceGetName");
  Entry<Status(std::size_t* bytes, int device)> total_memory =
      library.find("cuDeviceTotalMem_v2", "hipDeviceTotalMem");

  Entry<Status(void** memory, std::size_t bytes)> allocate =
      library.find("cuMemAlloc_v2", "hipMalloc");
  Entry<Status(void* memory)> free = library.find("cuMemFree_v2", "hipFree");
  Entry<Status(void** memory, std::size_t bytes, unsigned flags)> allocate_pinned =
      library.find("cuMemHostAlloc", "hipHostMalloc");
  Entry<Status(void* memory)> free_pinned = library.find("cuMemFreeHost", "hipHostFree");
  Entry<Status(void* to, const void* from, std::size_t bytes, void* stream)> copy_in =
      library.find("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
  Entry<Status(void* to, const void* from, std::size_t bytes, void* stream)> copy_out =
      library.find("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");
  Entry<Status(void* memory, unsigned char value, std::size_t bytes, void* stream)> fill =
      library.find("cuMemsetD8Async", "hipMemsetD8Async");

  Entry<Status(void** module, const void* image)> load_module =
      library.find("cuModuleLoadData", "hipModuleLoadData");
  Entry<Status(void* module)> unload_module = library.find("cuModuleUnload", "hipModuleUnload");
  Entry<Status(void** kernel, void* module, const char* name)> find_kernel =
      library.find("cuModuleGetFunction", "hipModuleGetFunction");
  Entry<Status(void* kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
               unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
               void* stream, void** arguments, void** extra)>
      launch = library.find("cuLaunchKernel", "hipModuleLaunchKernel");

  Entry<Status()> wait_for_all = library.find("cuCtxSynchronize", "hipDeviceSynchronize");
  Entry<Status(void* stream)> wait_for_stream =
      library.find("cuStreamSynchronize", "hipStreamSynchronize");
  Entry<Status(void* stream, void* event, unsigned flags)> hold_stream =
      library.find("cuStreamWaitEvent", "hipStreamWaitEvent");
  Entry<Status(void** event, unsigned flags)> create_event =
      library.find("cuEventCreate", "hipEventCreateWithFlags");
  Entry<Status(void* event)> destroy_event = library.find("cuEventDestroy_v2", "hipEventDestroy");
  Entry<Status(void* event, void* stream)> record_event =
      library.find("cuEventRecord", "hipEventRecord");
  Entry<Status(void* event)> query_event = library.find("cuEventQuery", "hipEventQuery");
  Entry<Status(void* event)> wait_for_event =
      library.find("cuEventSynchronize", "hipEventSynchronize");
};

struct CudaEntries {
  static constexpr int capability_major = 75;
  static constexpr int capability_minor = 76;
  static constexpr int pointer_memory_type = 2;
  static constexpr int pointer_is_managed = 8;
  static constexpr int pointer_device_ordinal = 9;
  static constexpr unsigned device_memory = 2;

  Library library;

  Entry<Status(Status status, const char** text)> error_name = library.find("cuGetErrorName");
  Entry<Status(Status status, const char** text)> error_text = library.find("cuGetErrorString");
  Entry<Status(int* value, int attribute, int device)> device_attribute =
      library.find("cuDeviceGetAttribute");
  Entry<Status(void** context, int device)> retain_context =
      library.find("cuDevicePrimaryCtxRetain");
  Entry<Status(int device)> release_context = library.find("cuDevicePrimaryCtxRelease_v2");
  Entry<Status(void* context)> push_context = library.find("cuCtxPushCurrent_v2");
  Entry<Status(void** context)> pop_context = library.find("cuCtxPopCurrent_v2");
  Entry<Status(unsigned count, int* attributes, void** values, const void* address)>
      pointer_attributes = library.find("cuPointerGetAttributes");
};

struct HipEntries {
  /// ROCm 5's hipDeviceProp_t. Later releases keep it for the plain name hipGetDeviceProperties.
  struct alignas(8) Properties {
    std::array<char, 276> before_warp;
    int warp;
    std::array<char, 116> before_arch;
    std::array<char, 256> arch;  // as "gfx90a:sramecc+:xnack-"
    std::array<char, 1396> rest; // more than any release fills
  };

  struct PointerAttributes {
    int memory_type;
    int device;
    void* device_pointer;
    void* host_pointer;
    int is_managed;
    unsigned allocation_flags;
  };

  /// ROCm 6 renumbered the memory types.
  static constexpr int device_memory(int major_version) { return major_version < 6 ? 1 : 2; }

  Library library;

  Entry<const char*(Status status)> error_name = library.find("hipGetErrorName");
  Entry<const char*(Status status)> error_text = library.find("hipGetErrorString");
  Entry<Status()> take_last_error = library.find("hipGetLastError");
  Entry<Status(Properties* properties, int device)> properties =
      library.find("hipGetDeviceProperties");
  Entry<Status(int* device)> current_device = library.find("hipGetDevice");
  Entry<Status(int device)> set_device = library.find("hipSetDevice");
  Entry<Status(PointerAttributes* attributes, const void* address)> pointer_attributes =
      library.find("hipPointerGetAttributes");
};

struct CompilerEntries {
  Library library;

  Entry<Status(int* major, int* minor)> version = library.find("nvrtcVersion", "hiprtcVersion");
  Entry<const char*(Status status)> error_text =
      library.find("nvrtcGetErrorString", "hiprtcGetErrorString");
  Entry<Status(void** program, const char* text, const char* name, int header_count,
               const char** headers, const char** header_names)>
      create = library.find("nvrtcCreateProgram", "hiprtcCreateProgram");
  Entry<Status(void** program)> destroy =
      library.find("nvrtcDestroyProgram", "hiprtcDestroyProgram");
  Entry<Status(void* program, int count, const char** options)> compile =
      library.find("nvrtcCompileProgram", "hiprtcCompileProgram");
  Entry<Status(void* program, std::size_t* bytes)> log_size =
      library.find("nvrtcGetProgramLogSize", "hiprtcGetProgramLogSize");
  Entry<Status(void* program, char* log)> log =
      library.find("nvrtcGetProgramLog", "hiprtcGetProgramLog");
  Entry<Status(void* program, std::size_t* bytes)> binary_size =
      library.find("nvrtcGetCUBINSize", "hiprtcGetCodeSize");
  Entry<Status(void* program, char* binary)> binary =
      library.find("nvrtcGetCUBIN", "hiprtcGetCode");
};

struct ComgrEntries {
  Library library;

  Entry<Status(std::size_t* count)> count_targets = library.find("amd_comgr_get_isa_count");
  Entry<Status(std::size_t index, const char** name)> target_name =
      library.find("amd_comgr_get_isa_name");
};

} // namespace weir::runtime::gpu
