// The objects of a live Python that a kernel has reached, as values.
#pragma once

#include "frontend/host.hpp"
#include "frontend/library/value.hpp"

namespace weir::frontend {

class Captured {
public:
  /// What only a translator can make a value of.
  struct Makers {
    std::function<Value(const std::string& name, const ArgumentType& type)> parameter;
    /// Of an expression whose free names are sizes.
    std::function<Value(const ir::syntax::Expression& expression)> constant;
  };

  Captured(host::Host* host, Builder& builder, Makers makers)
      : host_(host), builder_(&builder), makers_(std::move(makers)) {}

  Value value_of(host::Handle object);
  /// Of its `def`.
  const ir::Location& location_of(const ir::syntax::Function& function) const;

  bool owns(const ir::syntax::Function* function) const { return functions_.contains(function); }
  /// Whether the list may be one of the host's.
  bool holds(const Tuple& list) const;
  /// What a name that one of the host's functions does not bind stands for, if the host knows it.
  std::optional<Value> free_name(const ir::syntax::Function& function, const std::string& name);
  /// `owner.name`, if the owner is the host's.
  std::optional<Value> attribute(const Value& owner, const std::string& name);

private:
  struct Function {
    std::unique_ptr<ir::syntax::Function> syntax;
    host::Handle handle;
    ir::Location location;
    /// The names that stand in its defaults and annotations, and for a method's `self`.
    std::map<std::string, std::function<Value()>> bound{};
  };

  Value make(host::Handle handle, const host::Object& object);
  Value spelled(const std::string& expression);
  Value slice(const host::Slice& parts);
  Value closure(host::Handle handle, const host::Function& function);
  std::string path_of(host::Handle function, const std::set<std::string>& locals,
                      const ir::syntax::Expression& name);
  void bind_signature(Function& function, const host::Function& described);
  void close_names(Function& function, ir::syntax::Expression& annotation);

  host::Host* host_;
  Builder* builder_;
  Makers makers_;
  std::map<host::Handle, Value> values_;
  std::vector<Tuple> tuples_;
  std::map<std::string, host::Handle> namespaces_;
  std::map<const ir::syntax::Function*, Function> functions_;
};

} // namespace weir::frontend
