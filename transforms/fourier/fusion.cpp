#include "transforms/fourier/fusion.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms::fourier {
namespace {

using ir::Expr;
using Kind = ir::Access::Kind;
using Attempt = std::optional<Fusion>;

/// Each stage multiplies the code, and each further neighbour that is tried the time to compile.
constexpr std::size_t most_stages = 4;
constexpr std::size_t most_neighbours = 4;

// Editing the program.

bool is_derivable(const std::optional<ir::Dft>& dft) {
  return dft && dft->length.as_integer().value_or(0) > 0;
}

bool is_real(ir::Dft::Kind kind) {
  return kind == ir::Dft::Kind::RealForward || kind == ir::Dft::Kind::RealBackward;
}

/// With the stand-in for these formulas at the cursor.
Fusion placed_at(const ir::Cursor& cursor, const Formulas& formulas) {
  const Formulas simple = simplify(formulas, cursor.context());
  return {cursor.replace({stand_in(simple, cursor.node().location())}), simple};
}

Attempt if_sound(Fusion fusion) {
  const bool is_sound =
      fusion.formulas.size() <= largest_formula && has_independent_lines(fusion.place());
  return is_sound ? Attempt(std::move(fusion)) : std::nullopt;
}

/// With one stand-in, for these formulas, in place of the old one and another node of its block.
Attempt joined(const ir::Cursor& place, const ir::Cursor& other, const Formulas& formulas) {
  const Run run =
      other.index() < place.index() ? Run::between(other, place) : Run::between(place, other);
  Parting parting;
  try {
    parting = make_way(run);
  } catch (const Refusal&) {
    return std::nullopt;
  }
  const Formulas simple = simplify(formulas, place.context());
  ir::Block block{parting.ahead};
  block.nodes.push_back(stand_in(simple, place.node().location()));
  ir::append(block, {parting.behind});
  return if_sound({splice(run, std::move(block)), simple});
}

bool is_temporary(const ir::Program& program, const std::string& name) {
  return ir::find_scope(program, name).has_value();
}

/// Drops the declaration of a temporary, unless something still uses it.
void retire(ir::Program& program, const std::string& name) {
  if (ir::find_uses(program, name).empty()) {
    program = splice({ir::find_scope(program, name).value(), 0}, {}, name);
  }
}

Fusion without_unread_outputs(Fusion fusion) {
  for (const Output& output : Outputs(fusion.formulas.outputs)) {
    const std::string& name = output.write.target.name();
    const auto is_reader = [&](const ir::Cursor& use) { return ir::reads(use.node(), name); };
    Formulas rest = fusion.formulas;
    std::erase_if(rest.outputs, [&](const Output& any) { return any.write.target.name() == name; });
    if (!rest.outputs.empty() && is_temporary(fusion.program, name) &&
        std::ranges::none_of(ir::find_uses(fusion.program, name), is_reader)) {
      fusion = placed_at(fusion.place(), rest);
      retire(fusion.program, name);
    }
  }
  return fusion;
}

/// The nodes of the stand-in's block, other than itself, that hold every other use of a name. There
/// are none if some use lies outside that block.
std::vector<ir::Cursor> other_users(const ir::Cursor& place, const std::string& name) {
  std::vector<ir::Cursor> users;
  for (const ir::Cursor& use : ir::find_uses(place.program(), name)) {
    const ir::Cursor holder = ancestor(use, place.depth());
    if (!same_node(holder.sibling(0), place.sibling(0))) {
      return {};
    }
    if (holder.index() != place.index() &&
        (users.empty() || users.back().index() != holder.index())) {
      users.push_back(holder);
    }
  }
  return users;
}

// What comes before.

/// The temporaries that the formulas read, no element more than once, and do not write.
std::vector<std::string> streamed_temporaries(const ir::Cursor& place) {
  std::map<std::string, std::vector<ir::Access>> by_name;
  for (const ir::Access& access : Run{place}.accesses()) {
    std::vector<ir::Access>& known = by_name[access.container()];
    if (access.kind != Kind::Read ||
        std::ranges::count(known, access.memlet, &ir::Access::memlet) == 0) {
      known.push_back(access);
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, accesses] : by_name) {
    if (is_temporary(place.program(), name) && without_kind(accesses, Kind::Read).empty() &&
        ir::touches_once(place.context(), accesses)) {
      names.push_back(name);
    }
  }
  return names;
}

/// Recomputes what the last other user of a temporary writes to it, if it does nothing else.
Attempt with_last_store(const Fusion& fusion, const std::string& name) {
  const ir::Cursor place = fusion.place();
  const std::vector<ir::Cursor> users = other_users(place, name);
  const auto producer = !users.empty() && users.back().index() < place.index()
                            ? as_elementwise(users.back())
                            : std::nullopt;
  if (!producer || producer->writes.size() != 1 || producer->writes[0].target.name() != name) {
    return std::nullopt;
  }
  const ir::Write& write = producer->writes[0];
  const std::optional<Inverse> inverse = producer->inverse(write.target);
  if (!inverse) {
    return std::nullopt;
  }
  const Expr value = write.wcr ? write.wcr->combine(write.target, write.value) : write.value;
  const auto recomputed = [&](const Expr& part) {
    return part.op() == ir::Op::Memlet && part.name() == name
               ? ir::select(inverse->exists(part), inverse->at(part, value), part)
               : part;
  };
  return joined(place, producer->nest, fusion.formulas.map([&](const Expr& formula) {
    return ir::rewrite(formula, recomputed);
  }));
}

/// Takes in all the stores of one temporary, or none.
Attempt with_producers(const Fusion& fusion) {
  for (const std::string& name : streamed_temporaries(fusion.place())) {
    for (Attempt next = with_last_store(fusion, name); next; next = with_last_store(*next, name)) {
      if (ir::find_uses(next->program, name).empty()) {
        retire(next->program, name);
        return next;
      }
    }
  }
  return std::nullopt;
}

// What comes after.

/// A memlet of a nest, which in every iteration is an element that the output stores.
std::optional<Expr> handed_over(const ir::Cursor& place, const Output& output,
                                const Elementwise& consumer) {
  const Expr& target = output.write.target;
  std::vector<Expr> memlets;
  for (const ir::Write& write : consumer.writes) {
    std::ranges::move(memlets_of(write.value, target.name()), std::back_inserter(memlets));
    std::ranges::move(memlets_of(write.target, target.name()), std::back_inserter(memlets));
  }
  if (memlets.empty() || output.write.wcr) {
    return std::nullopt;
  }
  std::vector<ir::Access> stores = of_kind(Run{place}.accesses(target.name()), Kind::Store);
  std::erase_if(stores, [&](const ir::Access& store) { return store.memlet != target; });
  const ir::Access use{Kind::Read, memlets[0], consumer.tasklet.context(), consumer.tasklet.node()};
  return ir::covers(place.context(), stores, {&use, 1}) ? std::optional(memlets[0]) : std::nullopt;
}

/// Runs each iteration of the nest at the position where the output stores its element.
Attempt with_consumer(const Fusion& fusion, const Output& output, const Elementwise& consumer) {
  const ir::Cursor place = fusion.place();
  const std::optional<Expr> memlet = handed_over(place, output, consumer);
  const std::optional<Inverse> inverse = memlet ? consumer.inverse(*memlet) : std::nullopt;
  if (!inverse) {
    return std::nullopt;
  }
  const Expr& element = output.write.target;
  std::vector<ir::Write> writes = consumer.writes;
  for (ir::Write& write : writes) {
    write = map_write(write, [&](const Expr& formula) {
      return inverse->at(element, replace(formula, *memlet, element));
    });
  }
  Formulas formulas = fusion.formulas;
  const std::optional<Outputs> outputs =
      followed_by(formulas.outputs, writes, ir::both(output.guard, inverse->exists(element)),
                  output_context(formulas, place.context()));
  if (!outputs) {
    return std::nullopt;
  }
  formulas.outputs = *outputs;
  const Attempt next = joined(place, consumer.nest, formulas);
  return next ? Attempt(without_unread_outputs(*next)) : std::nullopt;
}

Attempt with_consumer(const Fusion& fusion) {
  const ir::Cursor place = fusion.place();
  for (const Output& output : fusion.formulas.outputs) {
    std::size_t tried = 0;
    for (std::size_t index = place.index() + 1;
         index < place.block().nodes.size() && tried < most_neighbours; ++index) {
      if (!ir::mentions(place.block().nodes[index], output.write.target.name())) {
        continue;
      }
      ++tried;
      const std::optional<Elementwise> consumer = as_elementwise(place.sibling(index));
      if (Attempt next = consumer ? with_consumer(fusion, output, *consumer) : std::nullopt) {
        return next;
      }
    }
  }
  return std::nullopt;
}

/// The indices of `later` in terms of those of `earlier`, if it reads just the lines that are
/// written, each in order.
std::optional<ir::Substitution> same_lines(const Formulas& earlier, const Formulas& later,
                                           const ir::Context& context) {
  const Expr& written = earlier.outputs.front().write.target;
  const Expr& read = later.stages.front().input;
  if (later.length != earlier.length || later.inputs() != earlier.results() ||
      later.batch.size() != earlier.batch.size() || read.name() != written.name()) {
    return std::nullopt;
  }
  ir::Substitution indices{{later.position, ir::symbol(earlier.position)}};
  for (const ir::Dft::Axis& axis : later.batch) {
    const auto is_twin = [&](const ir::Dft::Axis& other) {
      const auto dimension = std::ranges::find(read.operands(), ir::symbol(axis.index));
      return dimension != read.operands().end() &&
             written[dimension - read.operands().begin()] == ir::symbol(other.index) &&
             ir::prove(context, ir::eq(ir::maximum(axis.extent, 0), ir::maximum(other.extent, 0)));
    };
    const auto twin = std::ranges::find_if(earlier.batch, is_twin);
    if (twin == earlier.batch.end()) {
      return std::nullopt;
    }
    indices.emplace(axis.index, ir::symbol(twin->index));
  }
  return ir::substitute(read, indices) == written ? std::optional(indices) : std::nullopt;
}

/// Takes in the transform that alone uses the only output.
Attempt with_sequel(const Fusion& fusion) {
  const ir::Cursor place = fusion.place();
  Formulas formulas = fusion.formulas;
  const auto [write, guard] = formulas.outputs.front();
  const std::string& name = write.target.name();
  if (formulas.outputs.size() > 1 || write.wcr || guard != ir::boolean(true) ||
      formulas.stages.size() == most_stages || !is_temporary(fusion.program, name) ||
      Run{place}.accesses(name).size() > 1) {
    return std::nullopt;
  }
  const std::vector<ir::Cursor> users = other_users(place, name);
  const auto dft = users.size() == 1 && users[0].index() > place.index()
                       ? ir::as_dft(users[0].node())
                       : std::nullopt;
  if (!is_derivable(dft) || is_real(dft->kind) != is_real(formulas.stages.front().kind)) {
    return std::nullopt; // one recipe serves all stages, and a real one has half the length
  }
  const Formulas later = formulas_of(*dft);
  const std::optional<ir::Substitution> indices = same_lines(formulas, later, place.context());
  if (!indices) {
    return std::nullopt;
  }
  formulas.stages.push_back({later.stages[0].name, dft->kind, write.value});
  formulas.outputs =
      later.map([&](const Expr& formula) { return ir::substitute(formula, *indices); }).outputs;
  Attempt next = joined(place, users[0], formulas);
  if (next) {
    retire(next->program, name);
  }
  return next;
}

// What lies around.

Attempt with_outer_map(const Fusion& fusion) {
  const std::optional<ir::Cursor> parent = fusion.place().parent();
  const auto* map = parent ? parent->node().as<ir::Loop>() : nullptr;
  const auto varies = [&](const ir::Dft::Axis& axis) {
    return ir::mentions(axis.extent, map->index);
  };
  if (map == nullptr || !map->is_map || map->schedule != ir::LoopSchedule{} ||
      ir::sole_loop(map->body) == nullptr || std::ranges::any_of(fusion.formulas.batch, varies)) {
    return std::nullopt;
  }
  const ir::Substitution counted{{map->index, map->begin + map->step * ir::symbol(map->index)}};
  Formulas formulas =
      fusion.formulas.map([&](const Expr& formula) { return ir::substitute(formula, counted); });
  formulas.batch.insert(formulas.batch.begin(), {map->index, ir::trip_count(*map)});
  return if_sound(placed_at(*parent, formulas));
}

// The whole.

Attempt grown(const Fusion& fusion) {
  using Way = Attempt (*)(const Fusion&);
  for (const Way way : {Way(with_producers), Way(with_consumer), with_sequel, with_outer_map}) {
    if (Attempt next = way(fusion)) {
      return next;
    }
  }
  return std::nullopt;
}

bool has_one_guard(const Outputs& outputs) {
  return std::ranges::count(outputs, outputs.front().guard, &Output::guard) == std::ssize(outputs);
}

/// Outputs with different guards cannot be derived, but a further nest may end the need for some.
Fusion fuse_from(const ir::Cursor& node) {
  Fusion best = placed_at(node, formulas_of(ir::as_dft(node.node()).value()));
  for (Attempt next = grown(best); next; next = grown(*next)) {
    if (has_one_guard(next->formulas.outputs)) {
      best = *next;
    }
  }
  return best;
}

/// Starts at the first transform of the chain that the node belongs to.
Fusion fuse_chain(const ir::Cursor& node) {
  const ir::Dft own = ir::as_dft(node.node()).value();
  std::vector<ir::Cursor> earlier;
  for (std::size_t index = node.index(); index-- > 0 && earlier.size() < most_neighbours;) {
    const std::optional<ir::Dft> dft = ir::as_dft(node.block().nodes[index]);
    if (dft && dft->length == own.length) {
      earlier.push_back(node.sibling(index));
    }
  }
  for (const ir::Cursor& start : std::views::reverse(earlier)) {
    Fusion chain = fuse_from(start);
    if (std::ranges::count(chain.formulas.stages, own.source_index, &Stage::name) > 0) {
      return chain;
    }
  }
  return fuse_from(node);
}

/// The same formulas, after a copy of the element that they read to the one that they write.
Fusion after_copy(const Fusion& fusion, const Expr& read) {
  const ir::Cursor place = fusion.place();
  const ir::Location& where = place.node().location();
  const Expr& target = fusion.formulas.outputs.front().write.target;
  std::vector<ir::Dft::Axis> axes = fusion.formulas.batch;
  axes.push_back({fusion.formulas.position, fusion.formulas.results()});
  ir::Block block = FreshNames(fusion.program)
                        .copy(ir::nest(axes, {{{ir::Tasklet{{{target, read}}}, where}}}, where));
  Formulas formulas = fusion.formulas;
  formulas.stages.front().input = replace(formulas.stages.front().input, read, target);
  block.nodes.push_back(stand_in(formulas, where));
  return {place.replace(block.nodes), formulas};
}

/// Lets the transform that fills a temporary, which these formulas read, write their output
/// instead.
Attempt in_place_of(const Fusion& fusion, const std::string& name) {
  const ir::Cursor place = fusion.place();
  const Expr& target = fusion.formulas.outputs.front().write.target;
  const std::vector<Expr> read = memlets_of(fusion.formulas.stages.front().input, name);
  const std::vector<ir::Cursor> users = other_users(place, name);
  const auto producer = users.empty() ? std::nullopt : ir::as_dft(users.front().node());
  if (read.size() != 1 || read[0].type() != target.type() || !is_derivable(producer) ||
      users.back().index() > place.index()) {
    return std::nullopt;
  }
  Fusion copied = after_copy(fusion, read[0]);
  const Fusion trial = fuse_from(copied.place().sibling(users.front().index()));
  return is_temporary(trial.program, name) ? std::nullopt : Attempt(std::move(copied));
}

Fusion in_place(const Fusion& fusion) {
  const Formulas& formulas = fusion.formulas;
  const auto& [write, guard] = formulas.outputs.front();
  const bool stores_whole_lines = formulas.outputs.size() == 1 && !write.wcr &&
                                  guard == ir::boolean(true) &&
                                  formulas.inputs() == formulas.results();
  if (!stores_whole_lines || Run{fusion.place()}.accesses(write.target.name()).size() > 1) {
    return fusion;
  }
  for (const std::string& name : streamed_temporaries(fusion.place())) {
    if (Attempt next = in_place_of(fusion, name)) {
      return *std::move(next);
    }
  }
  return fusion;
}

} // namespace

ir::Cursor Fusion::place() const {
  return ir::find_loop(program, formulas.stages.front().name).value();
}

Fusion fuse_around(const ir::Cursor& node) {
  return in_place(fuse_chain(node));
}

} // namespace weir::transforms::fourier
