#include "transforms/dft/scope.hpp"

#include "ir/shared_memory.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms::dft {

using namespace ir;

namespace {

constexpr std::int64_t most_stack_bytes = 64 << 10;
constexpr std::int64_t most_threads = 256;
constexpr std::int64_t cache_line_bytes = 64;
/// Keeps the two planes of a line's buffer, and its successor, out of each other's cache sets.
constexpr std::int64_t lines_between_planes = 5;

/// A constant where the extent has an evident maximum.
Expr capacity(const Span& span) {
  const auto most = evident_maximum(span.extent);
  return most ? Expr(*most) : span.extent;
}

double bytes_of(const Container& array) {
  double total = bytes(array.type);
  for (const Expr& extent : array.shape) {
    total *= static_cast<double>(extent.as_integer().value_or(INT64_MAX));
  }
  return total;
}

} // namespace

Expr Tiling::lane_of(const Expr& line) const {
  if (block == 0) {
    return line;
  }
  const std::int64_t half = block / 2;
  return simplify(floor_div(mod(line, lanes / 2), half) * block + mod(line, half) +
                  floor_div(line, lanes / 2) * half);
}

Tiling tiling_of(const Recipe& recipe, Type precision, bool is_interleaved) {
  const std::int64_t block = 16 / bytes(precision);
  const bool permutes = is_interleaved && !recipe.for_gpu && recipe.lanes > block;
  return {recipe.lanes, recipe.vectors, permutes ? block : 0};
}

Scope::Scope(Builder& builder, const Recipe& recipe, Type precision, std::vector<Span> pending,
             bool may_thread)
    : builder_(&builder), recipe_(&recipe), real_(precision), pending_(std::move(pending)),
      may_thread_(may_thread) {}

std::int64_t Scope::run_of(Type element) const {
  return recipe_->for_gpu ? 2 : std::max(recipe_->lanes / (is_complex(element) ? 2 : 1), 1);
}

std::int64_t Scope::point_bytes() const {
  return std::int64_t{bytes(complex())} * recipe_->lanes * recipe_->vectors;
}

Scope Scope::following(const Recipe& recipe) const {
  Scope same = *this;
  same.recipe_ = &recipe;
  return same;
}

/// Each loop gets a new name, since a pending one is opened many times.
Block Scope::around(const std::vector<Span>& spans, Block body, Placement placement) const {
  Substitution values;
  std::vector<Span> loops;
  for (const Span& span : spans) {
    values[span.index.name()] =
        span.extent == 1 ? 0 : loops.emplace_back(builder_->span("i", span.extent)).index;
  }
  body = substitute(body, values);
  for (const Span& loop : std::views::reverse(loops)) {
    body = builder_->map(loop, std::move(body), {placement});
  }
  return body;
}

Block Scope::open(bool threaded, const Body<>& body) const {
  if (recipe_->for_gpu) {
    return body(*this);
  }
  threaded = threaded && may_thread_;
  return around(pending_, body({*builder_, *recipe_, real_, {}, may_thread_ && !threaded}),
                threaded ? Placement::Parallel : Placement::Sequential);
}

Block Scope::tiles(const Expr& count, const Tiling& tiling, const Body<Lane>& body) const {
  const Expr vectors = simplify(ceil_div(count, tiling.lanes));
  const std::int64_t group = std::min(tiling.vectors, vectors.as_integer().value_or(INT64_MAX));
  const Span tile = builder_->span("tile", ceil_div(vectors, std::max<std::int64_t>(group, 1)));
  Scope inside(*builder_, *recipe_, real_, {}, false);
  inside.lane_ = builder_->span("lanes", tiling.lanes);

  Lane at{tile.index, inside.lane_->index, {}, {}};
  if (group > 1) {
    const bool is_whole = simplify(mod(vectors, group)) == 0;
    const Expr extent = is_whole ? group : minimum(vectors - tile.index * group, group);
    at.vector =
        tile.index * group + inside.pending_.emplace_back(builder_->span("v", extent)).index;
  }
  at.line = at.vector * tiling.lanes + simplify(tiling.line_of(at.lane));
  at.exists = simplify(mod(count, tiling.lanes)) == 0 ? boolean(true) : lt(at.line, count);

  std::vector<Span> loops = pending_;
  loops.push_back(tile);
  if (recipe_->for_gpu) {
    const Block blocks = builder_->map(tile, body(inside, at), {Placement::Block});
    return around(pending_, blocks, Placement::Block);
  }
  return around(loops, body(inside, at), may_thread_ ? Placement::Parallel : Placement::Sequential);
}

Block Scope::repeat(std::string_view hint, const Expr& count, bool is_adjacent,
                    const Body<Expr>& body) const {
  if (count == 1) {
    return body(*this, 0);
  }
  const Span span = builder_->span(hint, count);
  if (!recipe_->for_gpu) {
    return builder_->map(span, body(*this, span.index));
  }
  Scope inside = *this;
  inside.pending_.insert(is_adjacent ? inside.pending_.end() : inside.pending_.begin(), span);
  return body(inside, span.index);
}

/// One loop for all the spans, so that the threads are busy whatever their extents.
Block Scope::on_threads(const std::vector<Span>& spans, const Block& body) const {
  std::int64_t count = 1;
  for (const Span& span : spans) {
    count *= span.extent.as_integer().value();
  }
  const Span thread = builder_->span("thread", count);
  Substitution digits;
  std::int64_t weight = count;
  for (const Span& span : spans) {
    const bool is_first = weight == count;
    weight /= span.extent.as_integer().value();
    const Expr quotient = floor_div(thread.index, weight);
    digits[span.index.name()] = span.extent == 1 ? 0
                                : is_first       ? quotient
                                                 : mod(quotient, span.extent);
  }
  const auto threads = static_cast<int>(ceil_div(count, ceil_div(count, most_threads)));
  return builder_->map(thread, substitute(body, digits),
                       {.placement = Placement::Thread, .threads = threads});
}

Block Scope::innermost(const Source& in, const Sink& out,
                       const std::function<void(Statements&)>& write) const {
  Statements code(*builder_);
  write(code);
  if (recipe_->for_gpu) {
    const bool follows_lanes = (!in.is_scratch && in.run == 1) || (!out.is_scratch && out.run == 1);
    std::vector<Span> spans = pending_;
    spans.insert(follows_lanes ? spans.end() : spans.begin(), *lane_);
    return on_threads(spans, code.block());
  }
  const auto width = static_cast<int>(lane_->extent.as_integer().value());
  const Span lane = builder_->span("lane", width);
  const Block body = substitute(code.block(), {{lane_->index.name(), width == 1 ? 0 : lane.index}});
  return around(pending_,
                width == 1 ? body : builder_->map(lane, body, {Placement::Sequential, width}),
                Placement::Sequential);
}

Formula Scope::declare(Block& block, Container array, std::vector<Span> before,
                       std::vector<Span> after) const {
  Indices shape;
  std::ranges::transform(before, std::back_inserter(shape), capacity);
  std::ranges::copy(array.shape, std::back_inserter(shape));
  std::ranges::transform(after, std::back_inserter(shape), capacity);
  array.shape = shape;
  if (!recipe_->for_gpu) {
    array.storage = bytes_of(array) <= most_stack_bytes ? Storage::Stack : Storage::Heap;
  } else if (in_tile() && bytes_of(array) <= Gpu::shared_bytes) {
    array.storage = Storage::Shared;
  }
  block.locals.push_back(array);
  return [array, before = std::move(before), after = std::move(after)](const Indices& own) {
    Indices indices;
    std::ranges::transform(before, std::back_inserter(indices), &Span::index);
    std::ranges::copy(own, std::back_inserter(indices));
    std::ranges::transform(after, std::back_inserter(indices), &Span::index);
    return element(array, std::move(indices));
  };
}

Formula Scope::array(Block& block, std::string_view hint, Type type, const Indices& shape,
                     const Layout& layout) const {
  Container made = builder_->container(hint, type, shape);
  made.layout = is_complex(type) && !recipe_->for_gpu ? layout : Layout{};
  return declare(block, std::move(made), pending_, {});
}

Read Scope::buffer(Block& block, std::string_view hint, Type type, std::int64_t count) const {
  Formula place;
  if (!in_tile()) {
    const std::int64_t cache_line = cache_line_bytes / bytes(real_);
    const std::int64_t pad =
        round_up(count, cache_line) - count + lines_between_planes * cache_line;
    place = array(block, hint, type, {count}, {.complex = ComplexLayout::Planar, .pad = pad});
  } else if (recipe_->for_gpu) {
    std::vector<Span> spans = pending_;
    spans.insert(spans.begin(), *lane_);
    // With an odd length, the lines start in different banks.
    place = declare(block, builder_->container(hint, type, {count | 1}), spans, {});
  } else {
    std::vector<Span> spans = pending_;
    spans.push_back(*lane_);
    Container made = builder_->container(hint, type, {count});
    made.layout.complex = is_complex(type) ? ComplexLayout::Blocked : ComplexLayout::Interleaved;
    place = declare(block, std::move(made), {}, spans);
  }
  return [place](const Expr& j) { return place({j}); };
}

} // namespace weir::transforms::dft
