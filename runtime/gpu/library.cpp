#include "runtime/gpu/library.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dlfcn.h>
#include <link.h>

#include <vector>

namespace weir::runtime::gpu {

namespace fs = std::filesystem;

struct Library::Search {
  std::string_view what;
  std::vector<std::string> names; // the newest first
  std::string_view advice;
  /// Those that may name the toolkit's folder, and where it usually is.
  std::vector<const char*> variables{};
  const char* usual_folder = nullptr;

  static Search in_rocm(std::string_view what, std::vector<std::string> names) {
    return {what,
            std::move(names),
            "install ROCm, or set ROCM_PATH to its folder",
            {"ROCM_PATH"},
            "/opt/rocm"};
  }

  /// The user's choice comes first, then the loader's own search, then the usual folder.
  std::vector<fs::path> candidates() const {
    std::vector<fs::path> files;
    const auto add_toolkit = [&](const fs::path& folder) {
      for (const std::string& name : names) {
        files.insert(files.end(), {folder / "lib64" / name, folder / "lib" / name});
      }
    };
    for (const char* variable : variables) {
      if (const std::string folder = environment(variable); !folder.empty()) {
        add_toolkit(folder);
      }
    }
    files.insert(files.end(), names.begin(), names.end());
    if (usual_folder != nullptr) {
      add_toolkit(usual_folder);
    }
    return files;
  }

  /// The caller's streams and pointers belong to the copy that the process already has.
  void* already_open() const {
    for (const std::string& name : names) {
      if (void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
        return handle;
      }
    }
    return nullptr;
  }

  void* open() const {
    if (void* handle = already_open()) {
      return handle;
    }
    std::string reason = fmt::format("found no {}", fmt::join(names, " or "));
    for (const fs::path& file : candidates()) {
      if (void* handle = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
        return handle;
      }
      // A file that is there but cannot be loaded is the better explanation.
      const std::string error = loader_error();
      if (!error.starts_with(file.string() + ": cannot open shared object file")) {
        reason = error;
      }
    }
    throw ir::InputError(fmt::format("cannot load {} ({}): {}", what, reason, advice));
  }
};

std::string_view platform_name(Platform platform) {
  return platform == Platform::Cuda ? "CUDA" : "HIP";
}

Library Library::driver(Platform platform) {
  if (platform == Platform::Cuda) {
    return {platform, Search{"the CUDA driver", {"libcuda.so.1"}, "install NVIDIA's driver"}};
  }
  return {platform, Search::in_rocm("the HIP runtime",
                                    {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"})};
}

Library Library::compiler(Platform platform) {
  if (platform == Platform::Cuda) {
    return {platform, Search{"NVRTC",
                             {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"},
                             "install the CUDA toolkit, or set CUDA_HOME to its folder",
                             {"CUDA_HOME", "CUDA_PATH"},
                             "/usr/local/cuda"}};
  }
  // ROCm 5 has it inside the runtime.
  return {platform,
          Search::in_rocm("hiprtc", {"libhiprtc.so.7", "libhiprtc.so.6", "libamdhip64.so.5"})};
}

Library Library::code_object_manager() {
  return {Platform::Hip, Search::in_rocm("comgr", {"libamd_comgr.so.3", "libamd_comgr.so.2"})};
}

Library::Library(Platform platform, const fs::path& file)
    : Library(platform, Search{"a GPU library", {file}, "check its path"}) {}

Library::Library(Platform platform, const Search& search)
    : platform_(platform), handle_(search.open()) {}

fs::path Library::file() const {
  const link_map* map = nullptr;
  ir::ensure(::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0,
             "the loader does not know an open library");
  return map->l_name;
}

Library::Symbol Library::find(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) {
    throw ir::InputError(
        fmt::format("'{}' is too old, as it has no {}: update it", file().string(), name));
  }
  return {name, address};
}

} // namespace weir::runtime::gpu
