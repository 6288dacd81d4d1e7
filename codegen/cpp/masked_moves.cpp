#include "codegen/cpp/masked_moves.hpp"

#include "codegen/loop/values.hpp"

#include <fmt/format.h>

namespace weir::codegen::cpp {
namespace {

/// The bodies of a function. In them, `Reals` and `Bits` are vectors as the builtins want them.
/// <p> is `pd` or `ps`, <i> is `q` or `d`, and <bits> is the vector's size, which <avx> is too
/// unless AVX's names leave it out. <mask> is the mask's type, and <any> its helper.
struct Forms {
  std::string_view stem;
  std::string_view head;
  std::string_view avx512;
  std::string_view avx;
  std::string_view portable;
};

constexpr Forms loads{
    "load_where", "{T} {name}(const void* from, <mask> mask)",
    R"(  const auto on = __builtin_ia32_cmp<i><bits>_mask((Bits)mask, Bits{{}}, 1, -1);
  return ({T})__builtin_ia32_loadu<p><bits>_mask(Address{{from}}, Reals{{}}, on);
)",
    R"(  return ({T})(Reals)__builtin_ia32_maskload<p><avx>(Address{{from}}, (Bits)mask);
)",
    R"(  {T} value{{}};
  if (!<any>(~mask)) __builtin_memcpy(&value, from, sizeof value);
  else for (int lane = 0; lane < {n}; ++lane)
    if (mask[lane]) value[lane] = static_cast<const {E}*>(from)[lane];
  return value;
)"};

/// AVX's masked store is slow on AMD's processors, whatever the mask.
constexpr Forms stores{
    "store_where", "void {name}(void* to, {T} value, <mask> mask)",
    R"(  const auto on = __builtin_ia32_cmp<i><bits>_mask((Bits)mask, Bits{{}}, 1, -1);
  __builtin_ia32_storeu<p><bits>_mask(Address{{to}}, (Reals)value, on);
)",
    R"(  const int on = __builtin_ia32_movmsk<p><avx>((Reals)mask);
  if (on == (1 << {n}) - 1) __builtin_memcpy(to, &value, sizeof value);
  else if (on) __builtin_ia32_maskstore<p><avx>(Address{{to}}, (Bits)mask, (Reals)value);
)",
    R"(  if (!<any>(~mask)) __builtin_memcpy(to, &value, sizeof value);
  else for (int lane = 0; lane < {n}; ++lane)
    if (mask[lane]) static_cast<{E}*>(to)[lane] = value[lane];
)"};

constexpr std::string_view address =
    R"(// Any pointer, since compilers differ on the one that a builtin takes.
struct Address {
  const void* place;
  template <class T> operator T*() const { return (T*)place; }
};
)";

std::string filled(std::string text, const std::map<std::string_view, std::string>& blanks) {
  for (const auto& [blank, filling] : blanks) {
    for (auto at = text.find(blank); at != std::string::npos; at = text.find(blank, at)) {
      text.replace(at, blank.size(), filling);
    }
  }
  return text;
}

/// The forms that the type has, each for the targets that have it.
std::string body_of(const Forms& forms, loop::Type type) {
  const bool is_double = ir::bytes(type.element) == 8;
  const std::string types = fmt::format("  typedef {} Reals __attribute__((vector_size({})));\n"
                                        "  typedef {} Bits __attribute__((vector_size({})));\n",
                                        is_double ? "double" : "float", type.bytes(),
                                        is_double ? "long long" : "int", type.bytes());
  const std::string avx =
      type.bytes() == 64 ? "" : fmt::format("#elif defined(__AVX__)\n{}{}", types, forms.avx);
  return fmt::format("#if defined({})\n{}{}{}#else\n{}#endif\n",
                     type.bytes() == 64 ? "__AVX512F__" : "__AVX512VL__", types, forms.avx512, avx,
                     forms.portable);
}

std::string define(const Forms& forms, Helpers& helpers, loop::Type type) {
  const int element_bytes = ir::bytes(type.element);
  const bool has_instructions = element_bytes >= 4 && type.bytes() >= 16 && type.bytes() <= 64;
  if (has_instructions) {
    helpers.include("Address", address);
  }
  const loop::Type mask{loop::mask_element(element_bytes), type.lanes};
  const std::string pattern =
      fmt::format("static inline {} {{{{\n{}}}}}\n", forms.head,
                  has_instructions ? body_of(forms, type) : std::string(forms.portable));
  return helpers.define(forms.stem, type,
                        filled(pattern, {{"<mask>", helpers.type(mask)},
                                         {"<any>", helpers.any(mask)},
                                         {"<p>", element_bytes == 8 ? "pd" : "ps"},
                                         {"<i>", element_bytes == 8 ? "q" : "d"},
                                         {"<bits>", std::to_string(8 * type.bytes())},
                                         {"<avx>", type.bytes() == 32 ? "256" : ""}}));
}

} // namespace

std::string masked_load(Helpers& helpers, loop::Type type) {
  return define(loads, helpers, type);
}

std::string masked_store(Helpers& helpers, loop::Type type) {
  return define(stores, helpers, type);
}

} // namespace weir::codegen::cpp
