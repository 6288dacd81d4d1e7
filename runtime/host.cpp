#include "runtime/host.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;
using Segment = ElfW(Phdr);

struct Image {
  std::string name; // empty for the executable
  std::uintptr_t base = 0;
  std::span<const Segment> segments;
};

/// The loaded binary that holds an address.
Image image_at(const void* address) {
  struct Search {
    std::uintptr_t address;
    Image image;
  } search{reinterpret_cast<std::uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* info, std::size_t, void* data) {
    auto& [wanted, image] = *static_cast<Search*>(data);
    const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
    for (const Segment& segment : segments) {
      if (segment.p_type == PT_LOAD &&
          wanted - (info->dlpi_addr + segment.p_vaddr) < segment.p_memsz) {
        image = {info->dlpi_name, info->dlpi_addr, segments};
        return 1;
      }
    }
    return 0;
  };
  ::dl_iterate_phdr(visit, &search);
  return search.image;
}

Image own_image() {
  return image_at(reinterpret_cast<const void*>(&own_image));
}

/// The executable or shared library that this code was linked into.
const fs::path& own_binary() {
  static const fs::path path = [] {
    const std::string name = own_image().name;
    std::error_code ignored;
    return fs::weakly_canonical(name.empty() ? "/proc/self/exe" : name, ignored);
  }();
  return path;
}

/// The linker's hash of the whole binary, if it is among these notes.
std::string_view build_id_in(std::string_view notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  ElfW(Nhdr) note{};
  for (std::size_t start = 0; start + sizeof note <= notes.size();) {
    std::memcpy(&note, notes.data() + start, sizeof note);
    const std::size_t content = aligned(start + sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(start + sizeof note).starts_with("GNU")) {
      return notes.substr(content, note.n_descsz);
    }
    start = aligned(content + note.n_descsz);
  }
  return {};
}

std::string find_build_identity() {
  const Image image = own_image();
  for (const Segment& segment : image.segments) {
    if (segment.p_type != PT_NOTE) {
      continue;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
    const auto* notes = reinterpret_cast<const char*>(image.base + segment.p_vaddr);
    const std::string_view id = build_id_in({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
    if (!id.empty()) {
      return std::string(id);
    }
  }
  return file_identity(own_binary());
}

void* support_symbol(const char* name) {
  static const std::array libraries{::dlopen("libm.so.6", RTLD_LAZY),
                                    ::dlopen("libmvec.so.1", RTLD_LAZY),
                                    ::dlopen("libgcc_s.so.1", RTLD_LAZY)};
  for (void* library : libraries) {
    if (void* address = library != nullptr ? ::dlsym(library, name) : nullptr) {
      return address;
    }
  }
  return nullptr;
}

} // namespace

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::string library_of(const void* address) {
  return image_at(address).name;
}

/// This code is in lib, in bin or beside them, installed or not.
fs::path plugin_path(const char* file) {
  const fs::path here = own_binary().parent_path();
  for (const char* lib : {".", WEIR_LIB_FROM_BIN, "../lib", "lib"}) {
    fs::path path = (here / lib / "weir" / file).lexically_normal();
    if (std::error_code ignored; fs::exists(path, ignored)) {
      return path;
    }
  }
  return {};
}

void* plugin_symbol(const char* file, const char* symbol) {
  const fs::path path = plugin_path(file);
  if (path.empty()) {
    throw ir::InputError(
        fmt::format("weir/{} was not found near '{}'", file, own_binary().string()));
  }
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = library != nullptr ? ::dlsym(library, symbol) : nullptr;
  if (address == nullptr) {
    throw ir::InputError(loader_error());
  }
  return address;
}

const std::string& build_identity() {
  static const std::string identity = find_build_identity();
  return identity;
}

std::string file_identity(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return "missing";
  }
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string loader_error() {
  const char* text = ::dlerror();
  return text != nullptr ? text : "unknown error";
}

void* host_symbol(const std::string& name) {
  // In a process with two runtimes, one would not know the other's threads.
  if (name.starts_with("GOMP_") || name.starts_with("omp_")) {
    return ::dlsym(openmp().handle, name.c_str());
  }
  void* address = ::dlsym(RTLD_DEFAULT, name.c_str());
  return address != nullptr ? address : support_symbol(name.c_str());
}

} // namespace weir::runtime
