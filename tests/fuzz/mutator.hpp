// Changes a text by whole words, brackets and lines. A change of bytes is nearly always a syntax
// error, and so never gets past the parser.
#pragma once

#include "tests/random/random.hpp"

#include <string>

namespace weir::test {

/// What it puts in comes from the text itself, or from `other`.
std::string mutated(std::string text, const std::string& other, Random& random);

} // namespace weir::test
