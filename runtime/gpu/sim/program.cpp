#include "runtime/gpu/sim/program.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/gpu/sim/prelude.hpp"
#include "runtime/host.hpp"
#include "runtime/jit.hpp"
#include "runtime/system_compiler.hpp"

#include <fmt/format.h>

#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace weir::runtime::gpu::sim {
namespace {

template <typename Record>
Record record_at(std::string_view file, std::uint64_t offset) {
  ir::ensure(Range{0, file.size()}.contains({offset, sizeof(Record)}),
             "the simulator's compiled code is cut short");
  Record record;
  std::memcpy(&record, file.data() + offset, sizeof record);
  return record;
}

struct Symbol {
  std::string name;
  Range range; // as in the file
  int section;
};

/// The variables of an ELF file, local ones included: nothing else tells a shared array's size.
std::vector<Symbol> variables_in(const std::string& file) {
  const auto header = record_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(file, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  std::vector<Symbol> variables;
  for (int index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    for (std::uint64_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(file, table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT) {
        variables.push_back({&file.at(section(table.sh_link).sh_offset + symbol.st_name),
                             {symbol.st_value, symbol.st_size},
                             symbol.st_shndx});
      }
    }
  }
  return variables;
}

/// "tile" for "_ZZ6kernelE4tile", which is a static variable of "kernel". Otherwise empty.
std::string local_name(const std::string& symbol, const std::string& function) {
  const std::string scope = fmt::format("_ZZ{}{}E", function.size(), function);
  if (!symbol.starts_with(scope)) {
    return {};
  }
  char* name = nullptr;
  const std::size_t length = std::strtoul(symbol.c_str() + scope.size(), &name, 10);
  return std::string(name).substr(0, length);
}

/// Shared arrays are in the section of the hooks, whose address therefore gives theirs.
std::vector<SharedArray> shared_arrays(const std::vector<Symbol>& variables,
                                       const std::string& kernel, const Hooks* hooks) {
  const auto anchor = std::ranges::find(variables, hooks_symbol, &Symbol::name);
  const std::uintptr_t shift = reinterpret_cast<std::uintptr_t>(hooks) - anchor->range.begin;
  std::vector<SharedArray> arrays;
  for (const auto& [symbol, range, section] : variables) {
    std::string name = local_name(symbol, kernel);
    if (section == anchor->section && !name.empty() && !name.starts_with(gap_prefix)) {
      arrays.push_back({std::move(name), {range.begin + shift, range.bytes}});
    }
  }
  return arrays;
}

/// Twice the private memory that CUDA allows a thread, and room for temporaries. Without an
/// optimiser each has a place of its own, and takes instructions of at least half its size.
std::uint64_t stack_for(const std::string& binary) {
  constexpr std::uint64_t page = 4096;
  return (std::uint64_t{1} << 20) + (2 * binary.size() / page * page);
}

bool system_compiler_is_clang() {
  static std::mutex mutex;
  static std::map<std::string, bool> known;
  const std::string identity = system_compiler::identity();
  const std::scoped_lock lock(mutex);
  if (!known.contains(identity)) {
    const std::string probe =
        system_compiler::compile("#ifdef __clang__\nint is_clang;\n#endif\n", {"-fPIC"});
    known[identity] = probe.find("is_clang") != std::string::npos;
  }
  return known[identity];
}

std::vector<std::string> instrumenting_flags(bool is_clang) {
  // An optimiser would drop, merge and invent accesses, and take longer than most kernels run.
  std::vector<std::string> flags{
      "-std=c++17",       "-O0", "-w", "-fPIC", "-fno-exceptions", "-fno-math-errno",
      "-fsanitize=thread"};
  // Both give volatile accesses callbacks of their own.
  if (is_clang) {
    flags.insert(flags.end(), {"-Xclang", "-fms-volatile"});
  } else {
    flags.emplace_back("--param=tsan-distinguish-volatile=1");
  }
  return flags;
}

} // namespace

std::string program_compiler() {
  return fmt::format("{} {}", build_identity(),
                     jit::why_absent() ? system_compiler::identity() : jit::identity());
}

std::string compile_program(const std::string& text, ir::Gpu::Platform platform) {
  const std::string source = with_prelude(text, platform);
  if (!jit::why_unusable()) {
    return jit::compile(source, instrumenting_flags(true));
  }
  std::vector<std::string> flags = instrumenting_flags(system_compiler_is_clang());
  flags.insert(flags.end(), {"-nodefaultlibs", "-lm", "-lc", "-lgcc"}); // and no sanitizer's
  return system_compiler::compile(source, flags);
}

std::vector<Kernel> load_program(const std::string& binary) {
  const std::vector<Symbol> variables = variables_in(binary);
  if (std::ranges::count(variables, hooks_symbol, &Symbol::name) == 0) {
    throw ir::InputError("the simulator needs a symbol table, which the compiler in CXX strips");
  }
  const bool is_object = record_at<Elf64_Ehdr>(binary, 0).e_type == ET_REL;
  const Module module = is_object ? jit::load(binary) : system_compiler::load(binary);
  auto* hooks = static_cast<Hooks*>(module.symbol(hooks_symbol));
  // Constants need have no symbol, but they are loaded together and all came from the file.
  const auto constant = reinterpret_cast<std::uintptr_t>(module.symbol(constant_symbol));
  const Range constants{constant - binary.size(), 2 * binary.size()};

  std::vector<Kernel> kernels;
  for (const Symbol& variable : variables) {
    if (variable.name.starts_with(entry_prefix)) {
      const std::string name = variable.name.substr(std::strlen(entry_prefix));
      kernels.push_back({name, *static_cast<const Entry*>(module.symbol(variable.name)), hooks,
                         shared_arrays(variables, name, hooks), constants, stack_for(binary),
                         module});
    }
  }
  return kernels;
}

} // namespace weir::runtime::gpu::sim
