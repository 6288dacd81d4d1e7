// Python source text to tokens.
#pragma once

#include "ir/diagnostic.hpp"

#include <cstdint>
#include <vector>

namespace weir::ir::syntax {

struct Token {
  enum class Kind : std::uint8_t {
    Name,
    Reserved, // a keyword or an operator
    Number,
    String,
    Newline,
    Indent,
    Dedent,
    End,
  };

  Kind kind;
  std::string text; // of a string, what lies between the quotes
  int line;
  int column;
};

/// `text` is the part of `source` that begins at line `line`. The last token is End.
std::vector<Token> tokenize(const std::shared_ptr<const SourceFile>& source, std::string_view text,
                            int line);

/// Whether the text is one name, and no keyword.
bool is_identifier(std::string_view text);

} // namespace weir::ir::syntax
