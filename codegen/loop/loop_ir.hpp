// The loop IR: functions of loops over real scalars and vectors, with nothing left to decide.
//
// Names are already identifiers of the target language. A vector of truth values is a mask: signed
// integers that are 0 or -1.
//
// A module for a GPU has no vectors. Its `setup` and `run` stay on the host, and launch kernels;
// their arrays, the workspace included, are in device memory.
#pragma once

#include "ir/graph.hpp"

#include <array>

namespace weir::codegen::loop {

struct Type {
  ir::Type element = ir::Type::Int64;
  int lanes = 1;

  int bytes() const { return lanes * ir::bytes(element); }
  bool operator==(const Type&) const = default;
};

struct Value {
  enum class Kind : std::uint8_t {
    Constant,
    Variable,    // name
    Load,        // from the array `name`, at an offset; a vector's elements are adjacent
    Address,     // of a Load, as an int64; the element need not exist
    MaskedLoad,  // the lanes of a Load that a mask as wide has set, and zeros
    Operation,   // op; a Select's mask is as wide as its values, or a scalar
    Convert,     // as ir::cast, to anything but a bool
    Broadcast,   // one scalar to every lane
    Pack,        // one scalar for each lane
    Lane,        // lanes[0] of a vector
    Shuffle,     // these lanes of two vectors laid end to end; as many as the result has
    Any,         // whether a mask has a lane set
    Rarely,      // a bool, which is seldom true
    FirstWhere,  // the first lane of a vector that a mask as wide has set; there is one
    ComplexPart, // part lanes[0] of the C library's `op` of (re, im) operands
  };

  Kind kind;
  Type type;
  std::vector<Value> operands{};
  std::string name{};
  ir::Op op = ir::Op::Constant;
  ir::Scalar constant{};
  std::vector<int> lanes{};
  /// Of integer arithmetic: the result is known to fit, so it needs no care to wrap.
  bool fits = false;
};

/// In a Shuffle, stands for a lane whose value does not matter.
inline constexpr int any_lane = -1;

struct Statement;
using Body = std::vector<Statement>;

struct Declare {
  std::string name;
  Value value;
  bool is_const = false;
};

struct Assign {
  Value place; // a Variable or a Load
  Value value;
  /// For a vector: an int64 that says whether to bypass the caches.
  std::optional<Value> streams{};
};

/// Stores the lanes that a mask as wide has set. The other elements need not exist.
struct MaskedStore {
  Value place; // a Load
  Value value;
  Value mask;
};

/// Makes this thread's stores that bypassed the caches visible to the others.
struct Fence {};

/// The element need not exist.
struct Prefetch {
  Value element;
};

struct StackArray {
  std::string name;
  ir::Type element;
  std::int64_t count;
  bool is_zeroed;
};

/// An array in a slot of the workspace, which grows on demand and lasts between calls.
struct HeapArray {
  std::string name;
  ir::Type element;
  Value count; // a float64, which cannot overflow
  Value thread;
  int slot;
  int fault;
};

struct For {
  std::string index;
  Value begin;
  Value end;
  std::int64_t step;
  /// A remainder, which the compiler should not spend time on unrolling or vectorising.
  bool is_short;
  Body body;
  /// Has constant bounds, and the compiler must unroll it whole.
  bool is_unrolled = false;
};

struct While {
  Value condition;
  Body body;
};

struct If {
  Value condition;
  Body then;
  Body otherwise;
};

/// The label stands after the body.
struct Labelled {
  std::string label;
  Body body;
};

struct Goto {
  std::string label;
};

/// Records the fault, unless there is one already.
struct Fail {
  int fault;
  /// Whether it then leaves the function. A GPU thread with a barrier ahead of it must stay.
  bool leaves = true;
  /// The value and the size of an ir::Misfit, or nothing.
  std::vector<Value> misfit{};
};

/// Replaces `place` by `value` as one step. `value` knows the place's contents as `old`.
struct Atomic {
  Value place;
  std::string old;
  Value value;
  /// A variable that gets those contents.
  std::optional<Value> fetched{};
};

/// Runs the body while no other thread holds the lock that goes with `place`.
struct Locked {
  Value place;
  Body body;
};

/// Calls a function once for each of `threads` threads. If one of them fails, so does the caller.
struct Spawn {
  std::size_t function;
  Value threads;
};

/// Calls a function of the `Watcher` that codegen.hpp describes.
struct Tell {
  std::string_view event;
  std::vector<Value> values;
};

// On a CPU. Each function gathers what it pushes to a stream in an array of its own, its *outbox*.

/// An empty stream, in two slots of the workspace: one fills while the other's values are read.
struct OpenStream {
  std::string name;
  ir::Type element;
  Value thread;
  std::array<int, 2> slots;
  int fault;
};

/// Stores the lanes that a mask as wide has set side by side from `place` on, and adds their number
/// to `count`. It may overwrite a whole vector, and 32 bytes at least.
struct Compress {
  Value place;
  Value count;
  Value value;
  Value mask;
};

/// Adds the first `count` elements of an outbox to a stream, and sets `count` to 0. It may fail.
struct Flush {
  std::string stream;
  std::string outbox;
  Value count;
  /// At the end of a spawned function: its thread and their number. It waits for those before it.
  std::vector<Value> turn{};
};

/// Empties a stream, and declares the array of what it held and the number of those values.
struct Take {
  std::string stream;
  std::string items;
  std::string count;
  ir::Type element;
  int elements_per_value;
  /// Whether anything is pushed to the stream while that array is in use.
  bool is_refilled;
};

// On the host of a GPU.

/// Enqueues a kernel, unless `blocks` is less than 1.
struct Launch {
  std::size_t kernel;
  Value blocks;
};

/// Waits for the device, and copies an element. If a kernel has failed, so does the function.
struct Fetch {
  Value variable;
  Value element;
};

/// Empties one of the module's streams. Its memory lasts from call to call.
struct OpenDeviceStream {
  std::string name;
  int number;
  int value_bytes;
  int fault;
};

/// Waits for the device, and learns what each stream holds, as a Take must know. Grows those that
/// have overflowed, whose values are then lost. If a kernel has failed, so does the function.
struct Tally {
  Value overflowed;
};

// In a GPU's kernel.

/// Adds a value to a stream, or only counts it if that is full. A complex one has two parts.
struct Push {
  std::string stream;
  std::vector<Value> parts;
};

/// Names a stream of the block's own, which is empty after the next barrier.
struct OpenOutbox {
  std::string name;
  std::string values; // a shared array
  std::string counts; // another, of two uint64
  std::int64_t capacity;
};

/// Adds its values to a stream. It follows a barrier, and all threads of the block take part.
struct CloseOutbox {
  std::string outbox;
  std::string stream;
  ir::Type element;
  int elements_per_value;
};

/// In the block's shared memory, aligned for the widest access.
struct SharedArray {
  std::string name;
  ir::Type element;
  std::int64_t count;
};

/// Waits for all threads of the block. If `leave` holds in any of them, all leave the kernel.
struct Barrier {
  std::optional<Value> leave{};
};

/// Gives `to` the value of `from` in the lane whose number is this one's xor `distance`. Every lane
/// of the warp takes part.
struct Exchange {
  Value to;
  Value from;
  int distance;
};

/// Copies the whole of a thread's array from or to the elements that start at `first`, in one
/// access if that element is aligned for it. The array has 2, 4, 8 or 16 bytes.
struct WideMove {
  std::string array;
  Value first;
  bool loads;
};

/// The warp adds the product of matrices of 16 by 4 and 4 by 8 to its sums. Every lane takes part.
struct WarpProduct {
  std::vector<Value> sums; // this lane's 2 by 2
  std::vector<Value> left; // for both of its rows
  Value right;
};

struct Statement {
  std::variant<Declare, Assign, MaskedStore, Fence, Prefetch, StackArray, HeapArray, For, While, If,
               Labelled, Goto, Fail, Atomic, Locked, Spawn, Tell, OpenStream, Compress, Flush, Take,
               Launch, Fetch, OpenDeviceStream, Tally, Push, OpenOutbox, CloseOutbox, SharedArray,
               Barrier, Exchange, WideMove, WarpProduct>
      kind;
  /// The location of the node that it comes from.
  ir::Location origin{};
};

/// Calls `visit` on each of the statement's own bodies, which are const if it is.
void for_each_body(auto& statement, const auto& visit) {
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.body; }) {
          visit(kind.body);
        } else if constexpr (requires { kind.then; }) {
          visit(kind.then);
          visit(kind.otherwise);
        }
      },
      statement.kind);
}

struct Parameter {
  enum class Form : std::uint8_t { Value, Reference, Array, ConstArray, Stream };

  std::string name;
  ir::Type type;
  Form form = Form::Value;
};

struct Function {
  std::string name;
  /// A spawned function's first is its thread; the others have the same names in its caller.
  std::vector<Parameter> parameters{};
  Body body{};
  bool can_fail = false;
};

/// Its grid and its blocks have one dimension.
struct Kernel {
  /// The parameters are values, arrays and streams, and have the same names on the host.
  Function function;
  int threads;
};

struct Fault {
  std::string message;
  ir::Location location{};
  bool has_misfit = false;
};

/// One argument of the exported function.
struct Argument {
  std::string name; // as the user knows it
  ir::Type type;    // as the user passes it: perhaps complex
  Parameter::Form form;
  bool is_scalar_result = false;
};

struct Module {
  std::vector<Argument> arguments{};
  std::vector<std::string> sizes{};
  /// Callees come first.
  std::vector<Function> spawned{};
  std::vector<Kernel> kernels{};
  /// Takes the sizes.
  Function setup{};
  /// Takes the arguments, a complex scalar as two reals, and then the sizes.
  Function run{};
  /// A fault's code is its position here, from 1.
  std::vector<Fault> faults{};
  int slots = 0;
  int device_streams = 0;
};

/// The variable that every function may read for the number of threads it can spawn.
inline constexpr std::string_view max_threads = "workspace.threads";
/// The variables that every kernel may read. The first three are int64; the last is a bool that
/// says whether any thread of any kernel has failed in this call.
inline constexpr std::string_view thread_index = "(i64)threadIdx.x";
inline constexpr std::string_view block_index = "(i64)blockIdx.x";
inline constexpr std::string_view block_count = "(i64)gridDim.x";
inline constexpr std::string_view has_failed = "has_failed(status)";

/// The first fault of every module, and the second of one for a GPU.
inline constexpr int no_memory_for_state = 1;
inline constexpr int device_failed = 2;

} // namespace weir::codegen::loop
