#include "runtime/jit.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"
#include "runtime/plugins/interface.hpp"

#include <fmt/format.h>

#include <exception>
#include <string_view>

namespace weir::runtime::jit {
namespace {

#ifdef WEIR_LLVM_VERSION
constexpr std::string_view llvm_version = WEIR_LLVM_VERSION;
#else
constexpr std::string_view llvm_version;
#endif

constexpr const char* clang_file = "libweir_clang.so";
constexpr const char* orc_file = "libweir_orc.so";

template <typename Function>
struct Plugin {
  Function* entry = nullptr;
  std::optional<std::string> failure;

  Plugin(const char* file, const char* symbol) {
    try {
      entry = reinterpret_cast<Function*>(plugin_symbol(file, symbol));
    } catch (const ir::InputError& error) {
      failure = error.message();
    }
  }
};

const auto& clang() {
  static const Plugin<decltype(plugins::weir_plugin_compile)> plugin(clang_file,
                                                                     "weir_plugin_compile");
  return plugin;
}

const auto& orc() {
  static const Plugin<decltype(plugins::weir_plugin_link)> plugin(orc_file, "weir_plugin_link");
  return plugin;
}

} // namespace

std::optional<std::string> why_absent() {
  if (llvm_version.empty()) {
    return "Weir was built without LLVM";
  }
  if (environment("WEIR_JIT") == "0") {
    return "WEIR_JIT=0 turns it off";
  }
  return orc().failure;
}

std::optional<std::string> why_unusable() {
  const std::optional<std::string> absent = why_absent();
  return absent ? absent : clang().failure;
}

std::string name() {
  return fmt::format("Clang {}", llvm_version);
}

std::string identity() {
  return fmt::format("{} {}", name(), file_identity(plugin_path(clang_file)));
}

std::string compile(const std::string& source, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-fno-asynchronous-unwind-tables", "-fbracket-depth=4096"});
#ifdef __aarch64__
  flags.emplace_back("-mno-outline-atomics"); // their helpers are only in a static library
#endif
  plugins::Object object;
  clang().entry(source, flags, object);
  ir::ensure(!object.bytes.empty(), "the generated code does not compile:\n" + object.errors);
  return std::move(object.bytes);
}

Module load(const std::string& object) {
  std::exception_ptr failure;
  const auto resolve = [&failure](const std::string& symbol) -> void* {
    try {
      return host_symbol(symbol);
    } catch (...) {
      failure = std::current_exception(); // LLVM cannot be unwound through
      return nullptr;
    }
  };
  plugins::Linked linked;
  orc().entry(object, resolve, linked);
  if (failure) {
    std::rethrow_exception(failure);
  }
  ir::ensure(linked.memory != nullptr, "the generated code does not link:\n" + linked.errors);
  return Module([code = std::move(linked)](const std::string& symbol) {
    const auto found = code.symbols.find(symbol);
    return found != code.symbols.end() ? found->second : nullptr;
  });
}

} // namespace weir::runtime::jit
