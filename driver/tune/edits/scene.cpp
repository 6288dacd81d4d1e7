#include "driver/tune/edits/scene.hpp"

#include <cmath>

namespace weir::driver::tuning {

Scene::Scene(const Draft& draft, const ir::Machine& machine, const ir::Substitution& sizes)
    : draft_(&draft), machine_(&machine), sizes_(&sizes) {
  for (std::size_t position = 0; position <= end(); ++position) {
    surveys_.emplace_back(draft.before(position), sizes);
  }
}

// Operations overrate what is bound by arithmetic, so small shares count for more.
double Scene::heat(std::string_view name, std::size_t position) const {
  return std::sqrt(surveys_[position].share(name).value_or(1));
}

double Scene::heat(const transforms::Call& call, std::size_t position) const {
  double least = 1;
  for (const std::string* name : items_in<const std::string>(call)) {
    least = std::min(least, heat(*name, position));
  }
  for (const auto& [keyword, value] : call.keywords) {
    least = std::min(least, heat(keyword, position));
  }
  return least;
}

} // namespace weir::driver::tuning
