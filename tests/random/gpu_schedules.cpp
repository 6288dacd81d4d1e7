#include "tests/random/gpu_schedules.hpp"

#include "ir/analysis/access.hpp"
#include "ir/traverse.hpp"
#include "tests/random/schedules.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/planner.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::test {
namespace {

using transforms::Atom;
using transforms::Call;
using Names = std::vector<std::string>;

Call call_on(std::string step, std::span<const std::string> loops) {
  return {std::move(step), {loops.begin(), loops.end()}};
}

/// The loops of a block that are in no other of its loops.
Names outermost_loops(const ir::Block& block) {
  Names found;
  for (const ir::Node& node : block.nodes) {
    if (const auto* loop = node.as<ir::Loop>()) {
      found.push_back(loop->index);
      continue;
    }
    for (const ir::Block* inner : blocks(node)) {
      std::ranges::move(outermost_loops(*inner), std::back_inserter(found));
    }
  }
  return found;
}

class Scheduler {
public:
  Scheduler(const ir::Program& program, Random& random) : planner_(program), random_(&random) {}

  transforms::Schedule schedule() {
    on_host(planner_.program().body);
    return planner_.result().schedule;
  }

private:
  ir::Loop loop(const std::string& index) const {
    return transforms::loop_at(transforms::require_loop(planner_.program(), index));
  }

  Names nest_of(const std::string& outermost) const {
    const ir::Loop whole = loop(outermost);
    Names nest;
    std::ranges::transform(perfect_nest(whole), std::back_inserter(nest), &ir::Loop::index);
    return nest;
  }

  Names first_few(Names loops, int most) {
    loops.resize(random_->between(1, std::min(static_cast<int>(loops.size()), most)));
    return loops;
  }

  void on_host(const ir::Block& block) {
    for (const std::string& outermost : outermost_loops(block)) {
      if (!loop(outermost).is_map && random_->chance(70)) {
        on_host(loop(outermost).body);
      } else if (random_->chance(15)) {
        on_grid(first_few(nest_of(outermost), 3));
      } else {
        on_blocks(random_->chance(75) ? tiled(nest_of(outermost)) : Names{outermost});
      }
    }
  }

  void on_grid(const Names& loops) {
    if (planner_.attempt(call_on("Parallelize", loops))) {
      refine(loops.back());
    }
  }

  /// Gives the loops over the tiles or, if there can be none, the outermost.
  Names tiled(const Names& nest) {
    Call tiling{"MapTiling"};
    for (const std::string& index : nest) {
      if (index == nest.front() || random_->chance(80)) {
        tiling.keywords.emplace_back(index,
                                     random_->pick<std::int64_t>({1, 2, 3, 4, 4, 6, 8, 8, 16, 40}));
      }
    }
    const std::string outermost = fresh_name(planner_.program(), "tile");
    std::vector<Atom> names{outermost};
    while (names.size() < tiling.keywords.size()) {
      names.emplace_back(outermost + "_" + tiling.keywords[names.size()].first);
    }
    tiling.keywords.emplace_back("name", names);
    if (!planner_.attempt(tiling)) {
      return {nest.front()};
    }
    if (nest.size() > 1 && random_->chance(50)) {
      planner_.attempt(call_on("MapInterchange", random_->shuffled(nest)));
    }
    Names tiles = nest_of(outermost);
    tiles.resize(names.size());
    return tiles;
  }

  /// The first of these loops go on blocks, and the threads of each block run the others in step.
  void on_blocks(const Names& around) {
    Call place = call_on("Parallelize", first_few(around, 2));
    place.keywords = {{"on", "block"}};
    if (random_->chance(92)) {
      planner_.attempt(place);
    }
    // Nests that have the same threads can keep a tile in their registers.
    for (Atom& count : usual_threads_) {
      count = random_->pick<std::int64_t>({1, 2, 2, 3, 4, 4, 5, 8, 16, 32});
    }
    const std::span<const std::string> inside =
        std::span(around).subspan(place.arguments.size() - 1);
    for (int count = random_->between(0, 3); count > 0; --count) {
      stage(inside[random_->below(inside.size())]);
    }
    in_block(loop(around.front()).body, around);
  }

  void stage(const std::string& at) {
    const ir::Cursor cursor = transforms::require_loop(planner_.program(), at);
    const std::vector<ir::Access> uses = accesses(cursor.context(), std::span(&cursor.node(), 1));
    if (uses.empty()) {
      return;
    }
    const ir::Access use = random_->pick(uses);
    const std::string buffer = fresh_name(planner_.program(), "staged");
    const bool is_shared = random_->chance(use.write == nullptr ? 85 : 35);
    Call staging{"LocalStorage",
                 {use.container()},
                 {{"at", at}, {"storage", is_shared ? "shared" : "register"}, {"name", buffer}}};
    Names order = nest_of(at);
    std::erase_if(order, [&](const auto& i) { return i == at || !mentions(use.memlet, i); });
    if (!order.empty() && random_->chance(40)) {
      order = random_->shuffled(order);
      staging.keywords.emplace_back("order", std::vector<Atom>(order.begin(), order.end()));
    }
    if (!planner_.attempt(staging)) {
      staging.keywords.erase(staging.keywords.begin() + 1); // its shape may not be constant
      planner_.attempt(staging);
    }
    if (random_->chance(30)) {
      planner_.attempt({"Layout", {buffer}, {{"pad", random_->pick<std::int64_t>({1, 4})}}});
    }
    if (random_->chance(80)) {
      planner_.attempt({"DoubleBuffer", {buffer}});
    }
  }

  void in_block(const ir::Block& block, const Names& kept) {
    for (const std::string& outermost : outermost_loops(block)) {
      if (std::ranges::count(kept, outermost) != 0 || random_->chance(15) ||
          !on_threads(first_few(nest_of(outermost), 3))) {
        in_block(loop(outermost).body, kept);
        refine(outermost);
      }
    }
  }

  bool on_threads(const Names& loops) {
    Call place = call_on("Parallelize", loops);
    place.keywords = {{"on", "thread"}};
    std::vector<Atom> threads(usual_threads_.end() - std::ssize(loops), usual_threads_.end());
    if (random_->chance(30)) {
      threads.back() = random_->pick<std::int64_t>({1, 3, 7, 16, 32, 33, 48, 64, 96, 128});
    }
    if (random_->chance(85)) {
      place.keywords.emplace_back("threads", threads);
    }
    if (!planner_.attempt(place)) {
      return false;
    }
    refine(random_->pick(nest_of(loops.back())));
    return true;
  }

  void refine(const std::string& index) {
    if (random_->chance(30)) {
      planner_.attempt({"Vectorize", {index}, {{"width", random_->pick<std::int64_t>({2, 2, 4})}}});
    } else if (random_->chance(15)) {
      planner_.attempt({"Vectorize", {index}});
    }
    const ir::Program program = planner_.program();
    if (has_two_unrolled_loops(
            {{transforms::top_level(transforms::require_loop(program, index)).node()}})) {
      return;
    }
    if (random_->chance(15)) {
      planner_.attempt({"Unroll", {index}, {{"by", random_->pick<std::int64_t>({2, 3})}}});
    } else if (random_->chance(15)) {
      planner_.attempt({"Unroll", {index}});
    }
  }

  transforms::Planner planner_;
  Random* random_;
  std::array<Atom, 3> usual_threads_{};
};

} // namespace

transforms::Schedule random_gpu_schedule(const ir::Program& program, Random& random) {
  return Scheduler(program, random).schedule();
}

} // namespace weir::test
