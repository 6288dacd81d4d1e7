// Simple statements and branches, and the joins that control flow needs.
#include "frontend/library/library.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

std::vector<std::string> names_in(const std::vector<Edge>& edges) {
  std::set<std::string> names;
  for (const Edge& edge : edges) {
    for (const auto& [name, binding] : edge.variables) {
      names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

Variables merge(Builder& builder, const std::vector<Edge>& edges, Merge::Rules rules,
                const Action& emit) {
  Merge merged(builder, names_in(edges), edges, rules);
  for (const Edge& edge : edges) {
    merged.connect(edge);
  }
  emit();
  Variables variables;
  merged.open(variables);
  return variables;
}

void keep_live(Variables& variables, const NameSet& live) {
  std::erase_if(variables, [&](const auto& entry) { return !live.contains(entry.first); });
}

} // namespace

bool Translator::execute(const syntax::Suite& suite) {
  const Override deeper(depth_, depth_ + 1);
  return std::ranges::all_of(suite, [&](const Statement& statement) {
    const Override here(builder_.where, statement.location);
    descend();
    return is_compound(statement) ? run_compound(statement) : run_statement(statement);
  });
}

bool Translator::run_statement(const Statement& statement) {
  return std::visit([&](const auto& kind) { return this->run(kind, statement); }, statement.kind);
}

/// It sees only the live variables that it may use, so its joins copy and merge no others.
bool Translator::run_compound(const Statement& statement) {
  const Liveness::Facts& facts = frame().liveness->of(statement);
  Variables others = std::exchange(frame().variables, {});
  for (const std::string_view name : facts.before) {
    if (const auto found = others.find(name); found != others.end()) {
      frame().variables.insert(*found);
    }
  }
  for (const std::string_view name : facts.concerned) {
    others.erase(std::string(name));
  }
  const Pushed aside(frame().aside, &others);
  const bool falls_through = run_statement(statement);
  others.merge(frame().variables);
  frame().variables = std::move(others);
  return falls_through;
}

Edge Translator::edge_to(const Join& join) {
  Edge edge{frame().variables, builder_.gap()};
  keep_live(edge.variables, *join.live);
  return edge;
}

Edge Translator::edge_with(const Value& result) {
  const auto* number = result.as<Tensor>();
  const bool is_number = number != nullptr && number->is_scalar();
  Value value = is_number ? result : settle(builder_, result, {result_name});
  return {{{result_name, {std::move(value), ir::boolean(true)}}}, builder_.gap()};
}

void Translator::jump(Join& join, Edge edge) {
  join.edges.push_back(std::move(edge));
  builder_.emit(ir::Exit{join.label});
}

bool Translator::joined(Join& join, const Path& path) {
  const Names::Mark mark = builder_.names.mark();
  bool falls_through = false;
  std::vector<Draft> body;
  body.push_back(builder_.scope([&] {
    falls_through = path();
    if (falls_through && !join.edges.empty()) {
      join.edges.push_back(edge_to(join));
      // The last arm of a branch is taken if no other is.
      join.edges.back().guard = ir::boolean(true);
    }
  }));
  if (join.edges.empty()) {
    builder_.emit(std::move(body.front()));
    return falls_through;
  }
  frame().variables = merge(builder_, join.edges, {mark},
                            [&] { builder_.emit(ir::Region{join.label}, std::move(body)); });
  return true;
}

Value Translator::merge_results(const std::vector<Edge>& edges, Names::Mark mark,
                                const Action& emit) {
  const Value result = merge(builder_, edges, {mark}, emit)[result_name].value.value_or(None{});
  if (const auto* unusable = result.as<Unusable>()) {
    builder_.fail("{}", unusable->reason);
  }
  return result;
}

bool Translator::run(const syntax::Return& statement, const Statement& /*whole*/) {
  if (std::ranges::count(frame().loops, nullptr, &Loop::exit) > 0) {
    builder_.fail("'return' cannot leave a map; write a `range` loop");
  }
  Value value = evaluate(statement.value, {result_name});
  Join& returns = *frame().returns;
  if (returns.edges.empty() && !frame().is_conditional) {
    frame().result = std::move(value);
  } else {
    jump(returns, edge_with(value));
  }
  return false;
}

bool Translator::run(const syntax::Break& /*statement*/, const Statement& /*whole*/) {
  if (frame().loops.empty()) {
    builder_.fail("'break' is outside a loop");
  }
  Join* exit = frame().loops.back().exit;
  if (exit == nullptr) {
    builder_.fail("'break' cannot leave a map; write a `range` loop");
  }
  jump(*exit, edge_to(*exit));
  return false;
}

bool Translator::run(const syntax::Continue& /*statement*/, const Statement& /*whole*/) {
  if (frame().loops.empty()) {
    builder_.fail("'continue' is outside a loop");
  }
  Join& next = *frame().loops.back().next;
  jump(next, edge_to(next));
  return false;
}

bool Translator::run(const syntax::Assert& statement, const Statement& /*whole*/) {
  const bool has_text = statement.message.kind == Expression::Kind::String;
  const Expr holds = condition(statement.condition);
  if (!builder_.caller) {
    builder_.check(holds,
                   has_text ? "assertion failed: " + statement.message.text : "assertion failed");
  } else if (holds == ir::boolean(false)) {
    builder_.fail("{}", statement.message.text);
  } else {
    builder_.check(holds, statement.message.text);
  }
  return true;
}

bool Translator::run(const syntax::Raise& statement, const Statement& /*whole*/) {
  const bool is_call = statement.exception.kind == Expression::Kind::Call;
  const std::vector<Expression>& parts = statement.exception.operands;
  const std::string& name = (is_call ? parts[0] : statement.exception).text;
  const bool has_text = is_call && parts.size() > 1 && parts[1].kind == Expression::Kind::String;
  builder_.check(ir::boolean(false),
                 fmt::format("{} raised{}", name.empty() ? "an exception" : name,
                             has_text ? ": " + parts[1].text : ""));
  return false;
}

/// The arms stand one after another, and each jumps to the end, so a long chain does not nest.
bool Translator::run(const syntax::If& statement, const Statement& whole) {
  Join end{builder_.names.make({"end_if"}), &frame().liveness->of(whole).after};
  const Override conditional(frame().is_conditional, frame().is_conditional);
  return joined(end, [&] {
    for (const syntax::Branch& arm : statement.branches) {
      const Expr test = condition(arm.condition);
      if (test == ir::boolean(true)) {
        return execute(arm.body);
      }
      if (test == ir::boolean(false)) {
        continue;
      }
      frame().is_conditional = true;
      const Override restored(frame().variables, frame().variables);
      std::vector<Draft> arms(2);
      arms[0] = builder_.block([&] {
        if (execute(arm.body)) {
          jump(end, edge_to(end));
          end.edges.back().guard = test;
        }
      });
      builder_.emit(ir::If{test}, std::move(arms));
    }
    return execute(statement.otherwise);
  });
}

bool Translator::run(const syntax::Function& statement, const Statement& /*whole*/) {
  for (const syntax::Parameter& parameter : statement.parameters) {
    NameSet read;
    if (parameter.default_value) {
      add_mentioned(*parameter.default_value, read);
    }
    if (std::ranges::any_of(
            read, [&](std::string_view name) { return frame().liveness->is_local(name); })) {
      throw ir::InputError(parameter.location,
                           "a default cannot use a variable; pass it as an argument");
    }
  }
  bind(statement.name, Closure{&statement, frame().scope});
  return true;
}

bool Translator::run(const syntax::Import& statement, const Statement& /*whole*/) {
  for (const auto& [name, path] : statement.aliases) {
    bind(name, member(builder_, canonical_path(path)));
  }
  return true;
}

bool Translator::run(const syntax::Scope& statement, const Statement& /*whole*/) {
  Variables hidden;
  for (const std::string& name : statement.names) {
    hidden.insert(frame().variables.extract(name));
    frame().variables[name] = {};
  }
  const bool falls_through = execute(statement.body);
  for (const std::string& name : statement.names) {
    frame().variables.erase(name);
  }
  frame().variables.merge(hidden);
  return falls_through;
}

/// A kernel gives no warnings, so `np.errstate` has nothing to change.
bool Translator::run(const syntax::With& statement, const Statement& /*whole*/) {
  const Expression& context = statement.context;
  if (context.kind != Expression::Kind::Call || context.operands[0].text != "errstate") {
    builder_.fail("'with' is not supported in a kernel, except as `with dace.tasklet:` and "
                  "`with np.errstate(...):`");
  }
  return execute(statement.body);
}

bool Translator::run(const syntax::Refusal& statement, const Statement& /*whole*/) {
  builder_.fail("{}", statement.message);
}

bool Translator::run(const syntax::Unsupported& statement, const Statement& /*whole*/) {
  builder_.fail("{} is not supported in a kernel{}", statement.description,
                statement.description == "'match'" ? "; write `if` and `elif`" : "");
}

} // namespace weir::frontend
