// Arrays in NumPy's .npy files.
#pragma once

#include "ir/array.hpp"
#include "runtime/files.hpp"

namespace weir::runtime {

/// Reads versions 1 to 3, in either byte order and either memory order. Throws InputError, naming
/// the file, if it is damaged or has an element type that Weir lacks.
ir::Array read_npy(const std::filesystem::path& path);

/// The bytes that `np.save` would write, to be committed.
PendingFile prepare_npy(const std::filesystem::path& path, const ir::Array& array);

} // namespace weir::runtime
