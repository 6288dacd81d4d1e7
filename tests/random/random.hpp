// Seeded choices that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace weir::test {

class Random {
public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  /// Both ends included.
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
  bool chance(int percent) { return between(0, 99) < percent; }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick(std::vector<T>(choices));
  }

  template <class T>
  std::vector<T> shuffled(std::vector<T> items) {
    for (std::size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
    return items;
  }

private:
  std::mt19937_64 engine_;
};

/// Parts in braces are evaluated in order, which the arguments of a call are not.
inline std::string concat(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) {
    text += part;
  }
  return text;
}

} // namespace weir::test
