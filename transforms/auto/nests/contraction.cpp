#include "transforms/auto/nests/contraction.hpp"

#include "ir/traverse.hpp"
#include "transforms/loops/bounds.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms {
namespace {

/// A sum this short, like a filter's taps, stays inside the register tile.
constexpr std::int64_t short_sum = 8;

/// The innermost loops that are maps whose bounds do not depend on each other.
std::vector<ir::Loop> rectangular_maps(const Leaf& leaf) {
  std::vector<ir::Loop> loops;
  const std::span<const ir::Loop> nest = leaf.perfect_loops();
  for (const auto& loop : std::ranges::reverse_view(nest)) {
    const auto is_shaped_by_it = [&](const ir::Loop& inner) {
      return depends_on(inner, loop.index);
    };
    if (!loop.is_map || std::ranges::any_of(loops, is_shaped_by_it)) {
      break;
    }
    loops.insert(loops.begin(), loop);
  }
  return loops;
}

bool is_products(const ir::Expr& value) {
  if (value.op() == ir::Op::Neg) {
    return is_products(value[0]);
  }

  if (value.op() == ir::Op::Add || value.op() == ir::Op::Sub) {
    return is_products(value[0]) && is_products(value[1]);
  }
  const auto is_factor = [](const ir::Expr& factor) {
    return (factor.op() == ir::Op::Conj ? factor[0] : factor).op() == ir::Op::Memlet;
  };
  return value.op() == ir::Op::Mul && std::ranges::all_of(value.operands(), is_factor);
}

/// The writes of the body, if it does nothing but update arrays, from a value to start with.
std::optional<std::vector<ir::Write>> plain_updates(const Leaf& leaf) {
  std::vector<ir::Write> updates;
  for (const ir::Node& node : leaf.body().nodes) {
    if (node.as<ir::Tasklet>() == nullptr) {
      return std::nullopt;
    }
    for (const ir::Write& write : node.as<ir::Tasklet>()->writes) {
      if (write.wcr && write.wcr->identity()) {
        updates.push_back(write);
      } else if (std::ranges::count(leaf.body().locals, write.target.name(),
                                    &ir::Container::name) == 0) {
        return std::nullopt;
      }
    }
  }
  return updates;
}

std::vector<Operand> reads_with(const Leaf& leaf, const ir::Loop& with, const ir::Loop& without) {
  std::vector<Operand> found;
  std::ranges::copy_if(leaf.operands, std::back_inserter(found), [&](const Operand& operand) {
    return !operand.is_written && operand.varies_with(with.index) &&
           !operand.varies_with(without.index);
  });
  return found;
}

/// Whether the body reads an element, or computes a float, that varies with one loop and not the
/// other.
bool reuses(const Leaf& leaf, const ir::Loop& with, const ir::Loop& without) {
  bool found = false;
  for (const ir::Node& node : leaf.body().nodes) {
    for (const ir::Expr& expr : ir::expressions(node)) {
      ir::for_each(expr, [&](const ir::Expr& part) {
        found =
            found || ((part.op() == ir::Op::Memlet || ir::is_float(ir::real_type(part.type()))) &&
                      ir::mentions(part, with.index) && !ir::mentions(part, without.index));
      });
    }
  }
  return found;
}

/// How much a register tile of these rows and columns has to offer; nothing if it reuses no
/// operand.
std::optional<std::tuple<bool, bool, std::int64_t>>
merit(const Leaf& leaf, const Operand& result, const ir::Loop& row, const ir::Loop& column) {
  if (!reuses(leaf, row, column) || !reuses(leaf, column, row)) {
    return std::nullopt;
  }
  return std::tuple(length(column) >= short_sum, result.is_contiguous_in(column.index),
                    length(row));
}

} // namespace

std::optional<Contraction> find_contraction(const Leaf& leaf) {
  const auto updates = plain_updates(leaf);
  std::vector<Operand> results;
  std::ranges::copy_if(leaf.operands, std::back_inserter(results), &Operand::is_written);
  if (!updates || results.empty()) {
    return std::nullopt;
  }

  std::vector<ir::Loop> outputs;
  std::vector<ir::Loop> sums;
  for (const ir::Loop& loop : rectangular_maps(leaf)) {
    const auto users = std::ranges::count_if(
        results, [&](const Operand& result) { return result.varies_with(loop.index); });
    if (users != 0 && users != std::ssize(results)) {
      return std::nullopt;
    }
    (users == 0 ? sums : outputs).push_back(loop);
  }
  if (sums.empty()) {
    return std::nullopt;
  }

  std::optional<Contraction> best;
  std::optional<std::tuple<bool, bool, std::int64_t>> best_merit;
  const ir::Loop depth = *std::ranges::max_element(sums.rbegin(), sums.rend(), {}, length);
  for (const ir::Loop& row : outputs) {
    for (const ir::Loop& column : outputs) {
      if (const auto offer = merit(leaf, results.front(), row, column);
          offer && offer >= best_merit) {
        best_merit = offer;
        best = {.row = row, .column = column, .depth = depth};
      }
    }
  }
  if (!best) {
    return std::nullopt;
  }

  std::ranges::copy_if(outputs, std::back_inserter(best->batches), [&](const ir::Loop& loop) {
    return loop.index != best->row.index && loop.index != best->column.index;
  });
  for (const ir::Loop& loop : sums) {
    if (loop.index != depth.index) {
      (length(loop) <= short_sum ? best->inner_sums : best->outer_sums).push_back(loop);
    }
  }
  best->results = results;
  best->left = reads_with(leaf, best->row, best->column);
  best->right = reads_with(leaf, best->column, best->row);
  best->is_multiply_add = std::ranges::all_of(*updates, [](const ir::Write& update) {
    return update.wcr && update.wcr->op() == ir::Op::Add && is_products(update.value) &&
           ir::is_float(ir::real_type(update.value.type()));
  });
  return best;
}

} // namespace weir::transforms
