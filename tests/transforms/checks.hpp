// What the tests of the loop and storage steps ask of a scheduled program.
#pragma once

#include "ir/analysis/dependence.hpp"
#include "tests/support/kernel.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::test {

inline ir::Loop loop_named(const ir::Program& program, std::string_view index) {
  return transforms::loop_at(transforms::require_loop(program, index));
}

/// The loops' indices, parents first, with spaces between.
inline std::string loop_names(const ir::Program& program) {
  std::string names;
  for (const ir::Loop* loop : transforms::loops_within(program.body)) {
    names += (names.empty() ? "" : " ") + loop->index;
  }
  return names;
}

inline std::vector<ir::Expr> shape_of(const ir::Program& program, std::string_view local) {
  return transforms::require_local(program, local).container.shape;
}

inline void check_maps_are_independent(const ir::Program& program) {
  INFO(ir::to_string(program));
  for (const ir::Cursor& loop : transforms::all_loops(program)) {
    if (transforms::loop_at(loop).is_map) {
      const ir::Dependence carried = ir::carried_dependence(loop.context(), loop.node());
      INFO(carried.description);
      CHECK(carried.answer != ir::Dependence::Answer::Yes);
    }
  }
}

struct Refused {
  std::string schedule;
  std::string reason;
};

inline void check_refusals(const ir::Program& program, const std::vector<Refused>& cases) {
  for (const auto& [schedule, reason] : cases) {
    INFO(schedule);
    CHECK_THROWS_WITH(scheduled(program, schedule), says(reason));
  }
}

inline ir::Program matmul(const std::string& type = "float64") {
  return parse(fmt::format(R"(
      def matmul(A: {0}[N, K], B: {0}[K, M], C: {0}[N, M]):
          for i, j, k in map[0:N, 0:M, 0:K]:
              C[i, j] += A[i, k] * B[k, j])",
                           type));
}

} // namespace weir::test
