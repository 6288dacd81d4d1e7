// One self-contained web page with a program's source, graph, schedule and generated code.
#pragma once

#include "driver/pipeline.hpp"

namespace weir::driver {
struct Profile;
} // namespace weir::driver

namespace weir::viewer {

/// Shows the program before and after each step of the options' schedule, with `Auto()` spelled
/// out. A profile must be of that schedule. Throws InputError if a step is refused or Graphviz is
/// missing.
std::string to_html(const ir::Program& unscheduled, const driver::Options& options,
                    const driver::Profile* profile = nullptr);

} // namespace weir::viewer
