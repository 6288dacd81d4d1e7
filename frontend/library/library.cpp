#include "frontend/library/library.hpp"

#include "frontend/arrays/store.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace weir::frontend {
namespace {

using ir::syntax::Parameter;

/// Attributes and methods of an array that are NumPy's function of the same name.
constexpr std::array<std::string_view, 5> properties{"shape", "ndim", "size", "real", "imag"};
constexpr std::array<std::string_view, 16> methods{
    "all", "any",  "astype", "clip", "conj",  "conjugate", "copy",      "dot",
    "max", "mean", "min",    "prod", "round", "sum",       "transpose", "swapaxes"};

Library make_library() {
  Library library;
  for (const char* name : {"numpy", "math", "cmath", "weir", "builtins"}) {
    library.add(name, Member{name});
  }
  for (const auto add : {add_types, add_elementwise, add_math, add_creation, add_reductions,
                         add_fft, add_builtins}) {
    add(library);
  }
  return library;
}

std::optional<Value> tensor_attribute(Builder& builder, const Tensor& tensor,
                                      const std::string& name) {
  if (name == "dtype") {
    return DataType{tensor.type()};
  }
  if (name == "T" || std::ranges::count(properties, name) > 0) {
    const std::string path = name == "T" ? "numpy.transpose" : "numpy." + name;
    return force(builder, call_library(builder, path, {{tensor}}, {}));
  }
  if (std::ranges::count(methods, name) > 0) {
    return Member{"numpy." + name, tensor};
  }
  const std::string path = "numpy.ndarray." + name;
  return library().find(path) ? std::optional<Value>(Member{path, tensor}) : std::nullopt;
}

/// Removes the `out=` that most of NumPy's functions take.
std::optional<Value> take_out(Arguments& arguments) {
  const auto keyword = std::ranges::find(arguments.keywords, "out");
  if (keyword == arguments.keywords.end()) {
    return std::nullopt;
  }
  const auto value = arguments.values.end() - (arguments.keywords.end() - keyword);
  Value out = *value;
  arguments.values.erase(value);
  arguments.keywords.erase(keyword);
  return out.as<None>() != nullptr ? std::nullopt : std::optional(out);
}

Value deliver(Builder& builder, const Outcome& outcome, const Value& out) {
  const auto* target = out.as<Tensor>();
  if (target == nullptr || !target->is_view()) {
    builder.fail("'out' must be an existing array");
  }
  const std::string stem = stem_of(builder, *target);
  if (const auto* reduction = std::get_if<Reduction>(&outcome)) {
    store(builder, *target, *reduction, stem);
  } else {
    store(builder, *target, as_tensor(builder, std::get<Value>(outcome)), stem);
  }
  return out;
}

} // namespace

std::vector<Tensor> Call::tensors() const {
  std::vector<Tensor> all;
  all.reserve(arguments.size());
  for (const Value& argument : arguments) {
    all.push_back(as_tensor(builder, argument));
  }
  return all;
}

std::optional<Type> Call::type(std::size_t i) const {
  const auto* text = arguments.at(i).as<Text>();
  const Value value = text != nullptr ? member(builder, "numpy." + text->text) : arguments[i];
  const auto* type = value.as<DataType>();
  if (has(i) && (type == nullptr || type->shape)) {
    builder.fail("expected an element type such as float64, but this is {}", describe(value));
  }
  return has(i) ? std::optional(type->type) : std::nullopt;
}

bool Call::flag(std::size_t i) const {
  const auto truth = as_truth(builder, arguments.at(i)).as_integer();
  if (!truth) {
    builder.fail("this option must be True or False");
  }
  return *truth != 0;
}

std::vector<std::size_t> Call::axes(std::size_t i, std::size_t rank) const {
  std::vector<std::size_t> result;
  const auto count = static_cast<std::int64_t>(rank);
  for (const Value& item : as_items(arguments.at(i))) {
    const std::int64_t given = as_constant(builder, item, "an axis");
    if (given < -count || given >= count) {
      builder.fail("axis {} is out of range for an array of rank {}", given, rank);
    }
    const auto axis = static_cast<std::size_t>(given < 0 ? given + count : given);
    if (std::ranges::count(result, axis) > 0) {
      builder.fail("axis {} is given twice", axis);
    }
    result.push_back(axis);
  }
  return result;
}

void Library::add(const std::string& path, std::string_view signature, Body body) {
  Function function{{}, std::move(body)};
  auto kind = Parameter::Kind::Ordinary;
  std::istringstream words{std::string(signature)};
  for (std::string word; words >> word;) {
    if (word == "*") {
      kind = Parameter::Kind::KeywordOnly;
      continue;
    }
    Parameter parameter{word.substr(0, word.find_first_of("?.")), {}, kind};
    if (word.ends_with('?')) {
      parameter.default_value.emplace();
    } else if (word.ends_with("...")) {
      parameter.kind = Parameter::Kind::Variadic;
    }
    function.parameters.push_back(std::move(parameter));
  }
  entries_.insert_or_assign(path, std::move(function));
}

void Library::add(const std::string& path, Value constant) {
  entries_.insert_or_assign(path, std::move(constant));
}

void Library::alias(const std::string& path, const std::string& original) {
  entries_.emplace(path, entries_.at(original));
}

const Library::Function* Library::function(const std::string& path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() ? std::get_if<Function>(&found->second) : nullptr;
}

std::optional<Value> Library::find(const std::string& path) const {
  const auto found = entries_.find(path);
  if (found == entries_.end()) {
    return std::nullopt;
  }
  const auto* constant = std::get_if<Value>(&found->second);
  return constant != nullptr ? *constant : Member{path};
}

const Library& library() {
  static const Library instance = make_library();
  return instance;
}

Outcome call_library(Builder& builder, const std::string& path, Arguments arguments,
                     const Invoke& invoke) {
  const Library::Function* function = library().function(path);
  if (function == nullptr) {
    builder.fail("{} cannot be called{}", path,
                 path == "weir.map" ? "; write `for i in map[0:N]`" : "");
  }
  const auto out = path.starts_with("numpy.") ? take_out(arguments) : std::nullopt;
  const std::string name = path.starts_with("builtins.") ? path.substr(path.find('.') + 1) : path;
  Call call{builder, {}, invoke};
  for (const auto& argument : match(builder, name, function->parameters, arguments)) {
    if (argument && argument->as<None>() != nullptr) {
      call.written_none.insert(call.arguments.size());
    }
    call.arguments.push_back(argument.value_or(None{}));
  }
  Outcome outcome = function->body(call);
  return out ? deliver(builder, outcome, *out) : outcome;
}

Value attribute(Builder& builder, const Value& value, const std::string& name) {
  if (const auto* parent = value.as<Member>()) {
    return member(builder, parent->path + "." + name);
  }
  if (const auto* type = value.as<DataType>(); type != nullptr && name == "type") {
    return DataType{type->type};
  }
  const auto* tensor = value.as<Tensor>();
  const auto found = tensor != nullptr ? tensor_attribute(builder, *tensor, name) : std::nullopt;
  if (!found) {
    builder.fail("'.{}' is not supported on {}", name, describe(value));
  }
  return *found;
}

Value member(const Builder& builder, const std::string& path) {
  const auto found = library().find(path);
  if (!found) {
    builder.fail("{} is not supported in a kernel", path);
  }
  return *found;
}

} // namespace weir::frontend
