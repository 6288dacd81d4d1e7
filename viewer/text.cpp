#include "viewer/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <limits>

namespace weir::viewer {
namespace {

struct Character {
  std::string_view bytes;
  std::size_t columns;
};

/// Removes the first character, and gives it or its replacement.
Character take_character(std::string_view& text) {
  constexpr utf8proc_int32_t first_noncharacter = 0xFFFE;
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(bytes.size());
  if (length < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC ||
      (code & ~1) == first_noncharacter) {
    return {"\uFFFD", 1};
  }
  return {bytes, static_cast<std::size_t>(utf8proc_charwidth(code))};
}

/// The best space to break at: not too early, within the fewest brackets, after a comma, and late.
std::size_t best_gap(std::string_view line) {
  std::tuple best(std::numeric_limits<int>::min(), false, line.size());
  int depth = 0;
  for (std::size_t at = 1; at < line.size(); ++at) {
    const char before = line[at - 1];
    depth += before == '(' || before == '[' ? 1 : 0;
    depth -= before == ')' || before == ']' ? 1 : 0;
    if (line[at] == ' ' && at >= line.size() / 3) {
      best = std::max(best, {-depth, before == ',', at});
    }
  }
  return std::get<std::size_t>(best);
}

/// Removes as much as fits in a line.
std::string take_line(std::string_view& text, std::size_t width) {
  std::string_view rest = text;
  for (std::size_t columns = 0; !rest.empty() && columns < width;) {
    columns += take_character(rest).columns;
  }
  std::string_view line = text.substr(0, text.size() - rest.size());
  if (!rest.empty()) {
    line = line.substr(0, best_gap(line));
  }
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with(' ') ? 1 : 0);
  return printable(line);
}

/// Wraps each item, and ends early with a line that tells what is left out.
Lines fitted(const Lines& items, std::size_t width, std::size_t most_lines) {
  Lines lines;
  for (std::size_t index = 0; index < items.size(); ++index) {
    for (std::string_view rest = items[index]; !rest.empty();) {
      const bool is_last = lines.size() + 1 == most_lines;
      lines.push_back(take_line(rest, width));
      const std::size_t later = items.size() - index - 1;
      if (is_last && later > 0) {
        lines.back() = fmt::format("… {} in all", items.size());
        return lines;
      }
      if (is_last && !rest.empty()) {
        lines.back() += " …";
        return lines;
      }
    }
  }
  return lines;
}

Lines elements_of(const Arrow& arrow) {
  Lines elements;
  for (const std::string& subset : arrow.subsets) {
    elements.push_back(fmt::format("{}[{}]", arrow.container, subset));
  }
  return elements.empty() ? Lines{arrow.container} : elements;
}

Lines remarks_on(const Arrow& arrow) {
  Lines remarks;
  if (const std::string volume = to_string(arrow.volume); volume != "1") {
    remarks.push_back("volume: " + volume);
  }
  if (arrow.kind == Arrow::Kind::Update) {
    remarks.push_back("WCR: " + arrow.wcr);
  }
  return remarks;
}

} // namespace

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    result += take_character(text).bytes;
  }
  return result;
}

std::size_t Label::columns() const {
  std::size_t longest = 0;
  for (std::string_view line : lines) {
    std::size_t width = 0;
    while (!line.empty()) {
      width += take_character(line).columns;
    }
    longest = std::max(longest, width);
  }
  return longest;
}

Label label_of(const Shape& shape) {
  constexpr std::size_t width = 56;
  const bool lists_ranges = shape.has_ends() || shape.kind == Shape::Kind::Entry;
  return {fitted(shape.label, width, lists_ranges ? 8 : 4)};
}

Label label_of(const Arrow& arrow, const Diagram& diagram) {
  constexpr std::size_t width = 32;
  if (arrow.container.empty()) {
    return {};
  }
  const bool is_evident = arrow.subsets.empty() && (diagram.shapes[arrow.source].is_access() ||
                                                    diagram.shapes[arrow.target].is_access());
  Label label{is_evident ? Lines{} : fitted(elements_of(arrow), width, 4)};
  for (const std::string& remark : remarks_on(arrow)) {
    // The start of a formula would mislead.
    const bool fits = Label{{remark}}.columns() <= width;
    label.lines.push_back(fits ? printable(remark) : remark.substr(0, remark.find(':')) + ": …");
    ++label.remarks;
  }
  return label;
}

Lines details_of(const Arrow& arrow) {
  if (arrow.container.empty()) {
    return {};
  }
  Lines details = elements_of(arrow);
  std::ranges::move(remarks_on(arrow), std::back_inserter(details));
  return details;
}

} // namespace weir::viewer
