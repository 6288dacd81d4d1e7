// The program graph: a tree of structured control flow with dataflow in its leaves.
//
// Programs are immutable values that share structure. Containers, symbols and labels have one
// namespace, and every name is declared once in a program. States, access nodes and edges are
// derived from the memlets, so nothing here can go stale.
#pragma once

#include "ir/expr.hpp"

#include <variant>

namespace weir::ir {

enum class ComplexLayout : std::uint8_t {
  Interleaved, // [..., 2]
  Planar,      // [2, ...]
  Split,       // two arrays
  Blocked,     // [..., n / W, 2, W] for W lanes; temporaries only
};

/// Where elements lie in memory. Only lowering applies it; everything else sees logical indices.
struct Layout {
  ComplexLayout complex = ComplexLayout::Interleaved;
  std::vector<int> order{}; // dimensions, outermost first; empty means C order
  std::int64_t pad = 0;     // unused elements after each innermost row
  bool strided = false;     // a parameter whose strides the caller passes

  bool operator==(const Layout&) const = default;
};

enum class Storage : std::uint8_t {
  Automatic, // the stack if the size is a small constant, else the heap
  Heap,
  Stack,    // needs a constant shape
  Register, // needs a constant shape; the tile loops that index it are unrolled
  Shared,   // needs a constant shape; a GPU block's shared memory, and elsewhere the stack
  /// Two copies in shared memory: the loop whose body declares it fills one for its next iteration
  /// while it reads the other. Only lowering makes the second copy.
  DoubleShared,
  /// A bag of values, empty at first, that grows as needed. It is a local with no shape, and only
  /// Push and Consume name it.
  Stream,
};

struct Container {
  std::string name;
  Type type = Type::Float64;
  std::vector<Expr> shape{}; // pure; empty for a scalar
  Storage storage = Storage::Automatic;
  Layout layout{};
  Location location{};
};

/// Write-conflict resolution: how an update combines with the element's value. It is associative
/// and commutative, so updates with the same resolution may run in any order.
struct Wcr {
  /// An expression of the symbols `a` and `b` alone, which have the element's type.
  Expr function;
  /// Set only by lowering, on the updates in which two threads may meet.
  bool contended = false;

  /// For Add, Mul, Min, Max, BitAnd, BitOr or BitXor.
  static Wcr of(Op op, Type type);
  /// That operation, unless this is a user's own function.
  std::optional<Op> op() const;
  /// A user's own function has none.
  std::optional<Expr> identity() const;
  Expr combine(const Expr& a, const Expr& b) const;

  bool operator==(const Wcr&) const = default;
};

struct Write {
  Expr target; // a Memlet
  Expr value;  // of the target's type
  std::optional<Wcr> wcr{};
};

struct Tasklet;
struct Loop;
struct If;
struct While;
struct Let;
struct Region;
struct Exit;
struct Check;
struct Library;
struct Push;
struct Consume;
struct Atomic;

/// What some nodes amount to, at any depth. Each node keeps its own, so that a step that changes
/// one corner of a program need not walk through the rest.
struct Census {
  std::uint16_t kinds = 0; // a bit for each alternative of Node::Kind
  bool has_dft = false;
  /// A Thread loop, or a local in shared memory.
  bool uses_gpu_block = false;
  /// The most nodes that lie one inside another, and the most Loops and Whiles that do.
  std::uint32_t levels = 0;
  std::uint32_t loop_levels = 0;
  /// Of all expressions and shapes, before any unrolling.
  std::size_t operations = 0;
};

class Node {
public:
  using Kind = std::variant<Tasklet, Loop, If, While, Let, Region, Exit, Check, Library, Push,
                            Consume, Atomic>;

  Node(Kind kind, Location where);

  const Kind& kind() const;
  const Location& location() const;
  /// Covers every name declared or used in the node, at any depth.
  NameFilter names() const;
  const Census& census() const;

  /// The node's contents if it is a T, else null.
  template <class T>
  const T* as() const;

private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

/// A sequence, and the containers that live, uninitialised at first, during one run of it.
struct Block {
  std::vector<Node> nodes{};
  std::vector<Container> locals{};

  Census census() const;
};

/// Evaluates every index and value, then makes its writes in order.
struct Tasklet {
  std::vector<Write> writes;
};

enum class Placement : std::uint8_t {
  Default, // parallel if it is an outermost map, and no loop in or around it is Parallel
  Sequential,
  Parallel, // over a CPU's threads, or over all the threads of a GPU's grid
  Block,    // an iteration for each block of a GPU's grid; on a CPU, Parallel
  Thread,   // over the threads of one GPU block; on a CPU, Sequential
};

/// Whether iterations may run at once on some target.
constexpr bool is_concurrent(Placement placement) {
  return placement != Placement::Default && placement != Placement::Sequential;
}

/// How a loop runs. Only a map may be parallel or vectorised.
struct LoopSchedule {
  static constexpr int native_width = 0; // as many lanes as the target has
  static constexpr int whole = 0;        // unroll every iteration

  Placement placement = Placement::Default;
  int width = 1;  // vector lanes, a power of two
  int unroll = 1; // iterations, or vectors of them, per pass
  /// Of a Thread loop: how many threads take its iterations, or vectors of them, in turn. With 0,
  /// lowering chooses.
  int threads = 0;

  bool operator==(const LoopSchedule&) const = default;
};

/// `for index in range(begin, end, step)`.
///
/// A map is a loop whose iterations may run in any order, or at once: no two touch one element,
/// unless both read it, update it with the same Wcr, or store the same constant, or one
/// is an Atomic. A map with several parameters is a nest of loops, the inner ones `joined`.
struct Loop {
  std::string index;
  Expr begin;            // pure
  Expr end;              // pure
  std::int64_t step = 1; // positive; a descending loop counts up, and its body subtracts
  bool is_map = false;
  bool joined = false; // has a meaning only in a map that is all of another map's body
  LoopSchedule schedule{};
  Block body{};
};

struct If {
  Expr condition;
  Block then{};
  Block otherwise{};
};

struct While {
  Expr condition;
  Block body{};
};

/// Names an int64 that comes from data, so that bounds and shapes can use it.
struct Let {
  std::string name;
  Expr value;
  Block body{};
};

/// A block that an Exit may leave. `break`, `continue` and `return` are all made of this pair.
struct Region {
  std::string label;
  Block body{};
};

/// Continues after the enclosing Region with this label. It never leaves a map.
struct Exit {
  std::string label;
};

/// A number that does not fit, such as an index, and the size that it had to fit. Both are int64.
struct Misfit {
  Expr value;
  Expr size;
};

/// Faults unless the condition holds. The call may run on, so later nodes cannot assume it.
struct Check {
  Expr condition;
  std::string message;
  /// What the fault reports after its message.
  std::optional<Misfit> misfit{};
};

/// An operation that loop steps see as a whole. It carries its definition in maps, which is what
/// analyses read, what Expand puts in its place, and what runs otherwise.
///
/// Copy is one perfect nest that stores an element. Reduce is one that stores the start values,
/// then one that updates them, with the reduced axes innermost. Dft has the form that dft.hpp
/// gives. None has locals of its own.
struct Library {
  enum class Kind : std::uint8_t { Copy, Reduce, Dft };
  Kind kind = Kind::Copy;
  Block definition{};
};

/// Adds a value to a stream. A stream keeps no order, so pushes may run in any.
struct Push {
  Expr stream; // a Memlet
  Expr value;  // of the stream's type
};

/// Takes all that a stream holds, and runs its body on those values. What the body pushes waits for
/// the next Consume, or the next round of this one. The body consumes only other streams.
///
/// The work on each value is an ordinary map in the body, so that every loop step serves it.
struct Consume {
  Expr stream; // a Memlet, declared inside any map around this node
  /// The body's names for the values, which it only reads, and for their number.
  std::string items;
  std::string count;
  /// Runs a round for as long as the stream holds anything, rather than exactly once.
  bool until_empty = false;
  Block body{};

  Container items_container() const;
};

/// `old = place`, and then `place = result()`, as one step. While a map with an Atomic runs, any of
/// its iterations may also read and write that container, an element at a time.
struct Atomic {
  enum class Operation : std::uint8_t {
    Add,
    Min,
    CompareAndSwap,
    Load, // made only by lowering
  };

  Operation operation = Operation::Add;
  Expr old;   // a Memlet of a scalar local that the other members do not mention
  Expr place; // a Memlet of the same real type
  Expr value;
  /// Of a CompareAndSwap.
  std::optional<Expr> expected{};

  /// What the place then holds, given what it held.
  Expr result(const Expr& before) const;
};

template <class T>
const T* Node::as() const {
  return std::get_if<T>(&kind());
}

struct Parameter {
  Container container;
  /// A scalar passed by value. Expressions name it by a Symbol rather than a Memlet.
  bool by_value = false;
};

/// A condition on the sizes and scalar parameters, checked before anything runs.
struct Requirement {
  Expr condition;
  std::string message;
  Location location{};
};

struct Program {
  std::string name;
  std::shared_ptr<const SourceFile> source{};
  std::vector<Parameter> parameters{};
  /// The body writes these, and the caller provides their memory.
  std::vector<Container> results{};
  bool returns_tuple = false;
  /// Non-negative int64 symbols, in the order of the generated signature.
  std::vector<std::string> sizes{};
  std::vector<Requirement> requirements{};
  /// Filled by `setup`, once per set of sizes, from the sizes alone. The body only reads them.
  std::vector<Container> constants{};
  Block setup{};
  Block body{};
  /// Whether any step has been applied.
  bool scheduled = false;
};

/// Combines lambdas into a visitor for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace weir::ir
