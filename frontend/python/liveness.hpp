// Where each of a function's variables is live.
#pragma once

#include "ir/syntax/walk.hpp"

#include <unordered_map>

namespace weir::frontend {

namespace syntax = ir::syntax;
using syntax::NameSet;

/// An `if` or a loop.
bool is_compound(const syntax::Statement& statement);

/// Only live variables are merged where paths join, which keeps the others private and free to
/// change their type.
class Liveness {
public:
  /// Of an `if` or a loop. They leave out most names that only pass through it, so that its cost
  /// does not grow with the number of variables in its function.
  struct Facts {
    /// Those that it mentions, and those that may have died since the last `if` or loop began.
    NameSet concerned{};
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

  void find_concerned(const syntax::Suite& suite);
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
