// When the locals of a block are live, so that they can share the workspace.
#pragma once

#include "ir/graph.hpp"

namespace weir::codegen::loop {

/// The locals that one node of a block is the first to use, and the last.
struct Lifetimes {
  std::vector<const ir::Container*> born;
  std::vector<const ir::Container*> dead;
};

/// One entry for each node. A local that nothing uses is in none.
std::vector<Lifetimes> lifetimes(const ir::Block& block);

/// Numbers the slots of the workspace, reusing those whose arrays are dead.
class Slots {
public:
  /// Prefers a slot that last held an array of this size.
  int acquire(const std::string& array, const ir::Expr& bytes);
  /// Frees all that were acquired under this name, if any.
  void release(const std::string& array);
  int count() const { return static_cast<int>(sizes_.size()); }

private:
  std::vector<ir::Expr> sizes_;
  std::vector<int> free_;
  std::multimap<std::string, int> held_;
};

} // namespace weir::codegen::loop
