#include "driver/kernel.hpp"

#include "driver/pool.hpp"

#include <fmt/format.h>

#include <complex>

namespace weir::driver {
namespace {

/// A runner, and the form of call that it is ready for.
class Session {
public:
  Session(std::unique_ptr<Runner> runner, const Binding& binding)
      : runner_(std::move(runner)), sizes_(binding.sizes()), is_large_(binding.is_large()) {}

  bool is_large() const { return is_large_; }
  const Shape& sizes() const { return sizes_; }
  bool fits(std::span<const View> arguments) const { return binding_ && binding_->fits(arguments); }

  void rebind(const Signature& signature, Binding binding, std::span<const View> arguments) {
    binding_.reset(); // fits nothing if preparing fails
    runner_->prepare(arguments);
    binding_ = std::make_unique<Binding>(std::move(binding));
    results_.clear();
    for (std::size_t i = 0; i < signature.results.size(); ++i) {
      results_.push_back(
          {.type = signature.results[i].type, .shape = binding_->result_shapes()[i]});
    }
  }

  void call(const Signature& signature, std::span<const View> arguments, const Allocate& allocate,
            const CallOptions& options) {
    binding_->check_addresses(arguments);
    for (std::size_t i = 0; i < results_.size(); ++i) {
      results_[i].data = allocate(i, signature.results[i], results_[i].shape);
      results_[i].on_device = options.is_on_device(signature.results[i]);
    }
    runner_->run(arguments, results_, options.stream);
  }

private:
  std::unique_ptr<Runner> runner_;
  Shape sizes_;
  bool is_large_;
  std::unique_ptr<Binding> binding_;
  std::vector<View> results_;
};

template <class Map>
auto& entry_for(Map& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) {
    throw ir::InputError(fmt::format("argument {} is missing", name));
  }
  return found->second;
}

void refuse_device_views(const Signature& signature, std::span<const View> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].on_device) {
      throw ir::InputError(
          fmt::format("argument {} is on a device, but the kernel was not compiled for a GPU",
                      signature.arguments[i].name));
    }
  }
}

} // namespace

struct Kernel::Shared {
  Signature signature;
  Engine engine;
  std::shared_ptr<Device> device;
  Pool<Session> sessions{};

  /// Their workspace costs more to keep than to make again.
  void drop_large_sessions() {
    while (const auto loan = sessions.find(std::mem_fn(&Session::is_large))) {
      loan->object.reset();
    }
  }

  /// For a call unlike those that this thread remembers.
  void bind_and_call(std::span<const View> arguments, const Allocate& allocate,
                     const CallOptions& options) {
    Binding binding(signature, arguments);
    if (!device) {
      refuse_device_views(signature, arguments);
    }
    binding.check_addresses(arguments);
    const auto same_sizes = [&](const Session& session) {
      return session.sizes() == binding.sizes();
    };
    sessions.lend(same_sizes, [&](std::unique_ptr<Session>& session) {
      if (!session || !same_sizes(*session)) {
        session.reset(); // frees one workspace before making the next
        if (binding.is_large()) {
          drop_large_sessions();
        }
        session = std::make_unique<Session>(engine(signature, binding.sizes()), binding);
      }
      session->rebind(signature, std::move(binding), arguments);
      session->call(signature, arguments, allocate, options);
    });
  }
};

Kernel::Kernel(const ir::Program& program, Engine engine, std::shared_ptr<Device> device,
               const std::set<std::string>& passed_sizes)
    : shared_(std::make_shared<Shared>(
          Shared{signature_of(program, passed_sizes), std::move(engine), std::move(device)})) {}

const Signature& Kernel::signature() const {
  return shared_->signature;
}

const std::shared_ptr<Device>& Kernel::device() const {
  return shared_->device;
}

void Kernel::call(std::span<const View> arguments, const Allocate& allocate,
                  const CallOptions& options) const {
  if (options.stream != nullptr && !shared_->device) {
    throw ir::InputError("the call has a stream, but the kernel was not compiled for a GPU");
  }
  const auto ready = [&](const Session& session) { return session.fits(arguments); };
  if (const auto loan = shared_->sessions.find(ready)) {
    loan->object->call(shared_->signature, arguments, allocate, options);
  } else {
    shared_->bind_and_call(arguments, allocate, options);
  }
}

bool Kernel::is_ready_for(std::span<const View> arguments) const {
  return shared_->sessions.find([&](const Session& session) { return session.fits(arguments); }) !=
         nullptr;
}

std::vector<ir::Array> Kernel::call(std::span<const View> arguments) const {
  std::vector<ir::Array> results(signature().results.size());
  call(arguments, [&](std::size_t result, const Slot& slot, Extents shape) {
    results[result] = ir::Array::zeros(slot.type, {shape.begin(), shape.end()}, slot.name);
    return results[result].data.data();
  });
  return results;
}

void Kernel::run(ir::Environment& environment) const {
  const std::vector<Slot>& slots = signature().arguments;
  std::vector<PartView> parts;
  parts.reserve(slots.size()); // the views point into them
  std::vector<std::complex<double>> scalars(slots.size());
  std::vector<View> arguments;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].kind == Slot::Kind::Array) {
      parts.emplace_back(slots[i], entry_for(environment.arrays, slots[i].container.name));
      arguments.push_back(parts.back().view());
    } else {
      const ir::Scalar& value = entry_for(environment.symbols, slots[i].name);
      value.store(&scalars[i]);
      arguments.push_back({.data = &scalars[i], .type = value.type()});
    }
  }
  std::vector<ir::Array> results = call(arguments);
  for (std::size_t i = 0; i < results.size(); ++i) {
    store_part(signature().results[i], view_of(results[i]), environment);
  }
}

} // namespace weir::driver
