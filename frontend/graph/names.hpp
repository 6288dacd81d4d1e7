// Names for what a program declares. Each is provisional until the program is complete, so that a
// user's name wins over a generated one even if it comes later.
#pragma once

#include "ir/graph.hpp"

#include <set>

namespace weir::frontend {

/// The name that something would like to have.
struct Hint {
  std::string text = "tmp";
  bool from_user = false;
};

inline Hint users(std::string name) {
  return {std::move(name), true};
}

class Names {
public:
  /// A point in the sequence of names made.
  using Mark = std::size_t;

  /// The source being translated is the prelude, whose names are no user's.
  bool in_prelude = false;

  std::string make(Hint hint);
  Mark mark() const { return hints_.size(); }
  /// Parameters and sizes are not provisional, and are older than every mark.
  static bool is_since(std::string_view name, Mark mark);

  Hint hint(std::string_view name) const;
  /// Gives a name a better hint, unless it has a user's.
  void improve(std::string_view name, const Hint& hint);
  /// For messages.
  std::string spell(const ir::Expr& expr) const;

  /// Replaces every provisional name in the program.
  ir::Program finalise(ir::Program program) const;

private:
  std::vector<Hint> hints_;
};

} // namespace weir::frontend
