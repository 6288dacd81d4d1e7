// From a program to its diagram.
#pragma once

#include "viewer/diagram.hpp"

namespace weir::viewer {

/// Remembers what scopes move. That takes a query of isl for each container, and a step leaves most
/// scopes as they were.
class TrafficMemo {
public:
  std::vector<ir::Traffic> operator()(const ir::Context& context, const ir::Node& node);

private:
  struct Known {
    std::vector<ir::Traffic> traffic;
    std::vector<std::vector<ir::Expr>> shapes; // of those containers, which bound the footprints
  };
  std::map<std::string, Known> known_;
};

/// 0 for a place in another file, such as a Python helper's, or in none.
int source_line(const ir::Program& program, const ir::Location& where);

Diagram draw(const ir::Program& program, TrafficMemo& memo);

} // namespace weir::viewer
