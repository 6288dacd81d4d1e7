#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

std::string_view line_of(std::string_view text, int number) {
  for (int line = 1; line < number; ++line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) {
      return {};
    }
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

/// A file's text must not steer the terminal that shows it.
char printable(char byte) {
  const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
  return is_control && byte != '\t' && byte != '\n' ? '?' : byte;
}

/// The line, cut to a window around the column if it is long, and a caret under that column.
std::string excerpt(std::string_view line, int column) {
  constexpr int reach = 120;
  std::string shown;
  std::string indent;
  int position = 0;
  for (const char byte : line) {
    position += starts_character(byte) ? 1 : 0;
    if (position < column - reach || position > column + reach) {
      continue;
    }
    shown += byte;
    if (position < column && starts_character(byte)) {
      indent += byte == '\t' ? '\t' : ' ';
    }
  }
  return fmt::format("\n{}\n{}^", shown, indent);
}

std::string with_place(const Location& where, std::string_view message) {
  if (!where.file) {
    return fmt::format("error: {}", message);
  }
  if (where.line <= 0) {
    return fmt::format("{}: error: {}", where.file->name, message);
  }
  const std::string_view line = line_of(where.file->text, where.line);
  return fmt::format("{}:{}:{}: error: {}{}", where.file->name, where.line, where.column, message,
                     line.empty() ? "" : excerpt(line, std::min(where.column, 1 << 30)));
}

} // namespace

std::string render_error(const Location& where, std::string_view message) {
  std::string text = with_place(where, message);
  std::ranges::transform(text, text.begin(), printable);
  return text;
}

InputError::InputError(const Location& where, std::string_view message)
    : InputError(render_error(where, message), where, message) {}

InputError::InputError(const std::string& text, Location where, std::string_view message)
    : std::runtime_error(text), where_(std::move(where)), message_(message) {}

InputError InputError::rendered(const std::string& text) {
  return {text, {}, text};
}

void ensure(bool invariant, std::string_view description) {
  if (!invariant) {
    throw InternalError(std::string(description));
  }
}

} // namespace weir::ir
