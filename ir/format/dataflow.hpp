// A state drawn as a graph in the terms of SDFGs, derived from its memlets.
#pragma once

#include "ir/format/cost.hpp"

namespace weir::ir {

struct Dataflow {
  struct Vertex {
    /// Control stands for control flow within a map, whose states have dataflow of their own.
    enum class Kind : std::uint8_t {
      Access,
      MapEntry,
      MapExit,
      Tasklet,
      Library,
      Control,
      ConsumeEntry,
      ConsumeExit
    };

    Kind kind;
    /// A container's name, a map's ranges, a tasklet's code, or the kind of any other node.
    std::string label;
    /// The entry of the innermost map or Consume around it.
    std::optional<std::size_t> scope{};
    /// What it draws, within the state that was given. An access node has none.
    const Node* node = nullptr;
  };

  struct Port {
    std::size_t vertex;
    std::string connector{}; // an access node has none
  };

  /// What an edge carries.
  struct Memlet {
    std::string container;
    std::string subset;
    Count volume;
    std::optional<Wcr> wcr{};
    /// The one element that a tasklet reads or writes.
    std::optional<Expr> element{};
  };

  struct Edge {
    Port source;
    Port target;
    /// Empty for an edge that only keeps a node without inputs inside its map.
    std::optional<Memlet> memlet{};
  };

  /// In an order in which they may run.
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

using TrafficOf = std::function<std::vector<Traffic>(const Context&, const Node&)>;

/// For a state that stands at `context`. Nearly all its time goes to `traffic_of`, so a caller who
/// draws many similar states may pass one that remembers.
Dataflow dataflow(const Context& context, std::span<const Node> state,
                  const TrafficOf& traffic_of = traffic);

} // namespace weir::ir
