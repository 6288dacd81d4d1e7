#include "codegen/cpp/functions.hpp"

#include "codegen/cpp/support_text.hpp"
#include "codegen/cpp/value_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::codegen::cpp {

using namespace loop;

namespace {

class Printer {
public:
  explicit Printer(const Module& module) : module_(&module) {}

  void function(const Function& function) {
    std::vector<std::string> parameters{"Workspace& workspace"};
    for (const Parameter& parameter : function.parameters) {
      parameters.push_back(declaration(parameter));
    }
    line("");
    // Inlining would lose what `__restrict` says, and make one huge function of a long program.
    braces(fmt::format("__attribute__((noinline)) static void {}({})", function.name,
                       fmt::join(parameters, ", ")),
           function.body);
  }

  std::string text(Threading threading) const {
    const std::string_view threads =
        threading == Threading::Pragma ? support::pragma_threads : support::gomp_threads;
    return fmt::format("{}{}\nconstexpr int slots_per_thread = {};\n{}{}{}\n{}{}{}",
                       support::opening, module_->spawned.empty() ? support::one_thread : threads,
                       module_->slots, support::workspace,
                       module_->slots > 0 ? support::reserve : "", uses_locks_ ? support::lock : "",
                       helpers_.text(), text_, support::closing);
  }

  void operator()(const Declare& statement) {
    line(fmt::format("{}{} {} = {};", statement.is_const ? "const " : "",
                     helpers_.type(statement.value.type), statement.name, text(statement.value)));
  }

  void operator()(const Assign& statement) {
    const Value& place = statement.place;
    if (statement.streams) {
      line(fmt::format("{}({}, {}, {});", helpers_.stream(place.type),
                       address_text(place, helpers_), text(statement.value),
                       text(*statement.streams)));
    } else if (place.kind == Value::Kind::Load && place.type.lanes > 1) {
      line(fmt::format("{}({}, {});", helpers_.store(place.type), address_text(place, helpers_),
                       text(statement.value)));
    } else {
      line(fmt::format("{} = {};", text(place), text(statement.value)));
    }
  }

  void operator()(const Fence& /*fence*/) { line("WEIR_FENCE;"); }

  void operator()(const Prefetch& hint) {
    line(fmt::format("__builtin_prefetch({}, 0, 2);", address_text(hint.element, helpers_)));
  }

  void operator()(const StackArray& array) {
    line(fmt::format("alignas(64) {} {}[{}]{};", helpers_.type({array.element}), array.name,
                     array.count, array.is_zeroed ? " = {}" : ""));
  }

  void operator()(const HeapArray& array) {
    line(fmt::format("{0}* const {1} = reserve<{0}>(workspace, {2}, {3}, {4}, {5});",
                     helpers_.type({array.element}), array.name, text(array.thread), array.slot,
                     text(array.count), array.fault));
    line(fmt::format("if (!{}) return;", array.name));
  }

  void operator()(const For& loop) {
    const std::string advance =
        loop.step == 1 ? "++" + loop.index : fmt::format("{} += {}", loop.index, loop.step);
    const Value test = {.kind = Value::Kind::Operation,
                        .type = {ir::Type::Bool},
                        .operands = {{Value::Kind::Variable, {}, {}, loop.index}, loop.end},
                        .op = ir::Op::Lt};
    braces(fmt::format("{}for (i64 {} = {}; {}; {})", loop.is_short ? "WEIR_SHORT " : "",
                       loop.index, text(loop.begin), text(test), advance),
           loop.body);
  }

  void operator()(const While& loop) {
    braces(fmt::format("while ({})", text(loop.condition)), loop.body);
  }

  void operator()(const If& branch) {
    line(fmt::format("if ({}) {{", text(branch.condition)));
    indented(branch.then);
    if (!branch.otherwise.empty()) {
      line("} else {");
      indented(branch.otherwise);
    }
    line("}");
  }

  void operator()(const Labelled& region) {
    braces("", region.body);
    line(region.label + ":;");
  }

  void operator()(const Goto& jump) { line(fmt::format("goto {};", jump.label)); }

  void operator()(const Fail& failure) {
    line(fmt::format("fail(workspace, {});", failure.fault));
    line("return;");
  }

  void operator()(const Atomic& update) {
    const Value& value = update.value;
    const std::string place = address_text(update.place, helpers_);
    const bool is_integer_sum = ir::is_integer(value.type.element) && value.op == ir::Op::Add &&
                                value.operands[0].name == update.old &&
                                value.operands[1].kind == Value::Kind::Variable;
    if (is_integer_sum) {
      line(fmt::format("__atomic_fetch_add({}, {}, __ATOMIC_RELAXED);", place,
                       text(value.operands[1])));
      return;
    }
    line(fmt::format("{}({}, [&]({} {}) {{ return {}; }});",
                     helpers_.atomic_update(value.type.element), place, helpers_.type(value.type),
                     update.old, text(value)));
  }

  void operator()(const Locked& locked) {
    uses_locks_ = true;
    braces(fmt::format("if (const Lock held({}); true)", address_text(locked.place, helpers_)),
           locked.body);
  }

  void operator()(const Spawn& spawn) {
    const Function& callee = module_->spawned.at(spawn.function);
    std::vector<std::string> arguments;
    arguments.reserve(callee.parameters.size());
    for (const Parameter& parameter : callee.parameters) {
      arguments.push_back(parameter.name);
    }
    line(fmt::format("parallel({}, [&](i64 {}) {{ {}(workspace, {}); }});", text(spawn.threads),
                     arguments.front(), callee.name, fmt::join(arguments, ", ")));
    if (callee.can_fail) {
      line("if (workspace.fault) return;");
    }
  }

  template <class GpuStatement>
  void operator()(const GpuStatement& /*statement*/) {
    throw ir::InternalError("a statement for a GPU in a module for a CPU");
  }

private:
  std::string text(const Value& value) { return value_text(value, helpers_); }

  std::string declaration(const Parameter& parameter) {
    const std::string type = helpers_.type({parameter.type});
    switch (parameter.form) {
    case Parameter::Form::Reference:
      return fmt::format("{}& {}", type, parameter.name);
    case Parameter::Form::Array:
      return fmt::format("{}* __restrict {}", type, parameter.name);
    case Parameter::Form::ConstArray:
      return fmt::format("const {}* __restrict {}", type, parameter.name);
    case Parameter::Form::Value:
      break;
    }
    return fmt::format("{} {}", type, parameter.name);
  }

  void line(std::string_view content) { text_.append(2 * depth_, ' ').append(content) += '\n'; }

  void indented(const Body& body) {
    ++depth_;
    for (const Statement& statement : body) {
      std::visit(*this, statement.kind);
    }
    --depth_;
  }

  void braces(const std::string& head, const Body& body) {
    line(head.empty() ? "{" : head + " {");
    indented(body);
    line("}");
  }

  const Module* module_;
  Helpers helpers_;
  std::string text_;
  std::size_t depth_ = 0;
  bool uses_locks_ = false;
};

} // namespace

std::string functions_text(const Module& module, Threading threading) {
  Printer printer(module);
  for (const Function& function : module.spawned) {
    printer.function(function);
  }
  printer.function(module.setup);
  printer.function(module.run);
  return printer.text(threading);
}

} // namespace weir::codegen::cpp
