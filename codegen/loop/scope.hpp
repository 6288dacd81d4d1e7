// What the names of a flattened graph stand for in the function being built.
#pragma once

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
  void bind(const std::string& name, Binding binding);
  /// Also notes the name if it belongs to the caller of the function being built.
  const Binding& use(const std::string& name);

  void enter_function() { captures_.emplace(); }
  /// The caller's names that the function used, in the order of their first use.
  std::vector<std::string> leave_function();

private:
  struct Entry {
    Binding binding;
    bool is_in_function;
  };

  std::map<std::string, Entry> entries_;
  std::optional<std::vector<std::string>> captures_;
};

} // namespace weir::codegen::loop
