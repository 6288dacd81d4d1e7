// Generated text that knows where its lines come from.
#pragma once

#include "ir/diagnostic.hpp"

#include <algorithm>
#include <vector>

namespace weir::codegen::cpp {

class Listing {
public:
  Listing() = default;
  /// Text that stands for no node of the graph.
  explicit Listing(std::string_view text) { add(text, {}); }

  void add(std::string_view text, const ir::Location& origin) {
    text_ += text;
    origins_.insert(origins_.end(), std::ranges::count(text, '\n'), origin);
  }

  const std::string& text() const { return text_; }
  /// One for each line.
  const std::vector<ir::Location>& origins() const { return origins_; }

  friend Listing operator+(Listing first, const Listing& second) {
    first.text_ += second.text_;
    first.origins_.insert(first.origins_.end(), second.origins_.begin(), second.origins_.end());
    return first;
  }

private:
  std::string text_;
  std::vector<ir::Location> origins_;
};

} // namespace weir::codegen::cpp
