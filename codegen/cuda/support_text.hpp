// The fixed parts of generated CUDA and HIP, and of their host code.
#pragma once

#include <string_view>

namespace weir::codegen::cuda::support {

inline constexpr std::string_view pragmas = R"(#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
)";

/// Newer compilers name the family whose warps have 64 lanes, and older ones the width.
inline constexpr std::string_view wide_warps_only = R"(
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
#if __AMDGCN_WAVEFRONT_SIZE != 64
#error "These kernels need warps of 64 threads. Generate them again for this architecture."
#endif
#endif
)";

/// The atomics are declared for `long long`, and NVRTC has no `__INT64_TYPE__`.
inline constexpr std::string_view types = R"(
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
)";

inline constexpr std::string_view device_faults = R"(
static __device__ __forceinline__ void fail(Status* status, int fault) {
  atomicCAS(&status->fault, 0, fault);
}
static __device__ __forceinline__ void fail(Status* status, int fault, i64 value, i64 size) {
  if (atomicCAS(&status->fault, 0, fault) == 0) status->misfit = {true, value, size < 0 ? 0 : size};
}
static __device__ __forceinline__ bool has_failed(Status* status) {
  return *(volatile int*)&status->fault != 0;
}
)";

/// `Calls` is that of runtime/gpu/calls.hpp.
inline constexpr std::string_view hosted_device = R"(
struct Calls {
  void* self;
  bool (*allocate)(void* self, void** memory, u64 bytes);
  void (*release)(void* self, void* memory);
  bool (*clear)(void* self, void* memory, u64 bytes);
  bool (*fetch)(void* self, void* to, const void* from, u64 bytes);
  bool (*launch)(void* self, int kernel, const char* name, u32 blocks, u32 threads, void** arguments);
};

struct Kernel { int number; const char* name; };

struct Device {
  const Calls* calls;

  bool allocate(void** memory, u64 bytes) { return calls->allocate(calls->self, memory, bytes); }
  void release(void* memory) { calls->release(calls->self, memory); }
  bool clear(void* memory, u64 bytes) { return calls->clear(calls->self, memory, bytes); }
  bool fetch(void* to, const void* from, u64 bytes) { return calls->fetch(calls->self, to, from, bytes); }
  bool launch(Kernel kernel, u32 blocks, u32 threads, void** arguments) {
    return calls->launch(calls->self, kernel.number, kernel.name, blocks, threads, arguments);
  }
};
)";

/// A pattern, in which {gpu} is the runtime's prefix.
inline constexpr std::string_view runtime_device = R"(
// The message for this thread's latest failed call to the runtime.
static thread_local char device_failure[256];

static bool succeeds({gpu}Error_t result) {{
  if (result == {gpu}Success) return true;
  __builtin_snprintf(device_failure, sizeof device_failure, "error: the GPU failed: %s", {gpu}GetErrorString(result));
  (void){gpu}GetLastError(); // or the caller's next check would find it
  return false;
}}

struct Device {{
  void* stream;

  // Too little memory is no failure of the device, and gives a null pointer.
  bool allocate(void** memory, u64 bytes) {{
    const {gpu}Error_t result = {gpu}Malloc(memory, bytes);
    if (!succeeds(result)) *memory = nullptr;
    return *memory || result == {out_of_memory};
  }}
  // The runtime waits for the work that may use the memory.
  void release(void* memory) {{ succeeds({gpu}Free(memory)); }}
  bool clear(void* memory, u64 bytes) {{
    return succeeds({gpu}MemsetAsync(memory, 0, bytes, ({gpu}Stream_t)stream));
  }}
  bool wait() {{ return succeeds({gpu}StreamSynchronize(({gpu}Stream_t)stream)); }}
  bool fetch(void* to, const void* from, u64 bytes) {{
    return succeeds({gpu}MemcpyAsync(to, from, bytes, {gpu}MemcpyDefault, ({gpu}Stream_t)stream)) && wait();
  }}
  template <class Kernel> bool launch(Kernel kernel, u32 blocks, u32 threads, void** arguments) {{
    return succeeds({gpu}LaunchKernel((const void*)kernel, dim3(blocks), dim3(threads), arguments, 0, ({gpu}Stream_t)stream));
  }}
}};
)";

/// Follows `Device` and the constants that it names.
inline constexpr std::string_view workspace = R"(
// Device memory for temporaries and tables. A slot grows on demand, and lasts until the state is destroyed.
struct Slot { void* memory; f64 bytes; };

// One slot fills while the other's values are read. The count is that of the latest tally.
struct Stream { int filling, spare, value_bytes, fault; i64 count; };

struct Workspace {
  Device device;
  int fault;
  f64 wanted_bytes;
  Misfit misfit;
  Status* status;
  bool must_check; // the status may hold a fault
  u32 launches;
  Stream streams[stream_count + 1];
  Slot slots[slot_count + 1]; // the last is for scalar results
};

static inline bool fail(Workspace& workspace, int fault) {
  if (workspace.fault == 0) workspace.fault = fault;
  return false;
}

static inline void fail(Workspace& workspace, int fault, i64 value, i64 size) {
  if (workspace.fault == 0) workspace.misfit = {true, value, size < 0 ? 0 : size};
  fail(workspace, fault);
}

static inline void* allocate(Workspace& workspace, f64 bytes, int fault) {
  void* memory = nullptr;
  // Whole words, since atomics on bytes go through them, and never none.
  if (bytes < 0x1p53 && !workspace.device.allocate(&memory, (u64)bytes / 4 * 4 + 4)) {
    fail(workspace, device_failed);
    return nullptr;
  }
  if (!memory) {
    fail(workspace, fault);
    workspace.wanted_bytes = bytes;
  }
  return memory;
}

template <class T> static inline T* reserve(Workspace& workspace, int number, f64 count, int fault) {
  Slot& slot = workspace.slots[number];
  if (!slot.memory || slot.bytes < count * sizeof(T)) {
    if (slot.memory) workspace.device.release(slot.memory);
    slot.bytes = count * sizeof(T);
    slot.memory = allocate(workspace, slot.bytes, fault);
  }
  return static_cast<T*>(slot.memory);
}

// Waits for the kernels that could fail. Their fault came before any that the host has found since.
static inline bool check_kernels(Workspace& workspace) {
  int fault = 0;
  if (!workspace.must_check) return true;
  if (!workspace.device.fetch(&fault, workspace.status, sizeof fault)) return fail(workspace, device_failed);
  if (fault != 0) {
    workspace.fault = fault;
    workspace.wanted_bytes = 0;
    if (!workspace.device.fetch(&workspace.misfit, &workspace.status->misfit, sizeof(Misfit))) workspace.misfit = {};
  }
  workspace.must_check = fault != 0;
  return fault == 0;
}

template <class Kernel, class... Arguments>
static inline bool launch(Workspace& workspace, Kernel kernel, i64 blocks, u32 threads, Arguments... arguments) {
  void* addresses[] = {&arguments..., nullptr};
  const u32 grid = blocks < 0xffffffff ? (u32)blocks : 0xffffffff; // too many must fail, and not wrap
  if (blocks > 0 && !workspace.device.launch(kernel, grid, threads, addresses)) return fail(workspace, device_failed);
  // A fault may be all that ends a loop.
  return ++workspace.launches % 1024 != 0 || check_kernels(workspace);
}

template <class T> static inline bool fetch(Workspace& workspace, T& to, const T* from) {
  return check_kernels(workspace) && (workspace.device.fetch(&to, from, sizeof to) || fail(workspace, device_failed));
}

static inline bool prepare(Workspace& workspace) {
  workspace.fault = 0;
  workspace.wanted_bytes = 0;
  workspace.misfit.is_known = false;
  const bool is_new = has_status && !workspace.status;
  if (!is_new && !workspace.must_check) return true;
  if (is_new) workspace.status = static_cast<Status*>(allocate(workspace, sizeof(Status), no_memory_for_state));
  if (!workspace.status) return false;
  if (!workspace.device.clear(workspace.status, sizeof(Status))) return fail(workspace, device_failed);
  workspace.must_check = is_new; // so that the setup waits for the clearing
  return true;
}

static inline int finish(Workspace& workspace) {
  if (workspace.fault != device_failed) check_kernels(workspace);
  return workspace.fault;
}

static inline void release(Workspace& workspace) {
  for (const Slot& slot : workspace.slots)
    if (slot.memory) workspace.device.release(slot.memory);
  if (workspace.status) workspace.device.release(workspace.status);
}
)";

inline constexpr std::string_view inlet = R"(
// What a kernel knows of a stream. The count may pass the capacity.
struct Inlet { void* values; u64* count; u64 capacity; };
)";

/// Follows `workspace`. The streams have the last slots, two each.
inline constexpr std::string_view streams = R"(
static inline Inlet inlet(Workspace& workspace, const Stream& stream) {
  const Slot& slot = workspace.slots[stream.filling];
  return {slot.memory, &workspace.status->pushed[&stream - workspace.streams], (u64)slot.bytes / stream.value_bytes};
}

static inline bool start_filling(Workspace& workspace, Stream& stream) {
  constexpr f64 least_bytes = 64 << 10;
  stream.count = 0;
  return reserve<char>(workspace, stream.filling, least_bytes, stream.fault) &&
         (workspace.device.clear(inlet(workspace, stream).count, sizeof(u64)) || fail(workspace, device_failed));
}

static inline bool open_stream(Workspace& workspace, int number, int value_bytes, int fault) {
  const int slot = slot_count - 2 * (number + 1);
  return start_filling(workspace, workspace.streams[number] = {slot, slot + 1, value_bytes, fault, 0});
}

static inline bool tally(Workspace& workspace, bool& overflowed) {
  struct { int fault; Misfit misfit; u64 pushed[stream_count]; } head; // of the status
  if (!workspace.device.fetch(&head, workspace.status, sizeof head)) return fail(workspace, device_failed);
  workspace.must_check = head.fault != 0;
  if (!check_kernels(workspace)) return false;
  overflowed = false;
  for (int number = 0; number < stream_count; ++number) {
    Stream& stream = workspace.streams[number];
    stream.count = head.pushed[number];
    const f64 bytes = workspace.slots[stream.filling].bytes, needed = (f64)stream.count * stream.value_bytes;
    if (needed <= bytes) continue;
    overflowed = true;
    // With a margin, since the next call is likely to push about as many.
    const f64 wanted = 2 * bytes < 1.25 * needed ? 1.25 * needed : 2 * bytes;
    if (!reserve<char>(workspace, stream.filling, wanted, stream.fault)) return false;
  }
  return true;
}

template <class T> static inline const T* take(Workspace& workspace, Stream& stream, bool is_refilled) {
  const int full = stream.filling;
  if (stream.count != 0) {
    if (is_refilled) stream.filling = stream.spare, stream.spare = full;
    if (!start_filling(workspace, stream)) return nullptr;
  }
  return static_cast<const T*>(workspace.slots[full].memory);
}
)";

} // namespace weir::codegen::cuda::support
