// The entry function's parameters and results.
#include "frontend/arrays/store.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// The values for each axis, in the order that the axes have in the argument's memory.
std::vector<Expr> as_in_memory(const std::vector<Expr>& values, const ArgumentType& argument) {
  std::vector<Expr> ordered = values;
  std::ranges::transform(argument.order, ordered.begin(),
                         [&](std::size_t axis) { return values[axis]; });
  return ordered;
}

/// A parameter, and what its name stands for in the body.
struct Declared {
  ir::Parameter parameter;
  Tensor value;
};

Declared declare(const Builder& builder, const std::string& name, const DataType& type) {
  const ir::Container container{.name = name,
                                .type = type.type,
                                .shape = type.shape.value_or(Shape{}),
                                .layout = type.layout,
                                .location = builder.where};
  if (!std::ranges::all_of(container.shape, Builder::is_known_to_caller)) {
    builder.fail("the shape of '{}' must depend only on sizes and integer parameters", name);
  }
  const auto kind = type.weak ? Tensor::Kind::Weak : Tensor::Kind::Computed;
  return {{container, !type.shape},
          type.shape ? view_of(container) : Tensor{ir::symbol(name, type.type), kind}};
}

/// Each dimension that is not 1 is a size of its own. The body sees an array that is not in C order
/// as a transposed view, so the optimiser follows its memory.
Declared declare(Builder& builder, const std::string& name, const ArgumentType& argument) {
  if (!argument.is_array) {
    return declare(builder, name, DataType{argument.type, argument.weak});
  }
  check_rank(builder, argument.unit_dimensions.size());
  Shape shape;
  for (const bool is_unit : argument.unit_dimensions) {
    shape.push_back(is_unit ? 1 : builder.size(fmt::format("{}_dim{}", name, shape.size())));
  }
  Declared declared = declare(
      builder, name,
      DataType{argument.type, false, as_in_memory(shape, argument), {.strided = argument.strided}});
  if (!argument.order.empty()) {
    declared.value.element =
        element_at(declared.value, as_in_memory(positions(shape.size()), argument));
    declared.value.shape = shape;
  }
  return declared;
}

Value add_input(Builder& builder, const std::string& name, const ArgumentType& argument) {
  const Declared declared = declare(builder, name, argument);
  builder.add_parameter(declared.parameter);
  return declared.value;
}

[[noreturn]] void refuse_result(const Builder& builder, const Value& result) {
  builder.fail("a kernel returns numbers, arrays or one tuple of them, but this is {}",
               describe(result));
}

host::Returned::Kind kind_of(const Tensor& result) {
  using Kind = host::Returned::Kind;
  if (!result.is_scalar()) {
    return Kind::Array;
  }
  return result.is_weak() ? Kind::PythonScalar : Kind::NumPyScalar;
}

bool annotation_mentions_any(const syntax::Parameter& parameter, const NameSet& names) {
  NameSet mentioned;
  if (parameter.annotation) {
    add_mentioned(*parameter.annotation, mentioned);
  }
  return std::ranges::any_of(mentioned,
                             [&](std::string_view name) { return names.contains(name); });
}

/// The caller must be able to work out an annotation before it has any data.
void refuse_elements(const syntax::Expression& part, const Variables& parameters) {
  using Kind = syntax::Expression::Kind;
  const bool asks_for_form =
      (part.kind == Kind::Attribute && (part.text == "shape" || part.text == "size" ||
                                        part.text == "ndim" || part.text == "dtype")) ||
      (part.kind == Kind::Call && part.operands[0].text == "len");
  if (asks_for_form && part.operands.back().kind == Kind::Name) {
    return;
  }
  if (part.kind == Kind::Name && parameters.contains(part.text)) {
    const std::optional<Value>& value = parameters.at(part.text).value;
    if (value && value->as<Tensor>() != nullptr && !value->as<Tensor>()->shape.empty()) {
      throw ir::InputError(part.location,
                           fmt::format("'{0}' is an array parameter, of which an annotation may "
                                       "use only the form, as in `{0}.shape[0]`",
                                       part.text));
    }
  }
  for (const syntax::Expression& operand : part.operands) {
    refuse_elements(operand, parameters);
  }
}

std::optional<ir::Scalar> as_number(const Value& value) {
  const auto* tensor = value.as<Tensor>();
  const bool is_known =
      tensor != nullptr && tensor->is_scalar() && tensor->element.op() == Op::Constant;
  return is_known ? std::optional(tensor->element.value()) : std::nullopt;
}

} // namespace

Translator::Translator(const Module& module, const Options& options)
    : module_(module), options_(options), builder_(module.source(), options.sizes),
      captured_(options.host, builder_,
                {std::bind_front(add_input, std::ref(builder_)),
                 std::bind_front(&Translator::closed_constant, this)}) {}

/// Also makes its `def` the place of errors.
const syntax::Function& Translator::entry() {
  const syntax::Function* function = nullptr;
  if (options_.function) {
    function = std::get<Closure>(captured_.value_of(*options_.function)).function;
    builder_.where = captured_.location_of(*function);
  } else {
    const Definition& definition = module_.entry(options_.entry);
    function = std::get<const syntax::Function*>(definition.kind);
    builder_.where = definition.location;
  }
  check_definition(*function);
  return *function;
}

std::optional<DataType> Translator::annotation_of(const syntax::Parameter& parameter) {
  if (!parameter.annotation) {
    return std::nullopt;
  }
  const Value value = evaluate(*parameter.annotation);
  if (value == Value(Member{"numpy.ndarray"})) {
    return std::nullopt;
  }
  if (value.as<DataType>() == nullptr) {
    throw ir::InputError(
        parameter.annotation->location,
        fmt::format("an annotation must be a type such as `float64[N]`, but this is {}",
                    describe(value)));
  }
  return *value.as<DataType>();
}

/// One that takes its default is no parameter of the program, and the host's objects add their own.
std::optional<ir::Parameter> Translator::declare_parameter(const syntax::Parameter& parameter) {
  const Override here(builder_.where, parameter.location);
  const std::string& name = parameter.name;
  const auto define = [&](const Declared& declared) {
    frame().variables[name] = {declared.value, ir::boolean(true)};
    return declared.parameter;
  };
  if (parameter.annotation) {
    refuse_elements(*parameter.annotation, frame().variables);
  }
  if (auto type = annotation_of(parameter)) {
    type->layout.strided |= type->shape && options_.strided.contains(name);
    return define(declare(builder_, name, *type));
  }
  if (const auto given = options_.arguments.find(name); given != options_.arguments.end()) {
    return define(declare(builder_, name, given->second));
  }
  if (const auto object = options_.objects.find(name); object != options_.objects.end()) {
    const Value value = captured_.value_of(object->second);
    frame().variables[name] = {value, ir::boolean(true)};
  } else if (parameter.default_value) {
    bind(name, default_of(parameter));
  } else {
    builder_.fail(
        "the type of '{0}' is unknown; pass an argument, or annotate it as in `{0}: float64[N]`",
        name);
  }
  return std::nullopt;
}

void Translator::declare_parameters(const syntax::Function& function) {
  NameSet names;
  for (const syntax::Parameter& parameter : function.parameters) {
    names.insert(parameter.name);
  }
  // A shape may name an integer parameter that comes after it.
  std::vector<std::optional<ir::Parameter>> declared(function.parameters.size());
  for (const bool dependent : {false, true}) {
    for (std::size_t i = 0; i < declared.size(); ++i) {
      if (annotation_mentions_any(function.parameters[i], names) == dependent) {
        declared[i] = declare_parameter(function.parameters[i]);
      }
    }
  }
  for (const auto& parameter : declared) {
    if (parameter) {
      builder_.add_parameter(*parameter);
    }
  }
}

/// A temporary that is returned whole becomes the result itself.
host::Returned Translator::deliver(const Value& result, const std::string& name) {
  if (result.as<None>() != nullptr) {
    return {};
  }
  if (const auto* tuple = result.as<Tuple>()) {
    using Kind = host::Returned::Kind;
    host::Returned returned{tuple->is_list() ? Kind::List : Kind::Tuple};
    for (const Value& item : tuple->items()) {
      // Only a host can put nested tuples, and their Nones, together again.
      if (options_.host == nullptr && item.as<Tuple>() != nullptr) {
        builder_.fail(
            "only a call from Python can take a tuple inside a tuple; return one flat tuple");
      }
      if (options_.host == nullptr && item.as<Tensor>() == nullptr) {
        refuse_result(builder_, item);
      }
      const char* separator = name == "result" ? "" : "_";
      returned.items.push_back(
          deliver(item, fmt::format("{}{}{}", name, separator, returned.items.size())));
    }
    return returned;
  }
  if (result.as<Tensor>() == nullptr) {
    refuse_result(builder_, result);
  }
  Tensor tensor = *result.as<Tensor>();
  if (!std::ranges::all_of(tensor.shape, Builder::is_known_to_caller)) {
    builder_.fail(
        "the shape of a result must depend only on sizes and integer parameters, not on data");
  }
  const Storage* whole = whole_container(builder_, tensor);
  if (whole == nullptr || whole->role != Storage::Role::Local ||
      (whole->is_variable && builder_.names.hint(whole->container.name).from_user)) {
    tensor = materialise(builder_, tensor, {name});
  }
  builder_.names.improve(tensor.element.name(), {name});
  builder_.add_result(tensor.element.name());
  return {kind_of(*result.as<Tensor>())};
}

ir::Program Translator::translate() {
  const syntax::Function& function = entry();
  const ir::Location definition = builder_.where;
  Frame top{&function, ++scopes_};
  const Pushed scope(frames_, &top);
  declare_parameters(function);
  const Value result = run_body(function);
  builder_.where = top.result ? function.body.back().location : definition;
  const host::Returned returned = deliver(result, "result");
  if (options_.host != nullptr) {
    options_.host->note_returned(returned);
  }
  // A size that the file declares may be fixed even if this entry does not use it.
  for (const auto& [name, value] : options_.sizes) {
    if (!builder_.has_size(name) && module_.find(name) != nullptr) {
      global(name);
    }
  }
  return builder_.finish(function.name, result.as<Tuple>() != nullptr);
}

std::vector<ParameterSummary> Translator::summarise() {
  const syntax::Function& function = entry();
  Frame top{&function, ++scopes_};
  const Pushed scope(frames_, &top);
  std::vector<ParameterSummary> summaries;
  for (const syntax::Parameter& parameter : function.parameters) {
    const auto type = annotation_of(parameter);
    summaries.push_back({parameter.name, type.has_value(), parameter.default_value.has_value(),
                         type && type->layout.complex == ir::ComplexLayout::Split});
    summaries.back().takes_position = parameter.kind != syntax::Parameter::Kind::KeywordOnly;
    summaries.back().takes_keyword = parameter.kind != syntax::Parameter::Kind::PositionalOnly;
    if (type && !type->shape && !options_.function) {
      summaries.back().default_number = as_number(default_of(parameter));
    }
  }
  return summaries;
}

} // namespace weir::frontend
