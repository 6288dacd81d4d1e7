#include "runtime/compile.hpp"

#include "runtime/cache.hpp"
#include "runtime/host.hpp"
#include "runtime/jit.hpp"
#include "runtime/machine.hpp"
#include "runtime/openmp.hpp"
#include "runtime/system_compiler.hpp"

#include <fmt/format.h>

#include <optional>
#include <vector>

namespace weir::runtime {
namespace {

std::vector<std::string> flags_for(const ir::Machine& machine) {
  std::vector<std::string> flags{"-std=c++17",
                                 "-O2",
                                 "-w",
                                 "-fPIC",
                                 "-ffp-contract=fast",
                                 "-fno-math-errno",
                                 "-fno-trapping-math",
                                 "-fno-strict-aliasing",
                                 "-fno-exceptions",
                                 "-march=" + machine.arch};
  if (machine.vector_bytes == 64) {
    flags.emplace_back("-mprefer-vector-width=512");
  }
  return flags;
}

/// A way from text to bytes, and from those to a module.
struct Compiler {
  std::string (*identity)();
  std::string (*compile)(const std::string& source, std::vector<std::string> flags);
  Module (*load)(const std::string& code);
};

constexpr Compiler in_process{jit::identity, jit::compile, jit::load};

// Linking to the very file that the host has loaded makes the library share its threads.
constexpr Compiler external{
    [] { return fmt::format("{} {}", system_compiler::identity(), openmp().library.string()); },
    [](const std::string& source, std::vector<std::string> flags) {
      if (!openmp().library.empty()) {
        flags.push_back(openmp().library);
      }
      flags.emplace_back("-lm");
      return system_compiler::compile(source, flags);
    },
    system_compiler::load};

const Compiler& best_compiler() {
  return jit::why_unusable() ? external : in_process;
}

std::string full_key(const Compiler& compiler, std::string_view key, const ir::Machine& machine) {
  const auto& [arch, vector_bytes, vector_registers, has_fma, l1, l2, l3, threading, gpu] = machine;
  return fmt::format("{}\n{}\n{} {} {} {} {} {} {} {} {}\n{}", build_identity(),
                     compiler.identity(), arch, vector_bytes, vector_registers, has_fma, l1, l2, l3,
                     threading, gpu ? gpu->arch : "", key);
}

std::optional<Compiled> load_cached(const Compiler& compiler, std::string_view key,
                                    const ir::Machine& machine) {
  std::optional<CacheEntry> entry = find_in_cache(full_key(compiler, key, machine));
  if (!entry) {
    return std::nullopt;
  }
  return Compiled{compiler.load(entry->code), std::move(entry->note)};
}

} // namespace

Module compile(const std::string& source, const ir::Machine& machine) {
  require_runnable(machine);
  const Compiler& compiler = best_compiler();
  return compiler.load(compiler.compile(source, flags_for(machine)));
}

Compiled compile_cached(std::string_view key, const ir::Machine& machine,
                        const std::function<Generated()>& generate) {
  require_runnable(machine);
  // Choosing a compiler loads Clang, so look for its work first.
  if (auto hit = jit::why_absent() ? std::nullopt : load_cached(in_process, key, machine)) {
    return *std::move(hit);
  }
  const Compiler& compiler = best_compiler();
  if (auto hit = load_cached(compiler, key, machine)) {
    return *std::move(hit);
  }
  Generated generated = generate();
  CacheEntry entry{compiler.compile(generated.source, flags_for(machine)),
                   std::move(generated.note)};
  Module module = compiler.load(entry.code);
  store_in_cache(full_key(compiler, key, machine), entry);
  return {std::move(module), std::move(entry.note)};
}

std::string build_shared_library(const std::string& source, const ir::Machine& machine) {
  std::vector<std::string> flags = flags_for(machine);
  flags.insert(flags.end(), {"-fopenmp", "-lm"});
  return system_compiler::compile(source, flags);
}

} // namespace weir::runtime
