#include "codegen/gpu/histograms.hpp"

#include "codegen/gpu/grid.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/gpu/storage.hpp"
#include "ir/from_data.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// The symbols that each thread takes from data of its own.
std::vector<std::string> data_of_threads(const Block& tile) {
  std::vector<std::string> names;
  for_each(tile, [&](const Node& node) {
    if (is_thread_nest(node)) {
      std::ranges::copy(names_from_data({{node}}), std::back_inserter(names));
    }
  });
  return names;
}

bool is_scattered(const Write& write, std::span<const std::string> data) {
  return is_contended(write) &&
         (!has_pure_indices(write.target) || mentions_any(write.target, data));
}

/// The arrays that have a scattered update, and no use but updates by one operation.
std::map<std::string, Op> only_updated(const Block& tile) {
  std::map<std::string, int> other_uses;
  for_each_memlet(tile, [&](const Expr& memlet) { ++other_uses[memlet.name()]; });
  for_each_local(tile, [&](const Container& local) { ++other_uses[local.name]; });
  const std::vector<std::string> data = data_of_threads(tile);
  std::map<std::string, Op> found;
  for_each_write(tile, [&](const Write& write) {
    const std::optional<Op> op = write.wcr ? write.wcr->op() : std::nullopt;
    // Any other update of a complex number takes a lock in global memory.
    if (op && is_scattered(write, data) && (op == Op::Add || !is_complex(write.value.type()))) {
      found.emplace(write.target.name(), *op);
    }
  });
  for_each_write(tile, [&](const Write& write) {
    const auto known = found.find(write.target.name());
    if (known != found.end() && write.wcr && write.wcr->op() == known->second) {
      --other_uses[known->first];
    }
  });
  std::erase_if(found, [&](const auto& entry) { return other_uses[entry.first] != 0; });
  return found;
}

/// The most that a run of the block adds to an array of integers, if it only counts.
double most_added(const Block& block, const std::string& array) {
  return most_in_a_run(block, [&](const Node& node) {
    double sum = 0;
    for_each_write({{node}}, [&](const Write& write) {
      const std::int64_t term =
          write.target.name() == array ? write.value.as_integer().value_or(-1) : 0;
      sum += term < 0 ? unbounded : static_cast<double>(term);
    });
    return sum;
  });
}

} // namespace

std::vector<Histogram> Histogram::find(const Block& tile, const Context& context, Names& names) {
  const std::map<std::string, Op> arrays = only_updated(tile);
  std::vector<Histogram> found;
  for (const auto& [name, op] : arrays) {
    Histogram histogram;
    const Container& array = histogram.array_ = context.container(name);
    histogram.op_ = op;
    histogram.bins_ = 1;
    for (const Expr& extent : array.shape) {
      histogram.bins_ = simplify(histogram.bins_ * extent);
    }
    // Shared memory has no instruction for a sum of 64 bits.
    const bool is_wide_sum = op == Op::Add && is_integer(array.type) && bytes(array.type) == 8;
    const double most_tiles = is_wide_sum ? UINT32_MAX / std::max(most_added(tile, name), 1.0) : 0;
    const Type type = most_tiles >= 1 ? Type::UInt32 : array.type;
    if (most_tiles >= 1) {
      histogram.most_tiles_ = static_cast<std::int64_t>(most_tiles);
    }
    const std::int64_t room = spare_shared_bytes / std::ssize(arrays) / bytes(type);
    const std::int64_t bins = histogram.bins_.as_integer().value_or(room);
    if (0 < bins && bins <= room) {
      histogram.copy_ = {names.fresh(name + "_own"), type, {bins}, Storage::Shared};
      found.push_back(std::move(histogram));
    }
  }
  return found;
}

Wcr Histogram::own_wcr() const {
  return {Wcr::of(op_, copy_.type).function, true};
}

Expr Histogram::own_identity() const {
  return own_wcr().identity().value_or(0);
}

Block Histogram::redirect(const Block& block) const {
  const std::vector<std::string> data = data_of_threads(block);
  return rewrite_writes(block, [&](Write& write) {
    if (write.target.name() != array_.name || !is_scattered(write, data)) {
      return;
    }
    Expr bin = write.target[0];
    for (std::size_t axis = 1; axis < array_.shape.size(); ++axis) {
      bin = bin * array_.shape[axis] + write.target[axis];
    }
    write = {memlet(copy_.name, copy_.type, {bin}), cast(copy_.type, write.value), own_wcr()};
  });
}

Block Histogram::for_own_bins(const Expr& bin, const Expr& thread, int threads,
                              Node::Kind node) const {
  Loop loop = counted_loop(bin.name(), bins_, block_of(std::move(node), array_.location));
  loop.begin = thread;
  loop.step = threads;
  return block_of(std::move(loop), array_.location);
}

Block Histogram::clear(const Expr& thread, int threads, Names& names) const {
  const Expr bin = symbol(names.fresh("bin"));
  return for_own_bins(bin, thread, threads,
                      assignment(memlet(copy_.name, copy_.type, {bin}), own_identity()));
}

Block Histogram::merge(const Expr& thread, int threads, Names& names) const {
  const Expr bin = symbol(names.fresh("bin"));
  std::vector<Expr> indices(array_.shape.size(), bin);
  for (std::size_t axis = indices.size() - 1; axis > 0; --axis) {
    indices[axis - 1] = floor_div(indices[axis], array_.shape[axis]);
    indices[axis] = mod(indices[axis], array_.shape[axis]);
  }
  const Expr own = memlet(copy_.name, copy_.type, {bin});
  const Write update{memlet(array_.name, array_.type, indices), cast(array_.type, own),
                     Wcr{Wcr::of(op_, array_.type).function, true}};
  return for_own_bins(bin, thread, threads,
                      If{ne(own, own_identity()), block_of(Tasklet{{update}}, array_.location)});
}

} // namespace weir::codegen::gpu
