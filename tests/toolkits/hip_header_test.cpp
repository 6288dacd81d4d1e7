#include "tests/toolkits/header.hpp"

// Without the header's C++ overloads, each name is one function.
#define __HIP_DISABLE_CPP_FUNCTIONS__ // NOLINT(bugprone-reserved-identifier)
#define __HIP_PLATFORM_AMD__          // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

namespace weir::test {

using namespace runtime::gpu;

static_assert(status::success == hipSuccess);
static_assert(status::invalid_value == hipErrorInvalidValue);
static_assert(status::out_of_memory == hipErrorOutOfMemory);
static_assert(status::insufficient_driver == hipErrorInsufficientDriver);
static_assert(status::no_device == hipErrorNoDevice);
static_assert(status::invalid_device == hipErrorInvalidDevice);
static_assert(status::invalid_image == hipErrorInvalidImage);
static_assert(status::no_binary_for_gpu == hipErrorNoBinaryForGpu);
static_assert(status::not_ready == hipErrorNotReady);
static_assert(status::illegal_address == hipErrorIllegalAddress);
static_assert(status::launch_failure == hipErrorLaunchFailure);
static_assert(event_without_timing == hipEventDisableTiming);
static_assert(HipEntries::device_memory(HIP_VERSION_MAJOR) == hipMemoryTypeDevice);

using Attributes = HipEntries::PointerAttributes;
static_assert(sizeof(Attributes) == sizeof(hipPointerAttribute_t));
static_assert(offsetof(Attributes, device) == offsetof(hipPointerAttribute_t, device));
static_assert(offsetof(Attributes, is_managed) == offsetof(hipPointerAttribute_t, isManaged));

#if HIP_VERSION_MAJOR < 6 // later headers declare only the struct of a newer function
using Properties = HipEntries::Properties;
static_assert(sizeof(Properties) >= sizeof(hipDeviceProp_t));
static_assert(offsetof(Properties, warp) == offsetof(hipDeviceProp_t, warpSize));
static_assert(offsetof(Properties, arch) == offsetof(hipDeviceProp_t, gcnArchName));
#endif

TEST_CASE("Weir calls HIP as its header declares it") {
  const Library library(Platform::Hip, WEIR_HIP_DOUBLE);
  const DriverEntries shared{library};
  const HipEntries own{library};

  CHECK_ENTRY(shared.init, hipInit);
  CHECK_ENTRY(shared.version, hipRuntimeGetVersion);
  CHECK_ENTRY(shared.count_devices, hipGetDeviceCount);
  CHECK_ENTRY(shared.get_device, hipDeviceGet);
  CHECK_ENTRY(shared.device_name, hipDeviceGetName);
  CHECK_ENTRY(shared.total_memory, hipDeviceTotalMem);
  CHECK_ENTRY(shared.allocate, hipMalloc);
  CHECK_ENTRY(shared.free, hipFree);
  CHECK_ENTRY(shared.allocate_pinned, hipHostMalloc);
  CHECK_ENTRY(shared.free_pinned, hipHostFree);
  CHECK_ENTRY(shared.copy_in, hipMemcpyHtoDAsync);
  CHECK_ENTRY(shared.copy_out, hipMemcpyDtoHAsync);
  CHECK_ENTRY(shared.fill, hipMemsetD8Async);
  CHECK_ENTRY(shared.load_module, hipModuleLoadData);
  CHECK_ENTRY(shared.unload_module, hipModuleUnload);
  CHECK_ENTRY(shared.find_kernel, hipModuleGetFunction);
  CHECK_ENTRY(shared.launch, hipModuleLaunchKernel);
  CHECK_ENTRY(shared.wait_for_all, hipDeviceSynchronize);
  CHECK_ENTRY(shared.wait_for_stream, hipStreamSynchronize);
  CHECK_ENTRY(shared.hold_stream, hipStreamWaitEvent);
  CHECK_ENTRY(shared.create_event, hipEventCreateWithFlags);
  CHECK_ENTRY(shared.destroy_event, hipEventDestroy);
  CHECK_ENTRY(shared.record_event, hipEventRecord);
  CHECK_ENTRY(shared.query_event, hipEventQuery);
  CHECK_ENTRY(shared.wait_for_event, hipEventSynchronize);

  CHECK_ENTRY(own.error_name, hipGetErrorName);
  CHECK_ENTRY(own.error_text, hipGetErrorString);
  CHECK_ENTRY(own.take_last_error, hipGetLastError);
  CHECK_ENTRY(own.current_device, hipGetDevice);
  CHECK_ENTRY(own.set_device, hipSetDevice);
  CHECK_ENTRY(own.pointer_attributes, hipPointerGetAttributes);
#if HIP_VERSION_MAJOR < 6
  CHECK_ENTRY(own.properties, hipGetDeviceProperties);
#endif
}

} // namespace weir::test
