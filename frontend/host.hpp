// A live Python interpreter, as the front end sees it.
//
// The front end asks only for the objects that the kernel uses. Its program is right for as long
// as every answer would be the same, so a host that remembers the questions knows when it is stale.
#pragma once

#include "ir/diagnostic.hpp"
#include "ir/scalar.hpp"

#include <map>
#include <optional>
#include <variant>
#include <vector>

namespace weir::frontend {

/// What a call tells about the argument of a parameter that has no annotation.
struct ArgumentType {
  ir::Type type = ir::Type::Float64;
  /// A Python scalar, which takes the precision of what it meets.
  bool weak = false;
  bool is_array = false;
  /// For an array, whether each dimension is 1.
  std::vector<bool> unit_dimensions{};
  /// Its axes as they lie in memory, outermost first; empty means C order. The program's parameter
  /// has its axes in this order.
  std::vector<std::size_t> order{};
  /// Whether it has gaps even so.
  bool strided = false;
};

namespace host {

/// Stands for one of the host's objects.
using Handle = std::size_t;

/// An array or a number that each call passes, as the parameter of this name.
struct Input {
  std::string name;
  ArgumentType type;
};

struct Number {
  ir::Scalar value;
  bool weak = false;
};

struct String {
  std::string text;
};

/// A constant as a kernel would write it, in which free names are sizes: `None`, `float64[N + 1]`.
struct Spelled {
  std::string expression;
};

/// A module, function or type of the library, such as "numpy.sum".
struct Known {
  std::string path;
};

struct Tuple {
  std::vector<Handle> items;
  bool is_list = false;
};

struct Slice {
  Handle start;
  Handle stop;
  Handle step;
};

struct Function {
  /// Holds one `def`, perhaps within an `if`. Its decorators, annotations and defaults are not
  /// read: Python has evaluated those.
  ir::SourceFile source;
  /// By parameter, spelled.
  std::map<std::string, std::string> annotations{};
  /// Of a bound method.
  std::optional<Handle> self{};
};

/// A module, a class or an instance, of which only the attributes can be used.
struct Namespace {
  std::string name; // no other has it
};

/// An object that was met before, under another handle.
struct Same {
  Handle first;
};

/// It is an error to read it.
struct Unusable {
  std::string reason;
};

using Object = std::variant<Input, Number, String, Spelled, Known, Tuple, Slice, Function,
                            Namespace, Same, Unusable>;

/// What Python would return, with the program's results in order for its leaves.
struct Returned {
  enum class Kind : std::uint8_t { None, Array, NumPyScalar, PythonScalar, Tuple, List };

  Kind kind = Kind::None;
  std::vector<Returned> items{};
};

class Host {
public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  // An InputError from these needs no location.

  /// The answer lasts as long as the host.
  virtual const Object& describe(Handle object) = 0;
  /// What a name that is not the function's own stands for, unless it is one of Python's builtins.
  virtual std::optional<Handle> free_name(Handle function, const std::string& name) = 0;
  virtual Handle default_of(Handle function, const std::string& parameter) = 0;
  virtual Handle attribute(Handle owner, const std::string& name) = 0;
  virtual void note_returned(Returned returned) = 0;
};

} // namespace host
} // namespace weir::frontend
