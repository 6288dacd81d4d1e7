#include "transforms/steps/local_storage.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/exposed.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/staging/room.hpp"
#include "transforms/staging/staging.hpp"

#include <algorithm>
#include <array>

namespace weir::transforms {
namespace {

ir::Storage read_storage(const Arguments& arguments) {
  if (!arguments.has("storage")) {
    return ir::Storage::Automatic;
  }
  constexpr std::array storages{ir::Storage::Register, ir::Storage::Stack, ir::Storage::Heap,
                                ir::Storage::Shared};
  return storages.at(arguments.choice("storage", {"register", "stack", "heap", "shared"}));
}

/// The loops of `order`, which must be nested in one another, inside `at`.
std::vector<ir::Cursor> read_order(const Arguments& arguments, const ir::Cursor& at) {
  std::vector<ir::Cursor> order;
  if (!arguments.has("order")) {
    return order;
  }
  const std::vector<std::string> names = arguments.names("order");
  const ir::Loop* outer = &loop_at(at);
  for (const ir::Cursor& inner : require_loops(at.program(), names)) {
    if (std::ranges::count(loops_within(outer->body), &loop_at(inner)) == 0) {
      refuse("`order` lists {}, which is not inside {}", loop_at(inner).index, outer->index);
    }
    outer = &loop_at(inner);
  }
  for (const std::string& name : names) {
    order.push_back(require_loop(at.program(), name));
  }
  return order;
}

/// From the first node that mentions the name to the last.
std::span<const ir::Node> nodes_with(const ir::Block& block, std::string_view name) {
  std::span<const ir::Node> nodes = block.nodes;
  while (!nodes.empty() && !ir::mentions(nodes.front(), name)) {
    nodes = nodes.subspan(1);
  }
  while (!nodes.empty() && !ir::mentions(nodes.back(), name)) {
    nodes = nodes.first(nodes.size() - 1);
  }
  return nodes;
}

/// The one Wcr of all the accesses, if it has an identity.
std::optional<ir::Wcr> accumulation(const std::vector<ir::Access>& accesses) {
  const auto wcr_of = [](const ir::Access& access) {
    return access.write != nullptr ? access.write->wcr : std::nullopt;
  };
  std::optional<ir::Wcr> wcr = wcr_of(accesses.front());
  const bool uniform = std::ranges::count(accesses, wcr, wcr_of) == std::ssize(accesses);
  return uniform && wcr && wcr->identity() ? wcr : std::nullopt;
}

struct Copies {
  ir::Block before{};
  ir::Block after{};
  /// Whether they only read, or only update, like the accesses that they stand for.
  bool same_kind = true;
};

std::vector<ir::Access> touched(const Site& site, const ir::Block& block) {
  return ir::accesses(site.context, block.nodes, site.original.name);
}

std::vector<ir::Access> touched(const Site& site, const Copies& copies) {
  std::vector<ir::Access> all = touched(site, copies.before);
  std::ranges::move(touched(site, copies.after), std::back_inserter(all));
  return all;
}

Copies make_copies(const Site& site, const Staging& staging, const ir::Container& buffer,
                   const std::string& stem) {
  const std::vector<ir::Access> writes = writes_among(staging.replaced);
  if (writes.empty()) {
    return {copy_in(site, staging.all, buffer.name)};
  }
  if (ir::escapes(site.nodes)) {
    refuse("a break or return would skip the copy back to {}", site.original.name);
  }
  const std::optional<ir::Wcr> wcr = accumulation(staging.replaced);
  const ir::Block out = copy_out(site, staging.written, wcr, stem + "_out");
  if (const auto identity = wcr ? wcr->identity() : std::nullopt) {
    return {fill(site, staging, *identity, stem + "_init"), out};
  }
  const ir::Block in = copy_in(site, staging.all, buffer.name);
  if (!staging.distinct && !ir::touches_once(site.context, touched(site, in))) {
    refuse("{} is written, and `order` may give one of its elements two places in {}",
           site.original.name, buffer.name);
  }
  const bool needs_values =
      !ir::covers(site.context, writes, touched(site, out)) ||
      reads_first(site.context.declaring({buffer}), staging.nodes, buffer.name);
  return {needs_values ? in : ir::Block{}, out, false};
}

/// The accesses that stay on the original must not meet the buffer's elements.
void require_coherent(const Site& site, const Staging& staging, const Copies& copies) {
  const ir::Dependence met =
      ir::dependence(site.context, touched(site, copies), touched(site, staging.nodes));
  if (met.possible()) {
    refuse("an access to {} that `order` leaves out may meet one that it packs: {}",
           site.original.name, met.description);
  }
}

/// A copy may touch more than the accesses did, or touch it in another way. The maps around it
/// promised nothing about that.
void require_no_race(const ir::Cursor& inner, const Site& site, const Staging& staging,
                     const Copies& copies) {
  const std::vector<ir::Access> copied = touched(site, copies);
  for (const ir::Cursor& outer : loops_around(inner)) {
    const ir::Loop& loop = loop_at(outer);
    if (!loop.is_map) {
      continue;
    }
    const ir::Context context = outer.context();
    const ir::Dependence met = ir::dependence(
        context, copied, ir::accesses(context, std::span(&outer.node(), 1), site.original.name),
        ir::ne(ir::symbol(loop.index), ir::primed(loop.index)));
    if (met.possible() &&
        !(copies.same_kind && ir::covers(site.context, staging.replaced, copied))) {
      refuse("the copies of {} may race with other iterations of {}: {}", site.original.name,
             loop.index, met.description);
    }
  }
}

/// The loop with the buffer, its copies and the staged nodes in place of `replaced`.
ir::Loop with_buffer(const ir::Cursor& at, std::span<const ir::Node> replaced,
                     const ir::Container& buffer, const Staging& staging, const Copies& copies) {
  using Nodes = std::span<const ir::Node>;
  const Nodes all = loop_at(at).body.nodes;
  const auto first = static_cast<std::size_t>(replaced.data() - all.data());
  ir::Loop loop = loop_at(at);
  loop.body.locals.push_back(buffer);
  loop.body.nodes.clear();
  for (const Nodes part : {all.first(first), Nodes(copies.before.nodes), Nodes(staging.nodes.nodes),
                           Nodes(copies.after.nodes), all.subspan(first + replaced.size())}) {
    loop.body.nodes.insert(loop.body.nodes.end(), part.begin(), part.end());
  }
  return loop;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"container"}, {"at", "order", "storage", "name"});
  const ir::Container original = require_container(program, arguments.name("container"));
  const ir::Cursor at = require_loop(program, arguments.name("at"));
  const ir::Loop& loop = loop_at(at);
  const std::vector<ir::Cursor> order = read_order(arguments, at);
  if (nodes_with(loop.body, original.name).empty()) {
    refuse("{} is not used inside {}", original.name, loop.index);
  }
  if (at.context().find(original.name) == nullptr) {
    refuse("{} is declared inside {}", original.name, loop.index);
  }
  const std::span<const ir::Node> nodes =
      nodes_with(loop.body, order.empty() ? original.name : loop_at(order.front()).index);
  const Site site{at.context().inside(at.node()),
                  {.nodes = {nodes.begin(), nodes.end()}},
                  original,
                  arguments.new_name(program, original.name + "_local")};

  const Staging staging = order.empty() ? stage_box(site) : stage_packed(site, order);
  const ir::Container buffer{.name = site.buffer,
                             .type = original.type,
                             .shape = staging.shape,
                             .storage = read_storage(arguments),
                             .location = at.node().location()};
  require_room(buffer, at);
  const Copies copies =
      make_copies(site, staging, buffer, arguments.has("name") ? buffer.name : original.name);
  require_coherent(site, staging, copies);
  ir::Program result = replace_loop(at, with_buffer(at, nodes, buffer, staging, copies));
  require_no_race(require_loop(result, loop.index).child(), site, staging, copies);
  return result;
}

/// The loops nested directly in `at` that the memlet or their own bounds mention.
std::vector<Atom> packing_order(const ir::Loop& at, const ir::Expr& memlet) {
  std::vector<const ir::Loop*> nest = ir::perfect_nest(at);
  std::vector<const ir::Loop*> needed;
  for (; nest.size() > 1; nest.pop_back()) {
    const std::string& index = nest.back()->index;
    const auto needs_it = [&](const ir::Loop* inner) { return depends_on(*inner, index); };
    if (ir::mentions(memlet, index) || std::ranges::any_of(needed, needs_it)) {
      needed.insert(needed.begin(), nest.back());
    }
  }
  std::vector<Atom> order;
  std::ranges::transform(needed, std::back_inserter(order), &ir::Loop::index);
  return order;
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Cursor& at : all_loops(program)) {
    const ir::Loop& loop = loop_at(at);
    if (loops_within(loop.body).empty()) {
      continue;
    }
    const bool is_in_a_block = is_placed_within(at, ir::Placement::Block);
    std::set<std::string> seen;
    for (const ir::Access& access : ir::accesses(at.context(), std::span(&at.node(), 1))) {
      if (!seen.insert(access.container()).second) {
        continue;
      }
      calls.push_back({"LocalStorage", {access.container()}, {{"at", loop.index}}});
      if (is_in_a_block) {
        calls.push_back(
            {"LocalStorage", {access.container()}, {{"at", loop.index}, {"storage", "shared"}}});
      }
      if (const std::vector<Atom> order = packing_order(loop, access.memlet); order.size() > 1) {
        calls.push_back(
            {"LocalStorage", {access.container()}, {{"at", loop.index}, {"order", order}}});
      }
    }
  }
  return calls;
}

} // namespace

const Step local_storage{
    "LocalStorage",
    "LocalStorage(CONTAINER, at=LOOP, order=, storage=register|stack|heap|shared, name=)",
    "Keeps what one iteration reads, writes or accumulates in a buffer.", run, candidates};

} // namespace weir::transforms
