#include "codegen/loop/watch.hpp"

#include "codegen/loop/values.hpp"

#include <set>
#include <utility>

namespace weir::codegen::loop {
namespace {

/// The threads that a Spawn or a Launch starts.
struct Team {
  std::int64_t number;
  const Body* body;
  Value threads;
};

std::optional<Team> team_of(const Statement& statement, const Module& module) {
  if (const auto* spawn = std::get_if<Spawn>(&statement.kind)) {
    return Team{static_cast<std::int64_t>(spawn->function), &module.spawned[spawn->function].body,
                spawn->threads};
  }
  if (const auto* launch = std::get_if<Launch>(&statement.kind)) {
    const Kernel& kernel = module.kernels[launch->kernel];
    return Team{static_cast<std::int64_t>(launch->kernel), &kernel.function.body,
                operation(ir::Op::Mul, {launch->blocks, number(kernel.threads)})};
  }
  return std::nullopt;
}

int line_in(const ir::SourceFile* file, const Statement& statement) {
  return statement.origin.file.get() == file ? statement.origin.line : 0;
}

Statement enter(std::int64_t line) {
  return {Tell{"enter", {number(line)}}};
}

class Teller {
public:
  Teller(const Module& module, const ir::SourceFile* file) : module_(&module), file_(file) {}

  /// A statement that is all for one line gets one call, however many loops it has.
  Body with_entries(Body body) const {
    Body result;
    int current = 0;
    for (Statement& statement : body) {
      std::set<int> lines;
      gather_lines(statement, lines);
      if (lines.size() > 1 && !team_of(statement, *module_)) {
        for_each_body(statement, [&](Body& inner) { inner = with_entries(std::move(inner)); });
        current = 0;
      } else if (!lines.empty() && std::exchange(current, *lines.begin()) != *lines.begin()) {
        result.push_back(enter(current));
      }
      result.push_back(std::move(statement));
    }
    return result;
  }

  Body with_spawns(Body body) const {
    Body result;
    for (Statement& statement : body) {
      if (const std::optional<Team> team = team_of(statement, *module_)) {
        result.push_back({Tell{"spawn", {number(team->number), team->threads}}});
      }
      for_each_body(statement, [&](Body& inner) { inner = with_spawns(std::move(inner)); });
      result.push_back(std::move(statement));
    }
    return result;
  }

private:
  void gather_lines(const Statement& statement, std::set<int>& lines) const {
    const auto gather = [&](const Body& body) {
      for (const Statement& inner : body) {
        gather_lines(inner, lines);
      }
    };
    if (const int line = line_in(file_, statement); line != 0) {
      lines.insert(line);
    }
    if (const std::optional<Team> team = team_of(statement, *module_)) {
      gather(*team->body);
    }
    for_each_body(statement, gather);
  }

  const Module* module_;
  const ir::SourceFile* file_;
};

std::optional<Trait::Kind> kind_of(const Statement& statement) {
  using Found = std::optional<Trait::Kind>;
  const auto if_vector = [](const Value& value) {
    return value.type.lanes > 1 ? Found(Trait::Kind::Vector) : std::nullopt;
  };
  return std::visit(ir::Overloaded{
                        [&](const Declare& declaration) { return if_vector(declaration.value); },
                        [&](const Assign& assignment) { return if_vector(assignment.value); },
                        [&](const MaskedStore& store) { return if_vector(store.value); },
                        [&](const Compress& store) { return if_vector(store.value); },
                        [](const Atomic& atomic) {
                          const bool only_loads = atomic.value.name == atomic.old;
                          return only_loads ? std::nullopt
                                            : Found(atomic.fetched ? Trait::Kind::Exchange
                                                                   : Trait::Kind::Atomic);
                        },
                        [](const Locked&) { return Found(Trait::Kind::Lock); },
                        [](const Fail&) { return Found(Trait::Kind::Check); },
                        [](const auto&) { return Found(); },
                    },
                    statement.kind);
}

class TraitFinder {
public:
  TraitFinder(const Module& module, const ir::SourceFile* file) : module_(&module), file_(file) {}

  /// `around` has all that the statements inherit. A check that does not repeat is not worth a
  /// word.
  void search(const Body& body, const Trait& around, bool repeats) {
    for (const Statement& statement : body) {
      Trait here = around;
      here.origin = statement.origin.line != 0 ? statement.origin : around.origin;
      here.line = line_in(file_, statement) != 0 ? statement.origin.line : around.line;
      if (const auto kind = kind_of(statement); kind && (repeats || kind != Trait::Kind::Check)) {
        const auto* failure = std::get_if<Fail>(&statement.kind);
        here.kind = *kind;
        traits.push_back(here);
        traits.back().message =
            failure != nullptr ? module_->faults[failure->fault - 1].message : "";
      }
      if (const std::optional<Team> team = team_of(statement, *module_)) {
        here.team = team->number;
        search(*team->body, here, std::holds_alternative<Launch>(statement.kind) || repeats);
      }
      const bool is_loop = std::holds_alternative<For>(statement.kind) ||
                           std::holds_alternative<While>(statement.kind);
      for_each_body(statement, [&](const Body& inner) { search(inner, here, repeats || is_loop); });
    }
  }

  std::vector<Trait> traits;

private:
  const Module* module_;
  const ir::SourceFile* file_;
};

} // namespace

Module watched(Module module, const ir::SourceFile* file) {
  const Teller teller(module, file);
  Body& body = module.run.body;
  body = teller.with_spawns(teller.with_entries(std::move(body)));
  body.insert(body.begin(), enter(0));
  body.push_back(enter(Watcher::end_of_call));
  return module;
}

std::vector<Trait> traits_of(const Module& module, const ir::SourceFile* file) {
  TraitFinder finder(module, file);
  finder.search(module.run.body, {}, false);
  return std::move(finder.traits);
}

} // namespace weir::codegen::loop
