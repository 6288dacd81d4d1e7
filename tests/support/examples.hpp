// The kernels in examples/, or in the folder that the variable WEIR_EXAMPLES names.
#pragma once

#include "runtime/host.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace weir::test {

inline std::filesystem::path examples_folder() {
  const std::string moved = runtime::environment("WEIR_EXAMPLES");
  return moved.empty() ? WEIR_EXAMPLES : moved;
}

inline std::vector<std::filesystem::path> examples() {
  std::vector<std::filesystem::path> files;
  for (const auto& file : std::filesystem::recursive_directory_iterator(examples_folder())) {
    // Those for MPI are whole programs.
    if (file.path().extension() == ".py" && file.path().parent_path().filename() != "mpi") {
      files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

} // namespace weir::test
