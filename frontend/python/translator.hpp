// Runs Python source symbolically, and emits what it does. Calls are inlined as they are met.
#pragma once

#include "frontend/frontend.hpp"
#include "frontend/library/arguments.hpp"
#include "frontend/python/captured.hpp"
#include "frontend/python/liveness.hpp"
#include "frontend/python/merge.hpp"
#include "frontend/python/module.hpp"

#include <span>

namespace weir::frontend {

/// A loop or a comprehension with no more iterations than this may be unrolled.
inline constexpr std::int64_t most_unrolled = 32;

class Translator {
public:
  Translator(const Module& module, const Options& options);

  // signature.cpp
  ir::Program translate();
  std::vector<ParameterSummary> summarise();

private:
  using Expression = syntax::Expression;
  using Statement = syntax::Statement;
  /// Emits something, and says whether control can reach its end.
  using Path = std::function<bool()>;
  using Producer = std::function<Value()>;

  /// A point that several paths lead to.
  struct Join {
    std::string label;
    /// The variables that are merged there; null for just the result of an expression or a call.
    const NameSet* live = nullptr;
    std::vector<Edge> edges{};
  };

  struct Loop {
    Join* exit; // null in a map
    Join* next;
  };

  /// A call that is being inlined, or the evaluation of a module's constant.
  struct Frame {
    const syntax::Function* function = nullptr;
    std::size_t scope = 0;
    std::size_t enclosing = 0;
    /// How much of the module has run.
    std::size_t position = Module::end;
    /// Null until the body begins.
    const Liveness* liveness = nullptr;
    Variables variables{};
    /// What the sizes in its annotations stand for.
    ir::Substitution sizes{};
    std::vector<Loop> loops{};
    Join* returns = nullptr;
    /// Whether the current statement is in a loop, or in a branch that only a run decides.
    bool is_conditional = false;
    /// Set by a `return` that is the function's only way out, which needs no join.
    std::optional<Value> result{};
    /// The variables that the branches and loops around the current statement do not concern.
    std::vector<const Variables*> aside{};
  };

  /// What a name that nothing defines stands for.
  enum class FreeName : std::uint8_t { Error, Size };

  Frame& frame() { return *frames_.back(); }
  void descend();

  // signature.cpp
  const syntax::Function& entry();
  std::optional<DataType> annotation_of(const syntax::Parameter& parameter);
  std::optional<ir::Parameter> declare_parameter(const syntax::Parameter& parameter);
  void declare_parameters(const syntax::Function& function);
  host::Returned deliver(const Value& result, const std::string& name);

  // lookup.cpp
  Value look_up(const std::string& name);
  Value read(const std::string& name, const Binding& binding);
  Value global(const std::string& name);
  Value in_library(const std::string& name);
  Value attribute(const Value& owner, const std::string& name);
  Value closed_constant(const Expression& expression);
  Value constant(const std::string& name, const Definition& definition);
  Value size(const std::string& name);
  Frame* enclosing(const Frame& inner);

  // expressions.cpp
  Value evaluate(const Expression& expression, const Hint& hint = {});
  Outcome evaluate_openly(const Expression& expression);
  Outcome dispatch(const Expression& expression);
  /// Runs `action`, and first stores those of the `pending` values that its writes would change.
  void keeping(std::span<Value> pending, const Action& action);
  void evaluate_next(const Expression& expression, std::vector<Value>& values);
  std::vector<Value> evaluate_all(std::span<const Expression> expressions);
  Value evaluate_slice(const Expression& slice);
  Value evaluate_subscript(const Expression& expression, bool as_place);
  Outcome evaluate_binary(const Expression& chain);
  Value evaluate_comparison(const Expression& chain, std::size_t link, Value left);
  Value evaluate_logical(const Expression& chain, bool as_condition);
  Expr condition(const Expression& expression);
  Value choose(const Expr& condition, const Producer& then, const Producer& otherwise);

  Value evaluate_grid(const std::string& path, const Expression& index);

  // comprehensions.cpp
  Value evaluate_comprehension(const Expression& comprehension);
  std::optional<std::vector<Value>> unroll_clauses(const Expression& comprehension,
                                                   std::size_t first);
  Value tabulate(const Expression& comprehension);
  /// Whether all hold. Each is evaluated only if those before it do.
  Expr conjunction(std::span<const Expression> conditions);

  // calls.cpp
  Outcome evaluate_call(const Expression& expression);
  Outcome call(const Value& callee, Arguments arguments);
  Value lambda(const Expression& expression);
  Value inline_call(const Closure& closure, const Arguments& arguments);
  Value call_prelude(const syntax::Function& function, const Arguments& arguments);
  void bind_arguments(const syntax::Function& function, const Arguments& arguments);
  void check_annotations(const syntax::Function& function);
  Value default_of(const syntax::Parameter& parameter);
  void check_definition(const syntax::Function& function);
  Value run_body(const syntax::Function& function);

  // assignments.cpp
  void assign(const Expression& target, Outcome outcome);
  std::size_t count_names_of(const Value& value) const;
  void set_shape(const Expression& array, const Value& shape);
  void unpack(const Expression& targets, const Value& value);
  Tensor place(const Expression& target);
  void bind(const std::string& name, Outcome outcome);
  bool run(const syntax::Assign& statement, const Statement& whole);
  bool run(const syntax::AugmentedAssign& statement, const Statement& whole);

  // statements.cpp
  bool execute(const syntax::Suite& suite);
  static bool run(const syntax::Declare& /*unused*/, const Statement& /*unused*/) { return true; }
  static bool run(const syntax::Pass& /*unused*/, const Statement& /*unused*/) { return true; }
  bool run(const syntax::Return& statement, const Statement& whole);
  bool run(const syntax::Break& statement, const Statement& whole);
  bool run(const syntax::Continue& statement, const Statement& whole);
  bool run(const syntax::Assert& statement, const Statement& whole);
  bool run(const syntax::Raise& statement, const Statement& whole);
  bool run(const syntax::If& statement, const Statement& whole);
  bool run(const syntax::Function& statement, const Statement& whole);
  bool run(const syntax::Import& statement, const Statement& whole);
  bool run(const syntax::Scope& statement, const Statement& whole);
  bool run(const syntax::With& statement, const Statement& whole);
  bool run(const syntax::Unsupported& statement, const Statement& whole);
  bool run(const syntax::Refusal& statement, const Statement& whole);
  bool run_statement(const Statement& statement);
  bool run_compound(const Statement& statement);
  Edge edge_to(const Join& join);
  Edge edge_with(const Value& result);
  void jump(Join& join, Edge edge);
  /// Emits `path`, in which jumps may lead to `join`, and merges them with its end.
  bool joined(Join& join, const Path& path);
  Value merge_results(const std::vector<Edge>& edges, Names::Mark mark, const Action& emit);

  // loops.cpp
  /// Gets the two halves of an iteration: one sets the variables, and one runs a body.
  using Iterate = std::function<void(const Path&)>;
  using LoopEmitter = std::function<void(const Action& enter, const Iterate& iterate)>;
  void run_iteration(Join& next, Join* exit, const Path& body);
  /// Why a loop's first iteration cannot share its code with the others.
  enum class Obstacle : std::uint8_t { None, FormChanges, CopyShows };
  /// If `may_decline`, it emits nothing where there is an obstacle.
  Obstacle repeat(const Statement& statement, Join* exit, const LoopEmitter& emit,
                  bool may_decline = false);
  bool run(const syntax::While& statement, const Statement& whole);
  bool run(const syntax::For& statement, const Statement& whole);
  bool unroll(const syntax::For& loop, const Statement& whole, const std::vector<Value>& items,
              Join& exit);
  Obstacle iterate(const syntax::For& loop, const Statement& whole, const Value& iterable,
                   Join& exit, bool may_decline);
  bool iterate_somehow(const syntax::For& loop, const Statement& whole, const Value& iterable,
                       Join& exit);
  bool peel(const syntax::For& loop, const Statement& whole, const Sequence& items, Join& exit,
            Obstacle obstacle);
  /// Gives a map's next range, from the indices of those before it.
  using NextRange = std::function<Range(std::span<const Expr>)>;
  void run_map(const syntax::For& loop, const Statement& whole, std::size_t rank,
               const NextRange& next_range, bool rectangular);
  void run_dependent_map(const syntax::For& loop, const Statement& whole);
  void run_consume(const syntax::For& loop, const Statement& whole, const Tensor& stream);
  /// For a loop whose iterations are independent, and keep their variables to themselves.
  void repeat_at_once(const Statement& whole, const LoopEmitter& emit);

  // memlets.cpp
  bool run(const syntax::Connect& statement, const Statement& whole);
  bool run(const syntax::Send& statement, const Statement& whole);
  Tensor destination_of(const syntax::Send& send, const Tensor& value);
  ir::Wcr resolution_of(const Expression& function, Type type);

  const Module& module_;
  const Options& options_;
  Builder builder_;
  Captured captured_;
  std::vector<Frame*> frames_;
  std::size_t scopes_ = 0;
  std::size_t depth_ = 0;
  std::size_t work_ = 0;
  FreeName free_name_ = FreeName::Error;
  /// While a callee's annotations are read, the sizes that they name.
  ir::Substitution* unknowns_ = nullptr;
  /// The loops before this point, not counting those of abandoned passes.
  std::size_t loops_begun_ = 0;
  /// By that number, what each loop carried when the loop around it was last translated.
  std::map<std::pair<std::size_t, const Statement*>, Merge::Types> carried_types_;
  std::map<const Definition*, Value> constants_;
  std::map<const syntax::Function*, Liveness> liveness_;
  std::map<const Expression*, syntax::Function> lambdas_;
};

/// Keeps an element on a stack for as long as it lives.
template <class T>
class Pushed {
public:
  Pushed(std::vector<T>& stack, std::type_identity_t<T> element) : stack_(stack) {
    stack_.push_back(std::move(element));
  }
  ~Pushed() { stack_.pop_back(); }
  Pushed(const Pushed&) = delete;
  Pushed& operator=(const Pushed&) = delete;

private:
  std::vector<T>& stack_;
};

/// The name that an expression such as `A[i].real` starts from, for loops and messages.
std::string stem_of(const syntax::Expression& expression);

} // namespace weir::frontend
