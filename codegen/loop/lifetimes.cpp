#include "codegen/loop/lifetimes.hpp"

#include "ir/traverse.hpp"

#include <algorithm>
#include <unordered_map>

namespace weir::codegen::loop {

std::vector<Lifetimes> lifetimes(const ir::Block& block) {
  std::vector<Lifetimes> result(block.nodes.size());
  if (block.locals.empty()) {
    return result;
  }
  std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> spans;
  for (std::size_t position = 0; position < block.nodes.size(); ++position) {
    for_each_memlet(ir::Block{{block.nodes[position]}}, [&](const ir::Expr& memlet) {
      spans.try_emplace(memlet.name(), position, position).first->second.second = position;
    });
  }
  for (const ir::Container& local : block.locals) {
    if (const auto span = spans.find(local.name); span != spans.end()) {
      result[span->second.first].born.push_back(&local);
      result[span->second.second].dead.push_back(&local);
    }
  }
  return result;
}

int Slots::acquire(const std::string& array, const ir::Expr& bytes) {
  if (free_.empty()) {
    free_.push_back(count());
    sizes_.push_back(bytes);
  }
  auto chosen = std::ranges::find_if(free_, [&](int slot) { return sizes_[slot] == bytes; });
  chosen = chosen == free_.end() ? free_.end() - 1 : chosen;
  const int slot = *chosen;
  free_.erase(chosen);
  sizes_[slot] = bytes;
  held_.emplace(array, slot);
  return slot;
}

void Slots::release(const std::string& array) {
  while (const auto held = held_.extract(array)) {
    free_.push_back(held.mapped());
  }
}

} // namespace weir::codegen::loop
