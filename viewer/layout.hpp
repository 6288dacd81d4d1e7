// Where Graphviz puts the shapes of a diagram while its scopes are collapsed. A layout is in rows,
// so that the page can make room for a scope that opens without Graphviz.
#pragma once

#include "viewer/diagram.hpp"

namespace weir::viewer {

/// In pixels.
struct Size {
  int width;
  int height;

  auto operator<=>(const Size&) const = default;
};

/// All of a diagram that its layout depends on.
struct Outline {
  struct Link {
    std::size_t source;
    std::size_t target;
    Size label;

    auto operator<=>(const Link&) const = default;
  };

  std::vector<Size> shapes;
  std::vector<Link> links;
  /// Whether the first and last shapes are a scope's entry and exit, with a row each.
  bool has_ends = false;

  auto operator<=>(const Outline&) const = default;
};

Outline outline_of(const Diagram& diagram);

struct Layout {
  struct Place {
    std::size_t row;
    int x; // of the centre
  };

  struct Route {
    std::size_t label_row;
    /// Where it crosses each row between its ends.
    std::vector<int> xs;
  };

  std::vector<Place> shapes;
  std::vector<Route> links;
};

/// One run of Graphviz lays out all of them.
std::vector<Layout> lay_out(const std::vector<Outline>& outlines);

} // namespace weir::viewer
