// A stand-in for libamdhip64, with one gfx90a device. It answers as ROCm 5 does, or as later
// releases do, and is stricter than either: a thread must ask for its device, or set it, before
// use.
#include "tests/runtime/doubles/model.hpp"

#include <elf.h>

#include <cstdio>
#include <cstring>

using namespace weir::test::doubles;

namespace {

struct PointerAttributes {
  int type;
  int device;
  const void* device_pointer;
  const void* host_pointer;
  int is_managed;
  unsigned flags;
};

PointerAttributes attributes_of(const void* address) {
  const std::optional<Memory> kind = model().kind_of(address);
  const int host_type = model().settings().major_version < 6 ? 0 : 1;
  if (!kind && host_type == 0) {
    throw Refusal{code::invalid_value};
  }
  if (!kind) {
    return {0, -2, nullptr, nullptr, 0, 0};
  }
  if (kind == Memory::Pinned || kind == Memory::Managed) {
    return {host_type, 0, address, address, kind == Memory::Managed ? 1 : 0, 0};
  }
  return {host_type + 1, kind == Memory::OtherDevice ? 1 : 0, address, nullptr, 0, 0};
}

/// A thread starts on the first device.
int current_device() {
  if (Model::contexts().empty()) {
    Model::contexts() = {0};
  }
  return Model::contexts().back();
}

} // namespace

extern "C" {

const char* hipGetErrorName(int /*error*/) {
  return "hipError";
}
const char* hipGetErrorString(int error) {
  return error_text(error) != nullptr ? error_text(error) : "unknown";
}
int hipGetLastError() {
  return 0;
}

int hipInit(unsigned flags) {
  return CALL(Nothing, model().init(flags));
}
int hipRuntimeGetVersion(int* version) {
  return CALL(Init, *version = model().settings().major_version * 10'000'000 + 221'153);
}
int hipGetDeviceCount(int* count) {
  return CALL(Init, *count = model().settings().devices);
}
int hipDeviceGet(int* device, int ordinal) {
  return CALL(Init, require_device(ordinal), *device = ordinal);
}
int hipDeviceGetName(char* name, int room, int device) {
  return CALL(Init, require_device(device), std::snprintf(name, room, "A double"));
}
int hipDeviceTotalMem(std::size_t* bytes, int device) {
  return CALL(Init, require_device(device), *bytes = model().settings().device_bytes);
}

/// The numbers are the size of ROCm 5's hipDeviceProp_t, and the places of two of its fields.
int hipGetDeviceProperties(char* properties, int device) {
  return model().call(__func__, Needs::Init, [&] {
    require_device(device);
    const int warp = 64;
    std::memset(properties, 0x55, 792);
    std::memcpy(properties + 276, &warp, sizeof warp);
    std::snprintf(properties + 396, 256, "gfx90a:sramecc+:xnack-");
  });
}

int hipGetDevice(int* device) {
  return CALL(Init, *device = current_device());
}

int hipSetDevice(int device) {
  return model().call(__func__, Needs::Init, [&] {
    require(0 <= device && device < model().settings().devices, code::invalid_value,
            "no such device");
    Model::contexts() = {device};
  });
}

int hipDeviceSynchronize() {
  return CALL(Context, model().wait_for_all());
}

int hipMalloc(void** memory, std::size_t bytes) {
  return CALL(Context, *memory = model().allocate(Memory::Device, bytes));
}
int hipFree(void* memory) {
  return CALL(Context, model().free(Memory::Device, memory));
}
int hipHostMalloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return CALL(Context, *memory = model().allocate(Memory::Pinned, bytes));
}
int hipHostFree(void* memory) {
  return CALL(Context, model().free(Memory::Pinned, memory));
}
int hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes, void* stream) {
  return CALL(Context, model().copy(to, Memory::Device, from, Memory::Pinned, bytes, stream));
}
int hipMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes, void* stream) {
  return CALL(Context, model().copy(to, Memory::Pinned, from, Memory::Device, bytes, stream));
}
int hipMemsetD8Async(void* memory, unsigned char value, std::size_t bytes, void* stream) {
  return CALL(Context, model().fill(memory, value, bytes, stream));
}
int hipPointerGetAttributes(PointerAttributes* attributes, const void* address) {
  return CALL(Init, *attributes = attributes_of(address));
}

int hipModuleLoadData(void** module, const void* image) {
  return CALL(Context, *module = model().load_module(image, EM_AMDGPU));
}
int hipModuleUnload(void* module) {
  return CALL(Context, model().unload_module(module));
}
int hipModuleGetFunction(void** kernel, void* module, const char* name) {
  return CALL(Context, *kernel = model().find_kernel(module, name));
}

int hipModuleLaunchKernel(void* kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                          unsigned threads, unsigned threads_y, unsigned threads_z,
                          unsigned /*shared_bytes*/, void* stream, void** arguments, void** extra) {
  return model().call(__func__, Needs::Context, [&] {
    require(arguments == nullptr || extra == nullptr, code::invalid_value, "arguments given twice");
    require(std::uint64_t{blocks} * threads >> 32 == 0, code::invalid_value,
            "a launch past the limits");
    model().launch(kernel, {"", blocks * blocks_y * blocks_z, threads * threads_y * threads_z,
                            stream, arguments});
  });
}

int hipStreamSynchronize(void* stream) {
  return CALL(Context, model().wait_for_stream(stream));
}
int hipStreamWaitEvent(void* stream, void* event, unsigned /*flags*/) {
  return CALL(Context, model().hold_stream(stream, event));
}
int hipEventCreateWithFlags(void** event, unsigned /*flags*/) {
  return CALL(Context, *event = model().create_event());
}
int hipEventDestroy(void* event) {
  return CALL(Context, model().destroy_event(event));
}
int hipEventRecord(void* event, void* stream) {
  return CALL(Context, model().record_event(event, stream));
}
int hipEventQuery(void* event) {
  return CALL(Context, model().query_event(event));
}
int hipEventSynchronize(void* event) {
  return CALL(Context, model().wait_for_event(event));
}

} // extern "C"
