// Gives each variable one value where paths join: after a branch, and at the head of a loop.
#pragma once

#include "frontend/library/value.hpp"

namespace weir::frontend {

struct Binding {
  /// Empty if no path seen so far assigns the variable.
  std::optional<Value> value{};
  /// Whether the path taken at run time has.
  Expr assigned = ir::boolean(false);
  /// The value is a container that only this variable names, so an assignment may write it.
  bool owns = false;
};

using Variables = std::map<std::string, Binding, std::less<>>;

/// What edges call the value of an expression or a call.
inline constexpr const char* result_name = "result";

/// How many of the variables, or their items, equal the value.
std::size_t count_references(const Variables& variables, const Value& value);

/// One path into a join.
struct Edge {
  Variables variables;
  /// Where the path ends.
  Gap gap{};
  /// For the arms of a branch: the condition that takes this one if it takes no earlier one.
  std::optional<Expr> guard{};
};

class Merge {
public:
  struct Rules {
    /// The names made since are out of scope at the join.
    Names::Mark mark = 0;
    /// At the head of a loop, more edges may turn up.
    bool is_loop = false;
  };

  /// For some variables, a number or an array of which only the type, the weakness and the rank
  /// count.
  using Types = std::map<std::string, Tensor>;

  /// Declares what will hold the named variables.
  Merge(Builder& builder, const std::vector<std::string>& names, const std::vector<Edge>& edges,
        Rules rules);
  Merge(const Merge&) = delete;
  Merge& operator=(const Merge&) = delete;
  ~Merge();

  /// Whether an edge that the constructor did not see could join too.
  bool accepts(const Edge& edge) const;
  /// Fills the edge's gap.
  void connect(const Edge& edge);
  /// Sets the variables as they are just after the join. It may emit Lets.
  void open(Variables& variables);
  /// Of the numbers in cells, and of the arrays that are copied and keep their shapes.
  Types types() const;

private:
  struct Entry;

  Builder& builder_;
  Rules rules_;
  std::vector<Entry> entries_;
};

} // namespace weir::frontend
