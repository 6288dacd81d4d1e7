// The memlets of a piece of a program, each with the conditions under which it runs.
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

struct Access {
  enum class Kind : std::uint8_t {
    Read,
    Store,
    Update,
    Push,
    Exchange, // reads and writes at once, as an Atomic or a Consume does
  };

  Kind kind;
  Expr memlet;
  /// Includes the conditions of the And, Or and Select around the memlet.
  Context context;
  Node node;
  /// For a Store or an Update; it points into `node`.
  const Write* write = nullptr;

  const std::string& container() const { return memlet.name(); }
};

/// In program order, for nodes that stand at `context`. It leaves out the containers that the nodes
/// declare themselves and, if `only` is given, all containers but that one.
std::vector<Access> accesses(const Context& context, std::span<const Node> nodes,
                             std::string_view only = {});

} // namespace weir::ir
