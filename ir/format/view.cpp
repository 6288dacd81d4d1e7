#include "ir/format/view.hpp"

#include "ir/dft.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {

bool is_dataflow(const Node& node) {
  if (const auto* loop = node.as<Loop>()) {
    return loop->is_map;
  }
  return node.as<Tasklet>() != nullptr || node.as<Library>() != nullptr ||
         node.as<Push>() != nullptr || node.as<Consume>() != nullptr ||
         node.as<Atomic>() != nullptr;
}

std::vector<std::span<const Node>> states_and_control(const Block& block) {
  std::vector<std::span<const Node>> parts;
  for (auto first = block.nodes.begin(); first != block.nodes.end();) {
    const auto last =
        is_dataflow(*first) ? std::find_if_not(first, block.nodes.end(), is_dataflow) : first + 1;
    parts.emplace_back(first, last);
    first = last;
  }
  return parts;
}

std::vector<const Node*> joined_loops(const Node& loop) {
  std::vector<const Node*> loops{&loop};
  for (const Loop* outer = loop.as<Loop>(); outer->is_map;) {
    const Loop* inner = sole_loop(outer->body);
    if (inner == nullptr || !inner->is_map || !inner->joined) {
      break;
    }
    loops.push_back(&outer->body.nodes.front());
    outer = inner;
  }
  return loops;
}

std::string_view kind_name(const Node& node) {
  constexpr std::array<std::string_view, std::variant_size_v<Node::Kind>> names{
      "tasklet", "for",   "if",      "while", "let",     "region",
      "exit",    "check", "library", "push",  "consume", "atomic"};
  if (node.as<Consume>() != nullptr && !repeats_on_data(node)) {
    return "drain";
  }
  return node.as<Loop>() != nullptr && is_dataflow(node) ? "map" : names.at(node.kind().index());
}

std::string label_of(const Library& library) {
  constexpr std::array<std::string_view, 4> kinds{"forward", "backward", "real_forward",
                                                  "real_backward"};
  const std::optional<Dft> dft = as_dft(library);
  return dft ? fmt::format("Dft({}, {})", name_in(kinds, dft->kind), to_string(dft->length))
             : std::string(name_in(library_names, library.kind));
}

std::string range_text(const Loop& loop) {
  return fmt::format("{}:{}{}", to_string(loop.begin), to_string(loop.end),
                     loop.step == 1 ? "" : fmt::format(":{}", loop.step));
}

} // namespace weir::ir
