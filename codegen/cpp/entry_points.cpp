#include "codegen/cpp/entry_points.hpp"

#include "codegen/cpp/helpers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  const std::string name = Helpers().type({real_type(type)});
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

/// The state, and the entry points that stand-alone and hosted code have in common.
std::string common_text(const Module& module, const std::string& name) {
  std::string cases;
  for (std::size_t i = 0; i < module.faults.size(); ++i) {
    const loop::Fault& fault = module.faults[i];
    cases += fmt::format("  case {}: return {};\n", i + 1,
                         string_literal(render_error(fault.location, fault.message)));
  }
  return fmt::format(R"(
struct {name}_state {{ weir::Workspace workspace; weir::i64 sizes[{count} + 1]; }};

extern "C" const char* {name}_error(int code) {{
  switch (code) {{
{cases}  default: return "";
  }}
}}

extern "C" void {name}_destroy({name}_state* state) {{
  if (state) weir::release(state->workspace);
  __builtin_free(state);
}}

static int {name}_start({name}_state** made, const weir::i64* sizes, double* wanted_bytes) {{
  {name}_state* state = *made = static_cast<{name}_state*>(__builtin_calloc(1, sizeof **made));
  int code = {no_memory};
  if (state && weir::prepare(state->workspace)) {{
    for (int size = 0; size < {count}; ++size) state->sizes[size] = sizes[size];
    weir::{setup}(state->workspace{sizes});
    code = state->workspace.fault;
    *wanted_bytes = state->workspace.wanted_bytes;
  }}
  if (code == 0) return 0;
  {name}_destroy(state);
  *made = nullptr;
  return code;
}}
)",
                     fmt::arg("name", name), fmt::arg("count", module.sizes.size()),
                     fmt::arg("cases", cases), fmt::arg("no_memory", loop::no_memory_for_state),
                     fmt::arg("setup", module.setup.name),
                     fmt::arg("sizes", numbered(", sizes[{}]", module.sizes.size())));
}

} // namespace

std::string standalone_entry_points(const Module& module, const std::string& name) {
  std::string parameters;
  for (std::size_t i = 0; i < module.arguments.size(); ++i) {
    parameters += fmt::format(", {} arg{}", definition_type(module.arguments[i]), i);
  }
  const std::string sizes = numbered(", weir::i64 size{}", module.sizes.size());
  return common_text(module, name) +
         fmt::format(
             R"(
extern "C" int {name}_create({name}_state** state{sizes}) {{
  const weir::i64 sizes[] = {{{size_list}0}};
  double wanted_bytes = 0;
  return {name}_start(state, sizes, &wanted_bytes);
}}

extern "C" int {name}_run({name}_state* state{parameters}) {{
  if (!weir::prepare(state->workspace)) return {no_memory};
  weir::{run}(state->workspace{run_arguments});
  return state->workspace.fault;
}}

extern "C" int {name}({everything}) {{
  {name}_state* state = nullptr;
  int code = {name}_create(&state{size_arguments});
  if (code == 0) code = {name}_run(state{arguments});
  {name}_destroy(state);
  return code;
}}
)",
             fmt::arg("name", name), fmt::arg("sizes", sizes),
             fmt::arg("size_list", numbered("size{}, ", module.sizes.size())),
             fmt::arg("parameters", parameters), fmt::arg("no_memory", loop::no_memory_for_state),
             fmt::arg("run", module.run.name),
             fmt::arg("run_arguments",
                      run_arguments(module, [](std::size_t i) { return fmt::format("arg{}", i); })),
             fmt::arg("everything", whole_list(parameters + sizes)),
             fmt::arg("size_arguments", numbered(", size{}", module.sizes.size())),
             fmt::arg("arguments", numbered(", arg{}", module.arguments.size())));
}

std::string hosted_entry_points(const Module& module) {
  const auto unpacked = [&](std::size_t i) {
    const Argument& argument = module.arguments[i];
    return fmt::format(fmt::runtime(argument.form == Form::Value
                                        ? "*static_cast<{}*>(arguments[{}])"
                                        : "static_cast<{}>(arguments[{}])"),
                       definition_type(argument), i);
  };
  return common_text(module, "weir") + fmt::format(R"(
static int report(int code, double wanted_bytes, weir::i64* detail) {{
  if (wanted_bytes > 0) *detail = wanted_bytes < 0x1p63 ? (weir::i64)wanted_bytes : __INT64_MAX__;
  return code;
}}

extern "C" int weir_create(weir_state** state, const weir::i64* sizes, weir::i64* detail) {{
  double wanted_bytes = 0;
  const int code = weir_start(state, sizes, &wanted_bytes);
  return report(code, wanted_bytes, detail);
}}

extern "C" int weir_run(weir_state* state, void* const* arguments, weir::i64* detail) {{
  if (!weir::prepare(state->workspace)) return {};
  weir::{}(state->workspace{});
  return report(state->workspace.fault, state->workspace.wanted_bytes, detail);
}}
)",
                                                   loop::no_memory_for_state, module.run.name,
                                                   run_arguments(module, unpacked));
}

std::string header_text(const Module& module, const std::string& name) {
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
    const auto& [message, where] = module.faults[i];
    codes += fmt::format(" *   {}: {}{}\n", i + 1, comment_text(message),
                         where.line > 0 ? fmt::format(" (line {})", where.line) : "");
  }
  return fmt::format(
      R"(/* Generated by Weir. Arrays are in C order, with no special alignment, and strides count elements.
 * An array that is written must share no element with another argument.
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
int {name}_run({name}_state*{parameters});
void {name}_destroy({name}_state*);

/* The message for a code, with its source line. */
const char* {name}_error(int);

#ifdef __cplusplus
}}
#endif
)",
      fmt::arg("name", name), fmt::arg("codes", codes),
      fmt::arg("everything", whole_list(parameters + sizes)), fmt::arg("sizes", sizes),
      fmt::arg("parameters", parameters));
}

} // namespace weir::codegen::cpp
