#include "ir/analysis/safety.hpp"
#include "ir/format/expr_reader.hpp"
#include "ir/format/json.hpp"
#include "ir/format/json_field.hpp"
#include "ir/format/view.hpp"
#include "ir/machine.hpp"
#include "ir/validate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace weir::ir {
namespace {

/// Operations, and also the names and constants that they take.
constexpr std::size_t most_terms = 20 * limits::operations;

template <class Enum, std::size_t count>
Enum one_of(const std::array<std::string_view, count>& names, const JsonField& field) {
  if (!field.is_present()) {
    return Enum{};
  }
  const auto found = std::ranges::find(names, field.text());
  if (found == names.end()) {
    field.refuse(fmt::format("expected one of {}", fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

/// A count, or the word that stands for `special`.
int count_or_word(const JsonField& field, std::string_view word, int special) {
  if (field.is_text() && field.text() == word) {
    return special;
  }
  return field.is_present() ? static_cast<int>(field.integer(1, limits::operations)) : 1;
}

Layout read_layout(const JsonField& field) {
  field.allow({"complex", "order", "pad", "strided"});
  Layout layout{.complex = one_of<ComplexLayout>(complex_layout_names, field["complex"]),
                .pad = field["pad"].is_present() ? field["pad"].integer(0, INT32_MAX) : 0,
                .strided = field["strided"].flag()};
  for (const JsonField& axis : field["order"].items()) {
    layout.order.push_back(static_cast<int>(axis.integer(0, limits::rank - 1)));
  }
  return layout;
}

LoopSchedule read_schedule(const JsonField& field) {
  field.allow({"placement", "width", "unroll", "threads"});
  const JsonField threads = field["threads"];
  return {one_of<Placement>(placement_names, field["placement"]),
          count_or_word(field["width"], "native", LoopSchedule::native_width),
          count_or_word(field["unroll"], "whole", LoopSchedule::whole),
          threads.is_present() ? static_cast<int>(threads.integer(1, Gpu::most_threads)) : 0};
}

Type read_type(const JsonField& field) {
  const std::optional<Type> type = type_named(field.text());
  if (!type) {
    field.refuse("expected an element type, such as float64");
  }
  return *type;
}

void check_version(const JsonField& root) {
  if (!root["format"].is_text() || root["format"].text() != json_format) {
    root.refuse(fmt::format(R"(this is not a Weir graph, which has "format": "{}")", json_format));
  }
  const std::int64_t version = root["version"].integer(1, INT64_MAX);
  if (version > json_version) {
    root["version"].refuse(fmt::format("version {} is newer than this Weir reads, which is {}",
                                       version, json_version));
  }
}

/// Runs a reader of expressions on a field's text, and moves its complaint to the field.
template <class Read>
auto within(const JsonField& field, const Read& read) {
  const std::string& text = field.text();
  try {
    return read(text);
  } catch (const InputError& error) {
    field.refuse(error.message(), text, error.where().column);
  }
}

/// Names are unique, so one table serves the whole program; `validate` then checks their scopes.
class GraphReader {
public:
  Program read(const JsonField& root) {
    check_version(root);
    root.allow({"format", "version", "name", "scheduled", "sizes", "parameters", "results",
                "returns_tuple", "requirements", "constants", "setup", "body", "source"});
    if (const JsonField source = root["source"]; source.is_present()) {
      source.allow({"name", "text"});
      source_ = std::make_shared<const SourceFile>(
          SourceFile{source["name"].text(), source["text"].text()});
    }
    Program program{.name = root["name"].text(),
                    .source = source_,
                    .returns_tuple = root["returns_tuple"].flag(),
                    .scheduled = root["scheduled"].flag()};
    for (const JsonField& size : root["sizes"].items()) {
      program.sizes.push_back(declare_symbol(size));
    }
    program.parameters = parameters(root["parameters"].required());
    program.results = containers(root["results"]);
    for (const JsonField& field : root["requirements"].items()) {
      field.allow({"condition", "message", "location"});
      program.requirements.push_back(
          {expr(field["condition"], field), field["message"].text(), location(field)});
    }
    program.constants = containers(root["constants"]);
    program.setup = optional_block(root["setup"]);
    program.body = block(root["body"]);
    return program;
  }

private:
  Location location(const JsonField& owner) const {
    const JsonField field = owner["location"];
    if (!field.is_present()) {
      return {};
    }
    const std::string& text = field.text();
    const char* const end = text.data() + text.size();
    Location where{source_};
    const char* const colon = std::from_chars(text.data(), end, where.line).ptr;
    if (*colon != ':' || std::from_chars(colon + 1, end, where.column).ptr != end ||
        where.line <= 0 || where.column < 0) {
      field.refuse(R"(expected "line:column")");
    }
    return where;
  }

  Expr expr(const JsonField& field, const JsonField& owner) {
    Location where = location(owner);
    where.file = source_;
    return counted(field, within(field, [&](const std::string& text) {
                     return read_expr(text, names_, where);
                   }));
  }

  /// `validate` counts exactly, but only once all of the file has taken its memory.
  Expr counted(const JsonField& field, Expr expr) {
    terms_ += expr.size();
    if (terms_ > most_terms) {
      field.refuse(
          fmt::format("the program exceeds the limit of {} operations", limits::operations));
    }
    return expr;
  }

  std::string declare_symbol(const JsonField& field, Type type = Type::Int64) {
    names_.insert_or_assign(field.text(), symbol(field.text(), type));
    return field.text();
  }

  Container container(const JsonField& field) {
    Container result{.name = field["name"].text(),
                     .type = read_type(field["type"]),
                     .storage = one_of<Storage>(storage_names, field["storage"]),
                     .layout = read_layout(field["layout"]),
                     .location = location(field)};
    for (const JsonField& extent : field["shape"].required().items()) {
      result.shape.push_back(expr(extent, field));
    }
    return result;
  }

  void declare(const Container& declared) {
    names_.insert_or_assign(declared.name, memlet(declared.name, declared.type, {}));
  }

  std::vector<Container> containers(const JsonField& list) {
    std::vector<Container> result;
    for (const JsonField& field : list.items()) {
      field.allow({"name", "type", "shape", "storage", "layout", "location"});
      declare(result.emplace_back(container(field)));
    }
    return result;
  }

  std::vector<Parameter> parameters(const JsonField& list) {
    // A shape may use a scalar parameter that comes after it.
    for (const JsonField& field : list.items()) {
      field.allow({"name", "type", "shape", "layout", "by_value", "location"});
      if (field["by_value"].flag()) {
        declare_symbol(field["name"], read_type(field["type"]));
      }
    }
    std::vector<Parameter> result;
    for (const JsonField& field : list.items()) {
      result.push_back({container(field), field["by_value"].flag()});
      if (!result.back().by_value) {
        declare(result.back().container);
      }
    }
    return result;
  }

  Block optional_block(const JsonField& field) {
    return field.is_present() ? block(field) : Block{};
  }

  Block block(const JsonField& field) {
    field.allow({"locals", "nodes"});
    Block result{.locals = containers(field["locals"])};
    append_nodes(field, result.nodes);
    return result;
  }

  void append_nodes(const JsonField& owner, std::vector<Node>& nodes) {
    descend(owner, 1);
    for (const JsonField& field : owner["nodes"].required().items()) {
      if (field["kind"].text() == "state") {
        field.allow({"kind", "nodes", "dataflow"});
        append_state(field, nodes);
      } else {
        nodes.push_back(node(field));
      }
    }
    --depth_;
  }

  void append_state(const JsonField& state, std::vector<Node>& nodes) {
    for (const JsonField& field : state["nodes"].required().items()) {
      if (!is_dataflow(nodes.emplace_back(node(field)))) {
        field.refuse("a state holds no control flow and no checks, except inside its maps");
      }
    }
  }

  void descend(const JsonField& field, std::size_t levels) {
    depth_ += levels;
    if (depth_ > graph_nesting + 1) {
      field.refuse(too_deep_message());
    }
  }

  Node node(const JsonField& field) {
    if (field["kind"].text() == "map") {
      return map(field);
    }
    return {contents(field), location(field)};
  }

  Node::Kind contents(const JsonField& field) {
    const std::string& kind = field["kind"].text();
    if (kind == "tasklet") {
      return tasklet(field);
    }
    if (kind == "library") {
      field.allow({"kind", "operation", "definition", "location"});
      return Library{one_of<Library::Kind>(library_names, field["operation"].required()),
                     block(field["definition"])};
    }
    if (kind == "for") {
      field.allow({"kind", "index", "begin", "end", "step", "schedule", "body", "location"});
      Loop loop = loop_header(field);
      loop.body = block(field["body"]);
      return loop;
    }
    if (kind == "if") {
      field.allow({"kind", "condition", "then", "else", "location"});
      return If{expr(field["condition"], field), block(field["then"]),
                optional_block(field["else"])};
    }
    if (kind == "while") {
      field.allow({"kind", "condition", "body", "location"});
      return While{expr(field["condition"], field), block(field["body"])};
    }
    if (kind == "let") {
      field.allow({"kind", "name", "value", "body", "location"});
      return Let{declare_symbol(field["name"]), expr(field["value"], field), block(field["body"])};
    }
    if (kind == "region") {
      field.allow({"kind", "label", "body", "location"});
      return Region{field["label"].text(), block(field["body"])};
    }
    if (kind == "exit") {
      field.allow({"kind", "label", "location"});
      return Exit{field["label"].text()};
    }
    if (kind == "check") {
      return check(field);
    }
    if (kind == "push") {
      field.allow({"kind", "stream", "value", "location"});
      return Push{expr(field["stream"], field), expr(field["value"], field)};
    }
    if (kind == "consume" || kind == "drain") {
      return consume(field);
    }
    if (kind == "atomic") {
      return atomic(field);
    }
    field["kind"].refuse(
        "expected one of tasklet, map, library, for, if, while, let, region, exit, "
        "check, push, consume, drain, atomic");
  }

  Check check(const JsonField& field) {
    field.allow({"kind", "condition", "message", "value", "size", "location"});
    Check result{expr(field["condition"], field), field["message"].text()};
    if (field["value"].is_present() || field["size"].is_present()) {
      result.misfit = {expr(field["value"], field), expr(field["size"], field)};
    }
    return result;
  }

  Consume consume(const JsonField& field) {
    field.allow({"kind", "stream", "items", "count", "body", "location"});
    Consume result{expr(field["stream"], field), field["items"].text(),
                   declare_symbol(field["count"]), field["kind"].text() == "consume"};
    declare(result.items_container());
    result.body = block(field["body"]);
    return result;
  }

  Atomic atomic(const JsonField& field) {
    field.allow({"kind", "operation", "old", "place", "value", "expected", "location"});
    Atomic result{one_of<Atomic::Operation>(atomic_names, field["operation"].required()),
                  expr(field["old"], field), expr(field["place"], field),
                  expr(field["value"], field)};
    if (field["expected"].is_present()) {
      result.expected = expr(field["expected"], field);
    }
    return result;
  }

  Tasklet tasklet(const JsonField& field) {
    field.allow({"kind", "writes", "location"});
    Tasklet result;
    for (const JsonField& item : field["writes"].required().items()) {
      item.allow({"target", "value", "wcr"});
      Write write{expr(item["target"], field), expr(item["value"], field)};
      if (item["wcr"].is_present()) {
        write.wcr = within(item["wcr"], [&](const std::string& text) {
          return read_wcr(text, write.target.type());
        });
        counted(item["wcr"], write.wcr->function);
      }
      result.writes.push_back(std::move(write));
    }
    return result;
  }

  Loop loop_header(const JsonField& field) {
    return {.index = declare_symbol(field["index"]),
            .begin = expr(field["begin"], field),
            .end = expr(field["end"], field),
            .step = field["step"].is_present() ? field["step"].integer(1, INT64_MAX) : 1,
            .schedule = read_schedule(field["schedule"])};
  }

  Node map(const JsonField& field) {
    field.allow({"kind", "parameters", "body"});
    const std::vector<JsonField> items = field["parameters"].items();
    if (items.empty()) {
      field.refuse("a map needs at least one parameter");
    }
    descend(field, items.size() - 1);
    std::vector<Loop> loops;
    for (const JsonField& item : items) {
      item.allow({"index", "begin", "end", "step", "schedule", "location"});
      Loop& loop = loops.emplace_back(loop_header(item));
      loop.is_map = true;
      loop.joined = loops.size() > 1;
    }
    Block body = block(field["body"]);
    for (std::size_t level = loops.size(); level-- > 0;) {
      loops[level].body = std::move(body);
      body = Block{{Node(std::move(loops[level]), location(items[level]))}};
    }
    depth_ -= items.size() - 1;
    return body.nodes.front();
  }

  std::shared_ptr<const SourceFile> source_;
  Names names_;
  std::size_t depth_ = 0;
  std::size_t terms_ = 0;
};

} // namespace

Program from_json(const SourceFile& file) {
  const JsonDocument document(file);
  const Program program = GraphReader().read(document.root());
  try {
    validate(program);
    return keep_safe(program);
  } catch (const InputError& error) {
    if (error.where().file) {
      throw InputError(error.where(),
                       fmt::format("{} (in the graph {})", error.message(), file.name));
    }
    document.root().refuse(error.message());
  }
}

} // namespace weir::ir
