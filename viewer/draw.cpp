#include "viewer/draw.hpp"

#include "ir/expr_text.hpp"
#include "ir/format/dataflow.hpp"
#include "ir/format/text.hpp"
#include "ir/format/view.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "viewer/declutter.hpp"
#include "viewer/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::viewer {
namespace {

using Kind = Shape::Kind;
using Vertex = ir::Dataflow::Vertex;

std::set<int> line_of(const ir::Context& context, const ir::Location& where) {
  const int line = source_line(context.program(), where);
  return line > 0 ? std::set{line} : std::set<int>{};
}

std::string operations_of(const ir::Node& node) {
  return "operations: " + to_string(ir::operation_count(node));
}

/// Without the bounds checks of its indices, and the choices that count a negative one from the
/// end. They would bury what the user wrote.
ir::Expr with_plain_indices(const ir::Context& context, const ir::Expr& expr) {
  const auto unwrapped = [](const ir::Expr& index, const ir::Expr& extent) {
    const bool wraps = index.op() == ir::Op::Select &&
                       (index[1] == index[2] + extent || simplify(index[1] - index[2]) == extent);
    return wraps ? index[2] : index;
  };
  return rewrite(expr, [&](const ir::Expr& part) {
    if (part.op() != ir::Op::Memlet) {
      return part.op() == ir::Op::Checked ? unwrapped(part[0], part[1]) : part;
    }
    std::vector<ir::Expr> indices;
    std::ranges::transform(part.operands(), context.container(part.name()).shape,
                           std::back_inserter(indices), unwrapped);
    return part.with_operands(std::move(indices));
  });
}

/// Labels a shape with plain indices. Where that leaves something out, its details have it all.
void label(Shape& shape, const ir::Context& context, const ir::Node& node,
           Lines (*text_of)(const ir::Context&, const ir::Node&)) {
  const auto plain = [&](const ir::Expr& expr) { return with_plain_indices(context, expr); };
  shape.label = text_of(context, map_expressions(node, plain));
  if (Lines whole = text_of(context, node); whole != shape.label) {
    shape.details = std::move(whole);
  }
}

Shape access_shape(const ir::Context& context, const std::string& name) {
  const ir::Container& container = context.container(name);
  const ir::Program& program = context.program();
  const auto is_named = [&](const ir::Parameter& each) { return each.container.name == name; };
  Kind kind = container.storage == ir::Storage::Stream ? Kind::Stream : Kind::Temporary;
  if (std::ranges::any_of(program.parameters, is_named) ||
      std::ranges::count(program.results, name, &ir::Container::name) != 0) {
    kind = Kind::Argument;
  }
  return {kind, {name}, {to_string(container)}, {name}, line_of(context, container.location)};
}

Lines tasklet_text(const ir::Context& context, const ir::Node& node) {
  const auto* tasklet = node.as<ir::Tasklet>();
  if (tasklet == nullptr) {
    return split_lines(to_string(context, node));
  }
  Lines statements;
  for (const ir::Write& write : tasklet->writes) {
    statements.push_back(to_string(write));
  }
  return statements;
}

Shape tasklet_shape(const ir::Context& context, const ir::Node& node) {
  Shape shape{
      .kind = Kind::Tasklet, .label = {}, .source_lines = line_of(context, node.location())};
  label(shape, context, node, tasklet_text);
  for (const ir::Expr& target : ir::targets(node)) {
    shape.names.push_back(target.name());
  }
  return shape;
}

Shape library_shape(const ir::Context& context, const ir::Node& node) {
  const ir::Library& library = *node.as<ir::Library>();
  Shape shape{Kind::Library,
              {label_of(library)},
              {operations_of(node)},
              ir::declared_names(library.definition),
              line_of(context, node.location())};
  std::ranges::move(split_lines(to_string(context, node)), std::back_inserter(shape.details));
  std::ranges::copy(ir::written_containers(library.definition), std::back_inserter(shape.names));
  return shape;
}

/// "i = 0:N · parallel".
std::string range_label(const ir::Loop& loop) {
  const std::string schedule = to_string(loop.schedule);
  return fmt::format("{} = {}{}{}", loop.index, range_text(loop), schedule.empty() ? "" : " · ",
                     schedule);
}

Lines control_text(const ir::Context& context, const ir::Node& node) {
  return {std::visit(ir::Overloaded{
                         [](const ir::Loop& loop) { return "for " + range_label(loop); },
                         [](const ir::If& branch) { return "if " + to_string(branch.condition); },
                         [](const ir::While& loop) { return "while " + to_string(loop.condition); },
                         [](const ir::Let& let) {
                           return fmt::format("let {} = {}", let.name, to_string(let.value));
                         },
                         [](const ir::Region& region) { return "region " + region.label; },
                         [&](const auto&) { return split_lines(to_string(context, node)).front(); },
                     },
                     node.kind())};
}

std::string wcr_label(const ir::Wcr& wcr) {
  const std::optional<ir::Op> op = wcr.op();
  if (op == ir::Op::Add || op == ir::Op::Mul) {
    return op == ir::Op::Add ? "sum" : "product";
  }
  return op ? std::string(ir::function_name(*op)) : to_string(wcr);
}

std::string subset_of(const ir::Context& context, const ir::Dataflow::Memlet& memlet) {
  if (!memlet.element) {
    return memlet.subset;
  }
  const ir::Expr element = with_plain_indices(context, *memlet.element);
  Lines indices;
  for (const ir::Expr& index : element.operands()) {
    indices.push_back(to_string(index));
  }
  return fmt::to_string(fmt::join(indices, ", "));
}

Arrow arrow_of(const ir::Context& context, const ir::Dataflow::Edge& edge, std::size_t source,
               std::size_t target) {
  if (!edge.memlet) {
    return {Arrow::Kind::Order, source, target};
  }
  const std::optional<ir::Wcr>& wcr = edge.memlet->wcr;
  const std::string subset = subset_of(context, *edge.memlet);
  return {wcr ? Arrow::Kind::Update : Arrow::Kind::Memlet,
          source,
          target,
          edge.memlet->container,
          subset.empty() ? Lines{} : Lines{subset},
          edge.memlet->volume,
          wcr ? wcr_label(*wcr) : ""};
}

/// A scope of a state's dataflow whose exit is yet to come.
struct OpenScope {
  ir::Context context;
  Shape shape;
};

OpenScope open_map(const ir::Context& context, const ir::Node& node) {
  OpenScope scope{context, {Kind::Map, {}, {operations_of(node)}}};
  for (const ir::Node* each : ir::joined_loops(node)) {
    scope.context = scope.context.inside(*each);
    scope.shape.label.push_back(range_label(*each->as<ir::Loop>()));
    scope.shape.names.push_back(each->as<ir::Loop>()->index);
    scope.shape.source_lines.merge(line_of(context, each->location()));
  }
  constexpr std::size_t short_line = 32;
  if (const std::string line = fmt::to_string(fmt::join(scope.shape.label, ", "));
      line.size() <= short_line) {
    scope.shape.label = {line};
  }
  return scope;
}

OpenScope open_consume(const ir::Context& context, const Vertex& entry) {
  const ir::Node& node = *entry.node;
  return {context.inside(node),
          {Kind::Consume,
           {entry.label},
           {},
           {node.as<ir::Consume>()->stream.name()},
           line_of(context, node.location())}};
}

class Drawer {
public:
  explicit Drawer(TrafficMemo& memo) : traffic_of_(std::ref(memo)) {}

  Diagram draw(const ir::Program& program) {
    Diagram diagram;
    if (!program.setup.nodes.empty()) {
      diagram.shapes.push_back({.kind = Kind::Control,
                                .label = {"setup, once for each set of sizes"},
                                .inside = block(ir::Context::of_setup(program), program.setup)});
    }
    append(diagram, ir::Context(program), program.body);
    return diagram;
  }

private:
  /// Within a map, a state that is alone in its block goes without a frame.
  Diagram block(const ir::Context& context, const ir::Block& contents) {
    if (open_states_ > 0 && std::ranges::all_of(contents.nodes, ir::is_dataflow)) {
      return dataflow(context, contents.nodes);
    }
    Diagram diagram;
    append(diagram, context, contents);
    return diagram;
  }

  void append(Diagram& sequence, const ir::Context& context, const ir::Block& contents) {
    for (const std::span<const ir::Node> part : ir::states_and_control(contents)) {
      const std::size_t next = sequence.shapes.size();
      sequence.shapes.push_back(is_dataflow(part.front()) ? state(context, part)
                                                          : control(context, part.front()));
      if (next > 0) {
        sequence.arrows.push_back({Arrow::Kind::Control, next - 1, next});
      }
    }
  }

  /// As in the listing, the states within a map have no number.
  Shape state(const ir::Context& context, std::span<const ir::Node> nodes) {
    Shape shape{Kind::State, {open_states_ > 0 ? "state" : fmt::format("state {}", numbered_++)}};
    ++open_states_;
    shape.inside = dataflow(context, nodes);
    --open_states_;
    return shape;
  }

  Shape control(const ir::Context& context, const ir::Node& node) {
    const std::vector<const ir::Block*> blocks = ir::blocks(node);
    Shape shape{.kind = blocks.empty() ? Kind::Jump : Kind::Control,
                .label = {},
                .source_lines = line_of(context, node.location())};
    label(shape, context, node, control_text);
    if (const auto* loop = node.as<ir::Loop>()) {
      shape.names = {loop->index};
      shape.details.push_back(operations_of(node));
    }
    const auto inside = [&](std::size_t which) {
      return block(context.inside(node, which), *blocks[which]);
    };
    if (blocks.size() == 2 && !blocks[1]->nodes.empty()) {
      shape.inside.shapes.push_back(
          {.kind = Kind::Control, .label = {"then"}, .inside = inside(0)});
      shape.inside.shapes.push_back(
          {.kind = Kind::Control, .label = {"else"}, .inside = inside(1)});
    } else if (!blocks.empty()) {
      shape.inside = inside(0);
    }
    return shape;
  }

  Shape plain_shape(const ir::Context& context, const Vertex& vertex) {
    switch (vertex.kind) {
    case Vertex::Kind::Access:
      return access_shape(context, vertex.label);
    case Vertex::Kind::Tasklet:
      return tasklet_shape(context, *vertex.node);
    case Vertex::Kind::Library:
      return library_shape(context, *vertex.node);
    default:
      return control(context, *vertex.node);
    }
  }

  /// Cuts the state's one graph into a diagram for each scope. From outside, a scope's entry and
  /// exit are one shape.
  Diagram dataflow(const ir::Context& context, std::span<const ir::Node> nodes) {
    const ir::Dataflow graph = ir::dataflow(context, nodes, traffic_of_);
    std::vector<std::vector<const ir::Dataflow::Edge*>> arriving(graph.vertices.size());
    for (const ir::Dataflow::Edge& edge : graph.edges) {
      arriving[edge.target.vertex].push_back(&edge);
    }
    // The shape that a vertex's edges leave from, in the diagram that holds those edges.
    std::vector<std::size_t> origin(graph.vertices.size());
    std::vector<OpenScope> open{{context, {Kind::State, {}}}};
    const auto add = [&](std::size_t vertex, Shape shape) {
      Diagram& diagram = open.back().shape.inside;
      for (const ir::Dataflow::Edge* edge : arriving[vertex]) {
        diagram.arrows.push_back(arrow_of(open.back().context, *edge, origin[edge->source.vertex],
                                          diagram.shapes.size()));
      }
      diagram.shapes.push_back(std::move(shape));
      return diagram.shapes.size() - 1;
    };
    for (std::size_t index = 0; index < graph.vertices.size(); ++index) {
      const Vertex& vertex = graph.vertices[index];
      if (vertex.kind == Vertex::Kind::MapEntry || vertex.kind == Vertex::Kind::ConsumeEntry) {
        open.push_back(vertex.kind == Vertex::Kind::MapEntry
                           ? open_map(open.back().context, *vertex.node)
                           : open_consume(open.back().context, vertex));
        Shape& scope = open.back().shape;
        scope.inside.shapes.push_back({Kind::Entry, scope.label});
      } else if (vertex.kind == Vertex::Kind::MapExit || vertex.kind == Vertex::Kind::ConsumeExit) {
        add(index, {Kind::Exit, {fmt::to_string(fmt::join(open.back().shape.names, ", "))}});
        Shape scope = close(open);
        origin[index] = add(vertex.scope.value(), std::move(scope));
      } else {
        origin[index] = add(index, plain_shape(open.back().context, vertex));
      }
    }
    return close(open).inside;
  }

  static Shape close(std::vector<OpenScope>& open) {
    Shape shape = std::move(open.back().shape);
    open.pop_back();
    declutter(shape.inside);
    return shape;
  }

  ir::TrafficOf traffic_of_;
  int numbered_ = 0;
  int open_states_ = 0;
};

} // namespace

std::vector<ir::Traffic> TrafficMemo::operator()(const ir::Context& context, const ir::Node& node) {
  std::string key = to_string(context, node);
  for (const ir::Fact& fact : context.facts()) {
    key += to_string(fact.condition) + '\n';
  }
  const auto shapes_of = [&](const std::vector<ir::Traffic>& traffic) {
    std::vector<std::vector<ir::Expr>> shapes;
    shapes.reserve(traffic.size());
    for (const ir::Traffic& each : traffic) {
      shapes.push_back(context.container(each.container).shape);
    }
    return shapes;
  };
  const auto [place, is_new] = known_.try_emplace(std::move(key));
  Known& known = place->second;
  if (is_new || known.shapes != shapes_of(known.traffic)) {
    known.traffic = ir::traffic(context, node);
    known.shapes = shapes_of(known.traffic);
  }
  return known.traffic;
}

int source_line(const ir::Program& program, const ir::Location& where) {
  return where.file == program.source ? where.line : 0;
}

Diagram draw(const ir::Program& program, TrafficMemo& memo) {
  return Drawer(memo).draw(program);
}

} // namespace weir::viewer
