#include "runtime/gpu/compiler.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/gpu/entries.hpp"
#include "runtime/host.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace weir::runtime::gpu {
namespace {

/// Until Clang 18, hiprtc links a sqrtf that may be off by one unit, whatever the options. A double
/// has digits enough that rounding twice does no harm.
constexpr const char* hip_preamble = R"(#if __clang_major__ < 18
#define sqrtf(x) float(sqrt(double(x)))
#endif
#line 1
)";

/// hiprtc 5 corrupts the heap if it does not know the architecture, so this is asked first.
bool hiprtc_knows(const std::string& arch) {
  const ComgrEntries comgr{Library::code_object_manager()};
  std::size_t count = 0;
  ir::ensure(comgr.count_targets.call(&count) == status::success, "comgr lists no targets");
  for (std::size_t index = 0; index < count; ++index) {
    const char* target = nullptr;
    ir::ensure(comgr.target_name.call(index, &target) == status::success, "comgr names no target");
    if (target == "amdgcn-amd-amdhsa--" + arch) {
      return true;
    }
  }
  return false;
}

class Compiler {
public:
  explicit Compiler(Platform platform) : entries_{Library::compiler(platform)} {
    call(entries_.version, &version_.first, &version_.second);
    if (platform == Platform::Cuda) {
      load_builtins();
    }
  }

  /// hiprtcVersion says 9.0 in every release, so the library's file tells more.
  std::string name() const {
    if (entries_.library.platform() == Platform::Cuda) {
      return fmt::format("NVRTC {}.{}", version_.first, version_.second);
    }
    std::error_code ignored;
    const auto file = std::filesystem::weakly_canonical(entries_.library.file(), ignored);
    return fmt::format("hiprtc in {}", file.filename().string());
  }

  std::string identity(const ir::Gpu& gpu) const {
    return fmt::format("{} {} {} {}", build_identity(), name(),
                       file_identity(entries_.library.file()), fmt::join(options(gpu), " "));
  }

  /// The binary is empty if the compiler refuses.
  Compiled attempt(const std::string& text, const ir::Gpu& gpu) const {
    void* program = nullptr;
    const bool hip = gpu.platform == Platform::Hip;
    call(entries_.create, &program, (hip ? hip_preamble + text : text).c_str(), "kernels", 0,
         nullptr, nullptr);
    const std::unique_ptr<void*, Status (*)(void**)> owner(&program, entries_.destroy.call);
    if (hip && !hiprtc_knows(gpu.arch)) { // by now hiprtc has loaded the comgr that it will use
      return {};
    }

    const std::vector<std::string> words = options(gpu);
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), [](auto& word) { return word.c_str(); });
    const Status result =
        entries_.compile.call(program, static_cast<int>(pointers.size()), pointers.data());

    std::string log = read(program, entries_.log_size, entries_.log);
    std::erase(log, '\0');
    if (result != status::success) {
      return {"", log + failure(entries_.compile.name, result)};
    }
    return {read(program, entries_.binary_size, entries_.binary), std::move(log)};
  }

private:
  /// NVRTC opens this library by its bare name, which fails in a folder that the loader does not
  /// search, unless it is already open.
  void load_builtins() const {
    const auto file = entries_.library.file().replace_filename(
        fmt::format("libnvrtc-builtins.so.{}.{}", version_.first, version_.second));
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) {
      const Library builtins(Platform::Cuda, file);
    }
  }

  std::vector<std::string> options(const ir::Gpu& gpu) const {
    if (gpu.platform == Platform::Hip) { // division is correctly rounded by default
      return {"--gpu-architecture=" + gpu.arch, "-std=c++17", "-O3", "-ffp-contract=fast",
              "-fno-gpu-flush-denormals-to-zero"};
    }
    std::vector<std::string> words{"--gpu-architecture=" + gpu.arch,
                                   "--std=c++17",
                                   "--fmad=true",
                                   "--ftz=false",
                                   "--prec-div=true",
                                   "--prec-sqrt=true",
                                   "--ptxas-options=-v"};
    if (version_ >= std::pair(12, 9)) {
      words.emplace_back("--no-cache"); // its cache starts the driver, and Weir has its own
    }
    return words;
  }

  std::string read(void* program, Entry<Status(void*, std::size_t*)> size,
                   Entry<Status(void*, char*)> content) const {
    std::size_t count = 0;
    call(size, program, &count);
    std::string bytes(count, '\0');
    if (count > 0) {
      call(content, program, bytes.data());
    }
    return bytes;
  }

  std::string failure(const char* function, Status result) const {
    return fmt::format("{} failed: {}", function, entries_.error_text.call(result));
  }

  template <typename Signature>
  void call(Entry<Signature> entry, auto... arguments) const {
    if (const Status result = entry.call(arguments...); result != status::success) {
      throw ir::InputError(failure(entry.name, result));
    }
  }

  CompilerEntries entries_;
  std::pair<int, int> version_;
};

} // namespace

Compiled compile_kernels(const std::string& text, const ir::Gpu& gpu) {
  const Compiler compiler(gpu.platform);
  Compiled compiled = compiler.attempt(text, gpu);
  if (!compiled.binary.empty()) {
    return compiled;
  }
  // An empty kernel shows whose fault it is.
  const Compiled probe = compiler.attempt("extern \"C\" __global__ void probe() {}", gpu);
  if (probe.binary.empty()) {
    throw ir::InputError(fmt::format(
        "{} cannot compile for {}: install a release of {} that supports it{}{}", compiler.name(),
        gpu.arch, platform_name(gpu.platform), probe.log.empty() ? "" : "\n", probe.log));
  }
  throw ir::InternalError("the generated kernels do not compile:\n" + compiled.log);
}

std::string compiler_identity(const ir::Gpu& gpu) {
  return Compiler(gpu.platform).identity(gpu);
}

Tool describe_compiler(Platform platform) {
  try {
    return {true, Compiler(platform).name()};
  } catch (const ir::InputError& error) {
    return {false, error.message()};
  }
}

} // namespace weir::runtime::gpu
