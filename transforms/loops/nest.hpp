// Finding and editing the loops of a nest, for the steps that schedule them.
#pragma once

#include "ir/cursor.hpp"
#include "transforms/step.hpp"

namespace weir::transforms {

/// For a cursor that stands at a loop.
const ir::Loop& loop_at(const ir::Cursor& cursor);

/// The node of the program's body that is or holds this one.
ir::Cursor top_level(const ir::Cursor& cursor);

/// Every loop, parents first.
std::vector<ir::Cursor> all_loops(const ir::Program& program);
/// The loops around a node, outermost first.
std::vector<ir::Cursor> loops_around(const ir::Cursor& cursor);
/// The loops at any depth in a block, parents first. They live as long as it does.
std::vector<const ir::Loop*> loops_within(const ir::Block& block);
/// The loops around a loop and within it.
std::vector<const ir::Loop*> relatives(const ir::Cursor& loop);
/// Whether a loop that is not empty, or a loop around it, has this placement.
bool is_placed_within(const ir::Cursor& at, ir::Placement placement);

/// `step(loop)` for each wanted loop.
Schedule calls_on_loops(const ir::Program& program, const std::string& step,
                        bool (*wanted)(const ir::Loop&));

/// The named loops, outermost first.
std::vector<ir::Cursor> require_loops(const ir::Program& program,
                                      const std::vector<std::string>& names);
/// The same, and each must be the whole body of the one before.
std::vector<ir::Cursor> require_directly_nested(const ir::Program& program,
                                                const std::vector<std::string>& names);

/// Makes a loop sequential because it has come to carry a dependence. Refuses one that was made
/// parallel or vectorised.
void demote(ir::Loop& loop, std::string_view dependence);

/// The program with `node` at the cursor, and `joined` only where it still has a meaning in it.
ir::Program replace_nest(const ir::Cursor& cursor, const ir::Node& node);
ir::Program replace_loop(const ir::Cursor& cursor, ir::Loop loop);
/// Clears `joined` where it has lost its meaning, in the top-level node that holds the cursor.
ir::Program drop_stale_joins(const ir::Cursor& cursor);
/// Passes every loop of the top-level node that holds the cursor through `edit`.
ir::Program edit_nest(const ir::Cursor& cursor, const std::function<void(ir::Loop&)>& edit);

} // namespace weir::transforms
