#include "codegen/loop/identifiers.hpp"

#include "ir/syntax/lexer.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>

#include <algorithm>

namespace weir::codegen {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto i386 if inline int linux long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast"
    " struct switch template this thread_local throw true try typedef typeid typename typeof union"
    " unix unsigned using virtual void volatile wchar_t while xor xor_eq ";

/// What generated code declares for itself, apart from types and the helpers named after them.
constexpr std::string_view own_names =
    " Kernel Lock Slot Status Workspace available_threads blockDim blockIdx fail fetch gridDim grow"
    " has_failed held launch load_shared load_wide locked madvise parallel prepare release reserve"
    " slots_per_thread status store_shared store_wide threadIdx warpSize workspace ";

/// What the standard headers declare that is no symbol of a library.
constexpr std::string_view header_names =
    " EOF FILE I INFINITY NAN NULL alloca assert atexit complex errno fpclassify imaginary isfinite"
    " isnormal main offsetof signbit std va_arg va_end va_list va_start weir ";

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Like `f64`, `i32x8` or `min_u8`.
bool ends_in_a_type(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('_') + 1);
  return last.size() > 1 && std::string_view("bfiu").find(last[0]) != std::string_view::npos &&
         std::string_view("1368").find(last[1]) != std::string_view::npos &&
         (last.size() > 2 || last[1] == '8') &&
         std::ranges::all_of(last.substr(1), [](char c) { return is_digit(c) || c == 'x'; });
}

bool c_library_defines(const std::string& name) {
  void* library = dlopen(LIBM_SO, RTLD_LAZY); // and so libc, on which it depends
  ir::ensure(library != nullptr, "the C library opens");
  const bool found = dlsym(library, name.c_str()) != nullptr;
  dlclose(library);
  return found;
}

} // namespace

std::string Identifiers::fresh(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    // A name that starts with an underscore, or has two in a row, is reserved.
    const bool is_free_underscore = c == '_' && !plain.empty() && !plain.ends_with('_');
    if (is_letter(c) || is_digit(c) || is_free_underscore) {
      plain += c;
    } else if (static_cast<unsigned char>(c) >= 0x80) {
      plain += fmt::format("x{:02x}", static_cast<unsigned char>(c));
    }
  }
  if (plain.empty() || is_digit(plain[0]) || plain.starts_with("WEIR_")) {
    plain.insert(0, "v");
  }
  if (is_listed(keywords, plain) || is_listed(own_names, plain) || ends_in_a_type(plain)) {
    plain += '_';
  }
  return taken_.fresh(plain);
}

std::string exported_name(const std::string& name) {
  if (!ir::syntax::is_identifier(name) && !is_listed(keywords, name)) {
    throw ir::InputError(fmt::format("'{}' cannot be the name of a C function", name));
  }
  const bool is_reserved =
      is_listed(keywords, name) || is_listed(header_names, name) || name.starts_with('_') ||
      name.starts_with("omp_") || name.starts_with("GOMP_") || name.ends_with("_t") ||
      std::ranges::any_of(std::array{"", "_create", "_run", "_destroy", "_error"},
                          [&](const char* suffix) { return c_library_defines(name + suffix); });
  return is_reserved ? "weir_" + name : name;
}

} // namespace weir::codegen
