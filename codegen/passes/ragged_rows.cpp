#include "codegen/passes/ragged_rows.hpp"

#include "codegen/passes/expose_effects.hpp"
#include "codegen/passes/rare.hpp"

#include <numeric>

namespace weir::codegen {

using namespace ir;

namespace {

bool is_loop(const Node& node) {
  return node.as<Loop>() != nullptr;
}

/// The loop as it was, with names of its own.
Block unusual_row(Loop loop, const Location& where, Names& names) {
  loop.schedule = {.placement = loop.schedule.placement};
  const Block block = block_of(std::move(loop), where);
  std::map<std::string, std::string, std::less<>> own;
  for (const std::string& name : declared_names(block)) {
    own.emplace(name, names.fresh(name));
  }
  return as_rare(rename(block, own), names);
}

/// Rewrites a row's expressions for the usual case, and collects the conditions for it.
class UsualRow {
public:
  UsualRow(const Loop& loop, std::span<const std::string> from_data)
      : loop_(loop), from_data_(from_data), inner_(declared_names(loop.body)) {
    const auto simpler = [&](const Expr& expr) {
      return simplify(rewrite(expr, [&](const Expr& part) { return unclamped(part); }));
    };
    loop_.begin = simpler(loop.begin);
    loop_.end = simpler(loop.end);
    loop_.body = rewrite_expressions(loop.body, [&](const Expr& expr) {
      return rewrite(simpler(expr), [&](const Expr& part) { return unchecked(part); });
    });
  }

  const Loop& loop() const { return loop_; }

  Expr condition() const {
    return std::accumulate(conditions_.begin(), conditions_.end(), boolean(true), both);
  }

private:
  /// The end of a slice, which would count from the back, or stop there.
  Expr unclamped(const Expr& part) {
    if (part.op() != Op::Select || part[0].op() != Op::Lt || part[0][1] != Expr(0) ||
        part[0][0].op() != Op::Symbol || !mentions_any(part[0][0], from_data_)) {
      return part;
    }
    const Expr& end = part[0][0];
    const Expr& kept = part[2];
    const bool is_clamped = kept.op() == Op::Min && (kept[0] == end || kept[1] == end) &&
                            kept.is_pure() && !mentions(kept, loop_.index) &&
                            !mentions_any(kept, inner_);
    if (kept != end && !is_clamped) {
      return part;
    }
    conditions_.insert(le(0, end));
    if (is_clamped) {
      conditions_.insert(le(end, kept[kept[0] == end ? 1 : 0]));
    }
    return end;
  }

  Expr unchecked(const Expr& part) {
    if (part.op() != Op::Checked) {
      return part;
    }
    const Expr& index = if_not_negative(part[0]);
    if (!index.is_pure() || stride_of(index, loop_.index) != Expr(1) ||
        mentions_any(part, inner_) || mentions(part[1], loop_.index)) {
      return part;
    }
    const Expr first = simplify(substitute(index, {{loop_.index, loop_.begin}}));
    const Expr end = simplify(substitute(index, {{loop_.index, loop_.end}}));
    if (first.as_integer().value_or(0) < 0) {
      return part;
    }
    conditions_.insert({le(0, first), le(first, end), le(end, part[1])});
    return index;
  }

  Loop loop_;
  std::span<const std::string> from_data_;
  std::vector<std::string> inner_;
  std::set<Expr> conditions_;
};

Node versioned(const Node& node, std::span<const std::string> from_data, Names& names) {
  const UsualRow usual(*node.as<Loop>(), from_data);
  if (usual.condition().as_integer()) {
    return node;
  }
  const Location& where = node.location();
  return {If{negation(usual.condition()), unusual_row(*node.as<Loop>(), where, names),
             block_of(usual.loop(), where)},
          where};
}

/// `from_data` has the names that the loops around the block read from data in each iteration.
Block version_within(const Block& block, bool is_in_loop, const std::vector<std::string>& from_data,
                     Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    const auto* loop = node.as<Loop>();
    if (loop != nullptr && mentions_any(trip_count(*loop), from_data) &&
        !any_node(loop->body, is_loop)) {
      result.nodes.push_back(versioned(node, from_data, names));
      continue;
    }
    std::vector<std::string> inside = from_data;
    if (const auto* let = node.as<Let>(); let != nullptr && is_in_loop && !let->value.is_pure()) {
      inside.push_back(let->name);
    }
    result.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t) {
      return version_within(inner, is_in_loop || loop != nullptr, inside, names);
    }));
  }
  return result;
}

} // namespace

Block version_ragged_rows(const Block& block, Names& names) {
  return version_within(block, false, {}, names);
}

} // namespace weir::codegen
