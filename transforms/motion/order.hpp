// Whether code can move past other code, put to the dependence analysis.
#pragma once

#include "ir/analysis/dependence.hpp"
#include "transforms/motion/run.hpp"

namespace weir::transforms {

/// Refuses, with `reason` and the dependence's own words, unless there is none.
void require_none(const ir::Dependence& dependence, std::string_view reason);

/// What stops two runs of nodes, both at `context`, from changing places. Accesses to the container
/// `ignored` do not count.
ir::Dependence conflict(const ir::Context& context, std::span<const ir::Node> first,
                        std::span<const ir::Node> second, std::string_view ignored = {});

/// The nodes between the two ends of a run, parted so that the last can join the first.
struct Parting {
  std::vector<ir::Node> ahead;  // the last node needs these, and they can pass the first
  std::vector<ir::Node> behind; // the last node can pass these
};

/// Refuses if a node must stay between the ends. The last node's accesses to `ignored` do not
/// count.
Parting make_way(const Run& run, std::string_view ignored = {});

/// The writes of a run that a question is about.
using WriteFinder = std::function<std::vector<ir::Access>(const Run&)>;
std::vector<ir::Access> all_writes(const Run& run);

/// Whether a write may change an element between the start of `from` and one of the `reads`, which
/// are made at `place`. The block of `from` holds `place`, at any depth, and not before `from`.
/// Iterations of a map count as earlier than each other.
ir::Dependence written_before(const ir::Cursor& from, const ir::Cursor& place,
                              std::span<const ir::Access> reads,
                              const WriteFinder& find_writes = all_writes);

} // namespace weir::transforms
