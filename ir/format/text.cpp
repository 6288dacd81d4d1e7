#include "ir/format/text.hpp"

#include "ir/expr_text.hpp"
#include "ir/format/cost.hpp"
#include "ir/format/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::ir {
namespace {

using Strings = std::vector<std::string>;

template <class Range, class Show>
std::string comma_separated(const Range& items, Show show) {
  Strings texts;
  for (const auto& item : items) {
    texts.push_back(show(item));
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string with_comment(const std::string& code, const Strings& remarks) {
  return remarks.empty() ? code : fmt::format("{}  # {}", code, fmt::join(remarks, ", "));
}

std::string declaration(const Container& container) {
  std::string type(name(container.type));
  if (!container.shape.empty()) {
    type += fmt::format(
        "[{}]", comma_separated(container.shape, [](const Expr& size) { return to_string(size); }));
  }
  if (container.layout.complex != ComplexLayout::Interleaved) {
    type = fmt::format("{}({})", name_in(complex_layout_names, container.layout.complex), type);
  }
  if (container.layout.strided) {
    type = fmt::format("strided({})", type);
  }
  return fmt::format("{}: {}", container.name, type);
}

Strings memory_remarks(const Container& container) {
  Strings remarks;
  if (container.storage != Storage::Automatic) {
    remarks.emplace_back(name_in(storage_names, container.storage));
  }
  if (!container.layout.order.empty()) {
    remarks.push_back(fmt::format("order=({})", fmt::join(container.layout.order, ", ")));
  }
  if (container.layout.pad != 0) {
    remarks.push_back(fmt::format("pad={}", container.layout.pad));
  }
  return remarks;
}

std::string loop_header(const std::vector<const Node*>& loops) {
  Strings indices;
  Strings ranges;
  Strings remarks;
  for (const Node* node : loops) {
    const Loop& loop = *node->as<Loop>();
    indices.push_back(loop.index);
    ranges.push_back(range_text(loop));
    if (const std::string words = to_string(loop.schedule); !words.empty()) {
      remarks.push_back(fmt::format("{}: {}", loop.index, words));
    }
  }
  const Loop& first = *loops.front()->as<Loop>();
  const std::string domain =
      first.is_map ? fmt::format("map[{}]", fmt::join(ranges, ", "))
                   : fmt::format("range({}, {}{})", to_string(first.begin), to_string(first.end),
                                 first.step == 1 ? "" : fmt::format(", {}", first.step));
  return with_comment(fmt::format("for {} in {}:", fmt::join(indices, ", "), domain), remarks);
}

/// What stands before the `=` of an update: `+`, `min` or `(lambda a, b: ...)`.
std::string resolution(const Wcr& wcr) {
  const std::optional<Op> op = wcr.op();
  if (!op) {
    return fmt::format("({})", to_string(wcr));
  }
  return std::string(info(*op).symbol.empty() ? function_name(*op) : info(*op).symbol);
}

/// "reads A[0:N], B[1:N]" and so on, then the totals.
Strings cost_remarks(const Context& context, const Node& node) {
  const std::vector<Traffic> moved = traffic(context, node);
  Strings remarks;
  for (const auto& [kind, verb] :
       {std::pair{Access::Kind::Read, "reads"}, std::pair{Access::Kind::Store, "writes"},
        std::pair{Access::Kind::Update, "updates"}, std::pair{Access::Kind::Push, "pushes to"},
        std::pair{Access::Kind::Exchange, "exchanges"}}) {
    Strings parts;
    for (const Traffic& each : moved) {
      if (each.kind == kind) {
        parts.push_back(fmt::format(fmt::runtime(each.footprint.box.empty() ? "{}{}" : "{}{}[{}]"),
                                    each.footprint.exact ? "" : "within ", each.container,
                                    subset_text(each.footprint)));
      }
    }
    if (!parts.empty()) {
      remarks.push_back(fmt::format("{} {}", verb, fmt::join(parts, ", ")));
    }
  }
  remarks.push_back(fmt::format("footprint: {} bytes; operations: {}",
                                to_string(footprint_bytes(context, node)),
                                to_string(operation_count(node))));
  return remarks;
}

Strings no_remarks(const Context& /*context*/, const Node& /*node*/) {
  return {};
}

class Listing {
public:
  /// Gives the comment lines that open a loop or a library node.
  using Describe = std::function<Strings(const Context&, const Node&)>;

  explicit Listing(Describe describe) : describe_(std::move(describe)) {}

  std::string print(const Program& program) {
    signature(program);
    ++depth_;
    if (!program.sizes.empty()) {
      line(fmt::format("# sizes: {}", fmt::join(program.sizes, ", ")));
    }
    for (const Requirement& requirement : program.requirements) {
      line(fmt::format("require {}, {}", to_string(requirement.condition),
                       string_literal(requirement.message)));
    }
    declare(program.constants);
    if (!program.setup.nodes.empty()) {
      suite("with setup:", program.setup, Context::of_setup(program));
    }
    contents(program.body, Context(program));
    return std::move(text_);
  }

  std::string print(const Context& context, const Node& node) {
    in_state_ = true; // states are numbered only in a whole program
    show_any(node, context);
    return std::move(text_);
  }

private:
  void line(std::string_view code) { text_ += fmt::format("{:{}}{}\n", "", 4 * depth_, code); }

  void signature(const Program& program) {
    const std::string parameters = comma_separated(
        program.parameters, [](const Parameter& each) { return declaration(each.container); });
    const std::string results = comma_separated(program.results, declaration);
    line(fmt::format("def {}({}){}:", program.name, parameters,
                     results.empty() ? "" : fmt::format(" -> ({})", results)));
  }

  void declare(const std::vector<Container>& containers) {
    for (const Container& container : containers) {
      line(to_string(container));
    }
  }

  void suite(std::string_view header, const Block& block, const Context& context,
             const Strings& comments = {}) {
    line(header);
    ++depth_;
    for (const std::string& comment : comments) {
      line("# " + comment);
    }
    contents(block, context);
    --depth_;
  }

  void contents(const Block& block, const Context& context) {
    declare(block.locals);
    if (block.nodes.empty()) {
      line("pass");
    }
    for (const std::span<const Node> part : states_and_control(block)) {
      const bool was_in_state = in_state_;
      if (!in_state_ && is_dataflow(part.front())) {
        line(fmt::format("# state {}", states_++));
        in_state_ = true;
      }
      for (const Node& node : part) {
        show_any(node, context);
      }
      in_state_ = was_in_state;
    }
  }

  void show_any(const Node& node, const Context& context) {
    std::visit([&](const auto& kind) { show(kind, node, context); }, node.kind());
  }

  /// Several writes are grouped, since all their values are read before the first is made.
  void show(const Tasklet& tasklet, const Node& /*node*/, const Context& /*context*/) {
    if (tasklet.writes.size() == 1) {
      line(to_string(tasklet.writes.front()));
      return;
    }
    line("with tasklet:");
    for (const Write& write : tasklet.writes) {
      line("    " + to_string(write));
    }
  }

  void show(const Loop& /*loop*/, const Node& node, const Context& context) {
    const std::vector<const Node*> loops = joined_loops(node);
    Context inner = context;
    for (const Node* loop : loops) {
      inner = inner.inside(*loop);
    }
    suite(loop_header(loops), loops.back()->as<Loop>()->body, inner, describe_(context, node));
  }

  void show(const If& branch, const Node& node, const Context& context) {
    suite(fmt::format("if {}:", to_string(branch.condition)), branch.then, context.inside(node));
    if (!branch.otherwise.nodes.empty()) {
      suite("else:", branch.otherwise, context.inside(node, 1));
    }
  }

  void show(const While& loop, const Node& node, const Context& context) {
    suite(fmt::format("while {}:", to_string(loop.condition)), loop.body, context.inside(node));
  }

  void show(const Let& let, const Node& node, const Context& context) {
    suite(fmt::format("with {} as {}:", to_string(let.value), let.name), let.body,
          context.inside(node));
  }

  void show(const Region& region, const Node& node, const Context& context) {
    suite(fmt::format("with region as {}:", region.label), region.body, context.inside(node));
  }

  void show(const Exit& exit, const Node& /*node*/, const Context& /*context*/) {
    line("exit " + exit.label);
  }

  void show(const Check& check, const Node& /*node*/, const Context& /*context*/) {
    line(fmt::format("assert {}, {}", to_string(check.condition), string_literal(check.message)));
  }

  void show(const Library& library, const Node& node, const Context& context) {
    suite(fmt::format("with {}:", label_of(library)), library.definition, context.inside(node),
          describe_(context, node));
  }

  void show(const Push& push, const Node& /*node*/, const Context& /*context*/) {
    line(fmt::format("{}.push({})", to_string(push.stream), to_string(push.value)));
  }

  void show(const Consume& consume, const Node& node, const Context& context) {
    suite(fmt::format("with {}({}) as {}[0:{}]:", kind_name(node), to_string(consume.stream),
                      consume.items, consume.count),
          consume.body, context.inside(node));
  }

  void show(const Atomic& atomic, const Node& /*node*/, const Context& /*context*/) {
    line(fmt::format("{} = atomic_{}({}, {}{})", to_string(atomic.old),
                     name_in(atomic_names, atomic.operation), to_string(atomic.place),
                     atomic.expected ? to_string(*atomic.expected) + ", " : "",
                     to_string(atomic.value)));
  }

  Describe describe_;
  std::string text_;
  int depth_ = 0;
  int states_ = 0;
  bool in_state_ = false;
};

} // namespace

std::string to_string(const Wcr& wcr) {
  return "lambda a, b: " + to_string(wcr.function);
}

std::string inspect_text(const Program& program) {
  return Listing(cost_remarks).print(program);
}

std::string to_string(const Program& program) {
  return Listing(no_remarks).print(program);
}

std::string to_string(const Context& context, const Node& node) {
  return Listing(no_remarks).print(context, node);
}

std::string to_string(const Write& write) {
  return fmt::format("{} {}= {}", to_string(write.target), write.wcr ? resolution(*write.wcr) : "",
                     to_string(write.value));
}

std::string to_string(const Container& container) {
  return with_comment(declaration(container), memory_remarks(container));
}

std::string to_string(const LoopSchedule& schedule) {
  Strings words;
  if (schedule.placement != Placement::Default) {
    const std::string_view word = name_in(placement_names, schedule.placement);
    words.push_back(schedule.threads == 0 ? std::string(word)
                                          : fmt::format("{}({})", word, schedule.threads));
  }
  if (schedule.width != 1) {
    const bool is_native = schedule.width == LoopSchedule::native_width;
    words.push_back(is_native ? "vector" : fmt::format("vector({})", schedule.width));
  }
  if (schedule.unroll != 1) {
    const bool is_whole = schedule.unroll == LoopSchedule::whole;
    words.push_back(is_whole ? "unrolled" : fmt::format("unrolled({})", schedule.unroll));
  }
  return fmt::to_string(fmt::join(words, " "));
}

} // namespace weir::ir
