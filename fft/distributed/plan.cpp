#include "fft/distributed/plan.hpp"

#include "fft/distributed/tuning.hpp"
#include "runtime/host.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>

#include <sched.h>

namespace weir::fft::distributed {
namespace {

/// Each rank has its own number of threads, and its own idea of its machine.
std::vector<std::string> facts_of(const Problem& problem, const OptionsRequest& options) {
  std::vector<std::string> facts = facts_of(problem);
  facts.insert(facts.end(), {"the effort is " + options.effort, "the target is " + options.target,
                             "the exchange is " + options.exchange,
                             fmt::format("the number of chunks is {}", options.chunks)});
  return facts;
}

int first_processor() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
      if (CPU_ISSET(processor, &allowed)) {
        return processor;
      }
    }
  }
  return 0;
}

/// Ranks that are not bound, or are bound to one socket, would each start a thread on every core.
int threads_of(runtime::Network& node, int asked, int available) {
  const int sharing = node.split(first_processor())->size();
  return asked > 0                                         ? asked
         : runtime::environment("OMP_NUM_THREADS").empty() ? std::max(available / sharing, 1)
                                                           : available;
}

Distribution gathered(const Ranks& ranks, const Box& own, const Index& shape, std::size_t axes,
                      std::string_view side) {
  std::vector<Box> boxes(ranks.size());
  ranks.network().gather(std::as_bytes(std::span(&own, 1)),
                         std::as_writable_bytes(std::span(boxes)));
  ranks.alone([&] { refuse_overlap(boxes, ranks.rank(), axes, side); });
  ranks.agree();
  refuse_gaps(boxes, shape, axes, side);
  return {std::move(boxes), shape};
}

Ends ends_of(const Ranks& ranks, const Problem& problem) {
  Ends ends = grids_of(problem);
  if (problem.input.box) {
    ends.input = gathered(ranks, *problem.input.box, problem.input_shape(), problem.rank, "input");
  }
  if (problem.output.box) {
    ends.output =
        gathered(ranks, *problem.output.box, problem.output_shape(), problem.rank, "output");
  }
  return ends;
}

} // namespace

Plan::Plan(const Ranks& ranks, const Request& request, const OptionsRequest& options) {
  Outline outline = ranks.alone([&] {
    return Outline{
        problem_of(request, ranks.size()), options_of(options), {}, ranks.rank(), ranks.size()};
  });
  const int available = ranks.alone(runtime::thread_count);
  ranks.agree(facts_of(outline.problem, options));

  const std::unique_ptr<runtime::Network> node = ranks.network().split_by_node();
  outline.options.local.threads = threads_of(*node, outline.options.local.threads, available);
  const std::vector<Strategy> all =
      strategies(outline.problem, ends_of(ranks, outline.problem), outline.options, ranks.size(),
                 node->size() == ranks.size());
  const bool measures = outline.options.local.effort == Effort::Measure;
  outline.strategy = measures ? fastest(ranks, outline, all) : all.front();
  engine_ = std::make_shared<Engine>(ranks, std::move(outline));
  if (measures) {
    measure_tiles(*engine_);
  }
}

Chain Plan::chain(std::span<const Step> steps, std::int64_t variables) const {
  Phases phases = ranks().alone([&] { return outline().phases(steps, variables); });
  ranks().agree(facts_of(phases, "new chain"));
  return {engine_, std::move(phases)};
}

} // namespace weir::fft::distributed
