// Graph JSON, as docs/graph-format.md describes it.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

inline constexpr std::string_view json_format = "weir-graph";
inline constexpr int json_version = 1;

/// Deterministic, and ends in a newline.
std::string to_json(const Program& program);

/// For a user to keep: loading it and saving it again gives the same bytes. So it already has the
/// checks that loading would add, where a step has made an index that is safe but past proving.
/// Throws InputError if it is too large to be loaded.
std::string saved_json(const Program& program);

/// As `to_json`, and each state also has its derived "dataflow", which loading ignores.
std::string inspect_json(const Program& program);

/// Gives a valid and safe program, or throws InputError that names the place.
Program from_json(const SourceFile& file);

} // namespace weir::ir
