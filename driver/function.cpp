#include "driver/function.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::driver {
namespace {

ArgumentTypes types_by_name(const std::vector<frontend::ParameterSummary>& parameters,
                            std::span<const View> arguments) {
  ArgumentTypes types;
  std::size_t position = 0;
  for (const frontend::ParameterSummary& parameter : parameters) {
    if (position >= arguments.size() && !parameter.has_default) {
      throw ir::InputError(fmt::format("argument {} is missing", parameter.name));
    }
    if (position < arguments.size() && !parameter.annotated) {
      types[parameter.name] = type_of(arguments[position]);
    }
    position += parameter.split ? 2 : 1;
  }
  return types;
}

} // namespace

Function::Function(Source source, Options options)
    : source_(std::move(source)), options_(std::move(options)),
      open_parameters_(open_parameters(source_)) {
  if (open_parameters_.empty()) {
    specialise({});
  }
}

const Kernel& Function::kernel_for(std::span<const View> arguments) {
  if (open_parameters_.empty()) {
    return owned_->kernel;
  }
  const Kernel* known = find(arguments);
  return known != nullptr ? *known : specialise(arguments);
}

const Kernel* Function::find(std::span<const View> arguments) const {
  for (const Specialisation* candidate = newest_.load(std::memory_order_acquire);
       candidate != nullptr; candidate = candidate->older.get()) {
    if (std::ranges::equal(arguments, candidate->types, has_type)) {
      return &candidate->kernel;
    }
  }
  return nullptr;
}

const Kernel& Function::specialise(std::span<const View> arguments) {
  const std::scoped_lock lock(compiling_);
  if (const Kernel* compiled_meanwhile = find(arguments)) {
    return *compiled_meanwhile;
  }
  Kernel kernel =
      compile(build_graph(source_, types_by_name(open_parameters_, arguments)), options_);
  std::vector<frontend::ArgumentType> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), type_of);
  auto added = std::make_unique<Specialisation>(
      Specialisation{std::move(types), std::move(kernel), nullptr});
  added->older = std::move(owned_); // only now, since other threads are reading the list
  owned_ = std::move(added);
  newest_.store(owned_.get(), std::memory_order_release);
  return owned_->kernel;
}

} // namespace weir::driver
