#include "viewer/layout.hpp"

#include "viewer/graphviz.hpp"
#include "viewer/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace weir::viewer {
namespace {

using Kind = Shape::Kind;

constexpr double pixels_per_inch = 72;

/// In the page's fixed-width font of 12 pixels.
Size size_of(const Label& label, Size padding) {
  constexpr double column = 7.25;
  constexpr int line = 15;
  return {static_cast<int>(column * static_cast<double>(label.columns())) + padding.width,
          (line * static_cast<int>(label.lines.size())) + padding.height};
}

/// A scope has room for the sign that opens it.
Size padding_of(const Shape& shape) {
  if (shape.has_ends() || shape.kind == Kind::Entry) {
    return {76, shape.has_ends() ? 20 : 10};
  }
  if (shape.kind == Kind::Exit) {
    return {48, 4};
  }
  return {shape.inside.shapes.empty() ? 32 : 44, 14};
}

/// Labels are nodes, so that a shape and a label are the only two kinds of thing to place. No node
/// has text: Graphviz then needs no fonts.
std::string graph_of(const Outline& outline) {
  std::string text = "digraph { splines=polyline ranksep=0.3 nodesep=0.25 nslimit=20\n"
                     "node [shape=box fixedsize=true label=\"\"] edge [dir=none]\n";
  const auto add_node = [&](char kind, std::size_t index, Size size) {
    text += fmt::format("{}{} [width={:.3f} height={:.3f}]\n", kind, index,
                        size.width / pixels_per_inch, size.height / pixels_per_inch);
  };
  for (std::size_t index = 0; index < outline.shapes.size(); ++index) {
    add_node('s', index, outline.shapes[index]);
  }
  for (std::size_t index = 0; index < outline.links.size(); ++index) {
    const Outline::Link& link = outline.links[index];
    add_node('l', index, link.label);
    text += fmt::format("s{} -> l{} -> s{}\n", link.source, index, link.target);
  }
  if (outline.has_ends) {
    text += fmt::format("{{rank=source s0}} {{rank=sink s{}}}\n", outline.shapes.size() - 1);
  }
  return text + "}\n";
}

struct Point {
  double x = 0;
  double y = 0; // upwards
};

/// One graph of the output in Graphviz's format `plain`.
struct Drawing {
  std::map<std::string, Point> centres;
  /// The corners of the two edges at each label.
  std::map<std::string, std::vector<Point>> corners;
};

Drawing read_drawing(std::istream& lines) {
  Drawing drawing;
  for (std::string line; std::getline(lines, line) && line != "stop";) {
    std::istringstream words(line);
    words.imbue(std::locale::classic());
    std::string kind;
    std::string name;
    words >> kind >> name;
    if (kind == "node") {
      words >> drawing.centres[name].x >> drawing.centres[name].y;
    } else if (kind == "edge") {
      std::string head;
      int count = 0;
      words >> head >> count;
      std::vector<Point>& corners = drawing.corners[name.starts_with('l') ? name : head];
      for (Point point; count-- > 0 && words >> point.x >> point.y;) {
        corners.push_back(point);
      }
    }
  }
  return drawing;
}

/// Where a line through these corners, which descend, is at height `y`.
double crossing(const std::vector<Point>& corners, double y) {
  const auto below = std::ranges::partition_point(corners, [&](Point each) { return each.y > y; });
  if (below == corners.begin() || below == corners.end()) {
    return below == corners.end() ? corners.back().x : below->x;
  }
  const Point above = *std::prev(below);
  return std::lerp(above.x, below->x, (above.y - y) / (above.y - below->y));
}

Layout layout_of(const Outline& outline, Drawing drawing) {
  if (drawing.centres.size() != outline.shapes.size() + outline.links.size()) {
    throw ir::InputError("Graphviz gave an incomplete layout");
  }
  std::set<double, std::greater<>> heights;
  for (const auto& [name, centre] : drawing.centres) {
    heights.insert(centre.y);
  }
  const std::vector<double> rows(heights.begin(), heights.end());
  const auto pixels = [](double x) { return static_cast<int>(std::lround(x * pixels_per_inch)); };
  const auto row_of = [&](Point centre) -> std::size_t {
    return std::ranges::lower_bound(rows, centre.y, std::greater{}) - rows.begin();
  };
  Layout layout;
  for (std::size_t index = 0; index < outline.shapes.size(); ++index) {
    const Point centre = drawing.centres[fmt::format("s{}", index)];
    layout.shapes.push_back({row_of(centre), pixels(centre.x)});
  }
  for (std::size_t index = 0; index < outline.links.size(); ++index) {
    const std::string name = fmt::format("l{}", index);
    std::vector<Point>& corners = drawing.corners[name];
    corners.push_back(drawing.centres[name]);
    std::ranges::sort(corners, std::greater{}, &Point::y);
    Layout::Route route{row_of(drawing.centres[name]), {}};
    const Outline::Link& link = outline.links[index];
    for (auto row = layout.shapes[link.source].row + 1; row < layout.shapes[link.target].row;
         ++row) {
      route.xs.push_back(pixels(crossing(corners, rows[row])));
    }
    layout.links.push_back(std::move(route));
  }
  return layout;
}

} // namespace

Outline outline_of(const Diagram& diagram) {
  Outline outline;
  for (const Shape& shape : diagram.shapes) {
    outline.shapes.push_back(size_of(label_of(shape), padding_of(shape)));
    outline.has_ends = shape.kind == Kind::Exit;
  }
  for (const Arrow& arrow : diagram.arrows) {
    outline.links.push_back(
        {arrow.source, arrow.target, size_of(label_of(arrow, diagram), {2, 2})});
  }
  return outline;
}

std::vector<Layout> lay_out(const std::vector<Outline>& outlines) {
  std::string graphs;
  for (const Outline& outline : outlines) {
    graphs += graph_of(outline);
  }
  std::istringstream lines(run_graphviz(graphs, "plain"));
  std::vector<Layout> layouts;
  layouts.reserve(outlines.size());
  for (const Outline& outline : outlines) {
    layouts.push_back(layout_of(outline, read_drawing(lines)));
  }
  return layouts;
}

} // namespace weir::viewer
