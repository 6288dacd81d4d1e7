// Builds a program node by node, in the order in which it runs.
#pragma once

#include "frontend/graph/names.hpp"
#include "frontend/graph/stand_ins.hpp"
#include "ir/context.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

namespace weir::frontend {

using ir::Expr;
using ir::Op;
using ir::Type;
using Shape = std::vector<Expr>;
using Action = std::function<void()>;

/// Gives a variable a value for as long as it lives.
template <class T>
class Override {
public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(before_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

private:
  T& variable_;
  T before_;
};

/// What is known of a container.
struct Storage {
  enum class Role : std::uint8_t { Local, Parameter, Constant, Result };

  ir::Container container;
  Role role = Role::Local;
  /// Holds a number rather than an array, so no view of it exists.
  bool is_variable = false;
  /// When the source last wrote it, by `Builder::now`.
  std::size_t written = 0;
  /// NumPy is known to lay this array out in C order.
  bool in_c_order = false;
};

/// The elements at which a mask holds, in C order.
struct Selection {
  /// A formula over `shape`.
  Expr mask;
  Shape shape;
  /// A Let's name.
  Expr count;
  /// For each axis of the mask, a container of `count` indices along it.
  std::vector<std::string> coordinates;
  /// When the mask was evaluated, by `Builder::now`.
  std::size_t time = 0;
};

class Builder {
public:
  Builder(std::shared_ptr<const ir::SourceFile> source, std::map<std::string, std::int64_t> fixed);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() = default;

  /// The source that is being translated.
  ir::Location where;
  /// While that is the prelude, the user's call of it.
  std::optional<ir::Location> caller;
  /// What new nodes and errors get.
  const ir::Location& location() const { return caller ? *caller : where; }
  /// Those in scope that no loop or branch separates from this point.
  std::vector<Selection> selections;
  Names names;
  /// Counted towards the limit, by `spend`.
  std::size_t operations = 0;

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) const {
    throw ir::InputError(location(), fmt::format(message, std::forward<Arguments>(arguments)...));
  }
  void spend(std::size_t count = 1);

  // The signature.

  /// The size with this name, which is new if need be.
  Expr size(const std::string& name);
  bool has_size(const std::string& name) const { return sizes_.contains(name); }
  void add_parameter(ir::Parameter parameter);
  void add_result(const std::string& local);
  void add_constant(const std::string& local);
  /// Whether the expression uses nothing but sizes and parameters passed by value.
  static bool is_known_to_caller(const Expr& expr);

  // Containers.

  std::string declare(const Hint& hint, Type type, Shape shape = {},
                      ir::Storage storage = ir::Storage::Automatic);
  Storage& storage(const std::string& name) { return storage_.at(name); }
  /// Notes that the source writes a container, or refuses.
  void note_write(const std::string& name);
  std::size_t now() const { return clock_; }
  /// Whether the source has written, since `time`, a container that the expression reads.
  bool has_changed(const Expr& expr, std::size_t time);

  // Nodes.

  void emit(ir::Node::Kind kind, std::vector<Draft> blocks = {});
  void emit(Draft draft) { append(*draft_, std::move(draft)); }
  Gap gap();
  /// Emits a draft that makes these copies.
  void emit_stand_ins(Draft draft, std::vector<StandIn> copies);
  /// The error, if the draft can tell one of those copies from its source.
  std::optional<ir::InputError> missed_write(const Draft& draft) const;
  /// Emits a draft that only computes the `provided` names, if the program turns out to use one.
  void emit_on_demand(Draft draft, std::vector<std::string> provided);
  /// One that every call reaches becomes a requirement at once, so that what follows may assume it.
  void check(const Expr& condition, std::string message, std::optional<ir::Misfit> misfit = {});
  Expr let(const Expr& value, const Hint& hint);
  /// A pure int64 that equals `value` as it is now, and may be a new Let.
  Expr pin(const Expr& value, const Hint& hint = {"n"});
  /// `body` gets the index.
  void loop(ir::Loop header, const Hint& hint, const std::function<void(const Expr&)>& body);

  /// `body` gets the container of the values taken.
  void consume(const Expr& stream, bool until_empty,
               const std::function<void(const ir::Container&)>& body);

  /// What `action` emits, for the caller to put at this point.
  Draft capture(const Action& action);
  /// The same, for the caller to make a block of.
  Draft block(const Action& action);
  /// The same, for a block that runs exactly once.
  Draft scope(const Action& action);
  void in_setup(const Action& action);

  // What the requirements and the enclosing loops imply.

  bool prove(const Expr& condition) const;
  Expr simplify(const Expr& expr) const;

  /// A valid and safe program.
  ir::Program finish(std::string name, bool returns_tuple);

private:
  /// A Let that holds a scalar variable's value.
  struct Pin {
    std::string container;
    std::size_t time;
    Expr symbol;
  };

  struct Offer {
    Gap gap;
    Draft draft;
    std::vector<std::string> provided;
  };

  Expr pin_variable(const Expr& variable);
  void take_up_offers();
  std::set<std::string> external_containers() const;

  ir::Program program_;
  std::map<std::string, std::int64_t> fixed_;
  std::set<std::string> sizes_;
  std::unordered_map<std::string, Storage> storage_;
  StandIns stand_ins_;
  std::vector<Offer> offers_;
  std::size_t clock_ = 0;
  Draft body_;
  Draft setup_;
  Draft* draft_ = &body_;
  ir::Context context_{program_};
  std::vector<Pin> pins_;
  /// Whether a call might not reach the current block.
  bool may_skip_ = false;
  /// The regions around this point that an earlier node may have left.
  std::set<std::string> open_exits_;
};

/// The containers that an expression reads.
std::set<std::string> containers_of(const Expr& expr);

} // namespace weir::frontend
