// The parts of a program that earlier steps have scheduled, which the optimiser must not undo.
#pragma once

#include "ir/graph.hpp"

#include <set>

namespace weir::transforms {

class HandMade {
public:
  explicit HandMade(const ir::Program& program);

  /// Also keeps the maps that now have a schedule or hold one, with all that they declare.
  void add_scheduled_maps(const ir::Program& program);

  /// Whether such a nest declares or uses the name, or it is a temporary with a chosen layout.
  bool has(std::string_view name) const {
    return pinned_.contains(name) || outputs_.contains(name);
  }
  /// The same, but not for a container that such nests only write: that can still be another one.
  bool pins(std::string_view name) const { return pinned_.contains(name); }

private:
  std::set<std::string, std::less<>> pinned_;
  std::set<std::string, std::less<>> outputs_;
};

} // namespace weir::transforms
