// The table of what NumPy, math, cmath, weir and Python's builtins offer to a kernel.
#pragma once

#include "frontend/library/arguments.hpp"

#include <set>

namespace weir::frontend {

/// Calls any value that can be called.
using Invoke = std::function<Value(const Value&, Arguments)>;

/// A call of a library function. An argument that was left out is None.
struct Call {
  Builder& builder;
  std::vector<Value> arguments;
  Invoke invoke;
  /// The positions at which the caller wrote None, which is not every parameter's default.
  std::set<std::size_t> written_none{};

  bool has(std::size_t i) const { return arguments.at(i).as<None>() == nullptr; }
  Tensor tensor(std::size_t i) const { return as_tensor(builder, arguments.at(i)); }
  std::vector<Tensor> tensors() const;
  std::optional<Type> type(std::size_t i) const;
  bool flag(std::size_t i) const;
  /// The axes that an integer or a tuple names, in its order.
  std::vector<std::size_t> axes(std::size_t i, std::size_t rank) const;
  /// The same, for an integer alone.
  std::size_t axis(std::size_t i, std::size_t rank) const;
  /// A string, or `absent`.
  std::string text(std::size_t i, const std::string& absent = {}) const;
  /// Calls another of NumPy's functions.
  Outcome numpy(const std::string& name, Arguments given) const;
};

class Library {
public:
  using Body = std::function<Outcome(const Call&)>;

  struct Function {
    std::vector<ir::syntax::Parameter> parameters;
    Body body;
    /// It also takes `dtype` and `where`, and has the methods under "numpy.ufunc".
    bool is_ufunc = false;
  };

  /// `signature` lists the parameters. `name?` is optional, `name...` takes all other positional
  /// arguments, and those after `*` are keywords.
  void add(const std::string& path, std::string_view signature, Body body);
  void add(const std::string& path, Function function);
  void add(const std::string& path, Value constant);
  void add_ufunc(const std::string& name, int arity, Body body);
  void alias(const std::string& path, const std::string& original);

  const Function* function(const std::string& path) const;
  /// A constant, or the Member for a function or a module.
  std::optional<Value> find(const std::string& path) const;

private:
  std::map<std::string, std::variant<Value, Function>> entries_;
};

/// The functions that are written in C++.
const Library& library();
/// Those, the prelude's, and the methods of ufuncs: a constant, or the Member that the path names.
std::optional<Value> find_member(const std::string& path);

Outcome call_library(Builder& builder, const std::string& path, Arguments arguments,
                     const Invoke& invoke);
/// `float32(x)`, `int(x)`.
Value call_type(Builder& builder, const DataType& type, const Arguments& arguments);
/// "float32", "float" or "f4".
Value type_named(const Builder& builder, const std::string& name);
/// `value.name`.
Value attribute(Builder& builder, const Value& value, const std::string& name);
/// What a path of modules stands for. Refuses what the library lacks.
Value member(const Builder& builder, const std::string& path);

// Each file of functions adds its own.

void add_types(Library& library);
void add_elementwise(Library& library);
void add_math(Library& library);
void add_creation(Library& library);
void add_shapes(Library& library);
void add_joining(Library& library);
void add_reductions(Library& library);
void add_products(Library& library);
void add_ufunc_methods(Library& library);
void add_fft(Library& library);
void add_builtins(Library& library);
void add_iterators(Library& library);
void add_streams(Library& library);
void add_atomics(Library& library);

} // namespace weir::frontend
