#include "transforms/steps/inline.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/rounding.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/inverse.hpp"
#include "transforms/motion/order.hpp"
#include "transforms/motion/recompute.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms {
namespace {

using Kind = ir::Access::Kind;

struct Store {
  ir::Cursor place;
  ir::Access access;
  /// What the element holds afterwards, in terms of other containers alone.
  ir::Expr value;
};

/// The memlets of an expression, as if it stood where `read` does.
std::vector<ir::Access> inputs_of(const ir::Expr& value, const ir::Access& read) {
  std::set<ir::Expr> memlets;
  ir::for_each(value, [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Memlet) {
      memlets.insert(part);
    }
  });
  std::vector<ir::Access> inputs;
  inputs.reserve(memlets.size());
  for (const ir::Expr& memlet : memlets) {
    inputs.push_back({Kind::Read, memlet, read.context, read.node});
  }
  return inputs;
}

/// The value that a read at `place` gets from a store, which stands in the earlier node `producer`.
ir::Expr value_from(const Store& store, const ir::Cursor& producer, const ir::Access& read,
                    const ir::Cursor& place) {
  const std::string& name = read.container();
  const std::optional<Inverse> inverse =
      Inverse::of(store.access.memlet, store.place, producer.depth());
  if (!inverse) {
    refuse("the indices of {} do not tell which iteration stored it",
           ir::to_string(store.access.memlet));
  }
  const ir::Context context = producer.context();
  if (!ir::covers(context, {&store.access, 1}, {&read, 1})) {
    refuse("{} does not always come from one store", ir::to_string(read.memlet));
  }
  ir::Expr value = inverse->at(read.memlet, store.value);
  std::vector<ir::Access> needed = inputs_of(value, read);
  for (const ir::Access& input : needed) {
    if (context.find(input.container()) == nullptr) {
      refuse("{} is computed from {}, which is not in scope where it is read", name,
             input.container());
    }
  }
  needed.push_back(read);
  const auto other_writes = [&](const Run& run) {
    std::vector<ir::Access> found = all_writes(run);
    std::erase_if(found,
                  [&](const ir::Access& write) { return write.write == store.access.write; });
    return found;
  };
  require_none(written_before(producer, place, needed, other_writes),
               fmt::format("{} or one of its inputs changes before it is read", name));
  return value;
}

ir::Expr value_of(const ir::Access& read, const ir::Cursor& place,
                  const std::vector<Store>& stores) {
  if (!ir::has_pure_indices(read.memlet)) {
    refuse("an index of {} depends on data", read.container());
  }
  for (const Store& store : std::views::reverse(stores)) {
    const auto [producer, consumer] = common_block(store.place, place);
    // With a single store, whether it covers the read settles this too.
    if (producer.index() < consumer.index() &&
        (stores.size() == 1 || ir::overlap(producer.context(), store.access, read).possible())) {
      return value_from(store, producer, read, place);
    }
  }
  refuse("no earlier statement stores {}", ir::to_string(read.memlet));
}

/// The value of each memlet that the node at `place` reads or updates.
using Values = std::map<ir::Expr, ir::Expr>;

Values values_at(const ir::Cursor& place, const std::string& name,
                 const std::vector<Store>& stores) {
  Values values;
  std::set<ir::Expr> always_read;
  const std::size_t depth = place.context().depth();
  for (ir::Access& read : without_kind(own_accesses(place, name), Kind::Store)) {
    if (always_read.contains(read.memlet)) {
      continue;
    }
    if (read.context.depth() == depth) {
      always_read.insert(read.memlet);
    }
    read.kind = Kind::Read;
    read.write = nullptr;
    const ir::Expr value = value_of(read, place, stores);
    if (values.emplace(read.memlet, value).first->second != value) {
      refuse("{} does not always come from one store", ir::to_string(read.memlet));
    }
  }
  return values;
}

ir::Expr with_values(const ir::Expr& expr, const Values& values) {
  ir::Expr result = ir::rewrite(expr, [&](const ir::Expr& part) {
    const auto found = part.op() == ir::Op::Memlet ? values.find(part) : values.end();
    return found == values.end() ? part : found->second;
  });
  if (result.size() > expr.size()) {
    require_bounded(result);
  }
  return result;
}

ir::Node with_values(const ir::Node& node, const ir::Cursor& place, const std::string& name,
                     const std::vector<Store>& stores) {
  if (!ir::reads(node, name)) {
    return node;
  }
  const Values values = values_at(place, name, stores);
  return ir::map_expressions(node, [&](const ir::Expr& expr) { return with_values(expr, values); });
}

/// An update counts as a store of the combined value, so `t = a; t += b` can be inlined too.
std::vector<Store> stores_of(const Lifetime& lifetime) {
  std::vector<Store> stores;
  for (const ir::Cursor& use : lifetime.uses) {
    if (!ir::writes(use.node(), lifetime.name())) {
      continue;
    }
    const Values old = values_at(use, lifetime.name(), stores);
    for (const ir::Access& access : without_kind(own_accesses(use, lifetime.name()), Kind::Read)) {
      const auto& [target, value, wcr] = *access.write;
      stores.push_back({use, access, with_values(wcr ? wcr->combine(target, value) : value, old)});
    }
  }
  return stores;
}

/// A temporary of the producer's own from which the stored values are computed.
std::optional<std::string> private_input(const Lifetime& lifetime,
                                         const std::vector<Store>& stores) {
  const ir::Context context = lifetime.run.first.context();
  for (const Store& store : stores) {
    if (store.place.depth() == lifetime.run.first.depth()) {
      continue;
    }
    for (const ir::Access& input : inputs_of(store.value, store.access)) {
      if (context.find(input.container()) == nullptr) {
        return input.container();
      }
    }
  }
  return std::nullopt;
}

/// A loop that counts what passes a test, and another that collects it, must see the same values.
void require_consistent_tests(const Lifetime& lifetime, const std::vector<Store>& stores) {
  const auto only_reads = [&](const ir::Cursor& use) {
    return !ir::writes(use.node(), lifetime.name());
  };
  const auto branches = [](const ir::Cursor& use) { return use.node().as<ir::If>() != nullptr; };
  if (std::ranges::any_of(lifetime.uses, branches) &&
      std::ranges::count_if(lifetime.uses, only_reads) > 1 &&
      !std::ranges::all_of(stores, ir::is_reproducible, &Store::value)) {
    refuse("{} decides a branch, and might round differently where else it is read",
           lifetime.name());
  }
}

using Inliner = ir::Program (*)(const Lifetime&, const std::vector<Store>&);

/// Inlines the producers' own temporaries, and then calls `finish`.
ir::Program with_visible_inputs(const ir::Program& program, const std::string& name,
                                Inliner finish) {
  std::optional<ir::Program> prepared;
  for (;;) {
    const Lifetime lifetime = lifetime_of(prepared ? *prepared : program, name);
    const std::vector<Store> stores = stores_of(lifetime);
    const std::optional<std::string> input = private_input(lifetime, stores);
    if (!input) {
      require_consistent_tests(lifetime, stores);
      return finish(lifetime, stores);
    }
    prepared = apply(lifetime.run.first.program(), {"Inline", {*input}});
  }
}

ir::Program into_all_readers(const Lifetime& lifetime, const std::vector<Store>& stores) {
  require_faults_are_read(lifetime);
  const std::string& name = lifetime.name();
  const auto rule = [&](const ir::Cursor& use, const ir::Node& node) {
    return std::vector{with_values(without_writes(node, name), use, name, stores)};
  };
  return splice(lifetime.run, {rewrite_uses(lifetime.run, name, rule)}, name);
}

ir::Program into_first_reader(const Lifetime& lifetime, const std::vector<Store>& stores) {
  const ir::Cursor reader = first_reader(lifetime).value();
  const auto rule = [&](const ir::Cursor& use, const ir::Node& node) {
    return std::vector{same_node(use, reader) ? with_values(node, use, lifetime.name(), stores)
                                              : node};
  };
  return splice(lifetime.run, {rewrite_uses(lifetime.run, lifetime.name(), rule)});
}

ir::Program run(const ir::Program& program, const Call& call) {
  return with_visible_inputs(program, Arguments(call, {"temporary"}).name("temporary"),
                             into_all_readers);
}

Schedule candidates(const ir::Program& program) {
  return for_each_temporary(program, "Inline");
}

} // namespace

ir::Program inline_into_first_reader(const ir::Program& program, const std::string& temporary) {
  return with_visible_inputs(program, temporary, into_first_reader);
}

const Step inline_temporary{"Inline", "Inline(TEMPORARY)",
                            "Recomputes a temporary wherever it is read.", run, candidates};

} // namespace weir::transforms
