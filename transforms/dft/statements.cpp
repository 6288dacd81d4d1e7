#include "transforms/dft/statements.hpp"

#include "ir/traverse.hpp"

#include <utility>

namespace weir::transforms::dft {

using namespace ir;

Source Source::slice(const Expr& first, const Expr& stride) const {
  return {[=, whole = at](const Expr& j) { return whole(first + j * stride); }, guard, run,
          is_scratch};
}

Sink Sink::slice(const Expr& first, const Expr& stride) const {
  return {[=, whole = put](const Expr& k, const Expr& z) { return whole(first + k * stride, z); },
          run, is_scratch};
}

Sink Sink::guarded(const Expr& guard) const {
  const auto put_if = [=, always = put](const Expr& k, const Expr& z) {
    std::vector<Store> stores = always(k, z);
    for (Store& store : stores) {
      store.guard = both(guard, store.guard);
    }
    return stores;
  };
  return {put_if, run, is_scratch};
}

Sink Sink::after(std::function<Expr(const Expr&, const Expr&)> change) const {
  return {[change = std::move(change), plain = put](const Expr& k, const Expr& z) {
            return plain(k, change(k, z));
          },
          run, is_scratch, home};
}

Source source_of(Read place) {
  return {.at = std::move(place), .is_scratch = true};
}

Sink sink_of(const Read& place) {
  const Put put = [place](const Expr& k, const Expr& z) { return Store{{Write{place(k), z}}}; };
  return {sink_of(put).put, 1, true, Home{place, put}};
}

Sink sink_of(const Put& put) {
  return {[put](const Expr& k, const Expr& z) { return std::vector{put(k, z)}; }};
}

Expr Statements::declare(Type type) {
  return element(block_.locals.emplace_back(builder_->container("v", type)), {});
}

Expr Statements::variable(const Expr& value) {
  const Expr made = declare(value.type());
  emit({{made, builder_->settle(value)}}, boolean(true));
  return made;
}

Expr Statements::keep(const Expr& value) {
  return value.operands().empty() ? value : variable(value);
}

std::vector<Expr> Statements::load(std::vector<Expr> values, const Expr& guard) {
  std::vector<Write> zeros;
  std::vector<Write> reads;
  for (Expr& value : values) {
    value = builder_->settle(value);
    if (value.op() != Op::Constant) {
      reads.push_back({declare(value.type()), value});
      value = reads.back().target;
      zeros.push_back({value, constant(0, value.type())});
    }
  }
  const Expr condition = builder_->settle(guard);
  if (condition != boolean(true)) {
    emit(std::move(zeros), boolean(true));
  }
  emit(std::move(reads), condition);
  return values;
}

void Statements::store(const std::vector<Store>& stores) {
  std::vector<Write> writes;
  Expr guard = boolean(true);
  for (const Store& store : stores) {
    const Expr own_guard = builder_->settle(store.guard);
    if (own_guard == boolean(false)) {
      continue;
    }
    if (own_guard != guard) {
      emit(std::exchange(writes, {}), std::exchange(guard, own_guard));
    }
    for (const Write& write : store.writes) {
      writes.push_back({builder_->settle(write.target), builder_->settle(write.value), write.wcr});
    }
  }
  emit(std::move(writes), guard);
}

void Statements::add(const Block& block) {
  append(block_, block);
}

void Statements::emit(std::vector<Write> writes, const Expr& guard) {
  if (writes.empty() || guard == boolean(false)) {
    return;
  }
  const Node tasklet = builder_->node(Tasklet{std::move(writes)});
  block_.nodes.push_back(guard == boolean(true) ? tasklet : builder_->node(If{guard, {{tasklet}}}));
}

} // namespace weir::transforms::dft
