#include "driver/profile/counts.hpp"

#include "driver/binding.hpp"
#include "ir/format/cost.hpp"
#include "ir/from_data.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::driver {
namespace {

using ir::Access;
using ir::Block;
using ir::Expr;
using ir::Node;
using Names = std::set<std::string>;

bool reads(const Access& access) {
  return access.kind != Access::Kind::Store && access.kind != Access::Kind::Push;
}

bool writes(const Access& access) {
  return access.kind != Access::Kind::Read;
}

Block without_unused_locals(Block block) {
  std::erase_if(block.locals, [&](const ir::Container& local) {
    return std::ranges::none_of(block.nodes,
                                [&](const Node& node) { return mentions(node, local.name); });
  });
  return block;
}

/// A position in the array of counts.
using Counter = std::int64_t;

/// The reads of one container by one row, or its writes. Both counters are in elements.
struct Flow {
  std::string container;
  int element_bytes;
  Counter volume;
  /// A stream has none.
  std::optional<Counter> footprint{};
  bool exact = true;
};

struct Row {
  Counter runs;
  Counter operations;
  std::vector<Flow> flows{};
};

class CountingProgram {
public:
  /// `sizes` is what the call says of them, without which any range might be empty.
  CountingProgram(const ir::Program& program, const Expr& sizes)
      : program_(program), steering_(steering_containers(program)),
        counts_(fresh_name(program, "counts")) {
    const std::string index = fresh_name(program, "counter");
    program_.setup = counted(program.setup, ir::Context::of_setup(program), false);
    Block body = counted(program.body, ir::Context(program).assuming(sizes), true);
    const Node clear(ir::Tasklet{{{count(ir::symbol(index)), 0}}}, {});
    body.nodes.insert(
        body.nodes.begin(),
        Node(ir::Loop{.index = index, .begin = 0, .end = counters_, .body = {{clear}}}, {}));
    std::ranges::copy(program.results, std::back_inserter(body.locals));
    program_.body = without_unused_locals(std::move(body));
    program_.results = {{counts_, ir::Type::Int64, {counters_}}};
    program_.returns_tuple = false;
  }

  const ir::Program& program() const { return program_; }
  const std::vector<Row>& rows() const { return rows_; }

private:
  Expr count(const Expr& counter) const { return memlet(counts_, ir::Type::Int64, {counter}); }

  ir::Write adding(Counter counter, Expr amount) const {
    return {count(counter), std::move(amount), ir::Wcr::of(ir::Op::Add, ir::Type::Int64)};
  }

  Block counted(const Block& block, const ir::Context& context, bool may_start_rows) {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      const bool starts_row = may_start_rows && is_profiled(node);
      if (starts_row) {
        result.nodes.emplace_back(start_row(node, context), ir::Location{});
      }
      if (const auto found = tallies_.find(&node.kind()); found != tallies_.end()) {
        result.nodes.emplace_back(found->second, ir::Location{});
      }
      const Node inside = map_blocks(node, [&](const Block& inner, std::size_t which) {
        return counted(inner, context.inside(node, which), may_start_rows && !starts_row);
      });
      append(result, what_matters_of(inside));
      if (starts_row) {
        tallies_.clear();
      }
    }
    return without_unused_locals(std::move(result));
  }

  /// Gives what the row adds on each run, and notes what each of its nodes adds.
  ir::Tasklet start_row(const Node& node, const ir::Context& context) {
    Row& row = rows_.emplace_back(Row{counters_++, counters_++});
    ir::Tasklet start{{adding(row.runs, 1)}};
    for_each(Block{{node}}, [&](const Node& inner) {
      if (inner.as<ir::Tasklet>() != nullptr) {
        tallies_[&inner.kind()] = {{adding(row.operations, *operation_count(inner).value)}};
      }
    });
    std::map<std::string, std::vector<Access>> by_container;
    for (Access& access : accesses(context, {&node, 1})) {
      by_container[access.container()].push_back(std::move(access));
    }
    for (const auto& [name, all] : by_container) {
      const ir::Container& container = context.container(name);
      const bool is_in_a_register =
          container.shape.empty() && container.storage != ir::Storage::Stream;
      // What a row reads of its own stores need not come from memory.
      const std::span<const Access> first_stores(all.begin(), std::ranges::find_if(all, reads));
      for (const auto is_of_flow : {reads, writes}) {
        std::vector<Access> some;
        std::ranges::copy_if(all, std::back_inserter(some), is_of_flow);
        const bool may_be_own = is_of_flow == reads && !first_stores.empty();
        if (!some.empty() && !is_in_a_register &&
            !(may_be_own && covers(context, first_stores, some))) {
          Flow& flow = row.flows.emplace_back(flow_of(container, some, context, start));
          flow.exact = flow.exact && !may_be_own;
        }
      }
    }
    return start;
  }

  Flow flow_of(const ir::Container& container, std::span<const Access> some,
               const ir::Context& context, ir::Tasklet& start) {
    Flow flow{container.name, bytes(container.type), counters_++};
    std::map<const Node::Kind*, std::set<Expr>> elements;
    for (const Access& access : some) {
      elements[&access.node.kind()].insert(access.memlet);
    }
    for (const auto& [node, memlets] : elements) {
      tallies_[node].writes.push_back(adding(flow.volume, std::ssize(memlets)));
    }
    if (container.storage != ir::Storage::Stream) {
      const ir::Footprint touched = footprint(context, some);
      Expr size = 1;
      for (const auto& [begin, end] : touched.box) {
        size = size * simplify(maximum(end - begin, 0));
      }
      flow.footprint = counters_++;
      flow.exact = touched.exact;
      start.writes.push_back(adding(*flow.footprint, size));
    }
    return flow;
  }

  /// For a node whose blocks have been counted already.
  Block what_matters_of(const Node& node) const {
    if (const auto* library = node.as<ir::Library>()) {
      return library->definition;
    }
    const bool is_hollow =
        std::ranges::all_of(blocks(node), [](const Block* block) { return block->nodes.empty(); });
    if (is_hollow && node.as<ir::Exit>() == nullptr && !changes_any(node, steering_)) {
      return {};
    }
    const auto* loop = node.as<ir::Loop>();
    return {{loop != nullptr ? Node(serial(*loop), node.location()) : node}};
  }

  /// Where all iterations count the same, one counts for all. So a product of matrices takes
  /// quadratic time at most.
  Node::Kind serial(ir::Loop loop) const {
    if (mentions(loop.body, loop.index) || escapes(loop.body) ||
        written_containers(loop.body) != Names{counts_}) {
      loop.is_map = false;
      loop.schedule = {};
      return loop;
    }
    const Expr trips = trip_count(loop);
    return ir::If{lt(0, trips), rewrite_nodes(loop.body, [&](const Node& node) {
                    Node::Kind kind = node.kind();
                    if (auto* tally = std::get_if<ir::Tasklet>(&kind)) {
                      for (ir::Write& write : tally->writes) {
                        write.value = write.value * trips;
                      }
                    }
                    return std::vector{Node(std::move(kind), node.location())};
                  })};
  }

  ir::Program program_;
  Names steering_;
  std::string counts_;
  Counter counters_ = 0;
  std::vector<Row> rows_;
  /// For the nodes of the row that is being counted.
  std::map<const Node::Kind*, ir::Tasklet> tallies_;
};

Expr sizes_of_call(const Signature& signature, std::span<const View> arguments) {
  const Binding binding(signature, arguments);
  Expr known = ir::boolean(true);
  for (std::size_t i = 0; i < signature.sizes.size(); ++i) {
    known = both(known, eq(ir::symbol(signature.sizes[i]), binding.sizes()[i]));
  }
  return known;
}

Work work_of(const Row& row, const ir::Array& counts) {
  const auto value = [&](Counter counter) { return counts.get(counter).integer(); };
  Work work{value(row.runs), value(row.operations)};
  std::map<std::string, std::int64_t> touched;
  for (const Flow& flow : row.flows) {
    const std::int64_t moved =
        flow.element_bytes *
        std::min(value(flow.volume), value(flow.footprint.value_or(flow.volume)));
    work.bytes += moved;
    work.exact = work.exact && flow.exact;
    touched[flow.container] = std::max(touched[flow.container], moved);
  }
  for (const auto& [container, bytes] : touched) {
    work.footprint += bytes / std::max<std::int64_t>(work.runs, 1);
  }
  return work;
}

} // namespace

std::vector<Work> count_work(const ir::Program& program, const Maps& maps, const Options& options,
                             Arguments arguments) {
  const CountingProgram counting(
      maps.program(),
      sizes_of_call(signature_of(program, options.passed_sizes), views_of(arguments)));
  ir::Program callable = counting.program();
  callable.parameters = program.parameters; // whose shapes give the sizes
  const Kernel kernel = compile(callable, {.cached = false, .passed_sizes = options.passed_sizes});
  const ir::Array counts = kernel.call(views_of(arguments)).front();
  std::vector<Work> work;
  for (const Row& row : counting.rows()) {
    work.push_back(work_of(row, counts));
  }
  return work;
}

} // namespace weir::driver
