// A program as the user gave it, and the first stage of the pipeline: from that to a graph.
#pragma once

#include "driver/view.hpp"
#include "frontend/frontend.hpp"

#include <algorithm>
#include <map>
#include <variant>

namespace weir::driver {

using Sizes = std::map<std::string, std::int64_t>;
using ArgumentTypes = std::map<std::string, frontend::ArgumentType>;

struct KernelText {
  ir::SourceFile file;
  std::string entry{};
};

struct Source {
  std::variant<KernelText, ir::Program> content;
  /// Fixed when the graph is built.
  Sizes sizes{};
};

/// Takes a kernel's text or a graph's JSON. Only a kernel has entries to choose from.
Source source_of(ir::SourceFile file, std::string entry = {});

/// The file that `k.py`, `k.py:entry` or `k.json` names, and the entry if there is one.
std::pair<std::string, std::string> split_entry(const std::string& path);
Source load_source(const std::string& path);

/// The parameters on the entry's `def` line; none for a graph.
std::vector<frontend::ParameterSummary> declared_parameters(const Source& source);

/// The entry's parameters, if any of them takes its type from the call; otherwise none.
std::vector<frontend::ParameterSummary> open_parameters(const Source& source);

/// What an argument tells a parameter that has no annotation.
frontend::ArgumentType type_of(const View& argument);

/// As `type_of(argument) == type`, without allocating.
inline bool has_type(const View& argument, const frontend::ArgumentType& type) {
  return argument.type == type.type && argument.weak == type.weak &&
         std::ranges::equal(argument.shape, type.unit_dimensions,
                            [](std::int64_t extent, bool unit) { return (extent == 1) == unit; });
}

/// A valid and safe graph, with the source's sizes fixed.
ir::Program build_graph(const Source& source, const ArgumentTypes& types = {});

} // namespace weir::driver
