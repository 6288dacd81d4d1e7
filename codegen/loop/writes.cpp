#include "codegen/loop/writes.hpp"

#include "codegen/passes/prefetch.hpp"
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
    const bool must_keep = writes.size() > 1 && (lanes_->count > 1 || reads_its_targets(writes));
    std::vector<Value> results;
    for (const ir::Write& write : writes) {
      Value result = value_of(write);
      const bool is_kept = ir::is_complex(write.value.type());
      results.push_back(must_keep && !is_kept ? keep(std::move(result)) : std::move(result));
    }
    for (std::size_t i = 0; i < writes.size(); ++i) {
      const ir::Write& write = writes[i];
      if (write.target.name() == prefetch_sink) {
        out_->push_back({Prefetch{std::move(results[i])}});
      } else if (write.wcr) {
        update(write, *write.wcr, std::move(results[i]));
      } else if (i + 1 < writes.size() && is_pair(write.target, writes[i + 1].target)) {
        store_pair(write.target, results[i], results[i + 1]);
        ++i;
      } else {
        store(write.target, std::move(results[i]));
      }
    }
  }

private:
  /// Where both elements of each pair get the same treatment, as in a complex sum, there is no need
  /// to part them: the two writes become one for each half of the pairs.
  std::vector<ir::Write> without_shuffles(const std::vector<ir::Write>& writes) const {
    if (writes.size() != 2 || writes[0].wcr || !is_pair(writes[0].target, writes[1].target)) {
      return writes;
    }
    const Expr lane = ir::symbol(lanes_->varying.front());
    bool reads_pairs = true;
    const auto shifted = [&](const Expr& expr, const Expr& shift) {
      const std::function<Expr(const Expr&)> move = [&](const Expr& part) {
        if (!values_.varies(part)) {
          return part;
        }
        if (part.op() == Op::Memlet && !part.operands().empty() &&
            values_.spread(part) == Spread::Paired && !Values::is_odd(part)) {
          return part.with_operands({simplify(part[0] + shift)});
        }
        reads_pairs = reads_pairs && part.op() >= Op::Cast;
        std::vector<Expr> operands = part.operands();
        std::ranges::transform(operands, operands.begin(), move);
        return part.with_operands(std::move(operands));
      };
      return move(expr);
    };
    const ir::Write& even = writes[0];
    if (shifted(even.value, 1) != simplify(writes[1].value) || !reads_pairs ||
        Values::is_odd(even.target)) {
      return writes;
    }
    const auto half = [&](const Expr& shift) {
      return ir::Write{shifted(even.target, shift), shifted(even.value, shift)};
    };
    return {half(-lane), half(lanes_->count - lane)};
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
    if (!values_.varies(write.target)) {
      return values_.scalar(write.value);
    }
    return write.target.operands().empty() ? values_.for_variable(write.value)
                                           : values_.for_array(write.value);
  }

  static Parts parts_of(const Expr& number) {
    return {apply(Op::Real, {number}), apply(Op::Imag, {number})};
  }

  Value keep(Value value) {
    const Value& inner = value.kind == Value::Kind::Broadcast ? value.operands[0] : value;
    if (inner.kind == Value::Kind::Constant) {
      return value;
    }
    Value kept = variable(scope_->fresh("v"), value.type);
    out_->push_back({Declare{kept.name, std::move(value), true}});
    return kept;
  }

  void assign(Value place, Value value) {
    constexpr int narrowest_stream = 16;
    const bool can_stream =
        place.kind == Value::Kind::Load && place.type.bytes() >= narrowest_stream;
    out_->push_back(
        {Assign{std::move(place), std::move(value), can_stream ? lanes_->streams : std::nullopt}});
  }

  void store(const Expr& target, Value value) {
    if (!values_.varies(target)) {
      assign(values_.scalar(target), std::move(value));
    } else if (target.operands().empty()) {
      assign(values_.vector(target), std::move(value));
    } else if (values_.spread(target) == Spread::Adjacent) {
      assign(values_.adjacent(target), std::move(value));
    } else if (values_.spread(target) == Spread::Reversed) {
      assign(values_.adjacent(target, 1 - lanes_->count), values_.reversed(keep(std::move(value))));
    } else {
      const Value kept = keep(std::move(value));
      for (int lane = 0; lane < lanes_->count; ++lane) {
        assign(values_.scalar(target, lane), lane_of(kept, lane));
      }
    }
  }

  bool is_pair(const Expr& first, const Expr& second) const {
    return first.name() == second.name() && !first.operands().empty() && values_.varies(first) &&
           values_.spread(first) == Spread::Paired &&
           linear(second[0] - first[0] - 1).terms.empty() &&
           linear(second[0] - first[0] - 1).offset == 0;
  }

  void store_pair(const Expr& first, const Value& even, const Value& odd) {
    const int count = lanes_->count;
    for (const int start : {0, count}) {
      std::vector<int> picks;
      for (int element = start; element < start + count; ++element) {
        picks.push_back(element / 2 + element % 2 * count);
      }
      assign(values_.adjacent(first, start), shuffle(even, odd, std::move(picks)));
    }
  }

  /// A symbol for a variable that holds the value.
  Expr name_for(Value value) {
    const std::string name = scope_->fresh("v");
    const std::string key = "." + name; // unlike any name in the graph
    const ir::Type type = value.type.element;
    out_->push_back({Declare{name, std::move(value), true}});
    scope_->bind(key, {{name, type}});
    return ir::symbol(key, type);
  }

  void update(const ir::Write& write, const ir::Wcr& wcr, Value value) {
    if (ir::is_complex(write.target.type())) {
      update_under_lock(parts_of(write.target), wcr, value);
      return;
    }
    const Expr operand = name_for(std::move(value));
    const std::string old = scope_->fresh("old");
    scope_->bind("." + old, {{old, operand.type()}});
    const Expr combined = wcr.combine(ir::symbol("." + old, operand.type()), operand);
    ComplexSplitter splitter([](const Expr& leaf, int) { return leaf; }, std::identity{});
    out_->push_back(
        {Atomic{values_.scalar(write.target), old, values_.scalar(splitter.real(combined))}});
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

void translate_tasklet(const ir::Tasklet& tasklet, Scope& scope, const Lanes& lanes, Body& out) {
  Writer(scope, lanes, out).write(tasklet);
}

} // namespace weir::codegen::loop
