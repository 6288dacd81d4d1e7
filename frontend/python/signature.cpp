// The entry function's parameters and results.
#include "frontend/arrays/store.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Each dimension that is not 1 is a size of its own.
DataType type_of(Builder& builder, const std::string& name, const ArgumentType& argument) {
  DataType type{argument.type, argument.weak && !argument.is_array};
  if (argument.is_array) {
    check_rank(builder, argument.unit_dimensions.size());
    Shape shape;
    for (const bool is_unit : argument.unit_dimensions) {
      shape.push_back(is_unit ? 1 : builder.size(fmt::format("{}_dim{}", name, shape.size())));
    }
    type.shape = std::move(shape);
  }
  return type;
}

bool annotation_mentions_any(const syntax::Parameter& parameter, const syntax::Function& function) {
  NameSet mentioned;
  if (parameter.annotation) {
    add_mentioned(*parameter.annotation, mentioned);
  }
  return std::ranges::any_of(function.parameters, [&](const syntax::Parameter& other) {
    return mentioned.contains(other.name);
  });
}

std::optional<ir::Scalar> as_number(const Value& value) {
  const auto* tensor = value.as<Tensor>();
  const bool is_known =
      tensor != nullptr && tensor->is_scalar() && tensor->element.op() == Op::Constant;
  return is_known ? std::optional(tensor->element.value()) : std::nullopt;
}

} // namespace

Translator::Translator(const Module& module, const Options& options)
    : module_(module), options_(options), builder_(module.source(), options.sizes) {}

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

/// One that takes its default is no parameter of the program.
std::optional<ir::Parameter> Translator::declare_parameter(const syntax::Parameter& parameter) {
  const Override here(builder_.where, parameter.location);
  const std::string& name = parameter.name;
  auto type = annotation_of(parameter);
  if (const auto given = options_.arguments.find(name);
      !type && given != options_.arguments.end()) {
    type = type_of(builder_, name, given->second);
  }
  if (!type && !parameter.default_value) {
    builder_.fail(
        "the type of '{0}' is unknown; pass an argument, or annotate it as in `{0}: float64[N]`",
        name);
  }
  if (!type) {
    bind(name, default_of(parameter));
    return std::nullopt;
  }
  const ir::Container container{.name = name,
                                .type = type->type,
                                .shape = type->shape.value_or(Shape{}),
                                .layout = type->layout,
                                .location = parameter.location};
  if (!std::ranges::all_of(container.shape, Builder::is_known_to_caller)) {
    builder_.fail("the shape of '{}' must depend only on sizes and integer parameters", name);
  }
  const auto kind = type->weak ? Tensor::Kind::Weak : Tensor::Kind::Computed;
  frame().variables[name] = {type->shape ? view_of(container)
                                         : Tensor{ir::symbol(name, type->type), kind},
                             ir::boolean(true)};
  return ir::Parameter{container, !type->shape};
}

void Translator::declare_parameters(const syntax::Function& function) {
  // A shape may name an integer parameter that comes after it.
  std::vector<std::optional<ir::Parameter>> declared(function.parameters.size());
  for (const bool dependent : {false, true}) {
    for (std::size_t i = 0; i < declared.size(); ++i) {
      if (annotation_mentions_any(function.parameters[i], function) == dependent) {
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
void Translator::deliver(const Value& result, const std::string& name) {
  if (result.as<Tensor>() == nullptr) {
    builder_.fail("a kernel returns numbers, arrays or one tuple of them, but this is {}",
                  describe(result));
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
}

ir::Program Translator::translate() {
  const Definition& entry = module_.entry(options_.entry);
  const syntax::Function& function = *std::get<const syntax::Function*>(entry.kind);
  check_definition(function);
  Frame top{&function, ++scopes_};
  const Pushed scope(frames_, &top);
  builder_.where = entry.location;
  declare_parameters(function);
  const Value result = run_body(function);
  builder_.where = top.result ? function.body.back().location : entry.location;
  if (const auto* tuple = result.as<Tuple>()) {
    for (std::size_t i = 0; i < tuple->items().size(); ++i) {
      deliver(tuple->items()[i], fmt::format("result{}", i));
    }
  } else if (result.as<None>() == nullptr) {
    deliver(result, "result");
  }
  // A size that the file declares may be fixed even if this entry does not use it.
  for (const auto& [name, value] : options_.sizes) {
    const Definition* definition = module_.find(name);
    if (!builder_.has_size(name) && definition != nullptr) {
      global(name);
    }
  }
  return builder_.finish(function.name, result.as<Tuple>() != nullptr);
}

std::vector<ParameterSummary> Translator::summarise() {
  const syntax::Function& function =
      *std::get<const syntax::Function*>(module_.entry(options_.entry).kind);
  check_definition(function);
  Frame top{&function, ++scopes_};
  const Pushed scope(frames_, &top);
  std::vector<ParameterSummary> summaries;
  for (const syntax::Parameter& parameter : function.parameters) {
    const auto type = annotation_of(parameter);
    summaries.push_back({parameter.name, type.has_value(), parameter.default_value.has_value(),
                         type && type->layout.complex == ir::ComplexLayout::Split});
    if (type && !type->shape) {
      summaries.back().default_number = as_number(default_of(parameter));
    }
  }
  return summaries;
}

} // namespace weir::frontend
