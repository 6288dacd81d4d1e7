#include "codegen/loop/identifiers.hpp"

#include "codegen/loop/c_names.hpp"
#include "ir/syntax/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

/// The variables of CUDA and HIP, the macros that their headers bring in lower case, and the word
/// that the simulator poisons.
constexpr std::string_view gpu_variables =
    " L_ctermid L_cuserid L_tmpnam P_tmpdir blockDim blockIdx errno gridDim math_errhandling"
    " stderr stdin stdout threadIdx vector_size warpSize ";

/// Their functions that have C linkage or ordinary signatures, and their types, apart from those
/// that `is_gpu_name` knows by their form. A function's name may also end in `f`.
constexpr std::string_view gpu_names =
    " CUuuid GLenum GLuint HIP_vector_base HIP_vector_type HIPaddress_mode HIPfilter_mode"
    " HIPresourceViewFormat HIPresourcetype MAJOR_VERSION MINOR_VERSION PATCH_LEVEL"
    " amd_dbgapi_get_build_id amd_dbgapi_get_build_name amd_dbgapi_get_git_hash clock64"
    " cyl_bessel_i0 cyl_bessel_i1 defined dim3 erfcinv erfcx erfinv fdivide hip_Memcpy2D hip_impl"
    " hiparray libraryPropertyType llmax llmin max min norm norm3d norm4d normcdf normcdfinv rcbrt"
    " rhypot rnorm rnorm3d rnorm4d sincospi surface texture textureReference uchar ullmax ullmin"
    " ullong umax umin ";

/// What generated files declare outside any namespace, apart from macros.
constexpr std::string_view own_globals = " weir weir_complex128 weir_complex64 ";

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

bool any_listed(std::string_view list, const std::function<bool(std::string_view)>& predicate) {
  for (std::size_t begin = 1; begin < list.size();) {
    const std::size_t end = list.find(' ', begin);
    if (predicate(list.substr(begin, end - begin))) {
      return true;
    }
    begin = end + 1;
  }
  return false;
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
  return any_listed(" cuda CUDA_ CU_ hip HIP_ ",
                    [&](std::string_view prefix) { return has_prefix(name, prefix); });
}

/// A stand-alone file for a GPU includes headers, which define hundreds of macros.
bool could_be_a_macro(std::string_view name) {
  return (name.size() > 2 && std::ranges::none_of(name, is_small)) || has_prefix(name, "M_") ||
         belongs_to_a_gpu_runtime(name);
}

/// Like `float2`, `make_uchar4` or `long4_16a`.
bool is_a_gpu_vector(std::string_view name) {
  constexpr std::string_view maker = "make_";
  name.remove_prefix(name.starts_with(maker) ? maker.size() : 0);
  name.remove_prefix(name.starts_with('u') ? 1 : 0);
  const std::size_t digit = name.find_first_of("1234");
  return digit != std::string_view::npos &&
         is_listed(" char short int long longlong float double ", name.substr(0, digit)) &&
         is_listed(" 1 2 3 4 4_16a 4_32a ", name.substr(digit));
}

bool is_gpu_name(std::string_view name) {
  return is_listed(gpu_variables, name) || is_listed(gpu_names, name) ||
         (name.ends_with('f') && is_listed(gpu_names, name.substr(0, name.size() - 1))) ||
         is_a_gpu_vector(name) || belongs_to_a_gpu_runtime(name);
}

bool c_library_takes(std::string_view name) {
  using namespace c_names;
  const auto is_macro_of = [&](std::string_view family) { return has_prefix(name, family); };
  const auto is_function_of = [&](std::string_view family) { return name.starts_with(family); };
  const auto is_mathematics_in = [&](std::string_view precision) {
    return name.ends_with(precision) &&
           is_listed(mathematics, name.substr(0, name.size() - precision.size()));
  };
  return is_listed(symbols, name) || is_listed(declarations, name) ||
         is_listed(mathematics, name) || any_listed(precisions, is_mathematics_in) ||
         any_listed(macro_families, is_macro_of) || any_listed(function_families, is_function_of) ||
         name.ends_with("_t");
}

bool is_taken(std::string_view name, const ir::Machine& machine) {
  const auto starts_it = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return is_listed(keywords, name) || is_listed(own_globals, name) ||
         any_listed(" _ GOMP_ WEIR_ omp_ ", starts_it) || c_library_takes(name) ||
         (machine.gpu && is_gpu_name(name));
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
  if (plain.empty() || is_digit(plain[0]) || plain.starts_with("WEIR_") ||
      plain.starts_with("weir_sim")) {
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
      std::ranges::any_of(std::array{"", "_create", "_run", "_destroy", "_error", "_state"},
                          [&](const char* suffix) { return is_taken(name + suffix, machine); });
  return is_reserved ? "weir_" + name : name;
}

} // namespace weir::codegen
