#include "codegen/passes/look_ahead.hpp"

#include "codegen/passes/prefetch.hpp"
#include "ir/analysis/partition.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weir::codegen {

using namespace ir;

namespace {

constexpr std::int64_t line_bytes = 64;
constexpr std::size_t fewest_lines = 4;
/// How far ahead to be: enough to cover memory's latency, and too little to be evicted again.
constexpr std::int64_t least_ahead_bytes = 8 << 10;
constexpr std::int64_t most_ahead_bytes = 64 << 10;

class Scout {
public:
  Scout(const Program& program, const Machine& machine) : program_(&program), machine_(&machine) {}

  std::vector<Node> operator()(const Node& node, const Context& context) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      return {rewrite_children(node, context, std::ref(*this))};
    }
    if (loop->schedule.width == 1) {
      around_.push_back(loop);
      const Node rewritten = rewrite_children(node, context, std::ref(*this));
      around_.pop_back();
      return {rewritten};
    }
    Block block = is_one_vector(*loop) ? prefetches(*loop, context) : Block{};
    block.nodes.push_back(node);
    return block.nodes;
  }

private:
  /// Tables are read in order.
  bool is_large(const Container& array) const {
    return !array.shape.empty() && !fits_in(array, 2 * machine_->l2_bytes) &&
           std::ranges::count(program_->constants, array.name, &Container::name) == 0;
  }

  Block prefetches(const Loop& lanes, const Context& context) const {
    const std::vector<std::string> inner = declared_names(lanes.body);
    std::map<std::string, std::set<Expr>> memlets;
    for_each_memlet(lanes.body, [&](const Expr& memlet) {
      const Container* array = context.find(memlet.name());
      if (array != nullptr && is_large(*array) && !mentions_any(memlet, inner) &&
          std::ranges::all_of(memlet.operands(), &Expr::is_pure)) {
        memlets[memlet.name()].insert(memlet);
      }
    });
    Block block;
    for (const auto& [name, own] : memlets) {
      const std::vector<Expr> lines = one_for_each_line(own, lanes);
      const Substitution later = lines.size() < fewest_lines ? Substitution{} : ahead(lines);
      for (const Expr& element : later.empty() ? std::vector<Expr>{} : lines) {
        add_prefetch(simplify(substitute(element, later)), context.container(name), block);
      }
    }
    return block;
  }

  /// The last of each, since an array may start anywhere in a line.
  static std::vector<Expr> one_for_each_line(const std::set<Expr>& memlets, const Loop& lanes) {
    std::map<Expr, std::set<std::int64_t>> rows;
    for (const Expr& memlet : memlets) {
      for (int lane = 0; lane < lanes.schedule.width; ++lane) {
        std::vector<Expr> indices =
            simplify(substitute(memlet, {{lanes.index, lanes.begin + lane * lanes.step}}))
                .operands();
        Linear last = linear(indices.back());
        const std::int64_t offset = std::exchange(last.offset, 0);
        indices.back() = to_expr(last);
        rows[memlet.with_operands(std::move(indices))].insert(offset);
      }
    }
    std::vector<Expr> elements;
    for (const auto& [row, offsets] : rows) {
      const std::int64_t line = line_bytes / bytes(row.type());
      for (auto next = offsets.begin(); next != offsets.end();) {
        next = offsets.lower_bound(*next + line);
        std::vector<Expr> indices = row.operands();
        indices.back() = indices.back() + *std::prev(next);
        elements.push_back(row.with_operands(std::move(indices)));
      }
    }
    return elements;
  }

  Substitution ahead(const std::vector<Expr>& lines) const {
    Substitution later;
    std::int64_t iteration_bytes = std::ssize(lines) * line_bytes;
    for (const Loop* loop : std::views::reverse(around_)) {
      if (!mentions(lines.front(), loop->index)) {
        continue;
      }
      const std::int64_t iterations = (least_ahead_bytes + iteration_bytes - 1) / iteration_bytes;
      later = {{loop->index, symbol(loop->index) + iterations * loop->step}};
      const std::optional<std::int64_t> trips = evident_maximum(trip_count(*loop));
      if (!trips || *trips < 1 || *trips > most_ahead_bytes / iteration_bytes) {
        break;
      }
      iteration_bytes *= *trips;
    }
    return later;
  }

  const Program* program_;
  const Machine* machine_;
  /// Outermost first.
  std::vector<const Loop*> around_;
};

} // namespace

Block look_ahead(const Block& block, const Context& context, const Machine& machine) {
  Scout scout(context.program(), machine);
  return rewrite(block, context, std::ref(scout));
}

} // namespace weir::codegen
