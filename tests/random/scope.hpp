// The names that a random kernel has so far, and accesses to them that keep its maps free of races.
//
// Parameters are made on demand, so an access of any shape can always be had.
#pragma once

#include "ir/type.hpp"
#include "tests/random/random.hpp"

#include <deque>
#include <map>
#include <optional>

namespace weir::test {

/// `size + extra`, or without a size just `extra`.
struct Extent {
  std::string size;
  int extra = 0;
};

std::string to_string(const Extent& extent);

/// A loop index, known to lie in [margin, size - end_margin).
struct Index {
  std::string name;
  std::string size;
  int margin = 0;
  int end_margin = 0;
};

/// An axis of an array expression: every `step`th of `size - trim` elements. Without a size,
/// `None`.
struct Axis {
  std::string size{};
  int trim = 0;
  int step = 1;
};
using Axes = std::vector<Axis>;

struct Variable {
  enum class Kind : std::uint8_t {
    Parameter,
    /// A parameter that takes rounded results. Nothing reads it, so the rounding never spreads.
    Approximate,
    Local,
  };

  std::string name;
  ir::Type type;
  std::vector<Extent> shape;
  Kind kind = Kind::Parameter;
  std::size_t maps_around = 0;
  bool was_read = false;
};

/// What is done to a place. Iterations may share one only if they all do the same, and not store.
using Use = std::string;
inline const Use reading = "read";
inline const Use storing = "=";

struct Place {
  std::string text;
  ir::Type type;
};

class Scope {
public:
  explicit Scope(Random& random);

  /// Whether to take an unusual choice. Some kernels have none, which the optimiser then
  /// recognises.
  bool quirk() { return random_->chance(quirkiness_); }
  /// Mostly the kernel's main type.
  ir::Type any_type();
  std::string any_size() { return random_->pick({"N", "N", "M", "K"}); }
  std::string fresh_name(const std::string& stem) { return stem + std::to_string(++names_); }

  const std::vector<Index>& indices() const { return indices_; }
  const std::deque<Variable>& parameters() const { return parameters_; }
  bool in_map() const { return !maps_.empty(); }

  /// Starts the body of a loop or, with no indices, of a branch or a consume scope.
  void open(const std::vector<Index>& indices = {}, bool is_map = false);
  void close();
  void declare(std::string name, ir::Type type, std::vector<Extent> shape);
  /// The latest local of the innermost block that nothing has read.
  std::optional<Variable> unread_local() const;

  /// An element, or with axes a slice, of a recent variable or else of a new parameter.
  Place place(const Use& use, const Axes& axes = {}, std::optional<ir::Type> type = {},
              Variable::Kind kind = Variable::Kind::Parameter);
  /// The element at just these indices of a new parameter.
  Place new_element(const Use& use, ir::Type type, const std::vector<Index>& at);
  /// Empty if that would race, or the variable lacks the axes.
  std::optional<Place> place_in(const std::string& name, const Use& use, const Axes& axes);

private:
  /// The subscript of each dimension, where it is settled.
  using Subscripts = std::map<std::size_t, std::string>;

  /// What one map's iterations do with a variable: all the same, or each what it likes in the part
  /// that `owned` selects.
  struct Claim {
    Use use;
    std::optional<Subscripts> owned{};
  };
  struct Map {
    std::vector<Index> indices;
    std::map<std::string, Claim> claims{};
  };
  struct Mark {
    std::size_t indices;
    std::size_t locals;
    std::size_t maps;
  };

  Variable& new_parameter(ir::Type type, std::vector<Extent> shape, Variable::Kind kind);
  std::vector<Extent> shape_for(const Use& use, const Axes& axes);
  std::vector<Variable*> variables_by_preference();
  std::optional<Place> access(Variable& variable, const Use& use, const Axes& axes);
  std::optional<Claim> claim(const Map& map, const Variable& variable, const Use& use,
                             const Subscripts& settled);
  bool place_slices(const Variable& variable, const Axes& axes, Subscripts& subscripts);
  std::string slice(const Extent& extent, const Axis& axis);
  std::string distinct_subscript(const Extent& extent, const Index& index);
  std::string any_subscript(const Extent& extent, std::vector<Index>& unused);

  Random* random_;
  int quirkiness_;
  ir::Type main_type_;
  int names_ = 0;
  bool in_subscript_ = false;
  std::deque<Variable> parameters_;
  std::deque<Variable> locals_;
  std::vector<Index> indices_;
  std::vector<Map> maps_;
  std::vector<Mark> marks_{{0, 0, 0}};
};

} // namespace weir::test
