// Walking the syntax tree: which names a piece of source binds, and which it reads.
#pragma once

#include "ir/syntax/ast.hpp"

#include <functional>
#include <set>

namespace weir::ir::syntax {

/// The names point into the syntax tree.
using NameSet = std::set<std::string_view>;

/// The suites directly inside the statement, except a function's.
std::vector<const Suite*> suites_of(const Statement& statement);
std::vector<Suite*> suites_of(Statement& statement);
/// Visits the statement and those inside it, but not those of a nested function.
void for_each_statement(const Statement& statement,
                        const std::function<void(const Statement&)>& visit);
/// What the statement itself assigns to, with tuples taken apart.
std::vector<const Expression*> targets_of(const Statement& statement);
/// What the statement itself evaluates.
std::vector<const Expression*> reads_of(const Statement& statement);
/// The names that the statement itself reads, and those that it assigns.
void add_read(const Statement& statement, NameSet& names);
void add_targets(const Statement& statement, NameSet& names);
/// The names that the statement, or one inside it, binds, except a Scope's own.
void add_bound(const Statement& statement, NameSet& names);
void add_mentioned(const Expression& expression, NameSet& names);
NameSet without_own(const Scope& scope, NameSet names);
/// A function's parameters, and the names that its body binds.
NameSet locals_of(const Function& function);
/// The names that a function reads from outside itself.
NameSet free_names(const Function& function);

/// The `A` of `A[i].real`, also as a keyword's argument.
const Expression& root_of(const Expression& place);

} // namespace weir::ir::syntax
