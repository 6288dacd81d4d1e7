#include "codegen/stoppable.hpp"

#include "codegen/hosted.hpp"
#include "codegen/lower.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::codegen {
namespace {

using namespace loop;

/// The compiler may unroll such a loop, and then treat the one around it as innermost.
bool is_brief(const For& loop) {
  constexpr std::int64_t few_trips = 16;
  const bool is_constant =
      loop.begin.kind == Value::Kind::Constant && loop.end.kind == Value::Kind::Constant;
  return loop.is_short || loop.is_unrolled ||
         (is_constant &&
          loop.end.constant.integer() - loop.begin.constant.integer() <= few_trips * loop.step);
}

/// Starts each loop with `poll` if its body may take long, and tells whether this body may.
bool add_polls(Body& body, const Statement& poll) {
  const auto within_loop = [&](Body& inner) {
    const bool is_long = add_polls(inner, poll);
    if (is_long) {
      inner.insert(inner.begin(), poll);
    }
    return is_long;
  };
  const ir::Overloaded may_take_long{
      [&](For& loop) { return within_loop(loop.body) || !is_brief(loop); },
      [&](While& loop) {
        within_loop(loop.body);
        return true;
      },
      [&](If& branch) {
        const bool is_long = add_polls(branch.then, poll);
        return add_polls(branch.otherwise, poll) || is_long;
      },
      [&](Labelled& region) { return add_polls(region.body, poll); },
      [](Spawn&) { return true; },
      [](auto&) { return false; }};
  bool is_long = false;
  for (Statement& statement : body) {
    is_long = std::visit(may_take_long, statement.kind) || is_long;
  }
  return is_long;
}

} // namespace

std::string generate_stoppable(const ir::Program& program, const Options& options,
                               const std::atomic<bool>& flag) {
  Module module = lower(program, options);
  const Type truth{ir::Type::Bool};
  const Value is_set{
      Value::Kind::Variable, truth, {}, fmt::format("*(const volatile bool*){}", fmt::ptr(&flag))};
  module.faults.push_back({"the call was stopped"});
  const Statement fail{Fail{static_cast<int>(module.faults.size())}};
  const Statement poll{If{{Value::Kind::Rarely, truth, {is_set}}, {fail}, {}}};
  const auto instrument = [&](Function& function) {
    add_polls(function.body, poll);
    function.can_fail = true;
  };
  std::ranges::for_each(module.spawned, instrument);
  instrument(module.run);
  return hosted_for_cpu(program, module);
}

} // namespace weir::codegen
