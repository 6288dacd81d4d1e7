// A copy may stand in for what is, or may be, a view in NumPy, as long as nobody can tell.
#pragma once

#include "frontend/graph/draft.hpp"

namespace weir::frontend {

struct StandIn {
  std::string copy;
  /// The containers whose elements it would share.
  std::set<std::string> sources;
  /// The error, should the program tell them apart.
  std::string reason;
};

/// For each gap that makes such copies, all at once, what they are.
using StandIns = std::map<Gap, std::vector<StandIn>>;

/// The error for a write to one of two such arrays after which the other may be read. The
/// `external` containers are read at the end.
std::optional<ir::InputError> find_missed_write(const Draft& draft, const StandIns& stand_ins,
                                                const std::set<std::string>& external);

} // namespace weir::frontend
