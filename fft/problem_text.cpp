#include "fft/problem_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace weir::fft {
namespace {

constexpr std::array<std::string_view, 15> kind_names{"forward",        "backward",
                                                      "real_forward",   "real_backward",
                                                      "dct1",           "dct2",
                                                      "dct3",           "dct4",
                                                      "dst1",           "dst2",
                                                      "dst3",           "dst4",
                                                      "to_halfcomplex", "from_halfcomplex",
                                                      "hartley"};

constexpr std::array<std::pair<std::string_view, bool Problem::*>, 4> flags{{
    {"split_input", &Problem::split_input},
    {"split_output", &Problem::split_output},
    {"in_place", &Problem::in_place},
    {"orthogonal", &Problem::orthogonal},
}};

/// Leaves the number as it is unless the label is in the word, with digits after it.
template <class Number>
void read_after(std::string_view word, std::string_view label, Number& number) {
  if (const std::size_t at = word.find(label); at != std::string_view::npos) {
    std::from_chars(word.data() + at + label.size(), word.data() + word.size(), number);
  }
}

Dimension read_dimension(std::string_view word) {
  Dimension dimension;
  const auto* kind = std::ranges::find(kind_names, word.substr(0, word.find('(')));
  if (kind != kind_names.end()) {
    dimension.kind = static_cast<Kind>(kind - kind_names.begin());
  }
  read_after(word, "(n=", dimension.length);
  read_after(word, ",in=", dimension.input_stride);
  read_after(word, ",out=", dimension.output_stride);
  return dimension;
}

void read_word(std::string_view word, Problem& problem) {
  if (word.ends_with(')')) {
    problem.dimensions.push_back(read_dimension(word));
  }
  for (const auto& [spelling, flag] : flags) {
    problem.*flag = problem.*flag || word == spelling;
  }
  problem.precision = ir::type_named(word).value_or(problem.precision);
  read_after(word, "scale=", problem.scale);
}

} // namespace

std::string_view name(Kind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Problem& problem) {
  std::string text(ir::name(problem.precision));
  for (const auto& [length, input_stride, output_stride, kind] : problem.dimensions) {
    text += fmt::format(" {}(n={},in={},out={})", kind ? name(*kind) : "batch", length,
                        input_stride, output_stride);
  }
  for (const auto& [spelling, flag] : flags) {
    if (problem.*flag) {
      text.append(" ").append(spelling);
    }
  }
  if (problem.scale != 1) {
    text += fmt::format(" scale={}", problem.scale);
  }
  return text;
}

std::optional<Problem> parse_problem(std::string_view text) {
  Problem problem;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(' ', begin), text.size());
    read_word(text.substr(begin, end - begin), problem);
    begin = end + 1;
  }
  // Whatever was skipped or misread above shows here.
  return to_string(problem) == text ? std::optional(problem) : std::nullopt;
}

} // namespace weir::fft
