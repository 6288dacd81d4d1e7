#include "driver/device_queue.hpp"

#include <utility>

namespace weir::driver {

/// No exception may pass through generated code.
template <auto Member, class... Arguments>
bool DeviceQueue::guarded(void* self, Arguments... arguments) noexcept {
  auto* queue = static_cast<DeviceQueue*>(self);
  try {
    (queue->*Member)(arguments...);
    return true;
  } catch (...) {
    queue->failure_ = queue->failure_ ? queue->failure_ : std::current_exception();
    return false;
  }
}

DeviceQueue::DeviceQueue(std::shared_ptr<Device> device,
                         std::shared_ptr<const runtime::gpu::Kernels> kernels)
    : device_(std::move(device)), kernels_(std::move(kernels)),
      calls_{this,
             guarded<&DeviceQueue::allocate>,
             [](void* self, void* memory) { guarded<&DeviceQueue::retire>(self, memory); },
             guarded<&DeviceQueue::clear>,
             guarded<&DeviceQueue::fetch>,
             guarded<&DeviceQueue::launch>},
      end_of_work_(device_->make_event()) {}

DeviceQueue::~DeviceQueue() {
  finish();
}

void DeviceQueue::submit(Stream stream, const std::function<void()>& enqueue) {
  if (is_busy_ && (stream != stream_ || std::this_thread::get_id() != thread_)) {
    end_of_work_->hold(stream);
  }
  stream_ = stream;
  thread_ = std::this_thread::get_id();
  failure_ = nullptr;
  try {
    enqueue();
    end_of_work_->record(stream);
    is_busy_ = true;
  } catch (...) {
    ignoring_failure([&] { wait(); });
    std::rethrow_exception(failure_ ? failure_ : std::current_exception());
  }
}

void DeviceQueue::finish() noexcept {
  // The stream itself may be gone by now.
  if (std::exchange(is_busy_, false)) {
    ignoring_failure([&] { end_of_work_->wait(); });
  }
  release_retired();
}

void DeviceQueue::allocate(void** memory, std::uint64_t bytes) {
  *memory = device_->allocate(bytes);
  if (*memory == nullptr && !retired_.empty()) {
    wait();
    *memory = device_->allocate(bytes);
  }
}

void DeviceQueue::retire(void* memory) {
  if (memory != nullptr) {
    retired_.push_back(memory);
  }
}

void DeviceQueue::clear(void* memory, std::uint64_t bytes) {
  device_->clear(memory, bytes, stream_);
}

void DeviceQueue::fetch(void* to, const void* from, std::uint64_t bytes) {
  device_->copy_out(to, from, bytes, stream_);
  release_retired();
}

void DeviceQueue::launch(int kernel, const char* name, std::uint32_t blocks, std::uint32_t threads,
                         void** arguments) {
  const auto number = static_cast<std::size_t>(kernel);
  handles_.resize(std::max(handles_.size(), number + 1));
  if (handles_[number] == nullptr) {
    handles_[number] = kernels_->find(name);
  }
  device_->launch({handles_[number], blocks, threads, arguments}, stream_);
}

void DeviceQueue::wait() {
  device_->wait(stream_);
  release_retired();
}

void DeviceQueue::release_retired() noexcept {
  for (void* memory : retired_) {
    device_->release(memory);
  }
  retired_.clear();
}

} // namespace weir::driver
