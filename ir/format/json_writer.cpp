#include "ir/analysis/safety.hpp"
#include "ir/format/dataflow.hpp"
#include "ir/format/json.hpp"
#include "ir/format/text.hpp"
#include "ir/format/view.hpp"
#include "ir/limits.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace weir::ir {
namespace {

using Json = nlohmann::ordered_json;

/// Leaves out a member that has its default: null, false or empty.
void add_unless_default(Json& object, const char* key, Json value) {
  if (!value.empty() && value != false) {
    object[key] = std::move(value);
  }
}

template <class Range, class Convert>
Json array_of(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

/// Null for the first of the names, which is the default.
template <class Enum, std::size_t count>
Json choice(const std::array<std::string_view, count>& names, Enum value) {
  return value == Enum{} ? Json() : Json(name_in(names, value));
}

Json count_or_word(int count, const char* word, int special) {
  if (count == special) {
    return word;
  }
  return count == 1 ? Json() : Json(count);
}

Json layout_json(const Layout& layout) {
  Json object;
  add_unless_default(object, "complex", choice(complex_layout_names, layout.complex));
  add_unless_default(object, "order", layout.order);
  add_unless_default(object, "pad", layout.pad == 0 ? Json() : Json(layout.pad));
  add_unless_default(object, "strided", layout.strided);
  return object;
}

Json schedule_json(const LoopSchedule& schedule) {
  Json object;
  add_unless_default(object, "placement", choice(placement_names, schedule.placement));
  add_unless_default(object, "width",
                     count_or_word(schedule.width, "native", LoopSchedule::native_width));
  add_unless_default(object, "unroll",
                     count_or_word(schedule.unroll, "whole", LoopSchedule::whole));
  add_unless_default(object, "threads", schedule.threads == 0 ? Json() : Json(schedule.threads));
  return object;
}

// The derived dataflow.

Json edge_json(const Dataflow::Edge& edge) {
  const auto connector = [](const Dataflow::Port& port) {
    return port.connector.empty() ? Json() : Json(port.connector);
  };
  Json object{{"source", edge.source.vertex},
              {"source_connector", connector(edge.source)},
              {"target", edge.target.vertex},
              {"target_connector", connector(edge.target)}};
  const auto& memlet = edge.memlet;
  const Count volume = memlet ? memlet->volume : Count{};
  object["container"] = memlet ? Json(memlet->container) : Json();
  object["subset"] = memlet ? Json(memlet->subset) : Json();
  object["volume"] = volume.value ? Json(to_string(*volume.value)) : Json();
  object["dynamic"] = !volume.exact;
  object["wcr"] = memlet && memlet->wcr ? Json(to_string(*memlet->wcr)) : Json();
  return object;
}

Json dataflow_json(const Dataflow& graph) {
  constexpr std::array<std::string_view, 8> kinds{"access",        "map_entry",   "map_exit",
                                                  "tasklet",       "library",     "control",
                                                  "consume_entry", "consume_exit"};
  Json nodes = Json::array();
  for (const Dataflow::Vertex& vertex : graph.vertices) {
    nodes.push_back({{"id", nodes.size()},
                     {"kind", name_in(kinds, vertex.kind)},
                     {"label", vertex.label},
                     {"scope", vertex.scope ? Json(*vertex.scope) : Json()},
                     {"in_connectors", Json::array()},
                     {"out_connectors", Json::array()}});
  }
  const auto list = [&](const Dataflow::Port& port, const char* side) {
    Json& known = nodes[port.vertex][side];
    if (!port.connector.empty() &&
        std::find(known.begin(), known.end(), port.connector) == known.end()) {
      known.push_back(port.connector);
    }
  };
  for (const Dataflow::Edge& edge : graph.edges) {
    list(edge.source, "out_connectors");
    list(edge.target, "in_connectors");
  }
  return {{"nodes", std::move(nodes)}, {"edges", array_of(graph.edges, edge_json)}};
}

// The graph.

class GraphWriter {
public:
  GraphWriter(const Program& program, bool with_dataflow)
      : program_(&program), with_dataflow_(with_dataflow) {}

  std::string text() const {
    const Program& program = *program_;
    Json root{{"format", json_format}, {"version", json_version}, {"name", program.name}};
    add_unless_default(root, "scheduled", program.scheduled);
    root["sizes"] = program.sizes;
    root["parameters"] = array_of(program.parameters, [&](const Parameter& parameter) {
      Json object = container(parameter.container);
      add_unless_default(object, "by_value", parameter.by_value);
      return object;
    });
    add_unless_default(root, "results", containers(program.results));
    add_unless_default(root, "returns_tuple", program.returns_tuple);
    add_unless_default(
        root, "requirements", array_of(program.requirements, [&](const Requirement& each) {
          Json object{{"condition", to_string(each.condition)}, {"message", each.message}};
          add_location(object, each.location);
          return object;
        }));
    add_unless_default(root, "constants", containers(program.constants));
    add_unless_default(root, "setup", optional_block(program.setup, Context::of_setup(program)));
    root["body"] = block(program.body, Context(program));
    if (program.source) {
      root["source"] = {{"name", program.source->name}, {"text", program.source->text}};
    }
    // A file's name need not be UTF-8.
    return root.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
  }

private:
  enum class States : std::uint8_t { Grouped, Within };

  void add_location(Json& object, const Location& where) const {
    if (where.file && program_->source && where.line > 0 &&
        where.file->name == program_->source->name) {
      object["location"] = fmt::format("{}:{}", where.line, where.column);
    }
  }

  Json container(const Container& declared) const {
    Json object{{"name", declared.name}, {"type", name(declared.type)}};
    object["shape"] = array_of(declared.shape, [](const Expr& size) { return to_string(size); });
    add_unless_default(object, "storage", choice(storage_names, declared.storage));
    add_unless_default(object, "layout", layout_json(declared.layout));
    add_location(object, declared.location);
    return object;
  }

  Json containers(const std::vector<Container>& list) const {
    return array_of(list, [&](const Container& each) { return container(each); });
  }

  Json optional_block(const Block& contents, const Context& context) const {
    return contents.nodes.empty() && contents.locals.empty() ? Json() : block(contents, context);
  }

  /// The dataflow nodes directly in a map, a Consume or a library node belong to the state around
  /// that.
  Json block(const Block& contents, const Context& context, States states = States::Grouped) const {
    const auto convert = [&](const Node& each) { return node(each, context); };
    const auto convert_part = [&](std::span<const Node> part) {
      if (!is_dataflow(part.front())) {
        return convert(part.front());
      }
      Json state{{"kind", "state"}};
      state["nodes"] = array_of(part, convert);
      if (with_dataflow_) {
        state["dataflow"] = dataflow_json(dataflow(context, part));
      }
      return state;
    };
    Json object;
    add_unless_default(object, "locals", containers(contents.locals));
    object["nodes"] = states == States::Within
                          ? array_of(contents.nodes, convert)
                          : array_of(states_and_control(contents), convert_part);
    return object;
  }

  Json node(const Node& each, const Context& context) const {
    Json object{{"kind", kind_name(each)}};
    if (kind_name(each) == "map") {
      add_map(object, each, context);
      return object;
    }
    add_location(object, each.location());
    const auto inside = [&](const Block& contents) {
      return block(contents, context.inside(each));
    };
    std::visit(Overloaded{
                   [&](const Tasklet& tasklet) {
                     object["writes"] = array_of(tasklet.writes, write_json);
                   },
                   [&](const Loop& loop) {
                     add_loop_header(object, loop);
                     object["body"] = inside(loop.body);
                   },
                   [&](const If& branch) {
                     object["condition"] = to_string(branch.condition);
                     object["then"] = inside(branch.then);
                     add_unless_default(object, "else",
                                        optional_block(branch.otherwise, context.inside(each, 1)));
                   },
                   [&](const While& loop) {
                     object["condition"] = to_string(loop.condition);
                     object["body"] = inside(loop.body);
                   },
                   [&](const Let& let) {
                     object["name"] = let.name;
                     object["value"] = to_string(let.value);
                     object["body"] = inside(let.body);
                   },
                   [&](const Region& region) {
                     object["label"] = region.label;
                     object["body"] = inside(region.body);
                   },
                   [&](const Exit& exit) { object["label"] = exit.label; },
                   [&](const Check& check) {
                     object["condition"] = to_string(check.condition);
                     object["message"] = check.message;
                     if (check.misfit) {
                       object["value"] = to_string(check.misfit->value);
                       object["size"] = to_string(check.misfit->size);
                     }
                   },
                   [&](const Push& push) {
                     object["stream"] = to_string(push.stream);
                     object["value"] = to_string(push.value);
                   },
                   [&](const Consume& consume) {
                     object["stream"] = to_string(consume.stream);
                     object["items"] = consume.items;
                     object["count"] = consume.count;
                     object["body"] = block(consume.body, context.inside(each), States::Within);
                   },
                   [&](const Atomic& atomic) { add_atomic(object, atomic); },
                   [&](const Library& library) {
                     object["operation"] = name_in(library_names, library.kind);
                     object["definition"] =
                         block(library.definition, context.inside(each), States::Within);
                   },
               },
               each.kind());
    return object;
  }

  static Json write_json(const Write& write) {
    Json object{{"target", to_string(write.target)}, {"value", to_string(write.value)}};
    add_unless_default(object, "wcr", write.wcr ? Json(to_string(*write.wcr)) : Json());
    return object;
  }

  static void add_atomic(Json& object, const Atomic& atomic) {
    object["operation"] = name_in(atomic_names, atomic.operation);
    object["old"] = to_string(atomic.old);
    object["place"] = to_string(atomic.place);
    if (atomic.expected) {
      object["expected"] = to_string(*atomic.expected);
    }
    object["value"] = to_string(atomic.value);
  }

  static void add_loop_header(Json& object, const Loop& loop) {
    object["index"] = loop.index;
    object["begin"] = to_string(loop.begin);
    object["end"] = to_string(loop.end);
    add_unless_default(object, "step", loop.step == 1 ? Json() : Json(loop.step));
    add_unless_default(object, "schedule", schedule_json(loop.schedule));
  }

  void add_map(Json& object, const Node& map, Context context) const {
    const std::vector<const Node*> loops = joined_loops(map);
    for (const Node* loop : loops) {
      Json parameter;
      add_loop_header(parameter, *loop->as<Loop>());
      add_location(parameter, loop->location());
      object["parameters"].push_back(std::move(parameter));
      context = context.inside(*loop);
    }
    object["body"] = block(loops.back()->as<Loop>()->body, context, States::Within);
  }

  const Program* program_;
  bool with_dataflow_;
};

} // namespace

std::string to_json(const Program& program) {
  return GraphWriter(program, false).text();
}

std::string saved_json(const Program& program) {
  std::string text = to_json(keep_safe(program));
  if (text.size() > limits::json_bytes) {
    throw InputError(
        fmt::format("the graph would exceed the limit of {} MiB", limits::json_bytes >> 20U));
  }
  return text;
}

std::string inspect_json(const Program& program) {
  return GraphWriter(program, true).text();
}

} // namespace weir::ir
