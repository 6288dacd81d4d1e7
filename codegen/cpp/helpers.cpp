#include "codegen/cpp/helpers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir::codegen::cpp {

using ir::Op;
using loop::Type;

namespace {

/// C++ would promote a narrower scalar to `int`, whose overflow is undefined.
Type unsigned_like(Type type) {
  if (!ir::is_integer(type.element)) {
    return type;
  }
  if (type.lanes == 1 && ir::bytes(type.element) < 4) {
    return {ir::Type::UInt32};
  }
  constexpr int distance = static_cast<int>(ir::Type::UInt8) - static_cast<int>(ir::Type::Int8);
  const int shift = ir::is_signed(type.element) ? distance : 0;
  return {static_cast<ir::Type>(static_cast<int>(type.element) + shift), type.lanes};
}

std::string_view c_suffix(ir::Type type) {
  return type == ir::Type::Float32 ? "f" : "";
}

std::string_view stem_of(Op op) {
  switch (op) {
  case Op::Min:
    return "min";
  case Op::Max:
    return "max";
  default:
    return ir::info(op).name;
  }
}

std::string function_text(Op op, std::string_view body) {
  return fmt::format("{{inline}} {{T}} {{name}}({{T}} a{}) {{{{\n  {}\n}}}}\n",
                     ir::info(op).arity == 2 ? ", {T} b" : "", body);
}

/// Bodies that serve scalars and vectors alike.
std::string_view portable_body(Op op, ir::Type type) {
  const bool is_float = ir::is_float(type);
  switch (op) {
  case Op::Neg:
    return "return ({T})(-({U})a);";
  case Op::Add:
    return "return ({T})(({U})a + ({U})b);";
  case Op::Sub:
    return "return ({T})(({U})a - ({U})b);";
  case Op::Mul:
    return "return ({T})(({U})a * ({U})b);";
  case Op::Min:
    return is_float ? "return ((a < b) | (a != a)) ? a : b;" : "return a < b ? a : b;";
  case Op::Max:
    return is_float ? "return ((a > b) | (a != a)) ? a : b;" : "return a > b ? a : b;";
  case Op::Abs:
    return is_float ? "" : "return a > 0 ? a : ({T})(-({U})a);";
  case Op::ShiftLeft:
    return "return ({U})b < {bits} ? ({T})(({U})a << (b & ({bits} - 1))) : {T}{{}};";
  case Op::ShiftRight:
    return "return ({U})b < {bits} ? a >> (b & ({bits} - 1)) : a >> ({bits} - 1) >> 1;";
  default:
    return "";
  }
}

std::string integer_body(Op op, ir::Type type) {
  const bool is_signed = ir::is_signed(type);
  switch (op) {
  case Op::FloorDiv:
    return is_signed ? "if (b == 0 || b == -1) return ({T})(({U})a * ({U})b);\n"
                       "  return a / b - (a % b != 0 && (a < 0) != (b < 0));"
                     : "return b == 0 ? 0 : a / b;";
  case Op::Mod:
    return is_signed ? "if (b == 0 || b == -1) return 0;\n"
                       "  return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);"
                     : "return b == 0 ? 0 : a % b;";
  default:
    return std::string(is_signed ? "if (b < 0 && a != 1 && a != -1) return 0;\n  " : "") +
           "{U} power = 1;\n"
           "  for ({U} factor = a, bits = b; bits != 0; bits >>= 1, factor *= factor)\n"
           "    if (bits & 1) power *= factor;\n"
           "  return ({T})power;";
  }
}

std::string float_body(Op op) {
  switch (op) {
  case Op::Mod:
    return "const {T} rest = {lib}fmod{f}(a, b);\n"
           "  if (rest == 0) return {lib}copysign{f}(0.0{f}, b);\n"
           "  return (rest < 0) != (b < 0) ? rest + b : rest;";
  case Op::FloorDiv:
    return "if (b == 0) return a / b;\n"
           "  const {T} rest = {lib}fmod{f}(a, b);\n"
           "  const {T} whole = {lib}rint{f}((a - rest) / b) - (rest != 0 && (rest < 0) != (b "
           "< 0));\n"
           "  return whole == 0 ? {lib}copysign{f}(0.0{f}, a / b) : whole;";
  default:
    return fmt::format("return {{lib}}{}{{f}}({});", c_name(op),
                       ir::info(op).arity == 2 ? "a, b" : "a");
  }
}

/// Those that are one instruction, for which Clang has a vector builtin.
bool is_instruction(Op op) {
  constexpr std::array ops{Op::Abs,   Op::Sqrt, Op::Floor,   Op::Ceil,
                           Op::Trunc, Op::Rint, Op::CopySign};
  return std::ranges::count(ops, op) != 0;
}

std::string builtin_non_finite(double value, ir::Type type) {
  return std::isnan(value) ? fmt::format("__builtin_nan{}(\"\")", c_suffix(type))
                           : fmt::format("__builtin_inf{}()", c_suffix(type));
}

std::string library_complex_part(Helpers& helpers, Op op, ir::Type type, int part) {
  const std::string_view which = part == 0 ? "real" : "imag";
  const bool is_binary = ir::info(op).arity == 2;
  const std::string_view number = type == ir::Type::Float32 ? "_Complex float" : "_Complex double";
  return helpers.define(fmt::format("{}_{}", which, stem_of(op)), {type},
                        fmt::format("static inline {{T}} {{name}}({{T}} x, {{T}} y{}) {{{{\n"
                                    "  const {} z{{{{x, y}}}}{};\n"
                                    "  return __{}__ __builtin_c{}{{f}}(z{});\n}}}}\n",
                                    is_binary ? ", {T} u, {T} v" : "", number,
                                    is_binary ? ", w{{u, v}}" : "", which, c_name(op),
                                    is_binary ? ", w" : ""));
}

} // namespace

constexpr Dialect host_dialect{"static inline", "__builtin_", "workspace", builtin_non_finite,
                               library_complex_part};

std::string element_name(ir::Type type) {
  if (type == ir::Type::Bool) {
    return "bool";
  }
  const char kind = ir::is_float(type) ? 'f' : ir::is_signed(type) ? 'i' : 'u';
  return fmt::format("{}{}", kind, 8 * ir::bytes(type));
}

std::string c_name(Op op) {
  const std::string_view name = ir::info(op).name;
  if (op == Op::Pow || op == Op::Abs) {
    return op == Op::Pow ? "pow" : "fabs";
  }
  return name.starts_with("arc") ? fmt::format("a{}", name.substr(3)) : std::string(name);
}

std::string Helpers::type(Type type) {
  std::string element = element_name(type.element);
  if (type.lanes == 1) {
    return element;
  }
  const std::string name = fmt::format("{}x{}", element, type.lanes);
  include(name, fmt::format("typedef {} {} __attribute__((vector_size({})));\n", element, name,
                            type.bytes()));
  return name;
}

std::string Helpers::define(std::string_view stem, Type type, std::string_view pattern) {
  const std::string own = this->type(type);
  const std::string name = fmt::format("{}_{}", stem, own == "bool" ? "b8" : own);
  if (defined_.insert(name).second) {
    const std::string unsigned_name = this->type(unsigned_like(type));
    text_ += fmt::format(
        fmt::runtime(pattern), fmt::arg("name", name), fmt::arg("T", own),
        fmt::arg("E", element_name(type.element)), fmt::arg("U", unsigned_name),
        fmt::arg("n", type.lanes), fmt::arg("bits", 8 * ir::bytes(type.element)),
        fmt::arg("f", c_suffix(type.element)), fmt::arg("inline", dialect_->specifiers),
        fmt::arg("lib", dialect_->library_prefix), fmt::arg("S", own == "bool" ? "u8" : own));
  }
  return name;
}

void Helpers::include(const std::string& name, std::string_view definition) {
  if (defined_.insert(name).second) {
    text_ += definition;
  }
}

std::string Helpers::operation(Op op, Type type) {
  if (const std::string_view body = portable_body(op, type.element); !body.empty()) {
    return define(stem_of(op), type, function_text(op, body));
  }
  if (type.lanes > 1) {
    return define(stem_of(op), type, vector_function(op, type));
  }
  const std::string body =
      ir::is_float(type.element) ? float_body(op) : integer_body(op, type.element);
  return define(stem_of(op), type, function_text(op, body));
}

std::string Helpers::lane_by_lane(Op op, Type type) {
  return function_text(
      op,
      fmt::format("for (int lane = 0; lane < {{n}}; ++lane) a[lane] = {}(a[lane]{});\n  return a;",
                  operation(op, {type.element}), ir::info(op).arity == 2 ? ", b[lane]" : ""));
}

/// The fast form where the compiler and its target have one, else a loop over the lanes.
std::string Helpers::vector_function(Op op, Type type) {
  std::string fallback = lane_by_lane(op, type);
  const bool is_binary = ir::info(op).arity == 2;
  const std::string_view arguments = is_binary ? "a, b" : "a";
  if (ir::is_float(type.element) && is_instruction(op)) {
    const std::string builtin = "__builtin_elementwise_" + (op == Op::Abs ? "abs" : c_name(op));
    return fmt::format("#if __has_builtin({})\n{}#else\n{}#endif\n", builtin,
                       function_text(op, fmt::format("return {}({});", builtin, arguments)),
                       fallback);
  }
  const bool is_in_libmvec =
      ir::is_float(type.element) && type.bytes() >= 16 &&
      (op == Op::Pow || (is_elementary(op) && op != Op::Sqrt && op != Op::Fmod));
  if (!is_in_libmvec) {
    return fallback;
  }
  const auto [isa, macro] = type.bytes() == 64   ? std::pair{'e', "__AVX512F__"}
                            : type.bytes() == 32 ? std::pair{'d', "__AVX2__"}
                                                 : std::pair{'b', "__SSE2__"};
  const std::string entry =
      fmt::format("_ZGV{}N{{n}}{}_{}{{f}}", isa, is_binary ? "vv" : "v", c_name(op));
  return fmt::format("#if defined({}) && defined(__gnu_linux__)\n"
                     "extern \"C\" {{T}} {}({{T}}{}) __attribute__((const)); // glibc's libmvec\n"
                     "{}#else\n{}#endif\n",
                     macro, entry, is_binary ? ", {T}" : "",
                     function_text(op, fmt::format("return {}({});", entry, arguments)), fallback);
}

std::string Helpers::to_integer(Type from, Type to) {
  const std::string source = type(from);
  std::string body;
  if (from.lanes > 1) {
    body = fmt::format("{{T}} whole;\n"
                       "  for (int lane = 0; lane < {{n}}; ++lane) whole[lane] = {}(a[lane]);\n"
                       "  return whole;",
                       to_integer({from.element}, {to.element}));
  } else {
    body = to.element == ir::Type::UInt64 ? "if (a >= 0 && a < 0x1p64f) return (u64)a;\n  " : "";
    body += "return ({T})(a >= -0x1p63f && a < 0x1p63f ? (i64)a : -0x7fffffffffffffff - 1);";
  }
  return define(source + "_to", to,
                fmt::format("{{inline}} {{T}} {{name}}({} a) {{{{\n  {}\n}}}}\n", source, body));
}

std::string Helpers::load(Type type) {
  return define("load", type, R"(static inline {T} {name}(const void* from) {{
  {T} value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}}
)");
}

std::string Helpers::store(Type type) {
  return define("store", type, R"(static inline void {name}(void* to, {T} value) {{
  __builtin_memcpy(to, &value, sizeof value);
}}
)");
}

/// Arrays have no special alignment, but most have that of `malloc`, which 16-byte pieces need.
std::string Helpers::stream(Type type) {
  return define("stream", type,
                R"(static inline void {name}(void* to, {T} value, i64 bypass_caches) {{
#ifdef __SSE2__
  if (((u64)to & (bypass_caches ? 15 : -1)) == 0) {{
    typedef long long Piece __attribute__((vector_size(16)));
    Piece pieces[sizeof value / 16];
    __builtin_memcpy(pieces, &value, sizeof value);
    for (u64 i = 0; i < sizeof value / 16; ++i) WEIR_STREAM(static_cast<Piece*>(to) + i, pieces[i]);
    return;
  }}
#endif
  __builtin_memcpy(to, &value, sizeof value);
}}
)");
}

std::string Helpers::broadcast(Type type) {
  return define("all", type,
                "static inline {T} {name}({E} value) {{\n  return value - {T}{{}};\n}}\n");
}

std::string Helpers::any(Type type) {
  return define("any", type, R"(static inline bool {name}({T} mask) {{
  {E} bits = 0;
  for (int lane = 0; lane < {n}; ++lane) bits |= mask[lane];
  return bits != 0;
}}
)");
}

std::string Helpers::first_where(Type type) {
  return define("first_where", type, R"(static inline {E} {name}({T} values, {T} mask) {{
  int lane = 0;
  while (!mask[lane]) ++lane;
  return values[lane];
}}
)");
}

std::string Helpers::atomic_load(ir::Type type) {
  return define("atomic_load", {type}, R"(static inline {T} {name}(const {T}* place) {{
  {S} value;
  __atomic_load((const {S}*)place, &value, __ATOMIC_RELAXED);
  return value;
}}
)");
}

/// An update that changes nothing leaves the cache line shared.
std::string Helpers::atomic_update(ir::Type type) {
  return define("atomically", {type},
                R"(template <class Update> static inline {T} {name}({T}* place, Update update) {{
  {S} old, next;
  __atomic_load(({S}*)place, &old, __ATOMIC_RELAXED);
  do next = update(old);
  while (__builtin_memcmp(&next, &old, sizeof old) != 0 &&
         !__atomic_compare_exchange(({S}*)place, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}}
)");
}

} // namespace weir::codegen::cpp
