#include "tests/fuzz/mutator.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace weir::test {
namespace {

/// Each views the text that it was found in.
using Parts = std::vector<std::string_view>;

/// The longest runs of such characters.
Parts runs_of(std::string_view text, bool (*belongs)(unsigned char)) {
  Parts runs;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), belongs)) != text.end();) {
    const auto begin = at;
    at = std::find_if_not(at, text.end(), belongs);
    runs.emplace_back(begin, at);
  }
  return runs;
}

Parts words(std::string_view text, bool of_digits) {
  Parts all = runs_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  std::erase_if(all, [&](std::string_view word) { return (word[0] <= '9') != of_digits; });
  return all;
}

Parts names(std::string_view text) {
  return words(text, false);
}

Parts numbers(std::string_view text) {
  return words(text, true);
}

Parts operators(std::string_view text) {
  return runs_of(text, [](unsigned char c) {
    return std::string_view("+-*/%<>=&|^@").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

Parts lines(std::string_view text) {
  return runs_of(text, [](unsigned char c) { return c != '\n'; });
}

/// What stands between a pair of brackets, or between two commas.
Parts items(std::string_view text) {
  Parts found;
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view(",)]}").find(text[at]) != std::string_view::npos && !starts.empty()) {
      found.push_back(text.substr(starts.back(), at - starts.back()));
      starts.pop_back();
    } else if (text[at] == ',') {
      continue;
    }
    if (std::string_view(",([{").find(text[at]) != std::string_view::npos) {
      starts.push_back(at + 1);
    }
  }
  return found;
}

constexpr std::string_view awkward_numbers =
    "0 1 2 3 7 33 64 65 1025 4097 200001 2147483647 2147483648 4294967296 1099511627776 "
    "4611686018427387904 9223372036854775807 9223372036854775808";

} // namespace

std::string mutated(std::string text, const std::string& other, Random& random) {
  const auto kind = random.pick({names, names, numbers, operators, lines, items, items});
  const Parts places = kind(text);
  const std::string_view source = kind == numbers     ? awkward_numbers
                                  : random.chance(60) ? std::string_view(text)
                                                      : other;
  const Parts choices = kind(source);
  if (places.empty() || choices.empty()) {
    return text;
  }
  const std::string_view place = random.pick(places);
  std::string replacement(random.pick(choices));
  if (kind == numbers && random.chance(15)) {
    replacement.insert(0, "-");
  } else if ((kind == lines || kind == items) && random.chance(30)) {
    replacement.append(kind == lines ? "\n" : ",").append(place);
  } else if (kind == lines && random.chance(30)) {
    replacement.clear();
  }
  return text.replace(static_cast<std::size_t>(place.data() - text.data()), place.size(),
                      replacement);
}

} // namespace weir::test
