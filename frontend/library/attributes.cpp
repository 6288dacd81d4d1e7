// The attributes and methods of arrays, numbers and types.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>
#include <array>

namespace weir::frontend {
namespace {

/// Attributes and methods of an array that are NumPy's function of the same name.
constexpr std::array properties{"flat", "imag", "mT", "ndim", "real", "shape", "size"};
constexpr std::array methods{
    "all",       "any",      "argmax", "argmin",   "argsort",   "astype",       "clip",    "conj",
    "conjugate", "cumprod",  "cumsum", "diagonal", "dot",       "max",          "mean",    "min",
    "nonzero",   "prod",     "ravel",  "repeat",   "round",     "searchsorted", "squeeze", "std",
    "sum",       "swapaxes", "take",   "trace",    "transpose", "var"};

std::optional<Value> tensor_attribute(Builder& builder, const Tensor& tensor,
                                      const std::string& name) {
  if (name == "dtype") {
    return DataType{tensor.type()};
  }
  if (is_stream(builder, tensor)) {
    if (!find_member("weir.stream." + name)) {
      builder.fail("a stream has no '.{}'; it has `push(v)` and `drain(out)`", name);
    }
    return Member{"weir.stream." + name, tensor};
  }
  if (name == "itemsize" || name == "nbytes") {
    return weak(ir::bytes(tensor.type()) * (name == "nbytes" ? element_count(tensor.shape) : 1));
  }
  if (name == "T" || std::ranges::count(properties, name) > 0) {
    const std::string own = "numpy.ndarray." + name;
    const std::string path = name == "T"                          ? "numpy.transpose"
                             : library().function(own) != nullptr ? own
                                                                  : "numpy." + name;
    return force(builder, call_library(builder, path, {{tensor}}, {}));
  }
  const bool is_shared = std::ranges::count(methods, name) > 0;
  const std::string path = (is_shared ? "numpy." : "numpy.ndarray.") + name;
  return find_member(path) ? std::optional<Value>(Member{path, tensor}) : std::nullopt;
}

char kind_of(Type type) {
  constexpr std::string_view kinds = "bifc";
  return ir::is_unsigned(type) ? 'u' : kinds.at(static_cast<std::size_t>(category(type)));
}

std::optional<Value> type_attribute(Type type, const std::string& name) {
  if (name == "kind") {
    return Text{std::string(1, kind_of(type))};
  }
  if (name == "itemsize") {
    return weak(ir::bytes(type));
  }
  return name == "type" ? std::optional<Value>(DataType{type}) : std::nullopt;
}

} // namespace

Value type_named(const Builder& builder, const std::string& name) {
  for (int code = 0; code <= static_cast<int>(Type::Complex128); ++code) {
    const auto type = static_cast<Type>(code);
    if (name == fmt::format("{}{}", kind_of(type), ir::bytes(type))) {
      return DataType{type};
    }
  }
  const auto own = library().find("builtins." + name);
  return own ? *own : member(builder, "numpy." + name);
}

Value attribute(Builder& builder, const Value& value, const std::string& name) {
  if (const auto* parent = value.as<Member>()) {
    return member(builder, parent->path + "." + name);
  }
  const auto* tensor = value.as<Tensor>();
  const auto* type = value.as<DataType>();
  const auto found = tensor != nullptr ? tensor_attribute(builder, *tensor, name)
                     : type != nullptr ? type_attribute(type->type, name)
                                       : std::nullopt;
  if (!found) {
    builder.fail("'.{}' is not supported on {}{}", name, describe(value),
                 value.as<Tuple>() != nullptr
                     ? "; write a comprehension, or fill an array from `np.empty(...)`"
                     : "");
  }
  return *found;
}

} // namespace weir::frontend
