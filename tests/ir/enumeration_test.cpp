// Checks the analyses against plain enumeration, on random loop nests of small constant size.
#include "ir/analysis/dependence.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/precondition.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/format/text.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace weir::ir {
namespace {

constexpr std::int64_t extent = 200;
constexpr std::int64_t centre = extent / 2;
constexpr std::int64_t max_size = 6;
constexpr unsigned seeds = 150;

/// Nests of two loops around one guarded store to A, in terms of one size N of at most `max_size`.
class Generator {
public:
  Generator(unsigned seed, bool affine) : random_(seed), affine_(affine) {}

  Program program() {
    Program program{.name = "kernel", .sizes = {"N"}};
    program.parameters.push_back({.container = {.name = "A", .shape = {extent, extent}}});
    program.requirements.push_back({le(size_, max_size), "N is too large"});
    program.body.nodes = {nest("i", "j"), nest("k", "l")};
    return program;
  }

  Expr index(const std::vector<Expr>& symbols) {
    Expr base = sum(symbols);
    switch (between(0, affine_ ? 9 : 13)) {
    case 0:
      return floor_div(base, between(0, 1) == 0 ? 2 : -3);
    case 1:
      return mod(base, between(0, 1) == 0 ? 3 : -2);
    case 2:
      return minimum(base, sum(symbols));
    case 3:
      return maximum(base, sum(symbols));
    case 4:
      return select(lt(base, 0), base + size_, base);
    case 5:
      return apply(Op::Abs, {base});
    case 10:
      return mod(base, size_);
    case 11:
      return floor_div(base, size_);
    case 12:
      return symbols.front() * size_ + symbols.back();
    case 13:
      return apply(between(0, 1) == 0 ? Op::BitXor : Op::BitAnd, {base, between(0, 5)});
    default:
      return base;
    }
  }

  Expr condition(const std::vector<Expr>& symbols) {
    const auto op = static_cast<Op>(static_cast<int>(Op::Eq) + between(0, 3));
    return apply(op, {index(symbols), between(-1, 3)});
  }

private:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % (most - least + 1));
  }

  Expr sum(const std::vector<Expr>& symbols) {
    Expr total = between(-2, 2);
    for (const Expr& term : symbols) {
      total = total + between(-1, 2) * term;
    }
    return total;
  }

  Node nest(const std::string& outer, const std::string& inner) {
    const std::vector<Expr> symbols = {symbol(outer), symbol(inner)};
    const Expr target =
        memlet("A", Type::Float64, {centre + index(symbols), centre + index(symbols)});
    Node body{Tasklet{{{target, cast(Type::Float64, symbols[0])}}}, {}};
    if (between(0, 1) == 0) {
      body = {If{.condition = condition(symbols), .then = {{body}}}, {}};
    }
    const bool is_tile = between(0, 1) == 0;
    const Loop second{.index = inner,
                      .begin = is_tile ? symbols[0] : between(-1, 1),
                      .end = is_tile ? minimum(symbols[0] + between(1, 3), size_) : size_,
                      .step = between(1, 2),
                      .body = {{body}}};
    return {Loop{.index = outer,
                 .begin = between(0, 1),
                 .end = size_ + between(-1, 1),
                 .step = between(1, 3),
                 .body = {{Node{second, {}}}}},
            {}};
  }

  std::mt19937 random_;
  bool affine_;
  Expr size_ = symbol("N");
};

std::int64_t number(const Expr& expr, const Substitution& values) {
  const auto value = substitute(expr, values).as_integer();
  ensure(value.has_value(), "every symbol has a value");
  return value.value_or(0);
}

using Element = std::pair<std::int64_t, std::int64_t>;

/// One run of a store.
struct Touch {
  Element element;
  Substitution values;
};

void enumerate(const Node& node, Substitution values, std::vector<Touch>& touches) {
  if (const auto* loop = node.as<Loop>()) {
    for (auto i = number(loop->begin, values); i < number(loop->end, values); i += loop->step) {
      values[loop->index] = i;
      enumerate(loop->body.nodes.front(), values, touches);
    }
  } else if (const auto* branch = node.as<If>()) {
    if (number(branch->condition, values) != 0) {
      enumerate(branch->then.nodes.front(), values, touches);
    }
  } else {
    const Expr& target = node.as<Tasklet>()->writes.front().target;
    touches.push_back({{number(target[0], values), number(target[1], values)}, values});
  }
}

std::vector<Touch> touches_of(const Node& nest, std::int64_t size) {
  std::vector<Touch> touches;
  enumerate(nest, {{"N", size}}, touches);
  return touches;
}

std::set<Element> elements_of(const Node& nest, std::int64_t size) {
  std::set<Element> elements;
  for (const Touch& touch : touches_of(nest, size)) {
    elements.insert(touch.element);
  }
  return elements;
}

bool at_every_size(const std::function<bool(std::int64_t)>& holds) {
  for (std::int64_t size = 0; size <= max_size; ++size) {
    if (!holds(size)) {
      return false;
    }
  }
  return true;
}

struct Case {
  Generator& generator;
  const Context& top;
  const Node& first;
  const Node& second;
  const std::vector<Access>& first_accesses;
  const std::vector<Access>& second_accesses;
  bool affine;

  /// A claim is never false and, where all is affine, never withheld.
  void check(bool claimed, bool truth) const {
    CHECK((affine ? claimed == truth : truth || !claimed));
  }
};

void for_each_case(const std::function<void(const Case&)>& test) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const bool affine = seed % 2 == 0;
    Generator generator(seed, affine);
    const Program program = generator.program();
    const Context top(program);
    const std::span<const Node> nests = program.body.nodes;
    INFO("seed " << seed << "\n" << to_string(program));
    test({generator, top, nests[0], nests[1], accesses(top, nests.first(1)),
          accesses(top, nests.last(1)), affine});
  }
}

TEST_CASE("dependence agrees with enumeration") {
  for_each_case([](const Case& c) {
    const bool independent = at_every_size([&](std::int64_t size) {
      std::map<Element, Expr> owners;
      return std::ranges::all_of(touches_of(c.first, size), [&](const Touch& touch) {
        const Expr& iteration = touch.values.at("i");
        return owners.emplace(touch.element, iteration).first->second == iteration;
      });
    });
    const Dependence carried = carried_dependence(c.top, c.first);
    c.check(carried.answer == Dependence::Answer::No, independent);
    c.check(carried.answer == Dependence::Answer::Yes, !independent);

    const bool disjoint = at_every_size([&](std::int64_t size) {
      const std::set<Element> others = elements_of(c.second, size);
      return std::ranges::none_of(elements_of(c.first, size),
                                  [&](const Element& element) { return others.contains(element); });
    });
    c.check(!dependence(c.top, c.first_accesses, c.second_accesses).possible(), disjoint);
  });
}

TEST_CASE("covers and touches_once agree with enumeration") {
  for_each_case([](const Case& c) {
    c.check(covers(c.top, c.first_accesses, c.second_accesses), at_every_size([&](auto size) {
              return std::ranges::includes(elements_of(c.first, size), elements_of(c.second, size));
            }));
    c.check(touches_once(c.top, c.first_accesses), at_every_size([&](auto size) {
              return elements_of(c.first, size).size() == touches_of(c.first, size).size();
            }));
  });
}

TEST_CASE("a footprint holds every element touched") {
  for_each_case([](const Case& c) {
    const Context iteration = c.top.inside(c.first);
    const Footprint found =
        footprint(iteration, accesses(iteration, c.first.as<Loop>()->body.nodes));
    CHECK(at_every_size([&](std::int64_t size) {
      const std::vector<Touch> touches = touches_of(c.first, size);
      return std::ranges::all_of(touches, [&](const Touch& touch) {
        const auto at = [&](const Expr& bound) { return number(bound, touch.values); };
        std::set<Element> together;
        for (const Touch& other : touches) {
          if (other.values.at("i") == touch.values.at("i")) {
            together.insert(other.element);
          }
        }
        const auto& [rows, columns] = std::tie(found.box[0], found.box[1]);
        const auto& [row, column] = touch.element;
        const auto volume = at(rows.end - rows.begin) * at(columns.end - columns.begin);
        return at(rows.begin) <= row && row < at(rows.end) && at(columns.begin) <= column &&
               column < at(columns.end) && (!found.exact || volume == std::ssize(together));
      });
    }));
  });
}

TEST_CASE("prove, precondition and simplify agree with enumeration") {
  for_each_case([](const Case& c) {
    const Context& inside = c.first_accesses.front().context;
    const std::vector<Expr> symbols = {symbol("i"), symbol("j")};
    const Expr condition = either(c.generator.condition(symbols), c.generator.condition(symbols));
    const Expr index = c.generator.index({c.generator.index(symbols), symbols[1]});
    INFO(to_string(condition) << " and " << to_string(index));
    const auto throughout = [&](const Expr& claim, std::int64_t size) {
      return std::ranges::all_of(touches_of(c.first, size), [&](const Touch& touch) {
        return number(claim, touch.values) != 0;
      });
    };
    const auto always = [&](const Expr& claim) {
      return at_every_size([&](std::int64_t size) { return throughout(claim, size); });
    };
    c.check(prove(inside, condition), always(condition));

    const auto hoisted = precondition(inside, condition);
    c.check(hoisted.has_value(), true);
    CHECK((!hoisted || at_every_size([&](std::int64_t size) {
      return (number(*hoisted, {{"N", size}}) != 0) == throughout(condition, size);
    })));

    const Expr simple = simplify(inside, index);
    CHECK(always(eq(simple, index)));
    CHECK(simplify(inside, simple) == simple);
    const auto most = constant_maximum(inside, index);
    CHECK((!most || always(le(index, *most))));
  });
}

} // namespace
} // namespace weir::ir
