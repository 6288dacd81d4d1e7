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
    " Address Inlet Kernel Lock Misfit Slot Status Stream Workspace append append_in_turn"
    " available_threads close_outbox fail fetch grow has_failed held inlet is_here launch"
    " load_shared load_wide lock_count locked madvise open_outbox open_stream parallel prepare"
    " release reserve sched_yield slots_per_thread status store_shared store_wide take tally"
    " workspace ";

/// The variables of CUDA and HIP, and the macros that their headers bring in lower case.
constexpr std::string_view gpu_variables =
    " L_ctermid L_cuserid L_tmpnam P_tmpdir blockDim blockIdx errno gridDim math_errhandling"
    " threadIdx warpSize ";

/// Their functions that have C linkage or ordinary signatures, and their types, apart from those
/// that `is_gpu_name` knows by their form. A function's name may also end in `f`.
constexpr std::string_view gpu_names =
    " GLenum GLuint clock64 cospi cyl_bessel_i0 cyl_bessel_i1 defined dim3 erfcinv erfcx erfinv"
    " fd_mask fd_set fdivide hip_impl libraryPropertyType llmax llmin max min norm norm3d norm4d"
    " normcdf normcdfinv"
    " rcbrt rhypot rnorm rnorm3d rnorm4d rsqrt sincospi sinpi surface texture textureReference"
    " u_char u_int u_long u_short uchar uint ullmax ullmin ullong ulong umax umin ushort ";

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

bool is_small(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_letter(char c) {
  return is_small(c) || (c >= 'A' && c <= 'Z');
}

/// Like `f64`, `i32x8` or `min_u8`.
bool ends_in_a_type(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('_') + 1);
  return last.size() > 1 && std::string_view("bfiu").find(last[0]) != std::string_view::npos &&
         std::string_view("1368").find(last[1]) != std::string_view::npos &&
         (last.size() > 2 || last[1] == '8') &&
         std::ranges::all_of(last.substr(1), [](char c) { return is_digit(c) || c == 'x'; });
}

/// Whether the name is the prefix, then a capital or a digit, and then anything.
bool has_prefix(std::string_view name, std::string_view prefix) {
  const char next = name.size() > prefix.size() ? name[prefix.size()] : '_';
  return name.starts_with(prefix) && next != '_' && !is_small(next);
}

bool belongs_to_a_gpu_runtime(std::string_view name) {
  return std::ranges::any_of(std::array{"cuda", "CUDA_", "CU_", "hip", "HIP_"},
                             [&](const char* prefix) { return has_prefix(name, prefix); });
}

/// A stand-alone file for a GPU includes headers, which define hundreds of macros.
bool could_be_a_macro(std::string_view name) {
  return (name.size() > 2 && std::ranges::none_of(name, is_small)) || has_prefix(name, "M_") ||
         belongs_to_a_gpu_runtime(name);
}

/// Like `float2`, `uchar4` or `long4_16a`.
bool is_a_gpu_vector(std::string_view name) {
  name.remove_prefix(name.starts_with('u') ? 1 : 0);
  const std::size_t digit = name.find_first_of("1234");
  return digit != std::string_view::npos &&
         is_listed(" char short int long longlong float double ", name.substr(0, digit)) &&
         is_listed(" 1 2 3 4 4_16a 4_32a ", name.substr(digit));
}

bool is_gpu_name(std::string_view name) {
  return is_listed(gpu_variables, name) || is_listed(gpu_names, name) ||
         (name.ends_with('f') && is_listed(gpu_names, name.substr(0, name.size() - 1))) ||
         is_a_gpu_vector(name) || belongs_to_a_gpu_runtime(name) || name.starts_with("FP_") ||
         name.starts_with("pthread_") || name.starts_with("PTHREAD_");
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
  if (is_listed(keywords, plain) || is_listed(own_names, plain) ||
      is_listed(gpu_variables, plain) || ends_in_a_type(plain) ||
      (could_be_a_macro(plain) && !plain.ends_with('_'))) {
    plain += '_';
  }
  return taken_.fresh(plain);
}

std::string exported_name(const std::string& name, const ir::Machine& machine) {
  if (!ir::syntax::is_identifier(name) && !is_listed(keywords, name)) {
    throw ir::InputError(fmt::format("'{}' cannot be the name of a C function", name));
  }
  const bool is_reserved =
      is_listed(keywords, name) || is_listed(header_names, name) || name.starts_with('_') ||
      name.starts_with("omp_") || name.starts_with("GOMP_") || name.ends_with("_t") ||
      (machine.gpu && is_gpu_name(name)) ||
      std::ranges::any_of(std::array{"", "_create", "_run", "_destroy", "_error"},
                          [&](const char* suffix) { return c_library_defines(name + suffix); });
  return is_reserved ? "weir_" + name : name;
}

} // namespace weir::codegen
