// The GPU vendors' libraries, opened at run time so that Weir builds and starts without them.
#pragma once

#include "ir/machine.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace weir::runtime::gpu {

using Platform = ir::Gpu::Platform;

/// "CUDA" or "HIP".
std::string_view platform_name(Platform platform);

/// A C function in a library, with the name that an error should cite.
template <typename Signature>
struct Entry {
  const char* name;
  Signature* call;
};

/// It is never unloaded, since these libraries start threads and register exit handlers.
class Library {
public:
  /// Each of these throws an InputError that says what is missing and how to get it.
  static Library driver(Platform platform);
  static Library compiler(Platform platform);
  /// The part of ROCm that does hiprtc's work.
  static Library code_object_manager();
  Library(Platform platform, const std::filesystem::path& file);

  Platform platform() const { return platform_; }
  std::filesystem::path file() const;

  /// Turns into an `Entry` of any signature.
  struct Symbol {
    const char* name;
    void* address;

    template <typename Signature>
    operator Entry<Signature>() const {
      return {name, reinterpret_cast<Signature*>(address)};
    }
  };

  /// Throws InputError if the library has no such function.
  Symbol find(const char* name) const;
  Symbol find(const char* in_cuda, const char* in_hip) const {
    return find(platform_ == Platform::Cuda ? in_cuda : in_hip);
  }

private:
  struct Search;
  Library(Platform platform, const Search& search);

  Platform platform_;
  void* handle_;
};

} // namespace weir::runtime::gpu
