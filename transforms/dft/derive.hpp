// Lines to scheduled loops, by the rules that a recipe chooses.
#pragma once

#include "transforms/dft/recipe.hpp"

namespace weir::transforms::dft {

/// The loops, for the caller to put in the program's body. Their tables join its constants and its
/// setup. New names begin with `stem`, and differ from all that it declares. Throws Refusal.
ir::Block derive(ir::Program& program, const Lines& lines, const Recipe& recipe,
                 const std::string& stem, const ir::Location& where);

} // namespace weir::transforms::dft
