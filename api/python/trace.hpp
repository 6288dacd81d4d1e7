// A program's graph for one call, with the guards under which it serves others.
#pragma once

#include "api/python/tracer.hpp"
#include "driver/source.hpp"

namespace weir::python {

/// A Python function, or else a kernel's text or a graph.
struct Origin {
  driver::Source source; // for a function, just the sizes
  nb::object function{};
};

struct Trace {
  ir::Program graph;
  std::vector<Guard> guards{};
  /// The names of the parameters and sizes that the guards read, in order.
  std::vector<std::string> inputs{};
  std::set<std::string> passed_sizes{};
  std::vector<ir::SourceFile> sources{};
  host::Returned returned{};
};

/// Whether the program's parameters all have types without a call.
bool is_annotated(const Origin& origin);

/// Without a call, only the graph is of use.
Trace trace(const Origin& origin, const std::optional<Call>& call, History& history);

} // namespace weir::python
