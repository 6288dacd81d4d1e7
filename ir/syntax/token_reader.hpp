// The position in the tokens that the parsers of statements and of expressions share.
#pragma once

#include "ir/syntax/ast.hpp"
#include "ir/syntax/lexer.hpp"

namespace weir::ir::syntax {

class TokenReader {
public:
  TokenReader(std::shared_ptr<const SourceFile> source, std::string_view text, int line = 1);

  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  Location here() const;

  /// The text is that of a keyword or an operator.
  bool at(std::string_view text, std::size_t ahead = 0) const;
  bool at(Token::Kind kind) const { return peek().kind == kind; }
  bool accept(std::string_view text);
  bool accept(Token::Kind kind);
  void expect(std::string_view text);
  std::string name();

  /// 1 for a token that opens a bracket, -1 for one that closes it, else 0.
  int bracket(std::size_t ahead = 0) const;
  /// Passes one token, or a whole bracket.
  void skip();

  /// Throws "expected ..., found ...".
  [[noreturn]] void expected(std::string_view what) const;

private:
  std::shared_ptr<const SourceFile> source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

/// Python's `test`: anything but a bare tuple.
Expression read_expression(TokenReader& in);
/// One expression, or a tuple without parentheses.
Expression read_expressions(TokenReader& in);
/// The same, but it stops at the `in` of a `for`.
Expression read_targets(TokenReader& in);
bool at_expression(const TokenReader& in);

} // namespace weir::ir::syntax
