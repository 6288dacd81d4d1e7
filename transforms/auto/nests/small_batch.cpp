#include "transforms/auto/nests/small_batch.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// Fewer products are scheduled like single ones.
constexpr std::int64_t fewest_products = 8;

bool is_open(const ir::Loop& loop) {
  return length(loop) == INT64_MAX;
}

bool may_be_small(const ir::Loop& side, std::int64_t most) {
  const std::int64_t trips = known_trips(side).value_or(0);
  return is_open(side) || (trips >= 1 && trips <= most);
}

/// The product with other rows and columns, if each factor follows just one of them.
std::optional<Contraction> turned(Contraction product, const std::vector<ir::Loop>& outputs,
                                  const ir::Loop& row, const ir::Loop& column) {
  if (!product.left.front().varies_with(row.index)) {
    std::swap(product.left, product.right);
  }
  const auto follows = [](const Operand& factor, const ir::Loop& own, const ir::Loop& other) {
    return factor.varies_with(own.index) && !factor.varies_with(other.index);
  };
  if (!follows(product.left.front(), row, column) || !follows(product.right.front(), column, row)) {
    return std::nullopt;
  }
  product.row = row;
  product.column = column;
  product.batches = outputs;
  std::erase_if(product.batches, [&](const ir::Loop& loop) {
    return loop.index == row.index || loop.index == column.index;
  });
  return product;
}

/// How far along the result's indices a loop comes.
std::ptrdiff_t position_in(const Operand& result, const ir::Loop& loop) {
  const auto has_it = [&](const ir::Expr& index) { return ir::mentions(index, loop.index); };
  return result.indices.rend() -
         std::find_if(result.indices.rbegin(), result.indices.rend(), has_it);
}

bool has_many_products(const Contraction& batch) {
  std::int64_t count = 1;
  for (const ir::Loop& loop : batch.batches) {
    count = std::min(count, fewest_products) * std::min(length(loop), fewest_products);
  }
  return count >= fewest_products;
}

} // namespace

std::optional<Contraction> find_small_batch(const Leaf& leaf, std::int64_t most) {
  const std::optional<Contraction> product = find_contraction(leaf);
  if (!product || !product->is_multiply_add || leaf.operands.size() != 3 ||
      product->left.size() != 1 || product->right.size() != 1 || !product->inner_sums.empty() ||
      !product->outer_sums.empty() || !may_be_small(product->depth, most)) {
    return std::nullopt;
  }
  const Operand& result = product->results.front();
  std::vector<ir::Loop> outputs = product->batches;
  outputs.insert(outputs.end(), {product->row, product->column});
  std::ranges::sort(outputs, {}, [&](const ir::Loop& loop) { return position_in(result, loop); });

  // Known sides before open ones, and then the last in memory.
  std::optional<Contraction> best;
  for (auto column = outputs.begin(); column != outputs.end(); ++column) {
    for (auto row = outputs.begin(); row != column; ++row) {
      const std::optional<Contraction> offer = turned(*product, outputs, *row, *column);
      if (offer && may_be_small(*row, most) && may_be_small(*column, most) &&
          has_many_products(*offer) &&
          (!best || open_sides(*offer).size() <= open_sides(*best).size())) {
        best = offer;
      }
    }
  }
  return best;
}

std::vector<ir::Loop> open_sides(const Contraction& batch) {
  std::vector<ir::Loop> sides{batch.row, batch.column, batch.depth};
  std::erase_if(sides, std::not_fn(is_open));
  return sides;
}

std::optional<std::string> specialize_small(Planner& planner, const Contraction& batch,
                                            const Leaf& leaf, std::int64_t most) {
  const std::string& outermost = leaf.perfect_loops().front().index;
  const ir::Cursor nest = require_loop(planner.program(), outermost);
  Call call{"Specialize", {outermost}};
  if (nest.index() > 0) {
    const ir::Node& before = nest.block().nodes[nest.index() - 1];
    const auto mentions = [&](const std::vector<Operand>& operands) {
      return ir::mentions(before, operands.front().memlet.name());
    };
    if (before.as<ir::Loop>() != nullptr && !is_scheduled(before) && mentions(batch.results) &&
        !mentions(batch.left) && !mentions(batch.right)) {
      call.arguments.emplace(call.arguments.begin(), before.as<ir::Loop>()->index);
    }
  }
  for (const ir::Loop& side : open_sides(batch)) {
    call.keywords.emplace_back(side.index, most);
    planner.note_open_side(side);
  }
  if (!planner.attempt(call)) {
    return std::nullopt;
  }
  const ir::Cursor versions = require_loop(planner.program(), outermost).parent().value();
  return loops_within(versions.node().as<ir::If>()->otherwise).back()->index;
}

} // namespace weir::transforms
