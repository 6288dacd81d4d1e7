// Source text to graph.
#pragma once

#include "frontend/host.hpp"
#include "ir/graph.hpp"

#include <set>

namespace weir::frontend {

struct Options {
  /// The function to compile. If empty: the only one marked `@weir.program`, or else the only one
  /// that no other calls.
  std::string entry{};
  /// Sizes fixed now, which the program's signature leaves out.
  std::map<std::string, std::int64_t> sizes{};
  std::map<std::string, ArgumentType> arguments{};
  /// Annotated arrays to treat as `weir.strided`.
  std::set<std::string> strided{};

  /// The interpreter that the handles below belong to.
  host::Host* host = nullptr;
  /// The entry, in place of a function of the source.
  std::optional<host::Handle> function{};
  /// Arguments of any kind, for parameters that have no annotation.
  std::map<std::string, host::Handle> objects{};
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
  bool takes_position = true;
  bool takes_keyword = true;
};

/// The entry's parameters, from its `def` line alone: enough to know which types `parse` needs.
std::vector<ParameterSummary> parameters(const ir::SourceFile& source, const Options& options = {});

} // namespace weir::frontend
