#include "ir/format/dataflow.hpp"

#include "ir/format/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::ir {
namespace {

using Kind = Dataflow::Vertex::Kind;
using Port = Dataflow::Port;

/// One end of an edge, waiting for the other.
struct Stub {
  std::string connector;
  Dataflow::Memlet memlet;
};

struct Stubs {
  std::vector<Stub> inputs;
  std::vector<Stub> outputs;
};

Stubs stubs_of_scope(const Context& context, const std::vector<Traffic>& moved) {
  Stubs stubs;
  for (const Traffic& each : moved) {
    const Dataflow::Memlet memlet{each.container, subset_text(each.footprint), each.volume,
                                  each.wcr};
    const bool is_exchange = each.kind == Access::Kind::Exchange;
    if (each.kind == Access::Kind::Read || is_exchange) {
      stubs.inputs.push_back({"IN_" + each.container, memlet});
    }
    const bool is_taken =
        is_exchange && context.container(each.container).storage == Storage::Stream;
    if (each.kind != Access::Kind::Read && !is_taken) {
      stubs.outputs.push_back({"OUT_" + each.container, memlet});
    }
  }
  return stubs;
}

/// A Push and an Atomic are drawn as tasklets too.
std::optional<Tasklet> as_tasklet(const Node& node) {
  if (const auto* push = node.as<Push>()) {
    return Tasklet{{{push->stream, push->value}}};
  }
  if (const auto* atomic = node.as<Atomic>()) {
    return Tasklet{{{atomic->old, atomic->place}, {atomic->place, atomic->result(atomic->place)}}};
  }
  return node.as<Tasklet>() != nullptr ? std::optional(*node.as<Tasklet>()) : std::nullopt;
}

/// A tasklet as code on connectors, one for each element that it reads or writes.
class TaskletView {
public:
  explicit TaskletView(const Tasklet& tasklet) {
    for (const Write& write : tasklet.writes) {
      const std::string connector = fmt::format("__out{}", stubs_.outputs.size());
      statements_.push_back(fmt::format("{} = {}", connector, to_string(connected(write.value))));
      stubs_.outputs.push_back({connector, carried(write.target, write.wcr)});
    }
  }

  std::string code() const { return fmt::to_string(fmt::join(statements_, "; ")); }
  const Stubs& stubs() const { return stubs_; }

private:
  Dataflow::Memlet carried(const Expr& element, const std::optional<Wcr>& wcr) {
    std::vector<std::string> indices;
    for (const Expr& index : element.operands()) {
      connected(index); // what an index reads is an input too
      indices.push_back(to_string(index));
    }
    return {element.name(), fmt::to_string(fmt::join(indices, ", ")), {Expr(1)}, wcr, element};
  }

  Expr connected(const Expr& expr) {
    if (expr.op() != Op::Memlet) {
      std::vector<Expr> operands;
      for (const Expr& operand : expr.operands()) {
        operands.push_back(connected(operand));
      }
      return expr.with_operands(std::move(operands));
    }
    if (!connectors_.contains(expr)) {
      Dataflow::Memlet input = carried(expr, {});
      connectors_[expr] = fmt::format("__in{}", stubs_.inputs.size());
      stubs_.inputs.push_back({connectors_[expr], std::move(input)});
    }
    return symbol(connectors_[expr], expr.type());
  }

  std::map<Expr, std::string> connectors_;
  std::vector<std::string> statements_;
  Stubs stubs_;
};

/// The state itself, or the inside of one map or Consume.
struct Scope {
  Context context;
  std::optional<std::size_t> entry{};
  std::span<const Container> locals{};
  /// The access node that holds each container's current contents.
  std::map<std::string, std::size_t> latest{};
  /// Edges to the map's exit, whose vertex is yet to come.
  std::vector<Dataflow::Edge> leaving{};

  bool passes_through(const std::string& container) const {
    return entry && std::ranges::find(locals, container, &Container::name) == locals.end();
  }
};

class Builder {
public:
  explicit Builder(TrafficOf traffic_of) : traffic_of_(std::move(traffic_of)) {}

  Dataflow take() { return std::move(graph_); }

  void add_all(std::span<const Node> nodes, Scope& scope) {
    for (const Node& node : nodes) {
      add(node, scope, &node == &nodes.back());
    }
  }

private:
  std::size_t add_vertex(Kind kind, std::string label, const Scope& scope,
                         const Node* node = nullptr) {
    graph_.vertices.push_back({kind, std::move(label), scope.entry, node});
    return graph_.vertices.size() - 1;
  }

  void add(const Node& node, Scope& scope, bool is_last) {
    if (const std::optional<Tasklet> tasklet = as_tasklet(node)) {
      const TaskletView view(*tasklet);
      const std::size_t vertex = add_reader(Kind::Tasklet, node, view.code(), view.stubs(), scope);
      connect_outputs(vertex, view.stubs(), scope, is_last);
      return;
    }
    const Stubs stubs = stubs_of_scope(scope.context, traffic_of_(scope.context, node));
    std::size_t vertex = 0;
    if (const auto* library = node.as<Library>()) {
      vertex = add_reader(Kind::Library, node, label_of(*library), stubs, scope);
    } else if (node.as<Consume>() != nullptr) {
      vertex = add_consume(node, stubs, scope);
    } else if (is_dataflow(node)) {
      vertex = add_map(node, stubs, scope);
    } else {
      vertex = add_reader(Kind::Control, node, kind_name(node), stubs, scope);
    }
    connect_outputs(vertex, stubs, scope, is_last);
  }

  /// Returns the exit.
  std::size_t add_map(const Node& node, const Stubs& stubs, Scope& scope) {
    const std::vector<const Node*> loops = joined_loops(node);
    const Block& body = loops.back()->as<Loop>()->body;
    Scope inner{.context = scope.context, .locals = body.locals};
    std::vector<std::string> ranges;
    for (const Node* each : loops) {
      inner.context = inner.context.inside(*each);
      const Loop& loop = *each->as<Loop>();
      ranges.push_back(fmt::format("{}={}", loop.index, range_text(loop)));
    }
    const std::string label = fmt::to_string(fmt::join(ranges, ", "));
    inner.entry = add_reader(Kind::MapEntry, node, label, stubs, scope);
    add_all(body.nodes, inner);
    return add_exit(Kind::MapExit, node, label, inner);
  }

  /// The values come out of the entry as any input does.
  std::size_t add_consume(const Node& node, const Stubs& stubs, Scope& scope) {
    const Consume& consume = *node.as<Consume>();
    const std::string label = fmt::format("{}({})", kind_name(node), consume.stream.name());
    Scope inner{.context = scope.context.inside(node), .locals = consume.body.locals};
    inner.entry = add_reader(Kind::ConsumeEntry, node, label, stubs, scope);
    add_all(consume.body.nodes, inner);
    return add_exit(Kind::ConsumeExit, node, label, inner);
  }

  std::size_t add_exit(Kind kind, const Node& node, const std::string& label, Scope& inner) {
    const std::size_t exit = add_vertex(kind, label, inner, &node);
    for (Dataflow::Edge& edge : inner.leaving) {
      edge.target.vertex = exit;
      graph_.edges.push_back(std::move(edge));
    }
    return exit;
  }

  Port source_of(const std::string& container, Scope& scope) {
    if (!scope.latest.contains(container)) {
      if (scope.entry && scope.passes_through(container)) {
        return {*scope.entry, "OUT_" + container};
      }
      scope.latest[container] = add_vertex(Kind::Access, container, scope);
    }
    return {scope.latest[container]};
  }

  /// Adds a vertex, after the sources of its inputs.
  std::size_t add_reader(Kind kind, const Node& node, std::string_view label, const Stubs& stubs,
                         Scope& scope) {
    std::vector<Port> sources;
    sources.reserve(stubs.inputs.size());
    for (const Stub& input : stubs.inputs) {
      sources.push_back(source_of(input.memlet.container, scope));
    }
    const std::size_t vertex = add_vertex(kind, std::string(label), scope, &node);
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const Stub& input = stubs.inputs[index];
      graph_.edges.push_back({sources[index], {vertex, input.connector}, input.memlet});
    }
    if (sources.empty() && scope.entry) {
      graph_.edges.push_back({{*scope.entry}, {vertex}});
    }
    return vertex;
  }

  /// Only the last node of a map writes straight to the exit, since others may have readers.
  void connect_outputs(std::size_t vertex, const Stubs& stubs, Scope& scope, bool is_last) {
    for (const auto& [connector, memlet] : stubs.outputs) {
      const bool leaves = scope.passes_through(memlet.container);
      Port source{vertex, connector};
      if (!leaves || !is_last) {
        std::size_t& access = scope.latest[memlet.container];
        if (access <= vertex) {
          access = add_vertex(Kind::Access, memlet.container, scope);
        }
        graph_.edges.push_back({source, {access}, memlet});
        source = {access};
      }
      if (leaves) {
        scope.leaving.push_back({source, {0, "IN_" + memlet.container}, memlet});
      }
    }
  }

  TrafficOf traffic_of_;
  Dataflow graph_;
};

} // namespace

Dataflow dataflow(const Context& context, std::span<const Node> state,
                  const TrafficOf& traffic_of) {
  Builder builder(traffic_of);
  Scope scope{context};
  builder.add_all(state, scope);
  return builder.take();
}

} // namespace weir::ir
