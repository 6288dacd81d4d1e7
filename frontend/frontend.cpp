#include "frontend/frontend.hpp"

#include "frontend/python/translator.hpp"

namespace weir::frontend {

ir::Program parse(const ir::SourceFile& source, const Options& options) {
  const Module module(source);
  return Translator(module, options).translate();
}

std::vector<ParameterSummary> parameters(const ir::SourceFile& source, const Options& options) {
  const Module module(source);
  return Translator(module, options).summarise();
}

} // namespace weir::frontend
