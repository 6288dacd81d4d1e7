// Table-driven checks for the steps that move computation between nests.
#pragma once

#include "ir/traverse.hpp"
#include "tests/support/kernel.hpp"
#include "transforms/arguments.hpp"

#include <fmt/ranges.h>

namespace weir::test::fusion {

/// The loops alone: "m(m) r" is a map around a map, then a range loop. "?" is any other scope.
inline std::string outline(const ir::Block& block) {
  std::vector<std::string> parts;
  for (const ir::Node& node : block.nodes) {
    for (const ir::Block* body : ir::blocks(node)) {
      const auto* loop = node.as<ir::Loop>();
      const std::string inner = outline(*body);
      const std::string_view kind = loop == nullptr ? "?" : loop->is_map ? "m" : "r";
      if (node.as<ir::Library>() != nullptr) {
        parts.emplace_back("library");
      } else if (!body->nodes.empty()) {
        parts.push_back(inner.empty() ? std::string(kind) : fmt::format("{}({})", kind, inner));
      }
    }
  }
  return fmt::to_string(fmt::join(parts, " "));
}

/// The ranks of the temporaries that are arrays, in order.
inline std::vector<std::size_t> array_ranks(const ir::Program& program) {
  std::vector<std::size_t> ranks;
  for (const ir::Container& local : transforms::all_locals(program)) {
    if (!local.shape.empty()) {
      ranks.push_back(local.shape.size());
    }
  }
  return ranks;
}

/// A schedule that must keep the results, and leave these loops and these temporary arrays.
struct Rewrite {
  std::string_view schedule;
  std::string_view loops;
  std::vector<std::size_t> arrays;
  std::string_view source;
};

inline void check_shape(const ir::Program& program, std::string_view loops,
                        const std::vector<std::size_t>& arrays) {
  INFO(to_string(program));
  CHECK(outline(program.body) == loops);
  CHECK(array_ranks(program) == arrays);
}

inline void check_rewrites(const std::vector<Rewrite>& cases) {
  for (const Rewrite& each : cases) {
    INFO(each.source);
    CHECK_NOTHROW(
        check_shape(check_schedule(parse(each.source), each.schedule), each.loops, each.arrays));
  }
}

struct Refused {
  std::string_view schedule;
  std::string reason;
  std::string_view source;
};

inline void check_refusals(const std::vector<Refused>& cases) {
  for (const Refused& each : cases) {
    INFO(each.source);
    CHECK_THROWS_WITH(scheduled(parse(each.source), each.schedule), says(each.reason));
  }
}

} // namespace weir::test::fusion
