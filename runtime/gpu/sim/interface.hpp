// What the simulator and the code that it compiles know of each other.
#pragma once

#include <string_view>

/// Declares its argument, and keeps the text for the prelude.
#define WEIR_DECLARE_ON_BOTH_SIDES(...)                                                            \
  __VA_ARGS__                                                                                      \
  inline constexpr std::string_view interface_text = #__VA_ARGS__;

namespace weir::runtime::gpu::sim {

// clang-format off
WEIR_DECLARE_ON_BOTH_SIDES(

using Word = unsigned long long;

/// A call in the kernel text.
struct Site {
  const void* code;
  int line;
};

/// What the lanes of a warp do together.
struct Collective {
  const char* name;
  /// A bit for each lane that it waits for. With none, it is for those that happen to be there.
  Word needed;
  /// Gets each lane's operands, or null for one that is absent, and leaves the results among
  /// them. False if a result would come from an absent lane.
  bool (*combine)(void* const* lanes, int count);
};

/// The compiled code's one variable, filled in for each launch. A call that finds a fault does
/// not return.
struct Hooks {
  unsigned thread;
  unsigned block;
  unsigned threads;
  unsigned blocks;
  unsigned warp;
  void* self;
  /// These four come just before the access. A peek is a volatile load, an update an atomic.
  void (*load)(void* self, const void* address, Word bytes);
  void (*peek)(void* self, const void* address, Word bytes);
  void (*store)(void* self, const void* address, Word bytes);
  void (*update)(void* self, const void* address, Word bytes);
  /// These two make it, and return the old value.
  Word (*compare_and_swap)(void* self, void* address, Word bytes, Word expected, Word desired);
  Word (*exchange)(void* self, void* address, Word bytes, Word value);
  void (*fence)(void* self);
  bool (*barrier)(void* self, Site site, bool vote);
  void (*join_warp)(void* self, Site site, Collective collective, void* operands);
};

struct Parameter {
  unsigned bytes;
  unsigned alignment;
  bool is_pointer;
};

struct Entry {
  /// Runs one thread.
  void (*run)(void** arguments);
  const Parameter* parameters;
  unsigned parameter_count;
  unsigned launch_bound;
};

)
// clang-format on

} // namespace weir::runtime::gpu::sim

#undef WEIR_DECLARE_ON_BOTH_SIDES
