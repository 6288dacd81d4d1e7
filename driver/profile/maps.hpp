// The parts that a profile divides a program into.
#pragma once

#include "ir/cursor.hpp"

namespace weir::driver {

/// Whether the node is a row of a profile, provided that none around it is: a loop, unless it only
/// runs other maps in turn.
bool is_profiled(const ir::Node& node);

/// A program's rows, and a twin of it whose locations number its nodes. Lowering makes the same
/// code of both, so the origins of the twin's code lead back to rows and to nodes.
class Maps {
public:
  /// The program must outlive this.
  explicit Maps(const ir::Program& program);

  const ir::Program& program() const { return *program_; }
  const std::vector<ir::Cursor>& rows() const { return rows_; }
  /// "i, j"
  std::string name(std::size_t row) const;

  /// The nodes of a row are all on one line of the twin's source, and other nodes are on none.
  const ir::Program& twin() const { return twin_; }
  static std::size_t row_on(std::int64_t line) { return static_cast<std::size_t>(line - 1); }
  /// Null unless the location is one of the twin's own.
  const ir::Cursor* node_at(const ir::Location& location) const;

private:
  ir::Node numbered(const ir::Cursor& cursor, int line);

  const ir::Program* program_;
  ir::Program twin_;
  std::vector<ir::Cursor> rows_;
  std::vector<ir::Cursor> nodes_;
};

} // namespace weir::driver
