#include "tests/toolkits/header.hpp"

#include <cuda.h>

namespace weir::test {

using namespace runtime::gpu;

static_assert(status::success == CUDA_SUCCESS);
static_assert(status::invalid_value == CUDA_ERROR_INVALID_VALUE);
static_assert(status::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(status::stub_library == CUDA_ERROR_STUB_LIBRARY);
static_assert(status::no_device == CUDA_ERROR_NO_DEVICE);
static_assert(status::invalid_device == CUDA_ERROR_INVALID_DEVICE);
static_assert(status::invalid_image == CUDA_ERROR_INVALID_IMAGE);
static_assert(status::no_binary_for_gpu == CUDA_ERROR_NO_BINARY_FOR_GPU);
static_assert(status::not_ready == CUDA_ERROR_NOT_READY);
static_assert(status::illegal_address == CUDA_ERROR_ILLEGAL_ADDRESS);
static_assert(status::launch_failure == CUDA_ERROR_LAUNCH_FAILED);
static_assert(event_without_timing == CU_EVENT_DISABLE_TIMING);
static_assert(CudaEntries::capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(CudaEntries::capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(CudaEntries::pointer_memory_type == CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
static_assert(CudaEntries::pointer_is_managed == CU_POINTER_ATTRIBUTE_IS_MANAGED);
static_assert(CudaEntries::pointer_device_ordinal == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
static_assert(CudaEntries::device_memory == CU_MEMORYTYPE_DEVICE);

TEST_CASE("Weir calls CUDA as its header declares it") {
  const Library library(Platform::Cuda, WEIR_CUDA_DOUBLE);
  const DriverEntries shared{library};
  const CudaEntries own{library};

  CHECK_ENTRY(shared.init, cuInit);
  CHECK_ENTRY(shared.version, cuDriverGetVersion);
  CHECK_ENTRY(shared.count_devices, cuDeviceGetCount);
  CHECK_ENTRY(shared.get_device, cuDeviceGet);
  CHECK_ENTRY(shared.device_name, cuDeviceGetName);
  CHECK_ENTRY(shared.total_memory, cuDeviceTotalMem);
  CHECK_ENTRY(shared.allocate, cuMemAlloc);
  CHECK_ENTRY(shared.free, cuMemFree);
  CHECK_ENTRY(shared.allocate_pinned, cuMemHostAlloc);
  CHECK_ENTRY(shared.free_pinned, cuMemFreeHost);
  CHECK_ENTRY(shared.copy_in, cuMemcpyHtoDAsync);
  CHECK_ENTRY(shared.copy_out, cuMemcpyDtoHAsync);
  CHECK_ENTRY(shared.fill, cuMemsetD8Async);
  CHECK_ENTRY(shared.load_module, cuModuleLoadData);
  CHECK_ENTRY(shared.unload_module, cuModuleUnload);
  CHECK_ENTRY(shared.find_kernel, cuModuleGetFunction);
  CHECK_ENTRY(shared.launch, cuLaunchKernel);
  CHECK_ENTRY(shared.wait_for_all, cuCtxSynchronize);
  CHECK_ENTRY(shared.wait_for_stream, cuStreamSynchronize);
  CHECK_ENTRY(shared.hold_stream, cuStreamWaitEvent);
  CHECK_ENTRY(shared.create_event, cuEventCreate);
  CHECK_ENTRY(shared.destroy_event, cuEventDestroy);
  CHECK_ENTRY(shared.record_event, cuEventRecord);
  CHECK_ENTRY(shared.query_event, cuEventQuery);
  CHECK_ENTRY(shared.wait_for_event, cuEventSynchronize);

  CHECK_ENTRY(own.error_name, cuGetErrorName);
  CHECK_ENTRY(own.error_text, cuGetErrorString);
  CHECK_ENTRY(own.device_attribute, cuDeviceGetAttribute);
  CHECK_ENTRY(own.retain_context, cuDevicePrimaryCtxRetain);
  CHECK_ENTRY(own.release_context, cuDevicePrimaryCtxRelease);
  CHECK_ENTRY(own.push_context, cuCtxPushCurrent);
  CHECK_ENTRY(own.pop_context, cuCtxPopCurrent);
  CHECK_ENTRY(own.pointer_attributes, cuPointerGetAttributes);
}

} // namespace weir::test
