// The ways to run a program on arguments that have been checked: as machine code, on a GPU, or
// interpreted.
#pragma once

#include "driver/binding.hpp"
#include "driver/device_memory.hpp"
#include "runtime/gpu/calls.hpp"
#include "runtime/module.hpp"

#include <functional>
#include <memory>

namespace weir::driver {

/// Serves one set of sizes, and one call at a time.
class Runner {
public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// Readies for calls whose arguments have the types, shapes and strides of these.
  virtual void prepare(std::span<const View> /*arguments*/) {}
  /// Results are dense, and only a GPU uses the stream. A fault throws InputError.
  virtual void run(std::span<const View> arguments, std::span<const View> results,
                   Stream stream) = 0;
};

/// Makes the runner for some sizes. The signature must outlive it.
using Engine = std::function<std::unique_ptr<Runner>(const Signature& signature, Extents sizes)>;

/// The module holds the code of `codegen::generate_hosted_cpp` or, given `calls`, the host code of
/// `codegen::generate_hosted_gpu`.
Engine native_engine(const runtime::Module& module, const runtime::gpu::Calls* calls = nullptr);

/// For both texts of `codegen::generate_hosted_gpu`, compiled. The program need not be scheduled.
Engine gpu_engine(const ir::Program& program, bool checked, const runtime::Module& host,
                  std::shared_ptr<Device> device, const std::string& kernels);

Engine interpreting_engine(ir::Program program, ir::MapOrder order = ir::MapOrder::Forward);

using EngineBuilder = std::function<Engine(const ir::Program&)>;
/// Builds an engine for each set of values that calls give these sizes and scalar parameters, at
/// the first such call, from the program with those values in place.
Engine specialising_engine(ir::Program program, std::vector<ir::Expr> symbols, EngineBuilder build);
/// For a program with batched products, whose sides these sizes give: each short size of a call
/// with many elements, in which all those are short. Otherwise nothing is worth fixing.
ir::Substitution short_sides(const Signature& signature, Extents sizes,
                             std::span<const std::string> sides);
/// A call that has short sides gets an engine of its own, with them in place.
Engine fixing_short_sides(Engine general, ir::Program program, std::vector<std::string> sides,
                          EngineBuilder build);

} // namespace weir::driver
