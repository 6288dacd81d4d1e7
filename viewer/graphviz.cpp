#include "viewer/graphviz.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/files.hpp"
#include "runtime/process.hpp"

#include <fmt/format.h>

namespace weir::viewer {

std::string find_graphviz() {
  std::string dot = runtime::find_program("dot");
  if (dot.empty()) {
    throw ir::InputError(
        "drawing a graph needs Graphviz, but its program `dot` is not on the PATH; "
        "install the package graphviz, as with `apt install graphviz`");
  }
  return dot;
}

std::string run_graphviz(const std::string& graphs, const std::string& format) {
  constexpr std::size_t longest_log = 2000;
  const std::string dot = find_graphviz();
  const runtime::TemporaryFolder folder;
  const std::filesystem::path input = folder.path() / "graphs.dot";
  const std::filesystem::path output = folder.path() / "output";
  const std::filesystem::path log = folder.path() / "log";
  runtime::write_file(input, graphs);
  // With `-o`, each graph would replace the one before it.
  if (!runtime::run_program({dot, "-T" + format, input}, output, log)) {
    throw ir::InputError(fmt::format("Graphviz ({}) could not lay out the graph\n{}", dot,
                                     runtime::read_file(log, longest_log)));
  }
  return runtime::read_file(output);
}

} // namespace weir::viewer
