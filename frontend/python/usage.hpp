// Which names a piece of source binds, which it reads, and where each is live.
#pragma once

#include "ir/syntax/ast.hpp"

#include <functional>
#include <set>
#include <unordered_map>

namespace weir::frontend {

namespace syntax = ir::syntax;

/// The names point into the syntax tree.
using NameSet = std::set<std::string_view>;

/// The suites directly inside the statement, except a function's.
std::vector<const syntax::Suite*> suites_of(const syntax::Statement& statement);
std::vector<syntax::Suite*> suites_of(syntax::Statement& statement);
/// Visits the statement and those inside it, but not those of a nested function.
void for_each_statement(const syntax::Statement& statement,
                        const std::function<void(const syntax::Statement&)>& visit);
/// What the statement itself assigns to, with tuples taken apart.
std::vector<const syntax::Expression*> targets_of(const syntax::Statement& statement);
/// What the statement itself evaluates.
std::vector<const syntax::Expression*> reads_of(const syntax::Statement& statement);
/// The names that the statement, or one inside it, binds, except a Scope's own.
void add_bound(const syntax::Statement& statement, NameSet& names);
void add_mentioned(const syntax::Expression& expression, NameSet& names);
/// The names that a function reads from outside itself.
NameSet free_names(const syntax::Function& function);

/// Only live variables are merged where paths join, which keeps the others private and free to
/// change their type.
class Liveness {
public:
  /// Of an `if` or a loop.
  struct Facts {
    NameSet before{};
    NameSet after{};
    // Of a loop.
    NameSet at_head{};
    NameSet assigned{};
    /// Those that an iteration may read before it assigns them.
    NameSet exposed{};
  };

  explicit Liveness(const syntax::Function& function);

  const Facts& of(const syntax::Statement& statement) const { return facts_.at(&statement); }
  bool is_local(std::string_view name) const { return locals_.contains(name); }

private:
  /// What is live where `break` and `continue` lead.
  struct Jumps {
    const NameSet* on_break;
    const NameSet* on_continue;
  };

  NameSet before(const syntax::Suite& suite, NameSet live, const Jumps& jumps);
  NameSet before(const syntax::Statement& statement, NameSet live, const Jumps& jumps);
  NameSet before_branch(const syntax::If& branch, const NameSet& after, const Jumps& jumps);
  NameSet before_scope(const syntax::Scope& scope, const NameSet& after, const Jumps& jumps);
  NameSet before_loop(const syntax::Statement& loop, const NameSet& after, const Jumps& jumps);

  NameSet locals_;
  /// A nested function may read these at any time.
  NameSet captured_;
  /// False while a loop's body is only being summarised.
  bool recording_ = true;
  std::set<const syntax::Statement*> summarised_;
  std::unordered_map<const syntax::Statement*, Facts> facts_;
};

} // namespace weir::frontend
