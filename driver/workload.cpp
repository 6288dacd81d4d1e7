#include "driver/workload.hpp"

#include "driver/inputs.hpp"
#include "driver/number.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::driver {
namespace {

using Given = std::vector<std::optional<ir::Array>>;

[[noreturn]] void refuse_name(const Signature& signature, const std::string& name) {
  std::vector<std::string> names;
  for (const Slot& slot : signature.arguments) {
    if (slot.kind != Slot::Kind::Size) {
      names.push_back(slot.name);
    }
  }
  names.insert(names.end(), signature.sizes.begin(), signature.sizes.end());
  throw ir::InputError(
      fmt::format("{} has no parameter or size {}; it has {}", signature.name, name,
                  names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
}

/// Moves each value to its slot, or if it is a size to `sizes`.
Given in_order(const Signature& signature, NamedValues values, ir::Environment& sizes) {
  Given given(signature.arguments.size());
  for (auto& [name, value] : values) {
    const auto slot = std::ranges::find(signature.arguments, name, &Slot::name);
    if (std::ranges::count(signature.sizes, name) > 0) {
      sizes.symbols[name] = scalar_for({.name = name, .kind = Slot::Kind::Size}, view_of(value));
    } else if (slot == signature.arguments.end()) {
      refuse_name(signature, name);
    } else {
      given[static_cast<std::size_t>(slot - signature.arguments.begin())] =
          slot->shape.empty() ? array_of(scalar_for(*slot, view_of(value))) : std::move(value);
    }
  }
  return given;
}

ir::Environment infer(const Signature& signature, Given& given, ir::Environment sizes) {
  std::vector<std::optional<View>> views;
  for (std::optional<ir::Array>& value : given) {
    views.push_back(value ? std::optional(view_of(*value)) : std::nullopt);
  }
  return infer_symbols(signature, views, std::move(sizes));
}

/// Gives the integer parameters that lack a value the largest small one that the program accepts.
void choose_integers(const ir::Program& program, ir::Environment& symbols) {
  const ir::Environment given = symbols;
  const auto holds = [&](const ir::Requirement& requirement) {
    return unknown_symbol(requirement.condition, symbols) ||
           evaluate(requirement.condition, symbols).truth();
  };
  for (std::int64_t value = 3; value >= 0; --value) {
    symbols = given;
    for (const auto& [container, by_value] : program.parameters) {
      if (by_value && is_integer(container.type)) {
        symbols.symbols.emplace(container.name, ir::Scalar::of_integer(value, container.type));
      }
    }
    if (std::ranges::all_of(program.requirements, holds)) {
      return;
    }
  }
}

bool starts_as_zeros(const ir::Program& program, const Slot& slot) {
  return slot.kind == Slot::Kind::Array && !is_input(program, slot.container.name);
}

ir::Array zeros_for(const Slot& slot, const ir::Environment& symbols) {
  for (const ir::Expr& extent : slot.shape) {
    if (const std::int64_t value = evaluate_known(extent, symbols).integer(); value < 0) {
      throw ir::InputError(slot.container.location,
                           fmt::format("argument {} must be {}, but {} is {}", slot.name,
                                       describe(slot), to_string(extent), value));
    }
  }
  return ir::Array::zeros(slot.type, evaluate_shape(slot.shape, symbols), slot.name);
}

void require_inputs(const ir::Program& program, const Signature& signature, const Given& given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Slot& slot = signature.arguments[i];
    if (!given[i] && slot.kind != Slot::Kind::Size && !starts_as_zeros(program, slot)) {
      throw ir::InputError(slot.container.location,
                           fmt::format("argument {0} is missing; give {0}={1}, or use --random",
                                       slot.name, slot.shape.empty() ? "VALUE" : "FILE.npy"));
    }
  }
}

} // namespace

Arguments complete_arguments(const ir::Program& program, NamedValues values,
                             std::optional<std::uint64_t> seed) {
  const Signature signature = signature_of(program);
  ir::Environment symbols;
  Given given = in_order(signature, std::move(values), symbols);
  symbols = infer(signature, given, symbols);
  if (seed) {
    choose_integers(program, symbols);
  } else {
    require_inputs(program, signature, given);
  }
  RandomInputs random(program, symbols, seed.value_or(0));
  Arguments arguments;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Slot& slot = signature.arguments[i];
    if (std::optional<ir::Array>& value = given[i]) {
      arguments.push_back(std::move(*value));
    } else if (slot.kind == Slot::Kind::Size || symbols.symbols.contains(slot.name)) {
      arguments.push_back(array_of(evaluate_known(ir::symbol(slot.name, slot.type), symbols)));
    } else {
      arguments.push_back(zeros_for(slot, symbols));
      if (seed && !starts_as_zeros(program, slot)) {
        random.fill(arguments.back());
      }
    }
  }
  return arguments;
}

std::vector<View> views_of(Arguments& arguments) {
  std::vector<View> views(arguments.size());
  std::ranges::transform(arguments, views.begin(), view_of);
  return views;
}

ir::Environment symbols_of(const Signature& signature, Arguments& arguments) {
  const std::vector<View> views = views_of(arguments);
  return infer_symbols(signature, {views.begin(), views.end()});
}

std::vector<Output> outputs_of(const Kernel& kernel, Arguments arguments) {
  const Signature& signature = kernel.signature();
  std::vector<ir::Array> results = kernel.call(views_of(arguments));
  std::vector<Output> outputs;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (signature.arguments[i].written) {
      outputs.push_back({signature.arguments[i].name, std::move(arguments[i])});
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    outputs.push_back({signature.results[i].name, std::move(results[i])});
  }
  return outputs;
}

} // namespace weir::driver
