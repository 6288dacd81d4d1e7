#include "ir/syntax/lexer.hpp"

#include "ir/limits.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace weir::ir::syntax {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords{
    "False"sv,  "None"sv,   "True"sv,    "and"sv,      "as"sv,       "assert"sv, "async"sv,
    "await"sv,  "break"sv,  "class"sv,   "continue"sv, "def"sv,      "del"sv,    "elif"sv,
    "else"sv,   "except"sv, "finally"sv, "for"sv,      "from"sv,     "global"sv, "if"sv,
    "import"sv, "in"sv,     "is"sv,      "lambda"sv,   "nonlocal"sv, "not"sv,    "or"sv,
    "pass"sv,   "raise"sv,  "return"sv,  "try"sv,      "while"sv,    "with"sv,   "yield"sv};

// Longest first.
constexpr std::array long_operators{"**="sv, "//="sv, ">>="sv, "<<="sv, "..."sv, "**"sv,
                                    "//"sv,  ">>"sv,  "<<"sv,  "<="sv,  ">="sv,  "=="sv,
                                    "!="sv,  "->"sv,  "+="sv,  "-="sv,  "*="sv,  "/="sv,
                                    "%="sv,  "&="sv,  "|="sv,  "^="sv,  "@="sv,  ":="sv};
constexpr auto short_operators = "+-*/%&|^~<>=@.,:;()[]{}"sv;
constexpr auto openers = "([{"sv;
constexpr auto closers = ")]}"sv;

bool among(char c, std::string_view set) {
  return set.find(c) != std::string_view::npos;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool starts_name(utf8proc_int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return c == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         category == UTF8PROC_CATEGORY_NL;
}

bool continues_name(utf8proc_int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return starts_name(c) || category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
         category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
}

/// Python compares names in the normal form NFKC.
std::string normal_form(std::string name) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) {
    return name;
  }
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> normal(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  return normal ? reinterpret_cast<const char*>(normal.get()) : name;
}

/// The width of an indentation with tabs of 8 and of 1. Python wants the two to agree on the order.
struct Indentation {
  int wide = 0;
  int narrow = 0;
};

class Lexer {
public:
  Lexer(std::shared_ptr<const SourceFile> source, std::string_view text, int line)
      : source_(std::move(source)), rest_(text), line_(line) {}

  std::vector<Token> run() {
    while (!rest_.empty()) {
      logical_line();
    }
    start_token();
    for (; indents_.size() > 1; indents_.pop_back()) {
      add(Token::Kind::Dedent);
    }
    add(Token::Kind::End);
    return std::move(tokens_);
  }

private:
  struct Character {
    utf8proc_int32_t code = 0;
    std::size_t bytes = 0;
  };

  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  Character character() const {
    Character c;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest_.data()),
                                        std::ssize(rest_), &c.code);
    c.bytes = bytes > 0 ? static_cast<std::size_t>(bytes) : 1;
    return c;
  }

  void advance(std::size_t bytes = 1) {
    for (const char c : rest_.substr(0, bytes)) {
      if (c == '\n') {
        ++line_;
        column_ = 1;
      } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) {
        ++column_;
      }
    }
    rest_.remove_prefix(std::min(bytes, rest_.size()));
  }

  void start_token() {
    start_ = rest_.data();
    start_line_ = line_;
    start_column_ = column_;
  }

  std::string scanned() const { return {start_, std::to_address(rest_.begin())}; }

  void add(Token::Kind kind, std::string text = {}) {
    tokens_.push_back({kind, std::move(text), start_line_, start_column_});
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError({source_, start_line_, start_column_}, message);
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::nesting) {
      fail(fmt::format("nesting exceeds the limit of {}", limits::nesting));
    }
  }

  void skip_comment() {
    if (peek() == '#') {
      advance(rest_.find('\n'));
    }
  }

  void logical_line() {
    const Indentation indentation = measure_indentation();
    skip_comment();
    if (rest_.empty() || peek() == '\n') {
      advance();
      return;
    }
    start_token();
    indent_to(indentation);
    while (!rest_.empty() && peek() != '\n') {
      token();
      skip_blanks();
      start_token();
    }
    if (!brackets_.empty()) {
      const Token& open = tokens_[brackets_.back()];
      throw InputError({source_, open.line, open.column},
                       fmt::format("'{}' was never closed", open.text));
    }
    add(Token::Kind::Newline);
    advance();
  }

  Indentation measure_indentation() {
    Indentation width;
    for (; among(peek(), " \t\f"); advance()) {
      if (peek() == '\f') {
        width = {};
      } else {
        width = {peek() == '\t' ? (width.wide / 8 + 1) * 8 : width.wide + 1, width.narrow + 1};
      }
    }
    return width;
  }

  void indent_to(const Indentation& width) {
    bool consistent = width.narrow > indents_.back().narrow;
    if (width.wide > indents_.back().wide) {
      check_depth(indents_.size());
      indents_.push_back(width);
      add(Token::Kind::Indent);
    } else {
      for (; width.wide < indents_.back().wide; indents_.pop_back()) {
        add(Token::Kind::Dedent);
      }
      if (width.wide != indents_.back().wide) {
        fail("this indentation matches no enclosing block");
      }
      consistent = width.narrow == indents_.back().narrow;
    }
    if (!consistent) {
      fail("inconsistent use of tabs and spaces in indentation");
    }
  }

  /// Stops at a line end only if it ends the logical line.
  void skip_blanks() {
    while (true) {
      skip_comment();
      if (among(peek(), " \t\f") || (peek() == '\n' && !brackets_.empty())) {
        advance();
      } else if (rest_.starts_with("\\\n")) {
        advance(2);
      } else {
        return;
      }
    }
  }

  void token() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      number();
    } else if (at_string()) {
      add(Token::Kind::String, string(0));
    } else if (starts_name(character().code)) {
      name();
    } else {
      punctuation();
    }
  }

  void name() {
    while (!rest_.empty() && continues_name(character().code)) {
      advance(character().bytes);
    }
    const bool reserved = std::ranges::binary_search(keywords, scanned());
    add(reserved ? Token::Kind::Reserved : Token::Kind::Name, normal_form(scanned()));
  }

  void digits(std::string_view set) {
    while (among(peek(), set) || (peek() == '_' && among(peek(1), set))) {
      advance();
    }
  }

  void number() {
    constexpr auto decimal = "0123456789"sv;
    if (peek() == '0' && among(peek(1), "xXoObB")) {
      advance(2);
      digits("0123456789abcdefABCDEF");
    } else {
      digits(decimal);
      if (peek() == '.' && peek(1) != '_') {
        advance();
        digits(decimal);
      }
      const std::size_t exponent = among(peek(1), "+-") ? 2 : 1;
      if (among(peek(), "eE") && is_digit(peek(exponent))) {
        advance(exponent);
        digits(decimal);
      }
      advance(among(peek(), "jJ") ? 1 : 0);
    }
    const auto follows = [&](std::string_view word) { return rest_.starts_with(word); };
    if (!rest_.empty() && continues_name(character().code) &&
        std::ranges::none_of(keywords, follows)) {
      fail("invalid number");
    }
    add(Token::Kind::Number, scanned());
  }

  std::size_t string_prefix() const {
    return std::min(rest_.substr(0, 2).find_first_not_of("rRbBuUfFtT"), std::size_t{2});
  }

  bool at_string() const { return among(peek(string_prefix()), "'\""); }

  std::string string(std::size_t depth) {
    const std::string_view prefix = rest_.substr(0, string_prefix());
    const bool formatted = prefix.find_first_of("fFtT") != std::string_view::npos;
    advance(prefix.size());
    const std::string_view quote = rest_.substr(0, peek(1) == peek() && peek(2) == peek() ? 3 : 1);
    advance(quote.size());
    const char* first = rest_.data();
    while (!rest_.starts_with(quote)) {
      if (rest_.empty() || (peek() == '\n' && quote.size() == 1)) {
        fail("this string is never closed");
      }
      if (formatted && peek() == '{' && peek(1) != '{') {
        replacement_field(depth + 1);
      } else {
        const bool escape = peek() == '\\' && peek(1) != '{';
        advance(escape || (formatted && peek() == '{') ? 2 : 1);
      }
    }
    std::string contents(first, std::to_address(rest_.begin()));
    advance(quote.size());
    return contents;
  }

  /// The `{...}` of an f-string, which may hold strings with the same quotes.
  void replacement_field(std::size_t depth) {
    check_depth(depth);
    advance();
    bool in_format = false;
    for (int open = 0; !rest_.empty() && (peek() != '}' || open > 0);) {
      if (in_format && peek() == '{') {
        replacement_field(depth + 1);
      } else if (!in_format && at_string()) {
        string(depth);
      } else {
        open += in_format ? 0 : int{among(peek(), openers)} - int{among(peek(), closers)};
        in_format = in_format || (peek() == ':' && open == 0);
        advance();
      }
    }
    advance();
  }

  void punctuation() {
    const auto* longest = std::ranges::find_if(
        long_operators, [&](std::string_view symbol) { return rest_.starts_with(symbol); });
    if (longest != long_operators.end()) {
      advance(longest->size());
    } else if (among(peek(), short_operators)) {
      match_bracket(peek());
      advance();
    } else {
      const Character c = character();
      const bool visible = c.code > ' ' && c.code != 0x7F;
      fail(fmt::format("invalid character {}U+{:04X}",
                       visible ? fmt::format("'{}', ", rest_.substr(0, c.bytes)) : "", c.code));
    }
    add(Token::Kind::Reserved, scanned());
  }

  void match_bracket(char c) {
    if (among(c, openers)) {
      brackets_.push_back(tokens_.size());
      check_depth(brackets_.size());
    } else if (among(c, closers)) {
      if (brackets_.empty()) {
        fail(fmt::format("unmatched '{}'", c));
      }
      const char open = tokens_[brackets_.back()].text.front();
      if (openers.find(open) != closers.find(c)) {
        fail(fmt::format("'{}' does not match the opening '{}'", c, open));
      }
      brackets_.pop_back();
    }
  }

  std::shared_ptr<const SourceFile> source_;
  std::string_view rest_;
  int line_;
  int column_ = 1;
  const char* start_ = nullptr;
  int start_line_ = 0;
  int start_column_ = 0;
  std::vector<Token> tokens_;
  std::vector<Indentation> indents_{Indentation{}};
  std::vector<std::size_t> brackets_; // the tokens that are still open
};

} // namespace

std::vector<Token> tokenize(const std::shared_ptr<const SourceFile>& source, std::string_view text,
                            int line) {
  return Lexer(source, text, line).run();
}

bool is_identifier(std::string_view text) {
  try {
    const Token first = tokenize(nullptr, text, 1).front();
    return first.kind == Token::Kind::Name && first.text == text;
  } catch (const InputError&) {
    return false;
  }
}

} // namespace weir::ir::syntax
