// Text to print if the process crashes or is stopped, which Catch2's messages are not.
#pragma once

#include <string>

namespace weir::test {

/// In force for as long as it lives. Only one may live at a time.
class LastWords {
public:
  explicit LastWords(std::string text);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

private:
  std::string text_;
};

} // namespace weir::test
