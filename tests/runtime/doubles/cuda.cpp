// A stand-in for libcuda.so.1, with one sm_90 device.
#include "tests/runtime/doubles/model.hpp"

#include <elf.h>

#include <cstdio>

using namespace weir::test::doubles;

namespace {

int primary_context;

int attribute_of_pointer(int attribute, std::optional<Memory> kind) {
  switch (attribute) {
  case 2: // the memory type
    return !kind ? 0 : kind == Memory::Pinned ? 1 : 2;
  case 8: // whether it is managed
    return kind == Memory::Managed ? 1 : 0;
  case 9: // the device's ordinal
    return !kind ? -2 : kind == Memory::OtherDevice || kind == Memory::Managed ? 1 : 0;
  default:
    throw Refusal{code::invalid_value, "an attribute that the double lacks"};
  }
}

} // namespace

extern "C" {

int cuGetErrorName(int error, const char** name) {
  *name = error_text(error) != nullptr ? "CUDA_ERROR" : nullptr;
  return *name != nullptr ? 0 : code::invalid_value;
}

int cuGetErrorString(int error, const char** text) {
  *text = error_text(error);
  return *text != nullptr ? 0 : code::invalid_value;
}

int cuInit(unsigned flags) {
  return CALL(Nothing, model().init(flags));
}
int cuDriverGetVersion(int* version) {
  return CALL(Nothing, *version = model().settings().major_version * 1000 + 20);
}
int cuDeviceGetCount(int* count) {
  return CALL(Init, *count = model().settings().devices);
}
int cuDeviceGet(int* device, int ordinal) {
  return CALL(Init, require_device(ordinal), *device = ordinal);
}
int cuDeviceGetName(char* name, int room, int device) {
  return CALL(Init, require_device(device), std::snprintf(name, room, "A double"));
}
int cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  return CALL(Init, require_device(device), *bytes = model().settings().device_bytes);
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return model().call(__func__, Needs::Init, [&] {
    require_device(device);
    require(attribute == 75 || attribute == 76, code::invalid_value, "not the compute capability");
    *value = attribute == 75 ? 9 : 0;
  });
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  return CALL(Init, require_device(device), ++model().retained, *context = &primary_context);
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return model().call(__func__, Needs::Init, [&] {
    require_device(device);
    require(model().retained > 0, code::invalid_context, "the context is not retained");
    --model().retained;
  });
}

int cuCtxPushCurrent_v2(void* context) {
  return model().call(__func__, Needs::Init, [&] {
    require(context == &primary_context && model().retained > 0, code::invalid_context,
            "not a live context");
    Model::contexts().push_back(0);
  });
}

int cuCtxPopCurrent_v2(void** context) {
  return CALL(Context, Model::contexts().pop_back(), *context = &primary_context);
}
int cuCtxSynchronize() {
  return CALL(Context, model().wait_for_all());
}

int cuMemAlloc_v2(void** memory, std::size_t bytes) {
  return CALL(Context, *memory = model().allocate(Memory::Device, bytes));
}
int cuMemFree_v2(void* memory) {
  return CALL(Context, model().free(Memory::Device, memory));
}
int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return CALL(Context, *memory = model().allocate(Memory::Pinned, bytes));
}
int cuMemFreeHost(void* memory) {
  return CALL(Context, model().free(Memory::Pinned, memory));
}
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) {
  return CALL(Context, model().copy(to, Memory::Device, from, Memory::Pinned, bytes, stream));
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void* stream) {
  return CALL(Context, model().copy(to, Memory::Pinned, from, Memory::Device, bytes, stream));
}
int cuMemsetD8Async(void* memory, unsigned char value, std::size_t bytes, void* stream) {
  return CALL(Context, model().fill(memory, value, bytes, stream));
}

int cuPointerGetAttributes(unsigned count, const int* attributes, void** values,
                           const void* address) {
  return model().call(__func__, Needs::Context, [&] {
    for (unsigned i = 0; i < count; ++i) {
      *static_cast<int*>(values[i]) = attribute_of_pointer(attributes[i], model().kind_of(address));
    }
  });
}

int cuModuleLoadData(void** module, const void* image) {
  return CALL(Context, *module = model().load_module(image, EM_CUDA));
}
int cuModuleUnload(void* module) {
  return CALL(Context, model().unload_module(module));
}
int cuModuleGetFunction(void** kernel, void* module, const char* name) {
  return CALL(Context, *kernel = model().find_kernel(module, name));
}

int cuLaunchKernel(void* kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z,
                   unsigned /*shared_bytes*/, void* stream, void** arguments, void** extra) {
  return model().call(__func__, Needs::Context, [&] {
    require(arguments == nullptr || extra == nullptr, code::invalid_value, "arguments given twice");
    require(blocks < 1U << 31, code::invalid_value, "a launch past the limits");
    model().launch(kernel, {"", blocks * blocks_y * blocks_z, threads * threads_y * threads_z,
                            stream, arguments});
  });
}

int cuStreamSynchronize(void* stream) {
  return CALL(Context, model().wait_for_stream(stream));
}
int cuStreamWaitEvent(void* stream, void* event, unsigned /*flags*/) {
  return CALL(Context, model().hold_stream(stream, event));
}
int cuEventCreate(void** event, unsigned /*flags*/) {
  return CALL(Context, *event = model().create_event());
}
int cuEventDestroy_v2(void* event) {
  return CALL(Context, model().destroy_event(event));
}
int cuEventRecord(void* event, void* stream) {
  return CALL(Context, model().record_event(event, stream));
}
int cuEventQuery(void* event) {
  return CALL(Context, model().query_event(event));
}
int cuEventSynchronize(void* event) {
  return CALL(Context, model().wait_for_event(event));
}

// The real driver exports these too, so looking one up succeeds, but they mean something else.
#define SUPERSEDED(name)                                                                           \
  int name() {                                                                                     \
    return CALL(Nothing, throw Refusal{code::invalid_context, "superseded by a versioned name"});  \
  }

SUPERSEDED(cuCtxPopCurrent)
SUPERSEDED(cuCtxPushCurrent)
SUPERSEDED(cuDevicePrimaryCtxRelease)
SUPERSEDED(cuDeviceTotalMem)
SUPERSEDED(cuEventDestroy)
SUPERSEDED(cuMemAlloc)
SUPERSEDED(cuMemFree)
SUPERSEDED(cuMemcpyDtoHAsync)
SUPERSEDED(cuMemcpyHtoDAsync)

} // extern "C"
