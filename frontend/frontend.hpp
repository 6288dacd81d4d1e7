// Source text to graph.
#pragma once

#include "ir/graph.hpp"

namespace weir::frontend {

/// What a call tells about the argument of a parameter that has no annotation.
struct ArgumentType {
  ir::Type type = ir::Type::Float64;
  /// A Python scalar, which takes the precision of what it meets.
  bool weak = false;
  bool is_array = false;
  /// For an array, whether each dimension is 1.
  std::vector<bool> unit_dimensions{};
};

struct Options {
  /// The function to compile. If empty: the only one marked `@weir.program`, or else the only one
  /// that no other calls.
  std::string entry{};
  /// Sizes fixed now, which the program's signature leaves out.
  std::map<std::string, std::int64_t> sizes{};
  std::map<std::string, ArgumentType> arguments{};
};

/// Gives a valid and safe program, or throws InputError. The text may have a BOM and CRLF.
ir::Program parse(const ir::SourceFile& source, const Options& options = {});

struct ParameterSummary {
  std::string name;
  bool annotated = false;
  bool has_default = false;
  /// Passed as two arguments.
  bool split = false;
  /// The default of an annotated scalar, which is a parameter of the program all the same.
  std::optional<ir::Scalar> default_number{};
};

/// The entry's parameters, from its `def` line alone: enough to know which types `parse` needs.
std::vector<ParameterSummary> parameters(const ir::SourceFile& source, std::string_view entry = {});

} // namespace weir::frontend
