#include "driver/binding.hpp"

#include "driver/number.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace weir::driver {
namespace {

[[noreturn]] void refuse(const Slot& slot, const std::string& complaint) {
  throw ir::InputError(slot.container.location,
                       fmt::format("{} {} {}", slot.kind == Slot::Kind::Size ? "size" : "argument",
                                   slot.name, complaint));
}

[[noreturn]] void refuse_type(const Slot& slot, const View& argument, const std::string& why = "") {
  refuse(slot, fmt::format("must be {}, but is {}{}", describe(slot),
                           describe(argument.type, argument.shape), why));
}

/// Integers, floats and complex numbers, each of which can stand for those before it.
int generality(ir::Type type) {
  if (is_complex(type)) {
    return 2;
  }
  return is_float(type) ? 1 : 0;
}

bool is_negative(const ir::Scalar& integer) {
  return is_signed(integer.type()) && integer.integer() < 0;
}

/// Works out sizes from dimensions, and remembers where each came from for the sake of errors.
class Inference {
public:
  Inference(const Signature& signature, ir::Environment known)
      : signature_(&signature), known_(std::move(known)) {}

  void learn(const Slot& slot, const View& argument) {
    if (slot.kind != Slot::Kind::Array) {
      known_.symbols[slot.name] = scalar_for(slot, argument);
      origins_.erase(slot.name);
      return;
    }
    if (argument.type != slot.type || argument.shape.size() != slot.shape.size()) {
      refuse_type(slot, argument);
    }
    for (std::size_t axis = 0; axis < slot.shape.size(); ++axis) {
      const auto dimension = as_size_dimension(*signature_, slot.shape[axis]);
      if (dimension && !known_.symbols.contains(dimension->size)) {
        known_.symbols[dimension->size] = solve(*dimension, slot, argument, axis);
        origins_[dimension->size] = fmt::format(" from axis {} of {}", axis, slot.name);
      }
    }
  }

  void check(const Slot& slot, const View& argument) const {
    for (std::size_t axis = 0; axis < slot.shape.size(); ++axis) {
      const ir::Expr& extent = slot.shape[axis];
      if (!unknown_symbol(extent, known_) &&
          evaluate(extent, known_).integer() != argument.shape[axis]) {
        refuse_type(slot, argument, explain(extent));
      }
    }
  }

  const ir::Environment& known() const { return known_; }

private:
  static ir::Scalar solve(const SizeDimension& dimension, const Slot& slot, const View& argument,
                          std::size_t axis) {
    std::int64_t multiple = 0;
    if (__builtin_sub_overflow(argument.shape[axis], dimension.offset, &multiple) ||
        multiple % dimension.factor != 0 || multiple / dimension.factor < 0) {
      refuse_type(slot, argument,
                  fmt::format(": no size {} makes {} equal {}", dimension.size,
                              to_string(slot.shape[axis]), argument.shape[axis]));
    }
    return ir::Scalar::of_integer(multiple / dimension.factor);
  }

  /// ", where N = 4 from axis 0 of A"
  std::string explain(const ir::Expr& extent) const {
    std::vector<std::string> values;
    for (const auto& [name, value] : known_.symbols) {
      if (mentions(extent, name)) {
        const auto origin = origins_.find(name);
        values.push_back(fmt::format("{} = {}{}", name, value.integer(),
                                     origin == origins_.end() ? "" : origin->second));
      }
    }
    return values.empty() ? "" : fmt::format(", where {}", fmt::join(values, " and "));
  }

  const Signature* signature_;
  ir::Environment known_;
  std::map<std::string, std::string> origins_;
};

void check_count(const Signature& signature, std::size_t count) {
  if (count == signature.arguments.size()) {
    return;
  }
  std::vector<std::string> names(signature.arguments.size());
  std::ranges::transform(signature.arguments, names.begin(), &Slot::name);
  throw ir::InputError(fmt::format("{}({}) takes {} argument{}, but got {}", signature.name,
                                   fmt::join(names, ", "), names.size(),
                                   names.size() == 1 ? "" : "s", count));
}

Binding::Form form_of(const Slot& slot, const View& argument) {
  if (slot.kind != Slot::Kind::Array && argument.on_device) {
    refuse(slot, "is passed by value, so it cannot be on a device");
  }
  if (!argument.strides.empty() && argument.strides.size() != argument.shape.size()) {
    refuse(slot, fmt::format("has {} dimensions but {} strides", argument.shape.size(),
                             argument.strides.size()));
  }
  const std::optional<Reach> reach = reach_of(argument);
  if (!reach) {
    refuse(slot, fmt::format("is {}, with a shape or strides that no array can have",
                             describe(argument.type, argument.shape)));
  }
  if (slot.written && !argument.writable) {
    refuse(slot, "is read-only, but the kernel writes it");
  }
  if (slot.written && repeats_elements(argument)) {
    refuse(slot, "is written, but its strides make it share an element with itself");
  }
  return {*reach, ir::bytes(real_type(argument.type)) - 1,
          slot.shapes_call ? std::optional(scalar_for(slot, argument)) : std::nullopt};
}

bool has_many_elements(Extents shape) {
  constexpr double many = 1 << 20;
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) >= many;
}

/// All that must match, besides the extents and strides, as one number.
std::int64_t outline(const View& argument) {
  return static_cast<std::int64_t>(argument.shape.size() << 24U | argument.strides.size() << 16U |
                                   static_cast<std::size_t>(argument.type) << 8U |
                                   (argument.on_device ? 2U : 0U) | (argument.writable ? 1U : 0U));
}

} // namespace

ir::Environment infer_symbols(const Signature& signature,
                              const std::vector<std::optional<View>>& arguments,
                              ir::Environment known) {
  Inference inference(signature, std::move(known));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const std::optional<View>& argument = arguments[i]) {
      inference.learn(signature.arguments[i], *argument);
    }
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const std::optional<View>& argument = arguments[i]) {
      inference.check(signature.arguments[i], *argument);
    }
  }
  return inference.known();
}

std::optional<std::string> unknown_symbol(const ir::Expr& expr, const ir::Environment& symbols) {
  std::optional<std::string> unknown;
  for_each(expr, [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Symbol && !symbols.symbols.contains(part.name())) {
      unknown = part.name();
    }
  });
  return unknown;
}

ir::Scalar evaluate_known(const ir::Expr& expr, const ir::Environment& symbols) {
  if (const auto name = unknown_symbol(expr, symbols)) {
    throw ir::InputError(
        fmt::format("no argument gives the size {0}; give its value, as in {0}=64", *name));
  }
  return evaluate(expr, symbols);
}

Shape evaluate_shape(const std::vector<ir::Expr>& shape, const ir::Environment& symbols) {
  Shape extents;
  for (const ir::Expr& extent : shape) {
    extents.push_back(std::max<std::int64_t>(evaluate_known(extent, symbols).integer(), 0));
  }
  return extents;
}

ir::Scalar scalar_for(const Slot& slot, const View& argument) {
  if (!argument.shape.empty() || generality(argument.type) > generality(slot.type)) {
    refuse_type(slot, argument);
  }
  if (argument.data == nullptr) {
    refuse(slot, "is a null pointer");
  }
  const ir::Scalar given = ir::Scalar::load(argument.type, argument.data);
  const ir::Scalar value = convert(given, slot.type);
  const bool holds = generality(slot.type) == 0 ? value.integer() == given.integer() &&
                                                      is_negative(value) == is_negative(given)
                                                : is_finite(value) == is_finite(given);
  if (!holds) {
    refuse(slot, fmt::format("is {}, which is out of range for {}", number_text(given),
                             ir::name(slot.type)));
  }
  if (slot.kind == Slot::Kind::Size && is_negative(value)) {
    refuse(slot, fmt::format("cannot be negative, but is {}", value.integer()));
  }
  return value;
}

Binding::Binding(const Signature& signature, std::span<const View> arguments)
    : signature_(&signature) {
  check_count(signature, arguments.size());
  const std::vector<Slot>& slots = signature.arguments;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    forms_.push_back(form_of(slots[i], arguments[i]));
    is_large_ = is_large_ || has_many_elements(arguments[i].shape);
    key_.push_back(outline(arguments[i]));
    key_.insert(key_.end(), arguments[i].shape.begin(), arguments[i].shape.end());
    key_.insert(key_.end(), arguments[i].strides.begin(), arguments[i].strides.end());
    if (forms_.back().value) {
      shaping_.push_back(i);
    }
    for (std::size_t other = 0; slots[i].written && other < slots.size(); ++other) {
      if (slots[other].kind == Slot::Kind::Array && (other > i || !slots[other].written)) {
        rivals_.emplace_back(i, other);
      }
    }
  }
  const ir::Environment symbols = infer_symbols(signature, {arguments.begin(), arguments.end()});
  for (const std::string& size : signature.sizes) {
    sizes_.push_back(symbols.symbols.at(size).integer());
  }
  for (const Slot& result : signature.results) {
    result_shapes_.push_back(evaluate_shape(result.shape, symbols));
    is_large_ = is_large_ || has_many_elements(result_shapes_.back());
  }
}

bool Binding::fits(std::span<const View> arguments) const {
  if (arguments.size() != forms_.size()) {
    return false;
  }
  auto next = key_.begin();
  const auto is_next = [&](std::int64_t number) { return *next++ == number; };
  for (const View& argument : arguments) {
    if (!is_next(outline(argument)) || !std::ranges::all_of(argument.shape, is_next) ||
        !std::ranges::all_of(argument.strides, is_next)) {
      return false;
    }
  }
  return std::ranges::all_of(shaping_, [&](std::size_t i) {
    return scalar_for(signature_->arguments[i], arguments[i]) == forms_[i].value;
  });
}

void Binding::check_addresses(std::span<const View> arguments) const {
  const std::vector<Slot>& slots = signature_->arguments;
  const auto address = [&](std::size_t i) {
    return reinterpret_cast<std::intptr_t>(arguments[i].data);
  };
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    if (forms_[i].reach.end != 0 &&
        (address(i) == 0 || (address(i) & forms_[i].misalignment) != 0)) {
      refuse(slots[i], address(i) == 0 ? "is a null pointer" : "is not aligned for its type");
    }
  }
  for (const auto& [a, b] : rivals_) {
    if (address(a) + forms_[a].reach.begin < address(b) + forms_[b].reach.end &&
        address(b) + forms_[b].reach.begin < address(a) + forms_[a].reach.end &&
        share_memory(arguments[a], arguments[b])) {
      refuse(slots[a],
             fmt::format("is written, but shares an element with argument {}", slots[b].name));
    }
  }
}

} // namespace weir::driver
