#include "codegen/loop/writes.hpp"

#include "codegen/loop/pairs.hpp"
#include "codegen/loop/rows.hpp"
#include "codegen/passes/marks.hpp"
#include "codegen/passes/split_complex.hpp"

#include <algorithm>

namespace weir::codegen::loop {

using ir::Expr;
using ir::Op;

namespace {

bool reads_its_targets(const std::vector<ir::Write>& writes) {
  return std::ranges::any_of(writes, [&](const ir::Write& write) {
    return write.wcr || std::ranges::any_of(writes, [&](const ir::Write& other) {
             return mentions(other.value, write.target.name());
           });
  });
}

class Writer {
public:
  Writer(Scope& scope, const Lanes& lanes, Body& out)
      : scope_(&scope), lanes_(&lanes), values_(scope, lanes), out_(&out) {}

  void write(const ir::Tasklet& tasklet) {
    const std::vector<ir::Write> writes = without_shuffles(tasklet.writes);
    values_ = with_rows_loaded(values_, values_of(writes), *out_);
    const bool must_keep = writes.size() > 1 && (lanes_->count > 1 || reads_its_targets(writes));
    const bool changes_scalars = std::ranges::any_of(
        writes, [](const ir::Write& write) { return write.target.operands().empty(); });
    std::vector<Value> results;
    for (const ir::Write& write : writes) {
      Value result = value_of(write);
      const bool may_change = changes_scalars && !is_element(write.value);
      const bool is_kept = ir::is_complex(write.value.type()) ||
                           (result.kind == Value::Kind::Variable && !may_change);
      results.push_back(must_keep && !is_kept ? keep(std::move(result)) : std::move(result));
    }
    std::vector<Store> stores;
    for (std::size_t i = 0; i < writes.size(); ++i) {
      const ir::Write& write = writes[i];
      if (write.target.name() == prefetch_sink) {
        out_->push_back({Prefetch{std::move(results[i])}});
      } else if (write.wcr) {
        update(write, *write.wcr, std::move(results[i]));
      } else if (!takes_a_vector(write.target)) {
        out_->push_back({Assign{values_.scalar(write.target), std::move(results[i])}});
      } else if (write.target.operands().empty()) {
        out_->push_back(values_.assign(write.target, std::move(results[i])));
      } else {
        stores.push_back({write.target, std::move(results[i])});
      }
    }
    store_vectors(values_, std::move(stores), *out_);
  }

  void exchange(ir::Atomic atomic) {
    const auto computed = [&](const Expr& operand) {
      return operand.op() == Op::Constant ? operand : name_for(values_.scalar(operand));
    };
    atomic.value = computed(atomic.value);
    if (atomic.expected) {
      atomic.expected = computed(*atomic.expected);
    }
    const Expr old = old_value(atomic.place.type());
    out_->push_back({Atomic{values_.scalar(atomic.place), values_.scalar(old).name,
                            values_.scalar(atomic.result(old)), values_.scalar(atomic.old)}});
  }

private:
  /// Under a mask, any one lane may be the one to store an element that all of them name.
  bool takes_a_vector(const Expr& target) const { return lanes_->active || values_.varies(target); }

  std::vector<ir::Write> without_shuffles(std::vector<ir::Write> writes) const {
    for (std::size_t i = 0; !lanes_->active && i + 1 < writes.size(); ++i) {
      if (is_pair(writes[i].target, writes[i + 1].target, lanes_->varying)) {
        keep_paired(writes[i], writes[i + 1]);
      }
    }
    return writes;
  }

  /// Where both elements of each pair get the same treatment, as in a complex sum, there is no need
  /// to part them: the two writes become one for each half of the pairs.
  void keep_paired(ir::Write& even, ir::Write& odd) const {
    const Expr lane = ir::symbol(lanes_->varying.index());
    bool reads_pairs = true;
    const auto shifted = [&](const Expr& expr, const Expr& shift) {
      const std::function<Expr(const Expr&)> move = [&](const Expr& part) {
        if (!values_.varies(part)) {
          return part;
        }
        if (is_element(part) && values_.stride(part) == 2) {
          return part.with_operands({simplify(part[0] + shift)});
        }
        reads_pairs = reads_pairs && (part.op() == Op::Cast || is_ufunc(part.op()));
        std::vector<Expr> operands = part.operands();
        std::ranges::transform(operands, operands.begin(), move);
        return part.with_operands(std::move(operands));
      };
      return move(expr);
    };
    if (shifted(even.value, 1) != simplify(odd.value) || !reads_pairs) {
      return;
    }
    const auto half = [&](const Expr& shift) {
      return ir::Write{shifted(even.target, shift), shifted(even.value, shift)};
    };
    odd = half(lanes_->count - lane);
    even = half(-lane);
  }

  /// A complex number travels as a pack of its two parts. They are kept apart, since a GPU has no
  /// vector variables.
  Value value_of(const ir::Write& write) {
    if (ir::is_complex(write.value.type())) {
      const Parts parts = parts_of(write.value);
      return {Value::Kind::Pack,
              {parts.re.type(), 2},
              {keep(values_.scalar(parts.re)), keep(values_.scalar(parts.im))}};
    }
    if (!takes_a_vector(write.target)) {
      return values_.scalar(write.value);
    }
    return write.target.operands().empty() ? values_.for_variable(write.value)
                                           : values_.for_array(write.value);
  }

  static Parts parts_of(const Expr& number) {
    return {apply(Op::Real, {number}), apply(Op::Imag, {number})};
  }

  Value keep(Value value) { return values_.copied(std::move(value), *out_); }

  /// A symbol for a variable that holds the value.
  Expr name_for(Value value) {
    const std::string name = scope_->fresh("v");
    const std::string key = "." + name; // unlike any name in the graph
    const ir::Type type = value.type.element;
    out_->push_back({Declare{name, std::move(value), true}});
    scope_->bind(key, {{name, type}});
    return ir::symbol(key, type);
  }

  /// A symbol for the `old` of a new Atomic.
  Expr old_value(ir::Type type) {
    const std::string old = scope_->fresh("old");
    scope_->bind("." + old, {{old, type}});
    return ir::symbol("." + old, type);
  }

  void update(const ir::Write& write, const ir::Wcr& wcr, Value value) {
    if (ir::is_complex(write.target.type())) {
      update_under_lock(parts_of(write.target), wcr, value);
      return;
    }
    const Expr operand = name_for(std::move(value));
    const Expr old = old_value(operand.type());
    const Expr combined = wcr.combine(old, operand);
    ComplexSplitter splitter([](const Expr& leaf, int) { return leaf; }, std::identity{});
    out_->push_back({Atomic{values_.scalar(write.target), values_.scalar(old).name,
                            values_.scalar(splitter.real(combined))}});
  }

  void update_under_lock(const Parts& target, const ir::Wcr& wcr, const Value& value) {
    Locked locked{values_.scalar(target.re), {}};
    Writer inner(*scope_, *lanes_, locked.body);
    const Expr operand =
        apply(Op::Complex, {inner.name_for(value.operands[0]), inner.name_for(value.operands[1])});
    ComplexSplitter splitter(
        [](const Expr& leaf, int) { return leaf; },
        [&](const Expr& part) { return inner.name_for(values_.scalar(part)); });
    const Parts result =
        splitter.parts(wcr.combine(apply(Op::Complex, {target.re, target.im}), operand));
    inner.write({{{target.re, result.re}, {target.im, result.im}}});
    out_->push_back({std::move(locked)});
  }

  Scope* scope_;
  const Lanes* lanes_;
  Values values_;
  Body* out_;
};

} // namespace

std::vector<Expr> values_of(std::span<const ir::Write> writes) {
  std::vector<Expr> values;
  std::ranges::transform(writes, std::back_inserter(values), &ir::Write::value);
  return values;
}

void translate_tasklet(const ir::Tasklet& tasklet, Scope& scope, const Lanes& lanes, Body& out) {
  Writer(scope, lanes, out).write(tasklet);
}

void translate_atomic(const ir::Atomic& atomic, Scope& scope, const Lanes& lanes, Body& out) {
  Writer(scope, lanes, out).exchange(atomic);
}

} // namespace weir::codegen::loop
