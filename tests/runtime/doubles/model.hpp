// What the CUDA and HIP doubles share: a device that refuses whatever the documents forbid, and
// does enqueued work as late as they allow.
#pragma once

#include "tests/runtime/doubles/control.hpp"

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

namespace weir::test::doubles {

/// Thrown inside a call, which returns the code. With a text it is also a breach.
struct Refusal {
  int code;
  std::string breach{};
};

namespace code {
constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int not_initialised = 3;
constexpr int no_device = 100;
constexpr int invalid_context = 201;
constexpr int no_binary_for_gpu = 209;
constexpr int invalid_handle = 400;
constexpr int not_found = 500;
constexpr int not_ready = 600;
constexpr int unknown = 999;
} // namespace code

void require(bool condition, int code, const char* breach);

inline void require_device(int device) {
  require(device == 0, code::invalid_value, "not the first device");
}

/// Null for a code that the doubles never return.
const char* error_text(int code);

enum class Needs : std::uint8_t { Nothing, Init, Context };

class Model final : public Control {
public:
  /// Runs one call of the library, and returns its code.
  int call(const char* name, Needs needs, const std::function<void()>& work);

  const Settings& settings() const { return settings_; }
  /// The devices whose contexts this thread has made current, the latest last.
  static std::vector<int>& contexts();
  int retained = 0; // references to the primary context

  void init(unsigned flags);
  void* allocate(Memory kind, std::size_t bytes);
  void free(Memory kind, void* memory);
  std::optional<Memory> kind_of(const void* address);
  void copy(void* to, Memory to_kind, const void* from, Memory from_kind, std::size_t bytes,
            void* stream);
  void fill(void* memory, unsigned char value, std::size_t bytes, void* stream);

  void* load_module(const void* image, int elf_machine);
  void unload_module(void* module);
  void* find_kernel(void* module, const char* name);
  void launch(void* kernel, Launched launched);

  void* create_event();
  void destroy_event(void* event);
  void record_event(void* event, void* stream);
  void query_event(void* event);
  void wait_for_event(void* event);
  void hold_stream(void* stream, void* event);
  void wait_for_stream(void* stream);
  void wait_for_all();

  void reset(const Settings& settings) override;
  void change(const Settings& settings) override;
  Record record() override;
  Census census() override;
  void forgive() override;
  void finish_work() override;
  void* make_stream() override;
  void* make_memory(Memory kind, std::size_t bytes) override;
  void destroy(void* stream_or_memory) override;
  int current_device() override;
  void set_current_device(int device) override;

private:
  struct Allocation {
    Memory kind;
    std::size_t bytes;
    std::byte* content; // elsewhere than the address, if the host may not touch it
  };
  struct Stream {
    std::deque<std::function<void()>> pending;
    std::size_t done = 0;
  };
  /// A stream, and a count of its operations.
  struct Point {
    std::shared_ptr<Stream> stream = std::make_shared<Stream>();
    std::size_t count = 0;
  };
  struct Module {
    std::string image;
    std::size_t bytes;
  };
  struct Kernel {
    void* module;
    std::string name;
  };

  void* new_handle();
  void take_device_memory(std::size_t bytes);
  std::map<std::byte*, Allocation>::iterator allocation_at(const void* address);
  std::byte* content(const void* address, Memory kind, std::size_t bytes);
  Point end_of(void* stream);
  void enqueue(void* stream, std::function<void()> operation);
  void advance(const Point& point);

  std::mutex mutex_;
  Settings settings_;
  Record record_;
  bool initialised_ = false;
  bool shut_down_ = false;
  std::size_t used_bytes_ = 0;
  std::deque<char> handles_; // never reused, so that a stale one shows
  std::map<std::byte*, Allocation> allocations_;
  std::map<void*, std::shared_ptr<Stream>> streams_{{nullptr, std::make_shared<Stream>()}};
  std::map<void*, Point> events_;
  std::map<void*, Module> modules_;
  std::map<void*, Kernel> kernels_;
};

Model& model();

/// The body of an entry point that one expression can serve. It is a macro for the sake of the
/// name.
#define CALL(needs, ...) model().call(__func__, Needs::needs, [&] { __VA_ARGS__; })

} // namespace weir::test::doubles
