// The part of NumPy that is written in the kernel language, in the folder `prelude/`.
//
// A file's folder names its module. Its functions see `np`, the builtins and each other's private
// functions. An argument for a parameter annotated `Array` is converted, as by `np.asarray`.
#pragma once

#include "frontend/library/library.hpp"

#include <span>

namespace weir::frontend {

struct PreludeFile {
  /// "numpy/linalg/solvers.py"
  std::string_view path;
  std::string_view text;
};

/// The build generates this.
std::span<const PreludeFile> prelude_files();

/// Parsed when it is first needed.
const Library& prelude();
bool is_in_prelude(const ir::syntax::Function& function);
/// What a free name in the prelude stands for.
std::string path_in_prelude(std::string_view name);

} // namespace weir::frontend
