#include "ir/format/cost.hpp"

#include "ir/dft.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace weir::ir {
namespace {

const Count unknown{std::nullopt, false};

Count operator+(const Count& a, const Count& b) {
  return a.value && b.value ? Count{simplify(*a.value + *b.value), a.exact && b.exact} : unknown;
}

bool is_zero(const Count& count) {
  return count.value && count.value->as_integer() == 0;
}

/// An upper bound, over the loop's iterations, of a count or of one of its terms or factors.
std::optional<Expr> largest(const Expr& count, const Loop& loop) {
  if (!mentions(count, loop.index)) {
    return count;
  }
  const std::optional<Expr> stride = stride_of(count, loop.index);
  if (const auto slope = stride ? stride->as_integer() : std::nullopt) {
    return simplify(substitute(count, {{loop.index, *slope > 0 ? loop.end - 1 : loop.begin}}));
  }
  if (const auto bound = evident_maximum(count)) {
    return *bound;
  }
  const bool has_fixed_divisor = count.op() == Op::FloorDiv && count[1].as_integer() > 0;
  const bool is_monotonic = has_fixed_divisor || count.op() == Op::Add || count.op() == Op::Mul ||
                            is_extremum(count.op());
  if (!is_monotonic || (count.op() == Op::Mul && (count[0].as_integer().value_or(0) < 0 ||
                                                  count[1].as_integer().value_or(0) < 0))) {
    return std::nullopt;
  }
  const auto a = largest(count[0], loop);
  const auto b = largest(count[1], loop);
  return a && b ? std::optional(count.with_operands({*a, *b})) : std::nullopt;
}

Count repeated(const Count& each, const Loop& loop) {
  const std::optional<Expr> bound = each.value ? largest(*each.value, loop) : std::nullopt;
  if (!bound) {
    return unknown;
  }
  Expr trips = trip_count(loop);
  if (trips.as_integer().value_or(0) < 0) {
    trips = 0;
  }
  return {simplify(trips * *bound), each.exact && *bound == *each.value};
}

/// Writes `N * (M * (6 * N))` as `6 * M * N * N`, in each term of a sum.
Expr with_sorted_factors(const Expr& count) {
  if (count.op() == Op::Add) {
    return count.with_operands({with_sorted_factors(count[0]), with_sorted_factors(count[1])});
  }
  std::vector<Expr> factors = operands_of(Op::Mul, count);
  std::ranges::sort(factors, {}, [](const Expr& factor) {
    return std::tuple(factor.op() != Op::Constant, factor.op() != Op::Symbol, to_string(factor));
  });
  return std::accumulate(factors.begin() + 1, factors.end(), factors.front(), std::multiplies{});
}

/// What one run of a node adds by itself, leaving out its blocks.
using Weight = std::function<Expr(const Node&)>;

Count total(const Node& node, const Weight& weight) {
  if (as_dft(node)) {
    return {weight(node)}; // its definition is not what runs
  }
  Count inside;
  for (const Block* block : blocks(node)) {
    for (const Node& child : block->nodes) {
      inside = inside + total(child, weight);
    }
  }
  Count own{weight(node)};
  if (repeats_on_data(node)) {
    return is_zero(own) && is_zero(inside) ? own : unknown;
  }
  if (is_zero(inside)) {
    return own;
  }
  if (const auto* loop = node.as<Loop>()) {
    inside = repeated(inside, *loop);
  } else if (const auto name = declared_name(node); name && node.as<Region>() == nullptr) {
    inside = inside.value && !mentions(*inside.value, *name) ? inside : unknown;
  } else if (node.as<Library>() == nullptr) {
    inside.exact = false; // a branch, or a region that may be left early
  }
  return own + inside;
}

/// As is usual in counting flops, a complex sum is two and a complex product six.
std::int64_t real_operations(const Expr& expr) {
  if (!is_ufunc(expr.op()) || expr.op() == Op::Complex || is_complex_part(expr.op())) {
    return 0;
  }
  if (!is_complex(expr.type())) {
    return 1;
  }
  return expr.op() == Op::Mul ? 6 : 2;
}

std::int64_t operations_in(const Expr& expr) {
  if (expr.op() == Op::Memlet) {
    return 0;
  }
  std::int64_t count = real_operations(expr);
  for (const Expr& operand : expr.operands()) {
    count += operations_in(operand);
  }
  return count;
}

/// As is usual, 5 n log2 n for a complex transform and half of that for a real one.
Expr nominal_operations(const Dft& dft) {
  const Expr digits = apply(Op::Log2, {cast(Type::Float64, maximum(dft.length, 1))});
  Expr count = 5 * dft.length * cast(Type::Int64, apply(Op::Ceil, {digits}));
  if (dft.source.type() != dft.target.type()) {
    count = floor_div(count, 2);
  }
  for (const Dft::Axis& axis : dft.batch) {
    count = count * axis.extent;
  }
  return simplify(count);
}

/// The node, with each transform's sums replaced by what it costs in memory: it loads each element
/// of its source once, and stores each of its target.
Node with_transforms_as_moves(const Node& node) {
  const auto rule = [](const Node& each) -> std::vector<Node> {
    const std::optional<Dft> dft = as_dft(each);
    if (!dft) {
      return {each};
    }
    const Container loaded{"(loaded)", dft->source.type()};
    const Node load(Tasklet{{{memlet(loaded.name, loaded.type, {}), dft->source}}}, {});
    std::vector<Dft::Axis> axes = dft->batch;
    axes.push_back({dft->source_index, input_length(dft->kind, dft->length)});
    Block moves = nest(axes, {{load}, {loaded}}, each.location());
    moves.nodes.push_back(each.as<Library>()->definition.nodes.front());
    return {Node(Library{Library::Kind::Dft, std::move(moves)}, each.location())};
  };
  return any_node({{node}}, is_dft) ? rewrite_nodes({{node}}, rule).nodes.front() : node;
}

Expr own_operations(const Node& node) {
  if (const std::optional<Dft> dft = as_dft(node)) {
    return nominal_operations(*dft);
  }
  std::int64_t count = 0;
  if (const auto* tasklet = node.as<Tasklet>()) {
    for (const Write& write : tasklet->writes) {
      count += operations_in(write.value) + (write.wcr ? operations_in(write.wcr->function) : 0);
    }
  }
  return count;
}

std::optional<Wcr> wcr_of(const Access& access) {
  return access.write != nullptr ? access.write->wcr : std::nullopt;
}

/// Splits accesses into classes, in order of each class's first member.
template <class Same>
std::vector<std::vector<Access>> classes(std::vector<Access> all, Same same) {
  std::vector<std::vector<Access>> result;
  std::map<std::string, std::vector<std::size_t>> by_container;
  for (Access& access : all) {
    std::vector<std::size_t>& known = by_container[access.container()];
    auto found = std::ranges::find_if(
        known, [&](std::size_t index) { return same(result[index].front(), access); });
    if (found == known.end()) {
      found = known.insert(found, result.size());
      result.emplace_back();
    }
    result[*found].push_back(std::move(access));
  }
  return result;
}

Count volume(const Node& node, const std::vector<Access>& group) {
  // A node reads an element once, however often its expressions name it.
  std::map<const Node::Kind*, std::set<Expr>> memlets;
  for (const Access& access : group) {
    memlets[&access.node.kind()].insert(access.memlet);
  }
  return total(node, [&](const Node& each) {
    const auto found = memlets.find(&each.kind());
    return found == memlets.end() ? 0 : std::ssize(found->second);
  });
}

} // namespace

std::string to_string(const Count& count) {
  if (!count.value) {
    return "unknown";
  }
  return (count.exact ? "" : "at most ") + to_string(with_sorted_factors(*count.value));
}

std::vector<Traffic> traffic(const Context& context, const Node& node) {
  const auto same = [](const Access& a, const Access& b) {
    return a.kind == b.kind && wcr_of(a) == wcr_of(b);
  };
  std::vector<Traffic> result;
  const Node moves = with_transforms_as_moves(node);
  for (const std::vector<Access>& group : classes(accesses(context, {&moves, 1}), same)) {
    const Access& first = group.front();
    result.push_back({first.container(), first.kind, wcr_of(first), footprint(context, group),
                      volume(moves, group)});
  }
  return result;
}

std::string subset_text(const Footprint& footprint) {
  std::vector<std::string> parts;
  parts.reserve(footprint.box.size());
  for (const auto& [begin, end] : footprint.box) {
    const bool is_point = simplify(end - begin).as_integer() == 1;
    parts.push_back(to_string(begin) + (is_point ? "" : ":" + to_string(end)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Count footprint_bytes(const Context& context, const Node& node) {
  const auto always = [](const Access&, const Access&) { return true; };
  Count sum;
  for (const std::vector<Access>& group : classes(accesses(context, {&node, 1}), always)) {
    const Footprint touched = footprint(context, group);
    Expr size = bytes(group.front().memlet.type());
    for (const auto& [begin, end] : touched.box) {
      size = size * simplify(end - begin);
    }
    sum = sum + Count{size, touched.exact};
  }
  return sum;
}

Count operation_count(const Node& node) {
  return total(node, own_operations);
}

} // namespace weir::ir
