#include "tools/output.hpp"

#include "runtime/npy.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

namespace fs = std::filesystem;

fs::path array_path(const Request& request, const std::string& name) {
  return fs::path(request.output) / (name + ".npy");
}

/// Makes a folder and its parents, and takes them away again unless they are kept.
class PendingFolder {
public:
  explicit PendingFolder(const fs::path& folder) {
    fs::path partial;
    for (const fs::path& part : folder) {
      partial /= part;
      std::error_code error;
      if (fs::create_directory(partial, error)) {
        made_.push_back(partial);
      } else if (error) {
        remove_made();
        throw ir::InputError(
            fmt::format("cannot make the folder {}: {}", partial.string(), error.message()));
      }
    }
  }
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  ~PendingFolder() { remove_made(); }

  void keep() { made_.clear(); }

private:
  void remove_made() {
    for (; !made_.empty(); made_.pop_back()) {
      std::error_code ignored;
      fs::remove(made_.back(), ignored);
    }
  }

  std::vector<fs::path> made_;
};

} // namespace

void protect_inputs(const Request& request, const fs::path& output) {
  for (const std::string& input : input_files(request)) {
    std::error_code missing;
    if (fs::is_regular_file(output, missing) && fs::equivalent(input, output, missing)) {
      throw ir::InputError(
          fmt::format("writing {} would replace the input {}; choose another place for the output",
                      output.string(), input));
    }
  }
}

bool is_same_place(const fs::path& a, const fs::path& b) {
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(a, error), error);
  return !error && place == fs::weakly_canonical(fs::absolute(b, error), error);
}

void commit(std::vector<runtime::PendingFile>& files) {
  for (runtime::PendingFile& file : files) {
    file.commit();
  }
}

void write_files(const Request& request, const std::vector<OutputFile>& files) {
  std::vector<runtime::PendingFile> pending;
  for (const OutputFile& file : files) {
    protect_inputs(request, file.path);
    pending.push_back({file.path, {file.content}});
  }
  commit(pending);
}

void check_array_paths(const Request& request, const driver::Signature& signature) {
  for (const auto* slots : {&signature.arguments, &signature.results}) {
    for (const driver::Slot& slot : *slots) {
      if (slot.written) {
        protect_inputs(request, array_path(request, slot.name));
      }
    }
  }
}

void write_arrays(const Request& request, const std::vector<driver::Output>& outputs) {
  PendingFolder folder(request.output);
  std::vector<runtime::PendingFile> pending;
  pending.reserve(outputs.size());
  for (const driver::Output& output : outputs) {
    pending.push_back(runtime::prepare_npy(array_path(request, output.name), output.array));
  }
  commit(pending);
  folder.keep();
}

} // namespace weir::tools
