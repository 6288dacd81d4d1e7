// Source locations, and the two kinds of error: the user's and ours.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir::ir {

struct SourceFile {
  std::string name;
  std::string text; // UTF-8, with "\n" line ends and no BOM
};

struct Location {
  std::shared_ptr<const SourceFile> file; // null when the place is unknown
  int line = 0;                           // from 1
  int column = 0;                         // from 1, in characters
};

/// "file:line:column: error: message", then the source line and a caret. Without a file, the
/// result is "error: message".
std::string render_error(const Location& where, std::string_view message);

/// A fault in what the user gave us, or a missing resource. `what()` is ready to print.
class InputError : public std::runtime_error {
public:
  explicit InputError(std::string_view message) : InputError({}, message) {}
  InputError(const Location& where, std::string_view message);

  /// Wraps text that `render_error` has already produced.
  static InputError rendered(const std::string& text);

  const Location& where() const { return where_; }
  const std::string& message() const { return message_; }

private:
  InputError(const std::string& text, Location where, std::string_view message);

  Location where_;
  std::string message_;
};

/// A bug in Weir.
class InternalError : public std::logic_error {
public:
  using std::logic_error::logic_error;
};

/// Throws InternalError unless the invariant holds.
void ensure(bool invariant, std::string_view description);

} // namespace weir::ir
