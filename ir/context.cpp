#include "ir/context.hpp"

#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {

struct Context::Link {
  std::shared_ptr<const Link> outer;
  std::size_t depth;
  std::optional<Fact> fact;
  std::shared_ptr<const std::vector<Container>> locals;
};

namespace {

const Container* find_in(const std::vector<Container>& containers, std::string_view name) {
  const auto found = std::ranges::find(containers, name, &Container::name);
  return found == containers.end() ? nullptr : &*found;
}

Fact fact_inside(const Node& node, std::size_t which) {
  return std::visit(
      Overloaded{
          [](const Loop& loop) { return fact_of(loop); },
          [&](const If& branch) {
            return Fact{.condition = which == 0 ? branch.condition : negation(branch.condition)};
          },
          [](const While& loop) { return Fact{.condition = loop.condition, .exact = false}; },
          [](const Let& let) {
            return Fact{.symbol = let.name, .condition = eq(symbol(let.name), let.value)};
          },
          [](const Region& region) { return Fact{.exact = !escapes(region.body)}; },
          [](const Consume& consume) {
            return Fact{
                .symbol = consume.count, .condition = le(0, symbol(consume.count)), .exact = false};
          },
          [](const auto&) { return Fact{}; },
      },
      node.kind());
}

} // namespace

Context::Context(const Program& program) : program_(&program), root_(&program.body) {}

Context Context::of_setup(const Program& program) {
  Context context(program);
  context.root_ = &program.setup;
  return context;
}

Context Context::inside(const Node& node, std::size_t which) const {
  // Shares the node's own list, since a block may declare thousands.
  const std::shared_ptr<const std::vector<Container>> locals(std::make_shared<const Node>(node),
                                                             &blocks(node).at(which)->locals);
  Context context = *this;
  context.last_ =
      std::make_shared<const Link>(Link{last_, depth() + 1, fact_inside(node, which), locals});
  const auto* consume = node.as<Consume>();
  return consume != nullptr ? context.declaring({consume->items_container()}) : context;
}

Context Context::with(Fact fact) const {
  Context context = *this;
  context.last_ = std::make_shared<const Link>(Link{last_, depth() + 1, std::move(fact), {}});
  return context;
}

Context Context::assuming(Expr condition) const {
  return with({.condition = std::move(condition)});
}

Context Context::declaring(std::vector<Container> locals) const {
  Context context = *this;
  if (!locals.empty()) {
    context.last_ = std::make_shared<const Link>(Link{
        last_, depth(), {}, std::make_shared<const std::vector<Container>>(std::move(locals))});
  }
  return context;
}

std::vector<Fact> Context::facts() const {
  std::vector<Fact> facts;
  for (const Link* link = last_.get(); link != nullptr; link = link->outer.get()) {
    if (link->fact) {
      facts.push_back(*link->fact);
    }
  }
  std::ranges::reverse(facts);
  return facts;
}

std::size_t Context::depth() const {
  return last_ ? last_->depth : 0;
}

const Container* Context::find(std::string_view name) const {
  for (const Link* link = last_.get(); link != nullptr; link = link->outer.get()) {
    if (const Container* local = link->locals ? find_in(*link->locals, name) : nullptr) {
      return local;
    }
  }
  for (const Parameter& parameter : program_->parameters) {
    if (!parameter.by_value && parameter.container.name == name) {
      return &parameter.container;
    }
  }
  for (const auto* containers : {&program_->results, &program_->constants, &root_->locals}) {
    if (const Container* found = find_in(*containers, name)) {
      return found;
    }
  }
  return nullptr;
}

const Container& Context::container(std::string_view name) const {
  const Container* found = find(name);
  if (found == nullptr) {
    throw InternalError(fmt::format("no container named {} is in scope", name));
  }
  return *found;
}

Fact fact_of(const Loop& loop) {
  const Expr index = symbol(loop.index);
  Expr condition = both(le(loop.begin, index), lt(index, loop.end));
  if (loop.step != 1) {
    condition = both(condition, eq(mod(index - loop.begin, loop.step), 0));
  }
  return {.symbol = loop.index, .is_loop = true, .condition = condition};
}

Block rewrite(const Block& block, const Context& context, const ContextRule& rule) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    std::ranges::move(rule(node, context), std::back_inserter(result.nodes));
  }
  return result;
}

Node rewrite_children(const Node& node, const Context& context, const ContextRule& rule) {
  return map_blocks(node, [&](const Block& block, std::size_t which) {
    return rewrite(block, context.inside(node, which), rule);
  });
}

} // namespace weir::ir
