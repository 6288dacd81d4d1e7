// Any text, made fit for a label.
#pragma once

#include "viewer/diagram.hpp"

namespace weir::viewer {

/// Without the line ends.
Lines split_lines(std::string_view text);

/// With U+FFFD in place of what XML cannot hold: control characters, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// A few short, printable lines.
struct Label {
  Lines lines;
  /// How many of them, at the end, are remarks on the others.
  std::size_t remarks = 0;

  /// The width of the longest, in characters of a fixed-width font.
  std::size_t columns() const;
};

Label label_of(const Shape& shape);

/// The subsets, then the volume unless it is 1, then the WCR. A scalar is named only if neither end
/// of the arrow is its access node.
Label label_of(const Arrow& arrow, const Diagram& diagram);

/// All that the label tells, with nothing cut.
Lines details_of(const Arrow& arrow);

} // namespace weir::viewer
