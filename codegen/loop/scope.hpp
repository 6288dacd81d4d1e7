// What the names of a flattened graph stand for in the function being built.
#pragma once

#include "codegen/loop/identifiers.hpp"
#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::loop {

struct Binding {
  Parameter variable;
  /// More than 1 for a scalar that differs between the lanes of a vector loop.
  int lanes = 1;
  /// An int64 far from overflow, like a size or an index.
  bool is_small = false;
  /// An array of whole pairs, like one of interleaved complex numbers.
  bool holds_pairs = false;
};

class Scope {
public:
  std::string fresh(std::string_view name) { return identifiers_.fresh(name); }

  /// Binds a name in the innermost open body.
  void bind(const std::string& name, Binding binding);
  /// Also notes the name if it belongs to the caller of the function being built.
  const Binding& use(const std::string& name);

  void open(Body& body) { levels_.push_back({&body, {}}); }
  void close() { levels_.pop_back(); }
  void open_spawned(Body& body);
  /// The caller's names that the function used, in the order of their first use.
  std::vector<std::string> close_spawned();

  /// Whether the expression is pure, and could be computed before the innermost open body.
  bool is_outer(const ir::Expr& expr) const;
  /// A variable for such an expression, declared once, as far out as it can be.
  std::string hoist(const ir::Expr& expr, std::string_view name,
                    const std::function<Value()>& value);

private:
  struct Entry {
    Binding binding;
    std::size_t depth;
  };
  struct Level {
    Body* body;
    std::map<ir::Expr, std::string> hoisted;
  };

  /// The number of bodies that must be open for the expression to have a value.
  std::size_t depth_of(const ir::Expr& expr) const;

  Identifiers identifiers_;
  std::map<std::string, Entry> entries_;
  std::vector<Level> levels_;
  /// That of the body of the function being built.
  std::size_t function_depth_ = 1;
  std::vector<std::string> captures_;
};

} // namespace weir::codegen::loop
