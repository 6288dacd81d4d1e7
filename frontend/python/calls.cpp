// Calls: of the library, and of the user's functions, which are inlined.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/prelude.hpp"
#include "frontend/python/translator.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Kind = syntax::Expression::Kind;

/// Whether the callee is a function of the library whose first parameter has this name.
bool starts_with(const Value& callee, std::string_view parameter) {
  const auto* named = callee.as<Member>();
  const Library::Function* function = named != nullptr ? library().function(named->path) : nullptr;
  return function != nullptr && function->parameters.front().name == parameter;
}

/// A value that the callee cannot change needs no copy.
Value pass(Builder& builder, const Value& value, const std::string& name) {
  const auto* tensor = value.as<Tensor>();
  const bool is_variable = tensor != nullptr && tensor->element.op() == Op::Memlet &&
                           tensor->is_scalar() &&
                           builder.storage(tensor->element.name()).is_variable;
  // The prelude changes no array that it has not made, except to write a view that it is given.
  const bool may_recompute = builder.caller && tensor != nullptr && !tensor->is_scalar() &&
                             is_cheap(tensor->element) && !is_large(tensor->element);
  return is_variable || may_recompute ? value : settle(builder, value, {name});
}

Tensor conform(Builder& builder, const DataType& type, const Value& argument,
               const std::string& subject) {
  const auto* tensor = argument.as<Tensor>();
  if (type.shape) {
    if (tensor == nullptr || tensor->is_scalar() || tensor->type() != type.type) {
      builder.fail("{} must be an array of type {}, but is {}", subject, ir::name(type.type),
                   describe(argument));
    }
    if (tensor->rank() != type.shape->size()) {
      builder.fail("{} must have rank {}, but has rank {}", subject, type.shape->size(),
                   tensor->rank());
    }
    return *tensor;
  }
  if (tensor == nullptr || tensor->rank() > 0 || category(*tensor) > category(type.type)) {
    builder.fail("{} must be a number of type {}, but is {}", subject, ir::name(type.type),
                 describe(argument));
  }
  return {adopt(builder, *tensor, type.type),
          type.weak ? Tensor::Kind::Weak : Tensor::Kind::Computed};
}

/// One dimension of an argument.
struct Extent {
  Expr declared;
  Expr actual;
  std::string subject;
};

/// The value of `unknown` that an extent of the form `a * unknown + b` implies.
std::optional<Expr> solve(const std::vector<Extent>& extents, const Expr& unknown) {
  for (const Extent& extent : extents) {
    const ir::Linear form = ir::linear(extent.declared);
    if (form.terms.size() == 1 && form.terms.contains(unknown)) {
      return ir::simplify(ir::floor_div(extent.actual - form.offset, form.terms.at(unknown)));
    }
  }
  return std::nullopt;
}

/// Finds the callee's sizes from its arguments, and checks every extent. A size that no extent
/// gives is the program's own of that name.
ir::Substitution bind_sizes(Builder& builder, const std::vector<Extent>& extents,
                            const ir::Substitution& unknowns) {
  ir::Substitution sizes;
  ir::Substitution solutions;
  for (const auto& [name, unknown] : unknowns) {
    const auto solution = solve(extents, unknown);
    const Expr value = solution ? *solution : builder.size(name);
    if (!builder.prove(ir::le(0, value))) {
      builder.check(ir::le(0, value),
                    fmt::format("these arguments make the size {} negative", name));
    }
    sizes.emplace(name, value);
    solutions.emplace(unknown.name(), value);
  }
  for (const Extent& extent : extents) {
    const Expr wanted = ir::simplify(ir::substitute(extent.declared, solutions));
    agree(builder, wanted, extent.actual, [&] {
      return fmt::format("{} must have size {}, here {}, but has {}", extent.subject,
                         builder.names.spell(extent.declared), builder.names.spell(wanted),
                         builder.names.spell(extent.actual));
    });
  }
  return sizes;
}

} // namespace

Outcome Translator::evaluate_call(const Expression& expression) {
  const Value callee = evaluate(expression.operands.front());
  Arguments arguments;
  if (const auto* method = callee.as<Member>(); method != nullptr && method->self) {
    arguments.values.emplace_back(*method->self);
  }
  for (const Expression& argument : std::span(expression.operands).subspan(1)) {
    const bool is_keyword = argument.kind == Kind::Keyword;
    if (!is_keyword && !arguments.keywords.empty() && argument.kind != Kind::Unsupported) {
      builder_.fail("a positional argument cannot follow a keyword");
    }
    const auto is_for = [&](std::string_view parameter) {
      return starts_with(callee, parameter) &&
             (is_keyword ? argument.text == parameter : arguments.values.empty());
    };
    const Override in_shape(free_name_, is_for("shape") ? FreeName::Size : free_name_);
    const Expression& given = is_keyword ? argument.operands.front() : argument;
    if (is_for("place") && given.kind == Kind::Subscript) {
      Value element;
      keeping(arguments.values, [&] { element = place(given); });
      arguments.values.push_back(std::move(element));
    } else {
      evaluate_next(argument, arguments.values);
    }
    if (is_keyword) {
      arguments.keywords.push_back(argument.text);
    }
  }
  return call(callee, std::move(arguments));
}

Outcome Translator::call(const Value& callee, Arguments arguments) {
  if (const auto* closure = callee.as<Closure>()) {
    const bool is_global = closure->scope == 0 && is_in_prelude(*closure->function);
    return is_global ? call_prelude(*closure->function, arguments)
                     : inline_call(*closure, arguments);
  }
  if (const auto* type = callee.as<DataType>()) {
    return call_type(builder_, *type, arguments);
  }
  if (callee.as<Member>() == nullptr) {
    builder_.fail("{} cannot be called", describe(callee));
  }
  return call_library(builder_, callee.as<Member>()->path, std::move(arguments),
                      [this](const Value& function, Arguments given) {
                        return force(builder_, call(function, std::move(given)));
                      });
}

Value Translator::lambda(const Expression& expression) {
  const auto [entry, is_new] = lambdas_.try_emplace(&expression);
  syntax::Function& function = entry->second;
  if (is_new) {
    function.name = "lambda";
    for (const Expression& name :
         std::span(expression.operands).first(expression.operands.size() - 1)) {
      function.parameters.push_back({name.text, name.location});
    }
    function.body.push_back({syntax::Return{expression.operands.back()}, expression.location});
  }
  return Closure{&function, frame().scope};
}

/// The prelude sees the library, and nothing of the user's module.
Value Translator::call_prelude(const syntax::Function& function, const Arguments& arguments) {
  NameSet names = free_names(function);
  for (const syntax::Parameter& parameter : function.parameters) {
    if (parameter.default_value) {
      add_mentioned(*parameter.default_value, names);
    }
  }
  Frame library{.scope = ++scopes_};
  for (const std::string_view name : names) {
    library.variables[std::string(name)] = {find_member(path_in_prelude(name)), ir::boolean(true)};
  }
  const Pushed scope(frames_, &library);
  return inline_call({&function, library.scope}, arguments);
}

Value Translator::inline_call(const Closure& closure, const Arguments& arguments) {
  const syntax::Function& function = *closure.function;
  if (std::ranges::count(frames_, &function, &Frame::function) > 0) {
    builder_.fail("{} calls itself, and recursion is not supported; write a loop", function.name);
  }
  builder_.spend();
  check_definition(function);
  Frame callee{&function, ++scopes_, closure.scope, frame().position};
  const Pushed scope(frames_, &callee);
  const Override outside_shape(free_name_, FreeName::Error);
  const bool is_prelude = is_in_prelude(function);
  const Override caller(builder_.caller,
                        is_prelude ? std::optional(builder_.location()) : std::nullopt);
  const Override hints(builder_.names.in_prelude, is_prelude);
  bind_arguments(function, arguments);
  if (!is_prelude) {
    check_annotations(function);
  }
  return run_body(function);
}

void Translator::check_definition(const syntax::Function& function) {
  for (const Expression& decorator : function.decorators) {
    if (!module_.is_program_decorator(decorator)) {
      throw ir::InputError(decorator.location, "the only decorator supported is `@weir.program`");
    }
  }
  NameSet names;
  for (const syntax::Parameter& parameter : function.parameters) {
    if (parameter.kind == syntax::Parameter::Kind::OtherKeywords) {
      throw ir::InputError(parameter.location, "'**' parameters are not supported in a kernel");
    }
    if (parameter.kind == syntax::Parameter::Kind::Variadic && frames_.empty()) {
      throw ir::InputError(parameter.location,
                           "the entry cannot have a '*' parameter; name each of its arguments");
    }
    if (!names.insert(parameter.name).second) {
      throw ir::InputError(parameter.location,
                           fmt::format("the parameter '{}' is named twice", parameter.name));
    }
  }
}

void Translator::bind_arguments(const syntax::Function& function, const Arguments& arguments) {
  const auto matched = match(builder_, function.name, function.parameters, arguments);
  Variables bound;
  for (std::size_t i = 0; i < matched.size(); ++i) {
    const syntax::Parameter& parameter = function.parameters[i];
    const Value value = matched[i] ? *matched[i] : default_of(parameter);
    bound[parameter.name] = {pass(builder_, value, parameter.name), ir::boolean(true)};
  }
  frame().variables = std::move(bound);
}

/// Python evaluates a default where the function is defined.
Value Translator::default_of(const syntax::Parameter& parameter) {
  const Definition* definition = module_.find(frame().function->name);
  const bool is_global = frame().enclosing == 0 && definition != nullptr;
  const Override earlier(frame().position, is_global ? definition->position : frame().position);
  return parameter.default_value ? evaluate(*parameter.default_value) : None{};
}

void Translator::check_annotations(const syntax::Function& function) {
  ir::Substitution unknowns;
  std::vector<Extent> extents;
  for (const syntax::Parameter& parameter : function.parameters) {
    const Override reading(unknowns_, &unknowns);
    Binding& binding = frame().variables.at(parameter.name);
    const Value argument = binding.value.value_or(None{});
    const auto type = annotation_of(parameter);
    if (!type || (argument.as<None>() != nullptr && parameter.default_value)) {
      continue;
    }
    const std::string subject =
        fmt::format("the argument '{}' of {}", parameter.name, function.name);
    const Tensor tensor = conform(builder_, *type, argument, subject);
    binding.value = pass(builder_, tensor, parameter.name);
    for (std::size_t axis = 0; type->shape && axis < tensor.rank(); ++axis) {
      extents.push_back(
          {type->shape->at(axis), tensor.shape[axis], fmt::format("axis {} of {}", axis, subject)});
    }
  }
  frame().sizes = bind_sizes(builder_, extents, unknowns);
}

Value Translator::run_body(const syntax::Function& function) {
  frame().liveness = &liveness_.try_emplace(&function, function).first->second;
  const Names::Mark mark = builder_.names.mark();
  Join returns{builder_.names.make({function.name + "_end"})};
  frame().returns = &returns;
  Draft body = builder_.scope([&] {
    if (execute(function.body)) {
      returns.edges.push_back(edge_with(None{}));
    }
  });
  frame().variables.clear();
  if (frame().result) {
    builder_.emit(std::move(body));
    return *frame().result;
  }
  return merge_results(returns.edges, mark,
                       [&] { builder_.emit(ir::Region{returns.label}, {std::move(body)}); });
}

} // namespace weir::frontend
