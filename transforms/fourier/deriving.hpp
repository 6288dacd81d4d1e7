// From the Dft nodes of a program to scheduled loops.
#pragma once

#include "ir/cursor.hpp"
#include "transforms/dft/recipe.hpp"

namespace weir::transforms::fourier {

/// Those of the body, in order.
std::vector<ir::Cursor> dft_nodes(const ir::Program& program);

/// The container that a Dft node writes.
std::string target_of(const ir::Cursor& node);

// Each of these refuses a length that is not a constant.

/// The estimated recipe for the node, with all that would be fused with it.
dft::Recipe recipe_for(const ir::Cursor& node, const ir::Machine& machine);

/// That one first and then, for a CPU, the next likeliest.
std::vector<dft::Recipe> recipes_for(const ir::Cursor& node, const ir::Machine& machine,
                                     std::size_t most);

/// A recipe, or the machine to estimate one for.
using Choice = std::variant<dft::Recipe, ir::Machine>;

/// Fuses the node with the work around it, and puts loops in their place.
ir::Program derive(const ir::Cursor& node, const std::string& stem, const Choice& choice);

/// Derives every node of the body and of the setup, by the estimated recipes.
ir::Program derive_all(ir::Program program, const ir::Machine& machine);

} // namespace weir::transforms::fourier
