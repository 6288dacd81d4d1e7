// Graphviz's `dot`, run as a child process.
#pragma once

#include <string>

namespace weir::viewer {

/// Throws InputError, with what to install, if there is no `dot` on the PATH.
std::string find_graphviz();

/// Lays out each graph of the text, and gives the results in a format such as "svg".
std::string run_graphviz(const std::string& graphs, const std::string& format);

} // namespace weir::viewer
