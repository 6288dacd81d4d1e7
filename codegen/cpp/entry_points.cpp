#include "codegen/cpp/entry_points.hpp"

#include "codegen/cpp/helpers.hpp"

#include "ir/misfit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// Text that can neither end a block comment nor open one.
std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const char last = safe.empty() ? '*' : safe.back();
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?')) {
      safe += ' ';
    }
    safe += static_cast<unsigned char>(c) < ' ' || c == '\\' ? ' ' : c;
  }
  return safe;
}

std::string with_form(std::string_view type, Form form) {
  return fmt::format("{}{}{}", form == Form::ConstArray ? "const " : "", type,
                     form == Form::Value ? "" : "*");
}

std::string real_name(ir::Type type) {
  const std::string name = element_name(real_type(type));
  return type == ir::Type::Bool ? name : "weir::" + name;
}

/// In a definition, where a complex array is its reals.
std::string definition_type(const Argument& argument) {
  if (argument.form == Form::Value && is_complex(argument.type)) {
    return argument.type == ir::Type::Complex64 ? "_Complex float" : "_Complex double";
  }
  return with_form(real_name(argument.type), argument.form);
}

std::string header_type(const Argument& argument) {
  std::string type(name(argument.type));
  if (is_complex(argument.type)) {
    type.insert(0, "weir_");
  } else if (is_integer(argument.type)) {
    type += "_t";
  } else if (is_float(argument.type)) {
    type = argument.type == ir::Type::Float32 ? "float" : "double";
  }
  return with_form(type, argument.form);
}

/// `pattern` for each of 0 to `count` - 1.
std::string numbered(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format(fmt::runtime(pattern), i);
  }
  return text;
}

/// A list in which every item has a comma before it, without the first comma.
std::string_view whole_list(std::string_view list) {
  return list.empty() ? "void" : list.substr(2);
}

/// The arguments of the module's `run`, given an expression for each exported argument.
std::string run_arguments(const Module& module,
                          const std::function<std::string(std::size_t)>& expression) {
  std::string text;
  for (std::size_t i = 0; i < module.arguments.size(); ++i) {
    const Argument& argument = module.arguments[i];
    const bool has_parts = argument.form == Form::Value && is_complex(argument.type);
    text += fmt::format(fmt::runtime(has_parts ? ", __real__ {0}, __imag__ {0}" : ", {0}"),
                        expression(i));
  }
  return text + numbered(", state->sizes[{}]", module.sizes.size());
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
struct {name}_state {{ weir::Workspace workspace; weir::i64 sizes[{count} + 1]; }};

extern "C" const char* {name}_error(int code) {{
{error_prelude}  switch (code) {{
{cases}  default: return "";
  }}
}}

extern "C" void {name}_destroy({name}_state* state) {{
  if (state) weir::release(state->workspace);
  __builtin_free(state);
}}

static int {name}_start({name}_state** made, const weir::i64* sizes, weir::Workspace* ending{start_parameter}) {{
  {name}_state* state = *made = static_cast<{name}_state*>(__builtin_calloc(1, sizeof **made));
  if (!state) return weir::no_memory_for_state;
{start_prelude}  for (int size = 0; size < {count}; ++size) state->sizes[size] = sizes[size];
  if (weir::prepare(state->workspace)) weir::{setup}(state->workspace{sizes});
  const int code = weir::{finish}(state->workspace);
  if (ending) *ending = state->workspace;
  if (code == 0) return 0;
  {name}_destroy(state);
  *made = nullptr;
  return code;
}}
)",
                     fmt::arg("name", name), fmt::arg("count", module.sizes.size()),
                     fmt::arg("cases", cases), fmt::arg("error_prelude", additions.error_prelude),
                     fmt::arg("start_parameter", additions.start_parameter),
                     fmt::arg("start_prelude", additions.start_prelude),
                     fmt::arg("setup", module.setup.name), fmt::arg("finish", finisher(remembers)),
                     fmt::arg("sizes", numbered(", sizes[{}]", module.sizes.size())));
}

/// The body of an exported `run`, but for its result.
std::string run_statement(const Module& module,
                          const std::function<std::string(std::size_t)>& expression) {
  return fmt::format("  if (weir::prepare(state->workspace)) weir::{}(state->workspace{});\n",
                     module.run.name, run_arguments(module, expression));
}

std::string numbered_argument(std::size_t i) {
  return fmt::format("arg{}", i);
}

/// Kernels write a scalar result to the workspace, since its pointer may be the host's.
std::string staged_run_statements(const Module& module) {
  constexpr int widest = 16;
  std::vector<std::string> arguments;
  std::string copies;
  int staged_bytes = 0;
  for (const Argument& argument : module.arguments) {
    arguments.push_back(numbered_argument(arguments.size()));
    if (argument.is_scalar_result) {
      copies += fmt::format("  if (weir::finish(state->workspace) == 0 && "
                            "!state->workspace.device.fetch({}, results + {}, {}))\n"
                            "    return weir::device_failed;\n",
                            arguments.back(), staged_bytes, ir::bytes(argument.type));
      arguments.back() = fmt::format("({})(results + {})", definition_type(argument), staged_bytes);
      staged_bytes += widest;
    }
  }
  const std::string staging =
      fmt::format("  state->workspace.fault = 0;\n  char* const results = "
                  "weir::reserve<char>(state->workspace, weir::slot_count, {}, "
                  "weir::no_memory_for_state);\n  if (!results) return state->workspace.fault;\n",
                  staged_bytes);
  return fmt::format("  state->workspace.device.stream = stream;\n{}{}{}",
                     staged_bytes > 0 ? staging : "",
                     run_statement(module, [&](std::size_t i) { return arguments[i]; }), copies);
}

constexpr Additions standalone_gpu{.error_prelude =
                                       "  if (code == weir::device_failed && "
                                       "*weir::device_failure) return weir::device_failure;\n"};
constexpr Additions hosted_gpu{.start_parameter = ", const weir::Calls* calls",
                               .start_prelude = "  state->workspace.device.calls = calls;\n"};

constexpr std::string_view gpu_conventions = R"(
 *
 * Arrays are in the memory of the current device. A scalar result may be there or on the host.
 * The function without a state uses the default stream, and waits for its work. So does `_create`.
 * `_run` takes a cudaStream_t or a hipStream_t, which may be null, and only enqueues, unless a scalar
 * result, control flow or a run-time check needs the device's data on the host, or its workspace
 * grows. Calls on one state must be ordered: by one stream, or by waiting between them.
 * Where the device fails, `_error` gives this thread's latest reason from the runtime.)";

} // namespace

std::string standalone_entry_points(const Module& module, const std::string& name,
                                    Processor processor) {
  const bool is_gpu = processor == Processor::Gpu;
  std::string parameters;
  for (std::size_t i = 0; i < module.arguments.size(); ++i) {
    parameters += fmt::format(", {} arg{}", definition_type(module.arguments[i]), i);
  }
  const std::string sizes = numbered(", weir::i64 size{}", module.sizes.size());
  const bool remembers = std::ranges::any_of(module.faults, &loop::Fault::has_misfit);
  return common_text(module, name, is_gpu ? standalone_gpu : Additions{}, remembers) +
         fmt::format(
             R"(
extern "C" int {name}_create({name}_state** state{sizes}) {{
  const weir::i64 sizes[] = {{{size_list}0}};
  return {name}_start(state, sizes, nullptr);
}}

extern "C" int {name}_run({name}_state* state{parameters}{stream}) {{
{run}  return weir::{finish}(state->workspace);
}}

extern "C" int {name}({everything}) {{
  {name}_state* state = nullptr;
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
             fmt::arg("wait", is_gpu ? "  if (code == 0 && !state->workspace.device.wait()) code = "
                                       "weir::device_failed;\n"
                                     : ""),
             fmt::arg("run", is_gpu ? staged_run_statements(module)
                                    : run_statement(module, numbered_argument)),
             fmt::arg("everything", whole_list(parameters + sizes)),
             fmt::arg("size_arguments", numbered(", size{}", module.sizes.size())),
             fmt::arg("arguments", numbered(", arg{}", module.arguments.size())));
}

std::string hosted_entry_points(const Module& module, Processor processor) {
  const bool is_gpu = processor == Processor::Gpu;
  const Additions additions = is_gpu ? hosted_gpu : Additions{};
  const auto unpacked = [&](std::size_t i) {
    const Argument& argument = module.arguments[i];
    return fmt::format(fmt::runtime(argument.form == Form::Value
                                        ? "*static_cast<{}*>(arguments[{}])"
                                        : "static_cast<{}>(arguments[{}])"),
                       definition_type(argument), i);
  };
  return common_text(module, "weir", additions) + fmt::format(R"(
static int report(int code, const weir::Workspace& ending, weir::i64* detail) {{
  if (ending.wanted_bytes > 0) detail[0] = ending.wanted_bytes < 0x1p63 ? (weir::i64)ending.wanted_bytes : __INT64_MAX__;
  if (ending.misfit.is_known) detail[1] = ending.misfit.value, detail[2] = ending.misfit.size;
  return code;
}}

extern "C" int weir_create(weir_state** state, const weir::i64* sizes, weir::i64* detail{}) {{
  weir::Workspace ending{{}};
  const int code = weir_start(state, sizes, &ending{});
  return report(code, ending, detail);
}}

extern "C" int weir_run(weir_state* state, void* const* arguments, weir::i64* detail) {{
{}  const int code = weir::finish(state->workspace);
  return report(code, state->workspace, detail);
}}
)",
                                                              additions.start_parameter,
                                                              is_gpu ? ", calls" : "",
                                                              run_statement(module, unpacked));
}

std::string header_text(const Module& module, const std::string& name, Processor processor) {
  const bool is_gpu = processor == Processor::Gpu;
  // Parameters are named in comments, where no macro of the user's can reach them.
  std::string parameters;
  for (const Argument& argument : module.arguments) {
    parameters += fmt::format(", {} /* {} */", header_type(argument), comment_text(argument.name));
  }
  std::string sizes;
  for (const std::string& size : module.sizes) {
    sizes += fmt::format(", int64_t /* {} */", comment_text(size));
  }
  std::string codes;
  for (std::size_t i = 0; i < module.faults.size(); ++i) {
    const auto& [message, where, has_misfit] = module.faults[i];
    codes += fmt::format(" *   {}: {}{}\n", i + 1, comment_text(message),
                         where.line > 0 ? fmt::format(" (line {})", where.line) : "");
  }
  return fmt::format(
      R"(/* Generated by Weir. Arrays are in C order, with no special alignment, and strides count elements.
 * An array that is written must share no element with another argument.{conventions}
 *
 * The functions return 0, or one of these codes, after which written arrays are unspecified:
{codes} */
#pragma once

#include <stdint.h>

#ifndef WEIR_KERNEL_TYPES
#define WEIR_KERNEL_TYPES
#ifdef __cplusplus
#include <complex>
typedef std::complex<float> weir_complex64;
typedef std::complex<double> weir_complex128;
#else
#include <stdbool.h>
typedef float _Complex weir_complex64;
typedef double _Complex weir_complex128;
#endif
#endif

#ifdef __cplusplus
extern "C" {{
#endif

int {name}({everything});

/* A state keeps tables and workspace between calls, and serves one call at a time. */
typedef void {name}_state;
int {name}_create({name}_state**{sizes});
int {name}_run({name}_state*{parameters}{stream});
void {name}_destroy({name}_state*);

/* The message for a code, with its source line. For an index or a count that did not fit, that of
 * this thread's latest call also has the number, and lasts until this thread asks again. */
const char* {name}_error(int);

#ifdef __cplusplus
}}
#endif
)",
      fmt::arg("name", name), fmt::arg("codes", codes),
      fmt::arg("conventions", is_gpu ? gpu_conventions : ""),
      fmt::arg("stream", is_gpu ? ", void* /* stream */" : ""),
      fmt::arg("everything", whole_list(parameters + sizes)), fmt::arg("sizes", sizes),
      fmt::arg("parameters", parameters));
}

} // namespace weir::codegen::cpp
