#include "frontend/dace/scopes.hpp"

#include "frontend/dace/tasklet.hpp"

#include <algorithm>
#include <span>

namespace weir::frontend {
namespace {

using syntax::Expression;
using syntax::Statement;
using Kind = Expression::Kind;

std::span<const Expression> arguments_of(const Expression& marker) {
  return marker.kind == Kind::Call ? std::span(marker.operands).subspan(1)
                                   : std::span<const Expression>();
}

Expression weir_member(std::string name, const ir::Location& where) {
  return {Kind::Attribute, where, std::move(name), {{Kind::Name, where, "weir"}}};
}

/// Adds the ranges of `_[0:N, 0:M]`.
void add_ranges(const Expression& space, std::vector<Expression>& ranges) {
  if (space.kind != Kind::Subscript) {
    throw ir::InputError(space.location, "expected the ranges of a map, as in `_[0:N]`");
  }
  const Expression& index = space.operands[1];
  if (index.kind == Kind::Tuple) {
    ranges.insert(ranges.end(), index.operands.begin(), index.operands.end());
  } else {
    ranges.push_back(index);
  }
}

/// The loop over a function's parameters, whose ranges are the decorator's or their annotations.
syntax::Scope as_map(const syntax::Function& function, syntax::Suite body,
                     const ir::Location& where) {
  Expression indices{Kind::Tuple, where};
  Expression ranges{Kind::Tuple, where};
  syntax::Scope scope;
  for (const Expression& argument : arguments_of(function.decorators.front())) {
    add_ranges(argument, ranges.operands);
  }
  for (const syntax::Parameter& parameter : function.parameters) {
    if (std::ranges::count(scope.names, parameter.name) > 0) {
      throw ir::InputError(parameter.location, "each index of a map needs a name of its own");
    }
    scope.names.push_back(parameter.name);
    indices.operands.push_back({Kind::Name, parameter.location, parameter.name});
    if (parameter.annotation) {
      add_ranges(*parameter.annotation, ranges.operands);
    }
  }
  if (ranges.operands.empty() || ranges.operands.size() != indices.operands.size()) {
    throw ir::InputError(where, "a map needs one range for each index; write `i: _[0:N]`, or "
                                "`@dace.map(_[0:N, 0:M])`");
  }
  Expression space{Kind::Subscript, where, {}, {weir_member("map", where), std::move(ranges)}};
  scope.body.push_back(
      {syntax::For{std::move(indices), std::move(space), std::move(body), {}}, where});
  return scope;
}

/// The loop over a stream. The processing elements are Weir's to choose, and all have the number 0.
syntax::Scope as_consume(const syntax::Function& function, syntax::Suite body,
                         const ir::Location& where) {
  const std::span<const Expression> arguments = arguments_of(function.decorators.front());
  if (arguments.size() != 2 || function.parameters.size() != 2) {
    throw ir::InputError(where,
                         "write `@dace.consume(stream, workers)` on `def f(element, worker)`; it "
                         "ends when the stream is empty, and takes no other condition");
  }
  const std::string& element = function.parameters[0].name;
  const std::string& worker = function.parameters[1].name;
  Expression zero{Kind::Number, where};
  zero.number = ir::Scalar::of_integer(0);
  body.insert(body.begin(), {syntax::Assign{{{Kind::Name, where, worker}}, zero}, where});
  const Expression values{Kind::Call, where, {}, {weir_member("consume", where), arguments[0]}};
  return {{element, worker},
          {{syntax::For{{Kind::Name, where, element}, values, std::move(body), {}}, where}}};
}

class Rewriter {
public:
  explicit Rewriter(const PathOf& path_of) : path_of_(path_of) {}

  void rewrite(syntax::Function& function) const {
    annotate(function);
    rewrite(function.body);
    for (Statement& statement : function.body) {
      rewrite_stray_memlets(statement);
    }
  }

private:
  /// A bare name counts, since `map` is a builtin and the others may come from `import *`.
  bool names(const Expression& marker, const std::string& name) const {
    const std::string path = path_of_(marker);
    return path == "weir." + name || path == name;
  }

  /// `@dace.program(float64[N], int32)` lists the parameters' types.
  void annotate(syntax::Function& function) const {
    for (const Expression& decorator : function.decorators) {
      auto parameter = function.parameters.begin();
      for (const Expression& type : arguments_of(decorator)) {
        if (names(decorator, "program") && type.kind != Kind::Keyword &&
            parameter != function.parameters.end()) {
          parameter++->annotation = type;
        }
      }
    }
  }

  /// Inner scopes come first, and so keep their own memlets.
  void rewrite(syntax::Suite& suite) const {
    for (Statement& statement : suite) {
      for (syntax::Suite* inner : suites_of(statement)) {
        rewrite(*inner);
      }
      try {
        rewrite_scope(statement);
      } catch (const ir::InputError& error) {
        statement = {syntax::Refusal{error.message()}, error.where()};
      }
    }
  }

  void rewrite_scope(Statement& statement) const {
    if (auto* with = std::get_if<syntax::With>(&statement.kind)) {
      if (names(with->context, "tasklet")) {
        check_language(with->context);
        statement.kind = tasklet(std::move(with->body));
      }
    } else if (auto* loop = std::get_if<syntax::For>(&statement.kind)) {
      rewrite_loop(*loop, statement.location);
    } else if (auto* function = std::get_if<syntax::Function>(&statement.kind)) {
      if (auto scope = as_scope(*function, statement.location)) {
        statement.kind = std::move(*scope);
      } else {
        rewrite(*function);
      }
    }
  }

  bool is_map(const Expression& iterable) const {
    return iterable.kind == Kind::Subscript && names(iterable.operands[0], "map");
  }

  /// The body of a map is a tasklet if it has memlets. The optimiser chooses the schedule that
  /// `map[0:N] @ dace.ScheduleType.CPU_Multicore` suggests, or another.
  void rewrite_loop(syntax::For& loop, const ir::Location& where) const {
    Expression& iterable = loop.iterable;
    if (iterable.operators == std::vector<std::string>{"@"} && is_map(iterable.operands[0])) {
      iterable = Expression(iterable.operands[0]);
    }
    if (!is_map(iterable)) {
      return;
    }
    if (auto memlets = take_memlets(loop.body, path_of_); !memlets.empty()) {
      loop.body = {{rewrite_tasklet(std::move(memlets), std::move(loop.body)), where}};
    }
  }

  std::optional<syntax::Scope> as_scope(syntax::Function& function,
                                        const ir::Location& where) const {
    if (function.decorators.size() != 1) {
      return std::nullopt;
    }
    const Expression& decorator = function.decorators.front();
    const bool consumes = names(decorator, "consume") || names(decorator, "consumescope");
    const bool is_tasklet = names(decorator, "tasklet");
    if (!is_tasklet && !consumes && !names(decorator, "map") && !names(decorator, "mapscope")) {
      return std::nullopt;
    }
    syntax::Suite body = std::move(function.body);
    rewrite(body);
    if (is_tasklet) {
      check_language(decorator);
      if (!function.parameters.empty()) {
        throw ir::InputError(function.parameters.front().location,
                             "a tasklet has no parameters; write `@dace.map` for indices");
      }
      return tasklet(std::move(body));
    }
    if (names(decorator, "map") || names(decorator, "consume")) {
      body = {{tasklet(std::move(body)), where}};
    }
    return (consumes ? as_consume : as_map)(function, std::move(body), where);
  }

  syntax::Scope tasklet(syntax::Suite body) const {
    std::vector<MemletLine> memlets = take_memlets(body, path_of_);
    return rewrite_tasklet(std::move(memlets), std::move(body));
  }

  static void check_language(const Expression& marker) {
    for (const Expression& argument : arguments_of(marker)) {
      const bool is_keyword = argument.kind == Kind::Keyword;
      if (is_keyword && argument.text == "side_effects") {
        continue;
      }
      if ((is_keyword ? argument.operands[0] : argument).text != "Python") {
        throw ir::InputError(argument.location, "a tasklet cannot hold C++ or other foreign code; "
                                                "write its body in Python");
      }
    }
  }

  /// Whether such a line has a stream at one end shows only when it is translated.
  static void rewrite_stray_memlets(Statement& statement) {
    if (is_memlet(statement)) {
      Expression& shift = std::get<syntax::Assign>(statement.kind).value;
      Expression call{Kind::Call, statement.location, {}, shift.operands};
      if (shift.operators.front() == "<<") {
        std::ranges::reverse(call.operands);
      }
      // No source can write this name.
      call.operands.insert(call.operands.begin(), weir_member("stray memlet", statement.location));
      shift = std::move(call);
    }
    for (syntax::Suite* suite : suites_of(statement)) {
      std::ranges::for_each(*suite, rewrite_stray_memlets);
    }
  }

  const PathOf& path_of_;
};

} // namespace

void rewrite_dace_scopes(syntax::Module& module, const PathOf& path_of) {
  for (Statement& statement : module.body) {
    if (auto* function = std::get_if<syntax::Function>(&statement.kind)) {
      Rewriter(path_of).rewrite(*function);
    }
  }
}

} // namespace weir::frontend
