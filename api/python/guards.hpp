// All that a compiled kernel assumes about a call and about the Python around it.
//
// The guards are a straight line of steps, each of which fetches an object or tests one. For
// `def f(x): return k * x` they are:
//
//     0 = f;  0 has this code;  1 = argument 0;  1 is a dense float64 vector;
//     2 = the global k of 0;  2 equals 3.0
//
// So one pass both shows that the kernel is not stale and finds the arrays to give it.
#pragma once

#include "api/python/operand.hpp"

#include <vector>

namespace weir::python {

using frontend::host::Handle;

struct Fetch {
  enum class From : std::uint8_t {
    Argument,  // at `index`
    Constant,  // `key` itself
    Item,      // owner[index], of a tuple or a list
    Entry,     // owner[key], of a dictionary
    Attribute, // owner.key
    Global,    // the global `key` of the function `owner`
    Cell,      // its free variable at `index`
  };

  From from;
  Handle owner = 0;
  std::size_t index = 0;
  nb::object key{};
};

struct Test {
  enum class That : std::uint8_t {
    Equals,      // `key`, and has its type
    HasType,     // `key`
    HasLength,   // `index`, and is a tuple or a list
    HasCode,     // `key`, and is a function
    LacksGlobal, // `key`
    Is,          // the object with the handle `index`
    IsNot,       //
  };

  That that;
  Handle subject;
  std::size_t index = 0;
  nb::object key{};
};

/// Reads the next operand.
struct Read {
  Handle subject;
  /// None for an annotated parameter, whose kernel checks the type itself.
  std::optional<frontend::ArgumentType> type{};
  bool is_dense = true; // for one of those
};

using Guard = std::variant<Fetch, Test, Read>;

/// Null if there is no such object.
nb::object fetch(const Fetch& step, std::span<const nb::object> objects, const Call& call);

/// What the guards fetched and read in one call.
class Findings {
public:
  explicit Findings(std::span<const Guard> guards);

  /// Whether all of the guards that it was made for hold.
  bool gather(std::span<const Guard> guards, const Call& call);
  /// Lets go of every object.
  void clear();

  const driver::View& view(std::size_t operand) const { return operands_[operand].view(); }

private:
  bool holds(const Test& test) const;

  std::vector<nb::object> objects_;
  std::vector<Operand> operands_;
};

} // namespace weir::python
