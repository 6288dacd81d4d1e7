#include "frontend/library/library.hpp"

#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/prelude.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace weir::frontend {
namespace {

using ir::syntax::Parameter;

// The functions that take `out` in NumPy, beside the ufuncs and the transforms. The first ones also
// take it after their other arguments.
constexpr std::array out_by_position{"all",   "any",    "clip",  "cumprod", "cumsum",
                                     "dot",   "matmul", "max",   "mean",    "min",
                                     "outer", "prod",   "round", "sum",     "take"};
constexpr std::array out_by_keyword{"amax",
                                    "amin",
                                    "argmax",
                                    "argmin",
                                    "around",
                                    "compress",
                                    "concat",
                                    "concatenate",
                                    "einsum",
                                    "float_power",
                                    "heaviside",
                                    "linalg.multi_dot",
                                    "logaddexp",
                                    "median",
                                    "nanmax",
                                    "nanmean",
                                    "nanmin",
                                    "nansum",
                                    "percentile",
                                    "ptp",
                                    "quantile",
                                    "stack",
                                    "std",
                                    "trace",
                                    "ufunc.accumulate",
                                    "ufunc.outer",
                                    "ufunc.reduce",
                                    "var"};

/// What to write instead, by the start of a path.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> alternatives_to{{
    {"numpy.random", "draw the numbers outside, and pass them as an array"},
    {"numpy.linalg.", "call it outside, and pass its result"},
    {"numpy.vectorize", "write a loop over the elements, which is as fast"},
    {"numpy.matrix", "use an array, and `@` for products"},
    {"numpy.float16", "use `np.float32`"},
    {"numpy.lib.stride_tricks.", "write `sliding_window_view`, or slices"},
    {"numpy.ma", "keep the mask in an array of its own, and write `np.where(...)`"},
}};

Library make_library() {
  Library library;
  for (const char* name : {"numpy", "numpy.linalg", "math", "cmath", "weir", "builtins"}) {
    library.add(name, Member{name});
  }
  for (const auto add : {add_types, add_elementwise, add_math, add_creation, add_shapes,
                         add_joining, add_reductions, add_products, add_ufunc_methods, add_fft,
                         add_builtins, add_iterators, add_streams, add_atomics}) {
    add(library);
  }
  return library;
}

const Library::Function* find_function(const std::string& path) {
  const Library::Function* native = library().function(path);
  const bool may_be_in_prelude = path.starts_with("numpy.") || path.starts_with("math.");
  return native != nullptr || !may_be_in_prelude ? native : prelude().function(path);
}

/// For "numpy.add.outer", the ufunc "numpy.add" and the method "numpy.ufunc.outer".
std::optional<std::pair<std::string, std::string>> as_ufunc_method(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  const Library::Function* owner = library().function(path.substr(0, dot));
  if (dot == std::string::npos || owner == nullptr || !owner->is_ufunc) {
    return std::nullopt;
  }
  const std::string method = "numpy.ufunc" + path.substr(dot);
  return find_function(method) != nullptr ? std::optional(std::pair(path.substr(0, dot), method))
                                          : std::nullopt;
}

/// Removes a keyword's argument.
std::optional<Value> take(Arguments& arguments, std::string_view name) {
  const auto keyword = std::ranges::find(arguments.keywords, name);
  if (keyword == arguments.keywords.end()) {
    return std::nullopt;
  }
  const auto value = arguments.values.end() - (arguments.keywords.end() - keyword);
  Value taken = *value;
  arguments.values.erase(value);
  arguments.keywords.erase(keyword);
  return taken.as<None>() != nullptr ? std::nullopt : std::optional(taken);
}

/// Removes the `out` of a function that has one in NumPy.
std::optional<Value> take_out(const std::string& path, const Library::Function& function,
                              Arguments& arguments) {
  const std::string name = path.substr(path.find('.') + 1);
  const bool by_position = function.is_ufunc || std::ranges::count(out_by_position, name) > 0;
  const bool is_transform =
      name.starts_with("fft.") && !name.ends_with("freq") && !name.ends_with("shift");
  if (!by_position && !is_transform && std::ranges::count(out_by_keyword, name) == 0) {
    return std::nullopt;
  }
  const auto ordinary =
      std::ranges::count(function.parameters, Parameter::Kind::Ordinary, &Parameter::kind);
  if (by_position &&
      std::ssize(arguments.values) - std::ssize(arguments.keywords) == ordinary + 1) {
    arguments.keywords.insert(arguments.keywords.begin(), "out");
  }
  const auto out = take(arguments, "out");
  return out && as_items(*out).size() == 1 ? as_items(*out).front() : out;
}

/// With a `dtype`, a ufunc converts its operands. With `where`, other elements keep their values.
Outcome run_ufunc(const Library::Function& function, Call call, const Call& options) {
  if (const auto type = options.type(0)) {
    for (Value& operand : call.arguments) {
      operand = astype(call.builder, as_tensor(call.builder, operand), *type);
    }
  }
  Outcome outcome = function.body(call);
  if (!options.has(1)) {
    return outcome;
  }
  if (!options.has(2)) {
    call.builder.fail("with 'where', a ufunc needs 'out' for the other elements");
  }
  const Tensor result = as_tensor(call.builder, force(call.builder, outcome));
  const Tensor old = options.tensor(2);
  return where(call.builder, options.tensor(1), astype(call.builder, result, old.type()), old);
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
  const Value value = text != nullptr ? type_named(builder, text->text) : arguments[i];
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

std::size_t Call::axis(std::size_t i, std::size_t rank) const {
  as_constant(builder, arguments.at(i), "an axis");
  return axes(i, rank).front();
}

std::string Call::text(std::size_t i, const std::string& absent) const {
  const auto* given = arguments.at(i).as<Text>();
  if (has(i) && given == nullptr) {
    builder.fail("expected a string, but this is {}", describe(arguments[i]));
  }
  return given != nullptr ? given->text : absent;
}

Outcome Call::numpy(const std::string& name, Arguments given) const {
  return call_library(builder, "numpy." + name, std::move(given), invoke);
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
  add(path, std::move(function));
}

void Library::add(const std::string& path, Function function) {
  entries_.insert_or_assign(path, std::move(function));
}

void Library::add_ufunc(const std::string& name, int arity, Body body) {
  const std::string path = "numpy." + name;
  add(path, arity == 1 ? "x" : "x1 x2", std::move(body));
  std::get<Function>(entries_.at(path)).is_ufunc = true;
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

std::optional<Value> find_member(const std::string& path) {
  if (auto native = library().find(path)) {
    return native;
  }
  const bool exists = as_ufunc_method(path) || find_function(path) != nullptr;
  return exists ? std::optional<Value>(Member{path}) : std::nullopt;
}

Outcome call_library(Builder& builder, const std::string& path, Arguments arguments,
                     const Invoke& invoke) {
  if (const auto method = as_ufunc_method(path)) {
    arguments.values.insert(arguments.values.begin(), Member{method->first});
    return call_library(builder, method->second, std::move(arguments), invoke);
  }
  const Library::Function* function = find_function(path);
  if (function == nullptr) {
    builder.fail("{} cannot be called{}", path,
                 path == "weir.map" ? "; write `for i in map[0:N]`" : "");
  }
  auto out = path.starts_with("numpy.") ? take_out(path, *function, arguments) : std::nullopt;
  if (out) {
    out = settle(builder, *out, {"out"});
  }
  Call options{builder, {}, invoke};
  if (function->is_ufunc) {
    options.arguments = {take(arguments, "dtype").value_or(None{}),
                         take(arguments, "where").value_or(None{}), out.value_or(None{})};
  }
  const std::string name = path.starts_with("builtins.") ? path.substr(path.find('.') + 1) : path;
  Call call{builder, {}, invoke};
  for (const auto& argument : match(builder, name, function->parameters, arguments)) {
    if (argument && argument->as<None>() != nullptr) {
      call.written_none.insert(call.arguments.size());
    }
    call.arguments.push_back(argument.value_or(None{}));
  }
  Outcome outcome = function->is_ufunc ? run_ufunc(*function, call, options) : function->body(call);
  return out ? deliver(builder, outcome, *out) : outcome;
}

Value member(const Builder& builder, const std::string& path) {
  const bool is_private = path.starts_with("numpy._") || path.starts_with("numpy.ufunc.");
  if (auto found = is_private ? std::nullopt : find_member(path)) {
    return *std::move(found);
  }
  for (const auto& [start, advice] : alternatives_to) {
    if (start.ends_with('.') ? path.starts_with(start) : path == start) {
      builder.fail("{} is not supported in a kernel; {}", path, advice);
    }
  }
  builder.fail("{} is not supported in a kernel", path);
}

} // namespace weir::frontend
