#include "frontend/python/captured.hpp"

#include "frontend/dace/scopes.hpp"
#include "frontend/library/library.hpp"
#include "frontend/python/module.hpp"
#include "ir/syntax/parser.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

void relocate(syntax::Expression& expression, const ir::Location& where) {
  expression.location = where;
  for (syntax::Expression& operand : expression.operands) {
    relocate(operand, where);
  }
}

syntax::Expression parse_at(const std::string& text, const ir::Location& where) {
  syntax::Expression tree = syntax::parse_expression({"<constant>", text});
  relocate(tree, where);
  return tree;
}

/// The host knows no locations, so its errors get that of the code that asked.
auto ask(const Builder& builder, const auto& question) {
  try {
    return question();
  } catch (const ir::InputError& error) {
    builder.fail("{}", error.message());
  }
}

/// A module whose only statement is the source's `def`.
syntax::Module parse_definition(const ir::SourceFile& source) {
  syntax::Module module = syntax::parse_module(source);
  if (auto* indented = std::get_if<syntax::If>(&module.body.at(0).kind)) {
    module.body = syntax::Suite(std::move(indented->branches.at(0).body));
  }
  auto* function = std::get_if<syntax::Function>(&module.body.at(0).kind);
  if (function == nullptr) {
    throw ir::InputError(module.body[0].location, "only a plain `def` is supported in a kernel");
  }
  function->decorators.clear();
  return module;
}

} // namespace

Value Captured::value_of(host::Handle object) {
  if (const auto known = values_.find(object); known != values_.end()) {
    return known->second;
  }
  const host::Object& described = *ask(*builder_, [&] { return &host_->describe(object); });
  Value value = make(object, described);
  // What a size stands for depends on the function that names it.
  if (!std::holds_alternative<host::Spelled>(described) &&
      !std::holds_alternative<host::Tuple>(described)) {
    values_.emplace(object, value);
  }
  return value;
}

Value Captured::make(host::Handle handle, const host::Object& object) {
  return std::visit(
      ir::Overloaded{
          [&](const host::Input& input) { return makers_.parameter(input.name, input.type); },
          [](const host::Number& number) -> Value {
            return Tensor{ir::constant(number.value),
                          number.weak ? Tensor::Kind::Weak : Tensor::Kind::Computed};
          },
          [](const host::String& string) -> Value { return Text{string.text}; },
          [&](const host::Spelled& constant) { return spelled(constant.expression); },
          [&](const host::Known& known) { return member(*builder_, canonical_path(known.path)); },
          [&](const host::Tuple& tuple) -> Value {
            std::vector<Value> items;
            items.reserve(tuple.items.size());
            for (const host::Handle item : tuple.items) {
              items.push_back(value_of(item));
              if (items.back().as<Unusable>() != nullptr) {
                return items.back();
              }
            }
            return tuples_.emplace_back(std::move(items), tuple.is_list);
          },
          [&](const host::Slice& parts) { return slice(parts); },
          [&](const host::Function& function) { return closure(handle, function); },
          [&](const host::Namespace& space) -> Value {
            namespaces_.emplace(space.name, handle);
            return Member{space.name};
          },
          [&](const host::Same& same) { return value_of(same.first); },
          [](const host::Unusable& unusable) -> Value { return Unusable{unusable.reason}; },
      },
      object);
}

Value Captured::spelled(const std::string& expression) {
  return makers_.constant(parse_at(expression, builder_->where));
}

Value Captured::slice(const host::Slice& parts) {
  const auto bound = [&](host::Handle part) { return as_slice_part(*builder_, value_of(part)); };
  return Slice{bound(parts.start), bound(parts.stop), bound(parts.step)};
}

Value Captured::closure(host::Handle handle, const host::Function& function) {
  syntax::Module module = parse_definition(function.source);
  syntax::Statement& definition = module.body.front();
  auto& parsed = std::get<syntax::Function>(definition.kind);
  const NameSet locals = locals_of(parsed);
  const std::set<std::string> kept(locals.begin(), locals.end()); // the rewrite moves their text
  rewrite_dace_scopes(module, std::bind_front(&Captured::path_of, this, handle, kept));
  auto owned = std::make_unique<syntax::Function>(std::move(parsed));
  const syntax::Function* key = owned.get();
  bind_signature(functions_.emplace(key, Function{std::move(owned), handle, definition.location})
                     .first->second,
                 function);
  return Closure{key};
}

/// As Module::path_of: what `dace.map` or `tasklet(...)` names in the library.
std::string Captured::path_of(host::Handle function, const std::set<std::string>& locals,
                              const syntax::Expression& name) {
  using Kind = syntax::Expression::Kind;
  if (name.kind == Kind::Attribute || name.kind == Kind::Call) {
    const std::string stem = path_of(function, locals, name.operands.front());
    return name.kind == Kind::Call ? stem : stem + "." + name.text;
  }
  const auto object = name.kind == Kind::Name && !locals.contains(name.text)
                          ? host_->free_name(function, name.text)
                          : std::nullopt;
  const auto* known = object ? std::get_if<host::Known>(&host_->describe(*object)) : nullptr;
  return canonical_path(known != nullptr ? known->path : name.text);
}

/// Defaults and annotations reach the host's values through names that no source can write.
void Captured::bind_signature(Function& function, const host::Function& described) {
  std::vector<syntax::Parameter>& parameters = function.syntax->parameters;
  if (described.self && !parameters.empty()) {
    function.bound[parameters.front().name] = [this, self = *described.self] {
      return value_of(self);
    };
    parameters.erase(parameters.begin());
  }
  for (syntax::Parameter& parameter : parameters) {
    if (parameter.default_value) {
      const std::string name = "default of " + parameter.name;
      parameter.default_value = {syntax::Expression::Kind::Name, parameter.location, name};
      function.bound[name] = [this, owner = function.handle, own = parameter.name] {
        return value_of(ask(*builder_, [&] { return host_->default_of(owner, own); }));
      };
    }
    parameter.annotation.reset();
    if (const auto type = described.annotations.find(parameter.name);
        type != described.annotations.end()) {
      parameter.annotation = parse_at(type->second, parameter.location);
      close_names(function, *parameter.annotation);
    }
  }
}

/// A name in an annotation is a parameter, a size or the library's, whatever the globals hold now.
void Captured::close_names(Function& function, syntax::Expression& annotation) {
  if (annotation.kind == syntax::Expression::Kind::Name &&
      std::ranges::count(function.syntax->parameters, annotation.text, &syntax::Parameter::name) ==
          0) {
    const std::string name = std::exchange(annotation.text, "closed " + annotation.text);
    function.bound[annotation.text] = [this, name] { return spelled(name); };
  }
  for (syntax::Expression& operand : annotation.operands) {
    close_names(function, operand);
  }
}

bool Captured::holds(const Tuple& list) const {
  return std::ranges::count(tuples_, list) > 0;
}

const ir::Location& Captured::location_of(const syntax::Function& function) const {
  return functions_.at(&function).location;
}

std::optional<Value> Captured::free_name(const syntax::Function& function,
                                         const std::string& name) {
  const Function& own = functions_.at(&function);
  if (const auto bound = own.bound.find(name); bound != own.bound.end()) {
    return bound->second();
  }
  const auto object = ask(*builder_, [&] { return host_->free_name(own.handle, name); });
  return object ? std::optional(value_of(*object)) : std::nullopt;
}

std::optional<Value> Captured::attribute(const Value& owner, const std::string& name) {
  const auto* named = owner.as<Member>();
  const auto space = named != nullptr ? namespaces_.find(named->path) : namespaces_.end();
  if (space == namespaces_.end()) {
    return std::nullopt;
  }
  return value_of(ask(*builder_, [&] { return host_->attribute(space->second, name); }));
}

} // namespace weir::frontend
