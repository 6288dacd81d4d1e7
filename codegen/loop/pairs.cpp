#include "codegen/loop/pairs.hpp"

#include "codegen/passes/support.hpp"

#include <algorithm>

namespace weir::codegen::loop {

using namespace ir;

namespace {

constexpr std::size_t largest_value = 256;

/// The writes of the block's last tasklet, with the scalars that the others assign spelled out.
/// Nothing if the block does any more than that.
std::vector<Write> last_writes(const Block& block) {
  std::map<Expr, Expr> scalars;
  const auto spelled_out = [&](const Expr& part) {
    const auto found = part.operands().empty() ? scalars.find(part) : scalars.end();
    return found == scalars.end() ? part : found->second;
  };
  std::vector<Write> writes;
  for (const Node& node : block.nodes) {
    for (const Write& earlier : writes) {
      if (is_element(earlier.target) ||
          std::ranges::count(block.locals, earlier.target.name(), &Container::name) == 0) {
        return {};
      }
      scalars.insert_or_assign(earlier.target, earlier.value);
    }
    if (node.as<Tasklet>() == nullptr) {
      return {};
    }
    writes = node.as<Tasklet>()->writes;
    for (Write& write : writes) {
      write.value = rewrite(write.value, spelled_out);
      if (write.wcr || write.value.size() > largest_value) {
        return {};
      }
    }
  }
  return writes;
}

bool is_sum(const Expr& expr) {
  return expr.op() == Op::Add || expr.op() == Op::Sub;
}

/// Makes one expression of two, for the even lanes and the odd ones.
class Merger {
public:
  explicit Merger(const Loop& loop)
      : varying_(loop), lane_(symbol(loop.index)), inner_(declared_names(loop.body)) {}

  std::optional<Expr> merged(const Expr& even, const Expr& odd) const {
    if (mentions_any(even, inner_) || mentions_any(odd, inner_)) {
      return std::nullopt;
    }
    if (!varying_.in(even) && even == odd) {
      return even;
    }
    if (is_element(even) && is_element(odd)) {
      return element(even, odd);
    }
    if (const bool negates_even = even.op() == Op::Neg; negates_even != (odd.op() == Op::Neg)) {
      const auto plain = negates_even ? merged(even[0], odd) : merged(even, odd[0]);
      return plain ? std::optional(with_sign(*plain, negates_even)) : std::nullopt;
    }
    if (is_sum(even) && is_sum(odd) && even.op() != odd.op()) {
      return opposed_sum(even, odd);
    }
    if (even.op() != odd.op() || !is_polynomial(even.op())) {
      return std::nullopt;
    }
    std::vector<Expr> operands;
    for (std::size_t i = 0; i < even.operands().size(); ++i) {
      const std::optional<Expr> operand = merged(even[i], odd[i]);
      if (!operand) {
        return std::nullopt;
      }
      operands.push_back(*operand);
    }
    return even.with_operands(std::move(operands));
  }

  bool is_fixed_pair(const Expr& first, const Expr& second) const {
    return is_pair(first, second, varying_) && first[0].is_pure();
  }

private:
  /// 1 in the even lanes, and -1 in the odd ones.
  Expr alternation() const { return 1 - 2 * mod(lane_, 2); }

  /// Negated in the even lanes, or else in the odd ones.
  Expr with_sign(const Expr& value, bool negates_even) const {
    return cast(value.type(), negates_even ? -alternation() : alternation()) * value;
  }

  std::optional<Expr> element(const Expr& even, const Expr& odd) const {
    if (is_fixed_pair(even, odd)) {
      return even.with_operands({simplify(even[0] - lane_)});
    }
    if (is_fixed_pair(odd, even)) {
      return odd.with_operands({simplify(odd[0] - lane_ + alternation())});
    }
    return std::nullopt;
  }

  /// The sign goes to the factor that varies, which the rows of a register tile have in common.
  std::optional<Expr> opposed_sum(const Expr& even, const Expr& odd) const {
    const std::optional<Expr> rest = merged(even[0], odd[0]);
    const std::optional<Expr> term = merged(even[1], odd[1]);
    if (!rest || !term || term->op() != Op::Mul) {
      return std::nullopt;
    }
    return *rest + (*term)[0] * with_sign((*term)[1], even.op() == Op::Sub);
  }

  Varying varying_;
  Expr lane_;
  std::vector<std::string> inner_;
};

} // namespace

bool is_pair(const Expr& first, const Expr& second, const Varying& varying) {
  return is_element(first) && is_element(second) && first.name() == second.name() &&
         varying.stride(first[0]) == 2 && simplify(second[0] - first[0]) == 1;
}

std::optional<Loop> with_pairs_in_lanes(const Loop& loop, int vector_bytes) {
  const int width = 2 * loop.schedule.width;
  const std::vector<Write> writes = last_writes(loop.body);
  if (writes.size() != 2 || !is_float(writes[0].target.type()) ||
      width * bytes(writes[0].target.type()) > vector_bytes) {
    return std::nullopt;
  }
  const Merger merger(loop);
  const std::optional<Expr> target = merger.merged(writes[0].target, writes[1].target);
  const std::optional<Expr> value = merger.merged(writes[0].value, writes[1].value);
  if (!merger.is_fixed_pair(writes[0].target, writes[1].target) || !target || !value) {
    return std::nullopt;
  }
  Loop wide = counted_loop(
      loop.index, width, block_of(assignment(*target, *value), loop.body.nodes.back().location()));
  wide.schedule.width = width;
  return wide;
}

} // namespace weir::codegen::loop
