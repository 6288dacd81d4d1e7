// What is drawn of a program: flat graphs of shapes and arrows, nested as its scopes are.
#pragma once

#include "ir/format/cost.hpp"

#include <array>
#include <set>

namespace weir::viewer {

using Lines = std::vector<std::string>;

struct Arrow {
  enum class Kind : std::uint8_t {
    Memlet,
    Update, // a memlet with a WCR
    Order,  // moves nothing, but its source runs first
    Control,
  };

  Kind kind;
  std::size_t source;
  std::size_t target;
  std::string container{};
  Lines subsets{}; // none for a scalar
  ir::Count volume{};
  std::string wcr{};
};

struct Shape;

/// Every arrow leads to a later shape. The inside of a Map or a Consume starts with its Entry and
/// ends with its Exit.
struct Diagram {
  std::vector<Shape> shapes;
  std::vector<Arrow> arrows;
};

struct Shape {
  enum class Kind : std::uint8_t {
    // Access nodes.
    Argument,
    Temporary,
    Stream,
    // Work.
    Tasklet,
    Library,
    Jump, // a check, or an exit from a region
    // Scopes, which have an inside.
    Map,
    Consume,
    State,
    Control,
    // The two ends of a Map or a Consume.
    Entry,
    Exit,
  };

  Kind kind;
  Lines label;
  /// What there is to say beyond the label.
  Lines details{};
  /// What a step would call it by: its loops, or the containers that it is or writes.
  std::vector<std::string> names{};
  std::set<int> source_lines{};
  Diagram inside{};

  bool is_access() const { return kind <= Kind::Stream; }
  bool has_ends() const { return kind == Kind::Map || kind == Kind::Consume; }
};

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 12> shape_names{
    "argument", "temporary", "stream", "tasklet", "library", "jump",
    "map",      "consume",   "state",  "control", "entry",   "exit"};
inline constexpr std::array<std::string_view, 4> arrow_names{"memlet", "update", "order",
                                                             "control"};

} // namespace weir::viewer
