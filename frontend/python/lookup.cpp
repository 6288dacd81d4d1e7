// Finds what a name stands for: a variable, a size, a definition of the module, an object of the
// host, or the library's.
#include "frontend/library/library.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Makes the containers that the value reads into constants of the program.
Value as_constants(Builder& builder, const std::string& name, const Value& value) {
  return map_tensors(builder, settle(builder, value, users(name)), [&](const Tensor& tensor) {
    Shape used = tensor.shape;
    for (const std::string& container : containers_of(tensor.element)) {
      builder.add_constant(container);
      const Shape& own = builder.storage(container).container.shape;
      used.insert(used.end(), own.begin(), own.end());
    }
    ir::for_each(tensor.element,
                 [&](const Expr& part) { used.push_back(part.op() == Op::Symbol ? part : 0); });
    if (!std::ranges::all_of(used, Builder::is_known_to_caller)) {
      builder.fail("the shape of the constant {} must depend on sizes alone, not on data", name);
    }
    return tensor;
  });
}

bool can_change(const Value& value) {
  const auto* tensor = value.as<Tensor>();
  return value.as<Tuple>() != nullptr || (tensor != nullptr && !tensor->is_scalar());
}

Value usable(const Builder& builder, Value value) {
  if (const auto* unusable = value.as<Unusable>()) {
    builder.fail("{}", unusable->reason);
  }
  return value;
}

} // namespace

Translator::Frame* Translator::enclosing(const Frame& inner) {
  if (inner.enclosing == 0) {
    return nullptr;
  }
  const auto found = std::ranges::find(frames_, inner.enclosing, &Frame::scope);
  if (found == frames_.end()) {
    builder_.fail("{} is called after the function that defines it has returned",
                  inner.function->name);
  }
  return *found;
}

Value Translator::look_up(const std::string& name) {
  const syntax::Function* outermost = nullptr;
  for (const Frame* scope = &frame(); scope != nullptr; scope = enclosing(*scope)) {
    outermost = scope->function;
    if (const auto found = scope->variables.find(name); found != scope->variables.end()) {
      return read(name, found->second);
    }
    if (scope->liveness != nullptr && scope->liveness->is_local(name)) {
      builder_.fail("'{}' is read before it is assigned", name);
    }
    if (const auto found = scope->sizes.find(name); found != scope->sizes.end()) {
      return weak(found->second);
    }
  }
  if (!captured_.owns(outermost)) {
    return global(name);
  }
  const auto object = captured_.free_name(*outermost, name);
  return object ? usable(builder_, *object) : in_library(name);
}

Value Translator::read(const std::string& name, const Binding& binding) {
  // With no value, a later pass over the enclosing loop will know the type.
  Value value = usable(builder_, binding.value.value_or(weak(0)));
  const std::string message = fmt::format("'{}' is read before it is assigned", name);
  if (binding.assigned == ir::boolean(false)) {
    builder_.fail("{}", message);
  }
  builder_.check(binding.assigned, message);
  return value;
}

Value Translator::global(const std::string& name) {
  if (const Definition* definition = module_.find(name, frame().position)) {
    if (const auto* function = std::get_if<const syntax::Function*>(&definition->kind)) {
      return Closure{*function};
    }
    if (const auto* imported = std::get_if<Definition::Imported>(&definition->kind)) {
      return member(builder_, imported->path);
    }
    if (std::holds_alternative<Definition::Skipped>(definition->kind)) {
      builder_.fail("'{}' is defined at line {} by top-level code that is skipped; make it a plain "
                    "constant or a parameter",
                    name, definition->location.line);
    }
    Value value = constant(name, *definition);
    if (definition->changed_at != 0 && can_change(value)) {
      builder_.fail(
          "'{}' may be changed at line {} by top-level code that is skipped; compute it in "
          "one expression or in a function",
          name, definition->changed_at);
    }
    return value.as<SizeName>() != nullptr ? size(value.as<SizeName>()->name) : value;
  }
  return in_library(name);
}

Value Translator::in_library(const std::string& name) {
  const auto path = module_.library_path(name);
  if (builder_.has_size(name) || (free_name_ == FreeName::Size && !path)) {
    return size(name);
  }
  if (path) {
    return member(builder_, *path);
  }
  if (module_.is_script_name(name)) {
    builder_.fail("'{}' is defined only by top-level code that is skipped", name);
  }
  if (name == "print") {
    builder_.fail("print is not supported in a kernel; return the value instead");
  }
  builder_.fail("'{}' is not defined", name);
}

Value Translator::attribute(const Value& owner, const std::string& name) {
  if (name.starts_with("__") && !name.ends_with("__")) {
    builder_.fail("Python renames '{}' inside a class; give it one leading underscore", name);
  }
  const auto object = captured_.attribute(owner, name);
  return object ? usable(builder_, *object) : frontend::attribute(builder_, owner, name);
}

/// Of an expression that sees only sizes and the library.
Value Translator::closed_constant(const Expression& expression) {
  Frame empty{.position = 0, .sizes = frame().sizes};
  const Pushed scope(frames_, &empty);
  const Override in_shape(free_name_, FreeName::Size);
  return evaluate(expression);
}

Value Translator::constant(const std::string& name, const Definition& definition) {
  // In a callee's annotation, the sizes in a constant are the callee's own.
  const bool is_shared = unknowns_ == nullptr;
  if (const auto found = constants_.find(&definition); found != constants_.end() && is_shared) {
    return found->second;
  }
  const auto& source = std::get<Definition::Constant>(definition.kind);
  Frame top{.position = definition.position};
  const Pushed scope(frames_, &top);
  const Override here(builder_.where, definition.location);
  Value value;
  builder_.in_setup([&] {
    value = evaluate(*source.value, users(name));
    for (const auto& [index, count] : source.path) {
      if (value.as<Tuple>() == nullptr || as_items(value).size() != count) {
        builder_.fail("cannot unpack {} into {} names", describe(value), count);
      }
      value = as_items(value)[index];
    }
    value = as_constants(builder_, name, value);
  });
  if (is_shared) {
    constants_.emplace(&definition, value);
  }
  return value;
}

Value Translator::size(const std::string& name) {
  if (unknowns_ != nullptr) {
    return weak(
        unknowns_->try_emplace(name, ir::symbol(builder_.names.make({name}))).first->second);
  }
  const auto own = frame().sizes.find(name);
  return weak(own != frame().sizes.end() ? own->second : builder_.size(name));
}

} // namespace weir::frontend
