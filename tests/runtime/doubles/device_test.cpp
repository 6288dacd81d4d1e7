// Weir's use of the CUDA driver and the HIP runtime, against doubles that enforce their contracts.
#include "ir/diagnostic.hpp"
#include "runtime/gpu/entries.hpp"
#include "runtime/gpu/staging.hpp"
#include "tests/runtime/doubles/double.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <future>
#include <numeric>

namespace weir::test::doubles {
namespace {

using namespace runtime::gpu;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t mib = std::size_t{1} << 20;
constexpr std::size_t chunk = Staging::chunk_bytes;

Words counting(std::size_t bytes, std::uint32_t first = 1) {
  Words words(bytes / 4);
  std::iota(words.begin(), words.end(), first);
  return words;
}

Words fetch(Device& device, const void* memory, std::size_t bytes, Stream stream = nullptr) {
  Words words(bytes / 4);
  device.copy_out(words.data(), memory, bytes, stream);
  return words;
}

/// Whether the data comes back, though the host's copy is spoilt as soon as it is sent.
bool makes_round_trip(Device& device, const Words& words, Stream stream) {
  const std::size_t bytes = 4 * words.size();
  void* memory = device.allocate(bytes);
  Words sent = words;
  device.copy_in(memory, sent.data(), bytes, stream);
  sent.assign(sent.size(), 0);
  const bool same = fetch(device, memory, bytes, stream) == words;
  device.release(memory);
  return same;
}

TEST_CASE("a device describes itself") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform);
  const auto device = gpu.open();
  CHECK(device->name() == "A double");
  CHECK(device->description().platform == platform);
  CHECK(device->description().arch == (platform == Platform::Cuda ? "sm_90" : "gfx90a"));
  CHECK(device->description().warp == (platform == Platform::Cuda ? 32 : 64));
}

TEST_CASE("with no device the error says so, and a later try may succeed") {
  const Double gpu(GENERATE(platforms()), {.devices = 0});
  CHECK_THROWS_AS(gpu.open(), ir::InputError);
  CHECK_THROWS_WITH(gpu.open(), says("Init failed: no capable device") && says("_VISIBLE_DEVICES"));
  gpu->change({});
  CHECK(gpu.open()->name() == "A double");
}

TEST_CASE("a library that is missing or too old is named") {
  CHECK_THROWS_WITH(Library(Platform::Cuda, "libweir_absent.so"),
                    says("found no libweir_absent.so"));
  CHECK_THROWS_WITH(open_device(Library(Platform::Cuda, "libm.so.6")),
                    says("libm.so.6' is too old, as it has no cuInit"));
}

TEST_CASE("a driver that refuses the binary is told apart") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform, {.major_version = 6, .accepts_modules = false});
  CHECK_THROWS_WITH(gpu.open()->load(image_for(platform)),
                    says("ModuleLoadData failed") && says(" 6.2: update the driver"));
  CHECK(!gpu.has_leaks());
}

TEST_CASE("data of any size makes the round trip, through few buffers") {
  const Double gpu(GENERATE(platforms()));
  void* stream = GENERATE(false, true) ? gpu->make_stream() : nullptr;
  const auto device = gpu.open();
  for (const std::size_t bytes : {std::size_t{0}, std::size_t{4}, chunk - 4, chunk, chunk + 4,
                                  (Staging::most_in_flight + 2) * chunk + 12}) {
    CAPTURE(bytes);
    CHECK(makes_round_trip(*device, counting(bytes, bytes), stream));
  }
  // A copy to the host holds a second buffer, which does not count as in flight.
  CHECK(gpu.calls("cuMemHostAlloc", "hipHostMalloc") == Staging::most_in_flight + 1);
}

TEST_CASE("pinned memory is copied with no buffer on the way, and is complete at once") {
  const Double gpu(GENERATE(platforms()));
  {
    const auto device = gpu.open();
    const std::unique_ptr<Pinned> pinned = device->allocate_pinned(32);
    const std::span words(reinterpret_cast<std::uint32_t*>(pinned->data()), 8);
    std::ranges::copy(counting(32), words.begin());
    void* memory = device->allocate(8);
    pinned->copy_in(memory, 4, 8);
    words[1] = 0;
    pinned->copy_out(24, memory, 8);
    CHECK(Words(words.begin(), words.end()) == Words{1, 0, 3, 4, 5, 6, 2, 3});
    CHECK(gpu.calls("cuMemHostAlloc", "hipHostMalloc") == 1);
    device->release(memory);
  }
  CHECK(!gpu.has_leaks());
}

TEST_CASE("sending and launching do not wait") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform);
  const auto device = gpu.open();
  const auto kernels = device->load(image_for(platform));
  void* stream = gpu->make_stream();
  void* memory = device->allocate(2 * chunk);
  void* argument = static_cast<void*>(&memory);

  device->launch({kernels->find("scale"), 7, 96, &argument}, stream);
  device->copy_in(memory, counting(2 * chunk).data(), 2 * chunk, stream);
  device->clear(memory, 8, stream);
  CHECK(makes_round_trip(*device, {1, 2}, nullptr));
  CHECK(gpu->record().launches.empty());

  CHECK(fetch(*device, memory, 16, stream) == Words{0, 0, 3, 4});
  CHECK(gpu->record().launches == std::vector<Launched>{{"scale", 7, 96, stream, &argument}});
  CHECK_THROWS_WITH(kernels->find("absent"), says("GetFunction failed: named symbol not found"));
}

TEST_CASE("an event orders one stream after another") {
  const Double gpu(GENERATE(platforms()));
  const auto device = gpu.open();
  void* writer = gpu->make_stream();
  void* reader = gpu->make_stream();
  void* memory = device->allocate(8);
  const auto event = device->make_event();

  device->copy_in(memory, counting(8).data(), 8, writer);
  event->record(writer);
  CHECK(fetch(*device, memory, 8, reader) == Words{0, 0});
  event->hold(reader);
  CHECK(fetch(*device, memory, 8, reader) == Words{1, 2});

  device->clear(memory, 4, writer);
  event->record(writer);
  event->wait();
  CHECK(fetch(*device, memory, 8, reader) == Words{0, 2});

  device->clear(memory, 8, writer);
  device->wait_for_all();
  CHECK(fetch(*device, memory, 8, reader) == Words{0, 0});
}

TEST_CASE("kernels and events keep their device alive, and kernels finish before unloading") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform);
  auto device = gpu.open();
  auto kernels = device->load(image_for(platform));
  auto event = device->make_event();
  device->launch({kernels->find("scale"), 1, 1, nullptr}, nullptr);
  device.reset();
  kernels.reset();
  CHECK(gpu->record().launches.size() == 1);
  event->record(nullptr);
  event.reset();
  CHECK(!gpu.has_leaks());
}

TEST_CASE("a device holds its own memory and managed memory") {
  const Double gpu(GENERATE(platforms()), {.major_version = GENERATE(5, 6)});
  const auto device = gpu.open();
  for (const Memory kind : {Memory::Device, Memory::OtherDevice, Memory::Managed, Memory::Pinned}) {
    auto* memory = static_cast<char*>(gpu->make_memory(kind, 64));
    CHECK(device->holds(memory + 63) == (kind == Memory::Device || kind == Memory::Managed));
    gpu->destroy(memory);
  }
  CHECK(device->holds(device->allocate(0)));
  CHECK(!device->holds(&gpu));
  CHECK(!device->holds(nullptr));
}

TEST_CASE("released memory serves the next request of about its size") {
  const Double gpu(GENERATE(platforms()));
  const auto device = gpu.open();
  void* first = device->allocate(mib + 1000);
  device->release(first);
  CHECK(device->allocate(2 * mib) != first);
  CHECK(device->allocate(mib / 2) != first);
  CHECK(device->allocate(mib + 5000) == first);
  CHECK(device->allocate(mib + 5000) != first);
  CHECK(gpu.calls("cuMemAlloc_v2", "hipMalloc") == 4);
}

TEST_CASE("the pool keeps at most a quarter of the device") {
  const Double gpu(GENERATE(platforms()), {.device_bytes = 64 * mib});
  const auto device = gpu.open();
  std::vector<void*> blocks(10);
  std::ranges::generate(blocks, [&] { return device->allocate(4 * mib); });
  blocks.push_back(device->allocate(20 * mib));
  for (void* block : blocks) {
    device->release(block);
  }
  CHECK(gpu.gained("memory") == 4);
}

TEST_CASE("the pool is given back before memory is said to be short") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform, {.device_bytes = 65 * mib, .module_bytes = 60 * mib});
  const auto device = gpu.open();
  device->release(device->allocate(8 * mib));
  void* all = device->allocate(65 * mib); // less than its size class
  CHECK(all != nullptr);
  CHECK(device->allocate(1) == nullptr);
  CHECK_THROWS_WITH(device->load(image_for(platform)), says("too little memory"));
  device->release(all);

  device->release(device->allocate(8 * mib));
  CHECK(device->load(image_for(platform)) != nullptr);
  CHECK(device->allocate(UINT64_MAX) == nullptr);
  CHECK(makes_round_trip(*device, {1, 2}, nullptr));
}

TEST_CASE("any thread may call, and keeps the context that it had", "[threads]") {
  const Double gpu(GENERATE(platforms()));
  auto device = gpu.open();
  const auto work = [&](std::uint32_t thread) {
    void* stream = thread % 2 == 0 ? gpu->make_stream() : nullptr;
    if (thread >= 4) {
      gpu->set_current_device(1);
    }
    bool right = true;
    for (std::uint32_t turn = 0; turn < 50; ++turn) {
      right &= makes_round_trip(*device, counting(4096, (thread << 24) + turn), stream);
    }
    if (stream != nullptr) {
      gpu->destroy(stream);
    }
    const int at_first = gpu.library().platform() == Platform::Cuda ? -1 : 0;
    return right && gpu->current_device() == (thread >= 4 ? 1 : at_first);
  };
  std::vector<std::future<bool>> threads(8);
  for (std::uint32_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::async(std::launch::async, work, thread);
  }
  for (auto& thread : threads) {
    CHECK(thread.get());
  }
  device.reset();
  CHECK(!gpu.has_leaks());
}

/// Returns how many calls were made before the tearing down began.
std::size_t use_everything(const Double& gpu, const Words& words) {
  const auto device = gpu.open();
  const auto kernels = device->load(image_for(gpu.library().platform()));
  const auto event = device->make_event();
  const std::size_t bytes = 4 * words.size();
  void* memory = device->allocate(bytes);
  device->holds(memory);
  device->clear(memory, bytes, nullptr);
  device->copy_in(memory, words.data(), bytes, nullptr);
  device->launch({kernels->find("scale"), 1, 1, nullptr}, nullptr);
  event->record(nullptr);
  event->hold(nullptr);
  fetch(*device, memory, bytes);
  event->wait();
  device->wait(nullptr);
  device->wait_for_all();
  device->release(memory);
  return gpu->record().calls.size();
}

TEST_CASE("whichever call fails, the error names it and nothing leaks") {
  const Platform platform = GENERATE(platforms());
  const Words words = counting(chunk + 4);
  const auto rehearse = [&] {
    const Double gpu(platform);
    gpu->set_current_device(1);
    const std::size_t working = use_everything(gpu, words);
    return std::pair(working, gpu->record().calls);
  };
  const auto [working, calls] = rehearse();
  REQUIRE(working > 50);
  for (std::size_t n = 0; n < calls.size(); ++n) {
    const std::string call = calls[n];
    CAPTURE(n, call);
    const Double gpu(platform, {.failing_call = static_cast<int>(n + 1)});
    gpu->set_current_device(1);
    if (n < working) {
      CHECK_THROWS_WITH(use_everything(gpu, words), says(call + " failed: a planted failure"));
      CHECK(!gpu.has_leaks());
    } else { // what the driver will not take back stays with it
      CHECK_NOTHROW(use_everything(gpu, words));
    }
  }
}

TEST_CASE("what outlives the driver at exit does not call it") {
  const Platform platform = GENERATE(platforms());
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    static std::shared_ptr<Device> device; // made before the driver starts, so destroyed after
    static std::unique_ptr<Kernels> kernels;
    const Double gpu(platform);
    device = gpu.open();
    kernels = device->load(image_for(platform));
    std::exit(makes_round_trip(*device, {1, 2}, nullptr) ? 0 : 1);
  }
  int status = -1;
  REQUIRE(::waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

TEST_CASE("the doubles notice each breach") {
  const Platform platform = GENERATE(platforms());
  const Double gpu(platform);
  const DriverEntries raw{gpu.library()};
  const auto last_breach = [&] {
    const Record record = gpu->record();
    return record.breaches.empty() ? "" : record.breaches.back();
  };
  void* memory = nullptr;
  raw.allocate.call(&memory, 8);
  CHECK_THAT(last_breach(), says("not initialised"));
  const auto device = gpu.open();
  gpu->set_current_device(1);
  raw.allocate.call(&memory, 8);
  CHECK_THAT(last_breach(), says("not current on this thread"));
  if (platform == Platform::Cuda) {
    Entry<Status()>(gpu.library().find("cuMemAlloc")).call();
    CHECK_THAT(last_breach(), says("superseded"));
  }

  memory = gpu->make_memory(Memory::Device, 8);
  CHECK_THROWS(device->clear(memory, 9, nullptr));
  CHECK_THAT(last_breach(), says("past an allocation's end"));
  device->clear(memory, 8, nullptr);
  gpu->destroy(memory);
  device->wait(nullptr);
  CHECK_THAT(last_breach(), says("freed while in use"));

  auto kernels = device->load(image_for(platform));
  void* kernel = kernels->find("scale");
  for (const auto& [blocks, threads] : {std::pair(0U, 1U), {1U, 1025U}, {1U << 31, 2U}}) {
    CHECK_THROWS_WITH(device->launch({kernel, blocks, threads, nullptr}, nullptr),
                      says("LaunchKernel failed: invalid argument"));
  }
  kernels.reset();
  CHECK_THROWS(device->launch({kernel, 1, 1, nullptr}, nullptr));
  CHECK_THAT(last_breach(), says("stale"));
  CHECK(gpu.has_leaks() == (platform == Platform::Cuda)); // the context that `device` retains
  gpu->forgive();
}

} // namespace
} // namespace weir::test::doubles
