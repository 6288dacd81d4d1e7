#include "driver/inputs.hpp"

#include "driver/binding.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/traverse.hpp"
#include "transforms/loops/exposed.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weir::driver {
namespace {

/// A product, for one, would stay zero whatever was put into it.
bool can_start_from_zero(ir::Op op) {
  return op == ir::Op::Add || op == ir::Op::Min || op == ir::Op::Max || op == ir::Op::BitOr ||
         op == ir::Op::BitXor;
}

/// Whether `value` is `target` with something added to it.
bool accumulates(const ir::Expr& value, const ir::Expr& target) {
  const auto step = [&](std::size_t kept, std::size_t added) {
    return !mentions(value[added], target.name()) && accumulates(value[kept], target);
  };
  if (value.op() == ir::Op::Cast) {
    return accumulates(value[0], target);
  }
  if (value.op() == ir::Op::Select) { // a first pass may store where later ones add
    const auto stores_or_adds = [&](const ir::Expr& branch) {
      return !mentions(branch, target.name()) || accumulates(branch, target);
    };
    return !mentions(value[0], target.name()) && stores_or_adds(value[1]) &&
           stores_or_adds(value[2]);
  }
  if (value.op() == ir::Op::Sub) {
    return step(0, 1);
  }
  return can_start_from_zero(value.op()) ? step(0, 1) || step(1, 0) : value == target;
}

bool needs_contents(const ir::Access& access) {
  if (access.write != nullptr && access.write->wcr) {
    return !can_start_from_zero(access.write->wcr->op().value_or(ir::Op::Mul));
  }
  const auto* tasklet = access.node.as<ir::Tasklet>();
  return tasklet == nullptr || std::ranges::none_of(tasklet->writes, [&](const ir::Write& write) {
           return write.target == access.memlet && accumulates(write.value, write.target);
         });
}

/// The smallest extent that an index is checked against as the program runs.
std::optional<std::int64_t> index_bound(const ir::Program& program,
                                        const ir::Environment& symbols) {
  std::optional<std::int64_t> bound;
  const auto note = [&](const ir::Expr& expr) {
    if (expr.op() == ir::Op::Checked && expr[1].is_pure() && !unknown_symbol(expr[1], symbols)) {
      const std::int64_t extent = std::max<std::int64_t>(evaluate(expr[1], symbols).integer(), 1);
      bound = std::min(bound.value_or(extent), extent);
    }
  };
  for_each(program.body, [&](const ir::Node& node) {
    for (const ir::Expr& expr : expressions(node)) {
      for_each(expr, note);
    }
  });
  return bound;
}

/// One more than the largest value of an integer type, as far as an int64 can say it.
std::int64_t capacity(ir::Type type) {
  if (type == ir::Type::Bool) {
    return 2;
  }
  return std::int64_t{1} << std::min(8 * ir::bytes(type) - (is_signed(type) ? 1 : 0), 62);
}

} // namespace

bool is_input(const ir::Program& program, const std::string& parameter) {
  return std::ranges::any_of(
      transforms::exposed_reads(ir::Context(program), program.body.nodes, parameter),
      needs_contents);
}

bool is_overwritten(const ir::Program& program, const ir::Container& parameter) {
  const ir::Context context(program);
  std::vector<ir::Access> stores = ir::accesses(context, program.body.nodes, parameter.name);
  std::erase_if(stores,
                [](const ir::Access& access) { return access.kind != ir::Access::Kind::Store; });
  // The proof grows quickly with the stores, and a codelet has dozens.
  constexpr std::size_t most_stores = 8;
  if (stores.empty() || stores.size() > most_stores ||
      transforms::reads_first(context, program.body, parameter.name)) {
    return false;
  }
  const auto spans = [&](const ir::Interval& stored, const ir::Expr& extent) {
    return prove(context, both(le(stored.begin, 0), le(extent, stored.end)));
  };
  const ir::Footprint stored = footprint(context, stores);
  return stored.exact && std::ranges::equal(stored.box, parameter.shape, spans);
}

RandomInputs::RandomInputs(const ir::Program& program, const ir::Environment& symbols,
                           std::uint64_t seed)
    : index_bound_(index_bound(program, symbols)), generator_(seed) {}

void RandomInputs::fill(ir::Array& array) {
  if (real_type(array.type) == ir::Type::Float32) {
    fill_floats<float>(array);
  } else if (real_type(array.type) == ir::Type::Float64) {
    fill_floats<double>(array);
  } else {
    fill_integers(array);
  }
}

template <class Float>
void RandomInputs::fill_floats(ir::Array& array) {
  std::uniform_real_distribution<Float> distribution(Float{1} / 1024, 1);
  for (std::size_t offset = 0; offset < array.data.size(); offset += sizeof(Float)) {
    const Float value = distribution(generator_);
    std::memcpy(&array.data[offset], &value, sizeof value);
  }
}

void RandomInputs::fill_integers(ir::Array& array) {
  constexpr std::int64_t small = 10;
  const std::int64_t bound = std::min(index_bound_.value_or(small), capacity(array.type));
  std::vector<std::int64_t> values(static_cast<std::size_t>(array.size()));
  if (index_bound_ && array.size() <= bound) {
    std::iota(values.begin(), values.end(), 0);
    std::ranges::shuffle(values, generator_);
  } else {
    std::uniform_int_distribution<std::int64_t> distribution(0, bound - 1);
    std::ranges::generate(values, [&] { return distribution(generator_); });
  }
  for (std::int64_t i = 0; i < array.size(); ++i) {
    array.set(i, ir::Scalar::of_integer(values[static_cast<std::size_t>(i)]));
  }
}

} // namespace weir::driver
