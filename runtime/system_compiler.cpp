#include "runtime/system_compiler.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/files.hpp"
#include "runtime/host.hpp"
#include "runtime/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dlfcn.h>

#include <iterator>
#include <memory>
#include <sstream>

namespace weir::runtime::system_compiler {
namespace {

namespace fs = std::filesystem;

struct Attempt {
  std::string library; // empty after an error
  std::string log;
};

Attempt attempt(const Compiler& compiler, const std::string& source,
                const std::vector<std::string>& flags) {
  constexpr std::size_t longest_log = 8000;
  const TemporaryFolder folder;
  const fs::path input = folder.path() / ("kernel" + compiler.extension);
  const fs::path output = folder.path() / "kernel.so";
  const fs::path log = folder.path() / "log";
  write_file(input, source);
  std::vector<std::string> words = compiler.command;
  // Without -Bsymbolic, a function of the host could stand in for a kernel's of the same name.
  words.insert(words.end(), {"-shared", "-Xlinker", "-Bsymbolic", "-Xlinker", "--as-needed", "-o",
                             output, input});
  words.insert(words.end(), flags.begin(), flags.end());
  const bool succeeded = run_program(std::move(words), log, log) && fs::exists(output);
  return {succeeded ? read_file(output) : "", read_file(log, longest_log)};
}

} // namespace

std::vector<std::string> command() {
  const std::string chosen = environment("CXX");
  std::istringstream text(chosen);
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  if (words.empty()) {
    for (const char* name : {"c++", "g++", "clang++"}) {
      if (const std::string program = find_program(name); !program.empty()) {
        return {program};
      }
    }
    throw ir::InputError("no C++ compiler was found: install g++ or clang++, or name one in CXX");
  }
  if (const std::string program = find_program(chosen); !program.empty()) {
    return {program}; // a path may hold spaces
  }
  words[0] = find_program(words[0]);
  if (words[0].empty()) {
    throw ir::InputError(fmt::format("the compiler that CXX names was not found: '{}'", chosen));
  }
  return words;
}

std::string identity() {
  const std::vector<std::string> words = command();
  return fmt::format("{} {}", fmt::join(words, " "), file_identity(words[0]));
}

std::string compile(const std::string& source, const std::vector<std::string>& flags) {
  return compile({command(), ".cpp", "name another in CXX"}, source, flags);
}

std::string compile(const Compiler& compiler, const std::string& source,
                    const std::vector<std::string>& flags) {
  Attempt result = attempt(compiler, source, flags);
  if (!result.library.empty()) {
    return std::move(result.library);
  }
  // A compiler that fails on no text at all is to blame, and not our text.
  if (const Attempt probe = attempt(compiler, "", flags); probe.library.empty()) {
    throw ir::InputError(fmt::format("the compiler '{}' does not work with {}; {}{}{}",
                                     fmt::join(compiler.command, " "), fmt::join(flags, " "),
                                     compiler.remedy, probe.log.empty() ? "" : "\n", probe.log));
  }
  throw ir::InternalError("the generated code does not compile:\n" + result.log);
}

Module load(const std::string& library) {
  // The loader takes a path that it has seen for the library that it found there, so each is new.
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "kernel.so";
  write_file(path, library);
  void* handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    const std::string error = loader_error();
    ir::ensure(error.find("undefined symbol") == std::string::npos,
               "the generated code does not link:\n" + error);
    throw ir::InputError(fmt::format(
        "cannot load compiled code ({}); TMPDIR must allow programs to run from it", error));
  }
  return Module([code = std::shared_ptr<void>(handle, ::dlclose)](const std::string& symbol) {
    return ::dlsym(code.get(), symbol.c_str());
  });
}

} // namespace weir::runtime::system_compiler
