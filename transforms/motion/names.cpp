#include "transforms/motion/names.hpp"

#include <fmt/format.h>

namespace weir::transforms {

std::string FreshNames::take(const std::string& base) {
  std::string name = base;
  for (int suffix = 2; !taken_.insert(name).second || ir::declares(*program_, name); ++suffix) {
    name = fmt::format("{}_{}", base, suffix);
  }
  return name;
}

ir::Block FreshNames::copy(const ir::Block& block) {
  std::map<std::string, std::string, std::less<>> names;
  for (const std::string& name : ir::declared_names(block)) {
    names.emplace(name, take(name));
  }
  return ir::rename(block, names);
}

} // namespace weir::transforms
