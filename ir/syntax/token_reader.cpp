#include "ir/syntax/token_reader.hpp"

#include <fmt/format.h>

namespace weir::ir::syntax {
namespace {

std::string describe(const Token& token) {
  switch (token.kind) {
  case Token::Kind::String:
    return "a string";
  case Token::Kind::Newline:
    return "the end of the line";
  case Token::Kind::Indent:
    return "an indented block";
  case Token::Kind::Dedent:
    return "the end of the block";
  case Token::Kind::End:
    return "the end of the text";
  default:
    return fmt::format("'{}'", token.text);
  }
}

} // namespace

TokenReader::TokenReader(std::shared_ptr<const SourceFile> source, std::string_view text, int line)
    : source_(std::move(source)), tokens_(tokenize(source_, text, line)) {}

const Token& TokenReader::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& TokenReader::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

Location TokenReader::here() const {
  return {source_, peek().line, peek().column};
}

bool TokenReader::at(std::string_view text, std::size_t ahead) const {
  return peek(ahead).kind == Token::Kind::Reserved && peek(ahead).text == text;
}

bool TokenReader::accept(std::string_view text) {
  const bool found = at(text);
  next_ += found ? 1 : 0;
  return found;
}

bool TokenReader::accept(Token::Kind kind) {
  const bool found = at(kind);
  next_ += found ? 1 : 0;
  return found;
}

void TokenReader::expect(std::string_view text) {
  if (!accept(text)) {
    expected(fmt::format("'{}'", text));
  }
}

std::string TokenReader::name() {
  if (!at(Token::Kind::Name)) {
    expected("a name");
  }
  return take().text;
}

int TokenReader::bracket(std::size_t ahead) const {
  if (at("(", ahead) || at("[", ahead) || at("{", ahead)) {
    return 1;
  }
  return at(")", ahead) || at("]", ahead) || at("}", ahead) ? -1 : 0;
}

void TokenReader::skip() {
  int open = 0;
  do {
    open += bracket();
    take();
  } while (open > 0);
}

void TokenReader::expected(std::string_view what) const {
  throw InputError(here(),
                   fmt::format("invalid syntax: expected {}, found {}", what, describe(peek())));
}

} // namespace weir::ir::syntax
