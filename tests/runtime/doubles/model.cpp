#include "tests/runtime/doubles/model.hpp"

#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace weir::test::doubles {
namespace {

std::byte* map_pages(std::size_t bytes, int protection) {
  void* pages =
      ::mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, code::out_of_memory, "the double itself is out of memory");
  return static_cast<std::byte*>(pages);
}

template <typename Table>
auto& live(Table& table, void* handle) {
  require(table.contains(handle), code::invalid_handle, "a handle is stale or of the wrong kind");
  return table.at(handle);
}

} // namespace

void require(bool condition, int code, const char* breach) {
  if (!condition) {
    throw Refusal{code, breach};
  }
}

const char* error_text(int code) {
  static const std::map<int, const char*> texts{{code::invalid_value, "invalid argument"},
                                                {code::out_of_memory, "out of memory"},
                                                {code::no_device, "no capable device is detected"},
                                                {code::no_binary_for_gpu, "no kernel image"},
                                                {code::invalid_handle, "invalid resource handle"},
                                                {code::not_found, "named symbol not found"},
                                                {code::unknown, "a planted failure"}};
  return texts.contains(code) ? texts.at(code) : nullptr;
}

Model& model() {
  static Model& only = *new Model;
  return only;
}

Control* weir_double_control() {
  return &model();
}

std::vector<int>& Model::contexts() {
  // A plain pointer is not destroyed before the exit handlers run.
  thread_local std::vector<int>* stack = [] {
    static auto& stacks = *new std::deque<std::vector<int>>;
    return &stacks.emplace_back(); // every caller holds the model's lock
  }();
  return *stack;
}

int Model::call(const char* name, Needs needs, const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  if (shut_down_) {
    std::abort();
  }
  record_.calls.emplace_back(name);
  try {
    require(initialised_ || needs == Needs::Nothing, code::not_initialised, "not initialised");
    require(needs != Needs::Context || (!contexts().empty() && contexts().back() == 0),
            code::invalid_context, "the first device is not current on this thread");
    if (std::ssize(record_.calls) == settings_.failing_call) {
      return code::unknown;
    }
    work();
    return 0;
  } catch (const Refusal& refusal) {
    if (!refusal.breach.empty()) {
      record_.breaches.push_back(name + (": " + refusal.breach));
    }
    return refusal.code;
  }
}

void Model::init(unsigned flags) {
  require(flags == 0, code::invalid_value, "the flags must be 0");
  if (settings_.devices == 0) {
    throw Refusal{code::no_device};
  }
  if (!initialised_) {
    std::atexit([] { model().shut_down_ = true; });
  }
  initialised_ = true;
}

void* Model::new_handle() {
  return &handles_.emplace_back();
}

void Model::take_device_memory(std::size_t bytes) {
  if (bytes > settings_.device_bytes || used_bytes_ + bytes > settings_.device_bytes) {
    throw Refusal{code::out_of_memory};
  }
  used_bytes_ += bytes;
}

void* Model::allocate(Memory kind, std::size_t bytes) {
  require(bytes > 0, code::invalid_value, "an allocation of no bytes");
  take_device_memory(kind == Memory::Device ? bytes : 0);
  std::byte* content = map_pages(bytes, PROT_READ | PROT_WRITE);
  std::byte* address = kind == Memory::Device ? map_pages(bytes, PROT_NONE) : content;
  allocations_[address] = {kind, bytes, content};
  return address;
}

void Model::free(Memory kind, void* memory) {
  const auto found = allocations_.find(static_cast<std::byte*>(memory));
  require(found != allocations_.end() && found->second.kind == kind, code::invalid_value,
          "no such allocation");
  ::munmap(found->second.content, found->second.bytes);
  if (kind == Memory::Device) {
    ::munmap(memory, found->second.bytes);
    used_bytes_ -= found->second.bytes;
  }
  allocations_.erase(found);
}

auto Model::allocation_at(const void* address) -> std::map<std::byte*, Allocation>::iterator {
  return std::ranges::find_if(allocations_, [&](const auto& each) {
    return std::less_equal<const void*>()(each.first, address) &&
           std::less<const void*>()(address, each.first + each.second.bytes);
  });
}

std::optional<Memory> Model::kind_of(const void* address) {
  const auto found = allocation_at(address);
  return found != allocations_.end() ? std::optional(found->second.kind) : std::nullopt;
}

std::byte* Model::content(const void* address, Memory kind, std::size_t bytes) {
  require(kind_of(address) == kind, code::invalid_value,
          kind == Memory::Pinned ? "the host's memory is not pinned" : "not device memory");
  const auto& [start, allocation] = *allocation_at(address);
  const std::size_t offset = static_cast<const std::byte*>(address) - start;
  require(bytes <= allocation.bytes - offset, code::invalid_value, "past an allocation's end");
  return allocation.content + offset;
}

// Each operation is checked when it is enqueued, and again when it runs.

void Model::copy(void* to, Memory to_kind, const void* from, Memory from_kind, std::size_t bytes,
                 void* stream) {
  content(to, to_kind, bytes);
  content(from, from_kind, bytes);
  enqueue(stream, [=, this] {
    std::memcpy(content(to, to_kind, bytes), content(from, from_kind, bytes), bytes);
  });
}

void Model::fill(void* memory, unsigned char value, std::size_t bytes, void* stream) {
  content(memory, Memory::Device, bytes);
  enqueue(stream, [=, this] { std::memset(content(memory, Memory::Device, bytes), value, bytes); });
}

void* Model::load_module(const void* image, int elf_machine) {
  Elf64_Ehdr header{};
  require(std::memcmp(image, ELFMAG, SELFMAG) == 0, code::invalid_value, "not an ELF file");
  std::memcpy(&header, image, sizeof header);
  if (header.e_machine != elf_machine || !settings_.accepts_modules) {
    throw Refusal{code::no_binary_for_gpu};
  }
  take_device_memory(settings_.module_bytes);
  void* module = new_handle();
  modules_[module] = {{static_cast<const char*>(image), header.e_shoff}, settings_.module_bytes};
  return module;
}

void Model::unload_module(void* module) {
  used_bytes_ -= live(modules_, module).bytes;
  modules_.erase(module);
  std::erase_if(kernels_, [&](const auto& each) { return each.second.module == module; });
}

void* Model::find_kernel(void* module, const char* name) {
  if (live(modules_, module).image.find(name + std::string(1, '\0')) == std::string::npos) {
    throw Refusal{code::not_found};
  }
  void* kernel = new_handle();
  kernels_[kernel] = {module, name};
  return kernel;
}

void Model::launch(void* kernel, Launched launched) {
  launched.kernel = live(kernels_, kernel).name;
  require(launched.blocks >= 1 && launched.threads >= 1 && launched.threads <= 1024,
          code::invalid_value, "a launch past the limits");
  enqueue(launched.stream, [=, this] {
    live(kernels_, kernel);
    record_.launches.push_back(launched);
  });
}

Model::Point Model::end_of(void* stream) {
  const std::shared_ptr<Stream>& found = live(streams_, stream);
  return {found, found->done + found->pending.size()};
}

void Model::enqueue(void* stream, std::function<void()> operation) {
  live(streams_, stream)->pending.push_back(std::move(operation));
}

void Model::advance(const Point& point) {
  Stream& stream = *point.stream;
  while (stream.done < point.count) {
    const std::function<void()> operation = std::move(stream.pending.front());
    stream.pending.pop_front();
    ++stream.done;
    try {
      operation();
    } catch (const Refusal& refusal) {
      record_.breaches.push_back("freed while in use: " + refusal.breach);
    }
  }
}

void* Model::create_event() {
  return events_.try_emplace(new_handle()).first->first;
}

void Model::destroy_event(void* event) {
  live(events_, event);
  events_.erase(event);
}

void Model::record_event(void* event, void* stream) {
  live(events_, event) = end_of(stream);
}

void Model::query_event(void* event) {
  if (const Point& point = live(events_, event); point.stream->done < point.count) {
    throw Refusal{code::not_ready};
  }
}

void Model::wait_for_event(void* event) {
  advance(live(events_, event));
}

void Model::hold_stream(void* stream, void* event) {
  enqueue(stream, [this, point = live(events_, event)] { advance(point); });
}

void Model::wait_for_stream(void* stream) {
  advance(end_of(stream));
}

void Model::wait_for_all() {
  for (const auto& [handle, stream] : streams_) {
    wait_for_stream(handle);
  }
}

void Model::reset(const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
  record_ = {};
  initialised_ = false;
  contexts().clear();
}

void Model::change(const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
}

Record Model::record() {
  const std::scoped_lock lock(mutex_);
  return record_;
}

Census Model::census() {
  const std::scoped_lock lock(mutex_);
  Census counts{{"memory", 0},
                {"pinned", 0},
                {"module", static_cast<int>(modules_.size())},
                {"event", static_cast<int>(events_.size())},
                {"stream", static_cast<int>(streams_.size())},
                {"context", retained}};
  for (const auto& [address, allocation] : allocations_) {
    ++counts[allocation.kind == Memory::Pinned ? "pinned" : "memory"];
  }
  return counts;
}

void Model::forgive() {
  const std::scoped_lock lock(mutex_);
  record_.breaches.clear();
}

void Model::finish_work() {
  const std::scoped_lock lock(mutex_);
  wait_for_all();
}

void* Model::make_stream() {
  const std::scoped_lock lock(mutex_);
  return streams_.emplace(new_handle(), std::make_shared<Stream>()).first->first;
}

void* Model::make_memory(Memory kind, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  return allocate(kind, bytes);
}

void Model::destroy(void* stream_or_memory) {
  const std::scoped_lock lock(mutex_);
  if (const std::optional<Memory> kind = kind_of(stream_or_memory)) {
    free(*kind, stream_or_memory);
  } else {
    wait_for_stream(stream_or_memory);
    streams_.erase(stream_or_memory);
  }
}

int Model::current_device() {
  const std::scoped_lock lock(mutex_);
  return contexts().empty() ? -1 : contexts().back();
}

void Model::set_current_device(int device) {
  const std::scoped_lock lock(mutex_);
  contexts() = {device};
}

} // namespace weir::test::doubles
