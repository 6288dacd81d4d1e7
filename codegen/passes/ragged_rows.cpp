#include "codegen/passes/ragged_rows.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/misfit.hpp"

#include <algorithm>
#include <numeric>

namespace weir::codegen {

using namespace ir;

namespace {

bool is_loop(const Node& node) {
  return node.as<Loop>() != nullptr;
}

bool is_row(const Node& node, std::span<const std::string> from_data) {
  const auto* loop = node.as<Loop>();
  return loop != nullptr && mentions_any(trip_count(*loop), from_data) && !holds<Loop>(loop->body);
}

/// Whether it has loops over rows, and no others.
bool is_about_rows(const Block& block, std::span<const std::string> from_data) {
  const auto is_plain = [&](const Node& node) {
    return is_row(node, from_data) || !holds<Loop>({{node}});
  };
  return std::ranges::any_of(block.nodes, is_loop) && std::ranges::all_of(block.nodes, is_plain);
}

/// The block as it was, but scalar, and with names of its own.
Block unusual_row(const Block& block, Names& names) {
  const auto as_scalar = [](Loop& loop) { loop.schedule = {.placement = loop.schedule.placement}; };
  return as_rare(with_fresh_names(rewrite_loops(block, as_scalar), names), names);
}

/// Rewrites a row's expressions for the usual case, and collects the conditions for it.
class UsualRow {
public:
  UsualRow(const Block& block, std::span<const std::string> from_data)
      : from_data_(from_data), inner_(declared_names(block)) {
    block_ = rewrite_expressions(block, [&](const Expr& expr) {
      return simplify(rewrite(expr, [&](const Expr& part) { return unclamped(part); }));
    });
    block_ = rewrite_loops(block_, [&](Loop& loop) {
      loop.body = rewrite_expressions(loop.body, [&](const Expr& expr) {
        return rewrite(expr, [&](const Expr& part) { return unchecked(part, loop); });
      });
    });
  }

  const Block& block() const { return block_; }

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
                            kept.is_pure() && !mentions_any(kept, inner_);
    if (kept != end && !is_clamped) {
      return part;
    }
    conditions_.insert(le(0, end));
    if (is_clamped) {
      conditions_.insert(le(end, kept[kept[0] == end ? 1 : 0]));
    }
    return end;
  }

  Expr unchecked(const Expr& part, const Loop& loop) {
    if (part.op() != Op::Checked) {
      return part;
    }
    const Expr& index = if_not_negative(part[0]);
    if (!index.is_pure() || stride_of(index, loop.index) != Expr(1)) {
      return part;
    }
    const Expr first = simplify(substitute(index, {{loop.index, loop.begin}}));
    const Expr end = simplify(substitute(index, {{loop.index, loop.end}}));
    if (first.as_integer().value_or(0) < 0 || mentions_any(first, inner_) ||
        mentions_any(part[1], inner_)) {
      return part;
    }
    conditions_.insert({le(0, first), le(first, end), le(end, part[1])});
    return index;
  }

  Block block_;
  std::span<const std::string> from_data_;
  std::vector<std::string> inner_;
  std::set<Expr> conditions_;
};

Block versioned(const Block& block, std::span<const std::string> from_data, const Location& where,
                Names& names) {
  const UsualRow usual(block, from_data);
  return usual.condition().as_integer()
             ? block
             : block_of(If{negation(usual.condition()), unusual_row(block, names), usual.block()},
                        where);
}

/// `from_data` has the names that the loops around the block read from data in each iteration.
Block version_within(const Block& block, bool is_in_loop, const std::vector<std::string>& from_data,
                     Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    if (is_row(node, from_data)) {
      append(result, versioned({{node}}, from_data, node.location(), names));
      continue;
    }
    const auto* let = node.as<Let>();
    std::vector<std::string> inside = from_data;
    if (let != nullptr && is_in_loop && !let->value.is_pure()) {
      inside.push_back(let->name);
    }
    result.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t) {
      return let != nullptr && is_about_rows(inner, inside)
                 ? versioned(inner, inside, node.location(), names)
                 : version_within(inner, is_in_loop || is_loop(node), inside, names);
    }));
  }
  return result;
}

} // namespace

Block version_ragged_rows(const Block& block, Names& names) {
  return version_within(block, false, {}, names);
}

} // namespace weir::codegen
