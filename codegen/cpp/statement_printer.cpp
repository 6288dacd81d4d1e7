#include "codegen/cpp/statement_printer.hpp"

#include "codegen/cpp/masked_moves.hpp"
#include "codegen/cpp/support_text.hpp"
#include "codegen/cpp/value_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::codegen::cpp {

using namespace loop;

void StatementPrinter::operator()(const Declare& statement) {
  line(fmt::format("{}{} {} = {};", statement.is_const ? "const " : "",
                   helpers_.type(statement.value.type), statement.name, text(statement.value)));
}

void StatementPrinter::operator()(const Assign& statement) {
  line(fmt::format("{} = {};", place_text(statement.place, helpers_), text(statement.value)));
}

void StatementPrinter::operator()(const MaskedStore& store) {
  line(fmt::format("{}({}, {}, {});", masked_store(helpers_, store.place.type),
                   address(store.place), text(store.value), text(store.mask)));
}

void StatementPrinter::operator()(const StackArray& array) {
  line(declaration(array));
}

void StatementPrinter::operator()(const For& loop) {
  braces(head(loop), loop.body);
}

void StatementPrinter::operator()(const While& loop) {
  braces(fmt::format("while ({})", text(loop.condition)), loop.body);
}

void StatementPrinter::operator()(const If& branch) {
  line(fmt::format("if ({}) {{", text(branch.condition)));
  indented(branch.then);
  if (!branch.otherwise.empty()) {
    line("} else {");
    indented(branch.otherwise);
  }
  line("}");
}

void StatementPrinter::operator()(const Labelled& region) {
  braces("", region.body);
  line(region.label + ":;");
}

void StatementPrinter::operator()(const Goto& jump) {
  line(fmt::format("goto {};", jump.label));
}

void StatementPrinter::operator()(const Fail& failure) {
  std::string misfit;
  for (const Value& number : failure.misfit) {
    misfit += ", " + text(number);
  }
  line(fmt::format("fail({}, {}{});", helpers_.dialect().fault_keeper, failure.fault, misfit));
  if (failure.leaves) {
    line("return;");
  }
}

void StatementPrinter::operator()(const Tell& tell) {
  std::string arguments;
  for (const Value& value : tell.values) {
    arguments += ", " + text(value);
  }
  helpers_.include("watcher", support::watcher);
  line(fmt::format("weir::watcher.{}(weir::watcher.self{});", tell.event, arguments));
}

std::string StatementPrinter::text(const Value& value) {
  return value_text(value, helpers_);
}

std::string StatementPrinter::address(const Value& place) {
  return "&" + place_text(place, helpers_);
}

std::string StatementPrinter::declaration(const Parameter& parameter, std::string_view qualifier) {
  const std::string type = helpers_.type({parameter.type});
  switch (parameter.form) {
  case Parameter::Form::Reference:
    return fmt::format("{}& {}", type, parameter.name);
  case Parameter::Form::Array:
    return fmt::format("{}*{} {}", type, qualifier, parameter.name);
  case Parameter::Form::ConstArray:
    return fmt::format("const {}*{} {}", type, qualifier, parameter.name);
  case Parameter::Form::Stream:
    return fmt::format("Stream<{}>& {}", type, parameter.name);
  case Parameter::Form::Value:
    break;
  }
  return fmt::format("{} {}", type, parameter.name);
}

std::string StatementPrinter::declaration(const StackArray& array) {
  return fmt::format("{} {}[{}]{};", helpers_.type({array.element}), array.name, array.count,
                     array.is_zeroed ? " = {}" : "");
}

std::string StatementPrinter::head(const For& loop) {
  const std::string advance =
      loop.step == 1 ? "++" + loop.index : fmt::format("{} += {}", loop.index, loop.step);
  const Value test = {.kind = Value::Kind::Operation,
                      .type = {ir::Type::Bool},
                      .operands = {{Value::Kind::Variable, {}, {}, loop.index}, loop.end},
                      .op = ir::Op::Lt};
  return fmt::format("for (i64 {} = {}; {}; {})", loop.index, text(loop.begin), text(test),
                     advance);
}

void StatementPrinter::line(std::string_view content) {
  listing_.add(std::string(2 * depth_, ' ').append(content) + '\n', origin_);
}

void StatementPrinter::braces(const std::string& head, const Body& body, std::string_view tail) {
  line(head.empty() ? "{" : head + " {");
  indented(body);
  line(fmt::format("}}{}", tail));
}

void StatementPrinter::host_function(const Function& function, std::string_view attributes,
                                     std::string_view qualifier) {
  std::vector<std::string> parameters{"Workspace& workspace"};
  for (const Parameter& parameter : function.parameters) {
    parameters.push_back(declaration(parameter, qualifier));
  }
  line("");
  braces(
      fmt::format("{}static void {}({})", attributes, function.name, fmt::join(parameters, ", ")),
      function.body);
}

void StatementPrinter::indented(const Body& body) {
  const ir::Location around = origin_;
  ++depth_;
  for (const Statement& statement : body) {
    origin_ = statement.origin.line == 0 ? around : statement.origin;
    print(statement);
  }
  origin_ = around;
  --depth_;
}

std::vector<std::string> parameter_names(const Function& function) {
  std::vector<std::string> names;
  names.reserve(function.parameters.size());
  for (const Parameter& parameter : function.parameters) {
    names.push_back(parameter.name);
  }
  return names;
}

} // namespace weir::codegen::cpp
