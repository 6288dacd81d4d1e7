#include "codegen/cpp/entry_points.hpp"

#include "codegen/cpp/helpers.hpp"

#include "ir/misfit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::codegen::cpp {

using loop::Argument;
using loop::Module;
using Form = loop::Parameter::Form;

namespace {

/// Every byte that could end the literal, start an escape or a trigraph, or upset an editor is
/// octal.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain    ? std::string(1, c)
               : c == '\n' ? "\\n"
                           : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string real_name(ir::Type type) {
  const std::string name = element_name(real_type(type));
  return type == ir::Type::Bool ? name : "weir::" + name;
}

constexpr std::string_view integer_types = R"(
// As in <stdint.h>. The header may be included before this file.
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
)";

constexpr std::string_view complex_types = R"(#ifdef WEIR_KERNEL_TYPES
#define WEIR_ELEMENT(type) type
#else
// C and C++ have different complex types. With untyped pointers, link-time optimisation accepts both.
#define WEIR_ELEMENT(type) void
__extension__ typedef float _Complex weir_complex64;
__extension__ typedef double _Complex weir_complex128;
#endif
)";

/// The types that the definitions of stand-alone functions name.
std::string interface_types(const Module& module) {
  const bool has_complex = std::ranges::any_of(module.arguments, ir::is_complex, &Argument::type);
  return fmt::format("{}{}", integer_types, has_complex ? complex_types : "");
}

/// In the definition of a stand-alone function.
std::string parameter_type(const Argument& argument) {
  const std::string type = c_type(argument.type);
  const bool is_complex_array = is_complex(argument.type) && argument.form != Form::Value;
  return with_form(is_complex_array ? fmt::format("WEIR_ELEMENT({})", type) : type, argument.form);
}

/// What the module's `run` takes for the argument at this address. Complex numbers are their reals.
std::string from_address(const Argument& argument, std::string_view address) {
  const bool is_value = argument.form == Form::Value;
  std::string pointer = fmt::format(
      "({})({})", with_form(real_name(argument.type), is_value ? Form::ConstArray : argument.form),
      address);
  if (!is_value) {
    return pointer;
  }
  return is_complex(argument.type) ? fmt::format("({0})[0], ({0})[1]", pointer) : "*" + pointer;
}

/// Likewise, for each of the parameters of a stand-alone function.
std::vector<std::string> from_parameters(const Module& module) {
  std::vector<std::string> arguments;
  for (const Argument& argument : module.arguments) {
    const std::string name = fmt::format("arg{}", arguments.size());
    arguments.push_back(argument.form != Form::Value ? from_address(argument, name)
                        : is_complex(argument.type)  ? from_address(argument, "&" + name)
                                                     : name);
  }
  return arguments;
}

/// `pattern` for each of 0 to `count` - 1.
std::string numbered(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format(fmt::runtime(pattern), i);
  }
  return text;
}

/// What a GPU adds to `common_text`.
struct Additions {
  std::string_view error_prelude{};
  std::string_view start_parameter{};
  std::string_view start_prelude{};
};

std::string_view finisher(bool remembers) {
  return remembers ? "remember" : "finish";
}

/// A stand-alone `_error` has only a code to go by, so each thread remembers its latest misfit.
std::string misfit_memory(const Module& module) {
  constexpr std::size_t room_for_numbers = 96;
  std::size_t longest = 0;
  for (const loop::Fault& fault : module.faults) {
    longest = std::max(longest, render_error(fault.location, fault.message).size());
  }
  return fmt::format(R"(
namespace weir {{
static thread_local struct {{ int code; Misfit misfit; char text[{}]; }} latest;

static int remember(Workspace& workspace) {{
  latest.code = finish(workspace);
  latest.misfit = workspace.misfit;
  return latest.code;
}}

static const char* with_misfit(int code, const char* message) {{
  if (code != latest.code || !latest.misfit.is_known) return message;
  const int line = (int)__builtin_strcspn(message, "\n");
  __builtin_snprintf(latest.text, sizeof latest.text, "%.*s{}%s", line, message,
                     (long long)latest.misfit.value, (long long)latest.misfit.size, message + line);
  return latest.text;
}}
}} // namespace weir
)",
                     longest + room_for_numbers, ir::misfit_text("%lld", "%lld"));
}

/// The state, and the entry points that stand-alone and hosted code have in common.
std::string common_text(const Module& module, const std::string& name, const Additions& additions,
                        bool remembers = false) {
  std::string cases;
  for (std::size_t i = 0; i < module.faults.size(); ++i) {
    const loop::Fault& fault = module.faults[i];
    const std::string message = string_literal(render_error(fault.location, fault.message));
    cases += fmt::format("  case {}: return {};\n", i + 1,
                         remembers && fault.has_misfit
                             ? fmt::format("weir::with_misfit(code, {})", message)
                             : message);
  }
  return (remembers ? misfit_memory(module) : "") +
         fmt::format(R"(
namespace weir {{
namespace {{
struct State {{ Workspace workspace; i64 sizes[{count} + 1]; }};

void destroy(State* state) {{
  if (state) release(state->workspace);
  __builtin_free(state);
}}

int start(void** made, const i64* sizes, Workspace* ending{start_parameter}) {{
  *made = nullptr;
  State* const state = static_cast<State*>(__builtin_calloc(1, sizeof(State)));
  if (!state) return no_memory_for_state;
{start_prelude}  for (int size = 0; size < {count}; ++size) state->sizes[size] = sizes[size];
  if (prepare(state->workspace)) {setup}(state->workspace{sizes});
  const int code = {finish}(state->workspace);
  if (ending) *ending = state->workspace;
  if (code == 0) *made = state;
  else destroy(state);
  return code;
}}
}} // namespace
}} // namespace weir

extern "C" const char* {name}_error(int code) {{
{error_prelude}  switch (code) {{
{cases}  default: return "";
  }}
}}

extern "C" void {name}_destroy(void* state) {{ weir::destroy((weir::State*)state); }}
)",
                     fmt::arg("name", name), fmt::arg("count", module.sizes.size()),
                     fmt::arg("cases", cases), fmt::arg("error_prelude", additions.error_prelude),
                     fmt::arg("start_parameter", additions.start_parameter),
                     fmt::arg("start_prelude", additions.start_prelude),
                     fmt::arg("setup", module.setup.name), fmt::arg("finish", finisher(remembers)),
                     fmt::arg("sizes", numbered(", sizes[{}]", module.sizes.size())));
}

/// The body of an exported `run`, but for its result.
std::string run_statements(const Module& module, std::span<const std::string> arguments) {
  std::string list;
  for (const std::string& argument : arguments) {
    list += ", " + argument;
  }
  return fmt::format("  if (weir::prepare(state->workspace)) weir::{}(state->workspace{}{});\n",
                     module.run.name, list, numbered(", state->sizes[{}]", module.sizes.size()));
}

/// Kernels write a scalar result to the workspace, since its pointer may be the host's.
std::string staged_run_statements(const Module& module) {
  constexpr int widest = 16;
  std::vector<std::string> arguments = from_parameters(module);
  std::string copies;
  int staged_bytes = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const Argument& argument = module.arguments[i]; argument.is_scalar_result) {
      copies += fmt::format("  if (weir::finish(state->workspace) == 0 && "
                            "!state->workspace.device.fetch(arg{}, results + {}, {}))\n"
                            "    return weir::device_failed;\n",
                            i, staged_bytes, ir::bytes(argument.type));
      arguments[i] = from_address(argument, fmt::format("results + {}", staged_bytes));
      staged_bytes += widest;
    }
  }
  const std::string staging =
      fmt::format("  state->workspace.fault = 0;\n  char* const results = "
                  "weir::reserve<char>(state->workspace, weir::slot_count, {}, "
                  "weir::no_memory_for_state);\n  if (!results) return state->workspace.fault;\n",
                  staged_bytes);
  return fmt::format("  state->workspace.device.stream = stream;\n{}{}{}",
                     staged_bytes > 0 ? staging : "", run_statements(module, arguments), copies);
}

constexpr std::string_view wait_for_device =
    "  if (code == 0 && !((weir::State*)state)->workspace.device.wait()) code = "
    "weir::device_failed;\n";

constexpr Additions standalone_gpu{.error_prelude =
                                       "  if (code == weir::device_failed && "
                                       "*weir::device_failure) return weir::device_failure;\n"};
constexpr Additions hosted_gpu{.start_parameter = ", const weir::Calls* calls",
                               .start_prelude = "  state->workspace.device.calls = calls;\n"};

} // namespace

std::string standalone_entry_points(const Module& module, const std::string& name,
                                    Processor processor) {
  const bool is_gpu = processor == Processor::Gpu;
  std::string parameters;
  for (std::size_t i = 0; i < module.arguments.size(); ++i) {
    parameters += fmt::format(", {} arg{}", parameter_type(module.arguments[i]), i);
  }
  const std::string sizes = numbered(", int64_t size{}", module.sizes.size());
  const bool remembers = std::ranges::any_of(module.faults, &loop::Fault::has_misfit);
  return interface_types(module) +
         common_text(module, name, is_gpu ? standalone_gpu : Additions{}, remembers) +
         fmt::format(
             R"(
extern "C" int {name}_create(void** state{sizes}) {{
  const weir::i64 sizes[] = {{{size_list}0}};
  return weir::start(state, sizes, nullptr);
}}

extern "C" int {name}_run(void* handle{parameters}{stream}) {{
  weir::State* const state = (weir::State*)handle;
{run}  return weir::{finish}(state->workspace);
}}

extern "C" int {name}({everything}) {{
  void* state = nullptr;
  int code = {name}_create(&state{size_arguments});
  if (code == 0) code = {name}_run(state{arguments}{no_stream});
{wait}  {name}_destroy(state);
  return code;
}}
)",
             fmt::arg("name", name), fmt::arg("sizes", sizes),
             fmt::arg("finish", finisher(remembers)),
             fmt::arg("size_list", numbered("size{}, ", module.sizes.size())),
             fmt::arg("parameters", parameters), fmt::arg("stream", is_gpu ? ", void* stream" : ""),
             fmt::arg("no_stream", is_gpu ? ", nullptr" : ""),
             fmt::arg("wait", is_gpu ? wait_for_device : ""),
             fmt::arg("run", is_gpu ? staged_run_statements(module)
                                    : run_statements(module, from_parameters(module))),
             fmt::arg("everything", whole_list(parameters + sizes)),
             fmt::arg("size_arguments", numbered(", size{}", module.sizes.size())),
             fmt::arg("arguments", numbered(", arg{}", module.arguments.size())));
}

std::string hosted_entry_points(const Module& module, Processor processor) {
  const bool is_gpu = processor == Processor::Gpu;
  const Additions additions = is_gpu ? hosted_gpu : Additions{};
  std::vector<std::string> arguments;
  arguments.reserve(module.arguments.size());
  for (const Argument& argument : module.arguments) {
    arguments.push_back(from_address(argument, fmt::format("arguments[{}]", arguments.size())));
  }
  return common_text(module, "weir", additions) + fmt::format(R"(
static int report(int code, const weir::Workspace& ending, weir::i64* detail) {{
  if (ending.wanted_bytes > 0) detail[0] = ending.wanted_bytes < 0x1p63 ? (weir::i64)ending.wanted_bytes : __INT64_MAX__;
  if (ending.misfit.is_known) detail[1] = ending.misfit.value, detail[2] = ending.misfit.size;
  return code;
}}

extern "C" int weir_create(void** state, const weir::i64* sizes, weir::i64* detail{}) {{
  weir::Workspace ending{{}};
  const int code = weir::start(state, sizes, &ending{});
  return report(code, ending, detail);
}}

extern "C" int weir_run(void* handle, void* const* arguments, weir::i64* detail) {{
  weir::State* const state = (weir::State*)handle;
{}  const int code = weir::finish(state->workspace);
  return report(code, state->workspace, detail);
}}
)",
                                                              additions.start_parameter,
                                                              is_gpu ? ", calls" : "",
                                                              run_statements(module, arguments));
}

} // namespace weir::codegen::cpp
