// Reading files, and writing them whole or not at all. A failure is an InputError that names the
// file and the reason.
#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

namespace weir::runtime {

/// Stops after `at_most` bytes, so ask for one more than a limit to learn that it is passed.
std::string read_file(const std::filesystem::path& path,
                      std::size_t at_most = std::numeric_limits<std::size_t>::max());

/// Content that waits beside its destination until `commit` renames it into place, and vanishes
/// if that never happens. To write several files, make them all, then commit them all.
///
/// A symbolic link is followed, and a replaced file keeps its permissions. A device or a pipe
/// cannot be replaced, so it is written at once.
class PendingFile {
public:
  PendingFile(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);
  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  void commit();

private:
  std::filesystem::path destination_;
  std::filesystem::path draft_;
};

void write_file(const std::filesystem::path& path, std::string_view content);

/// A fresh private folder, removed with all in it on destruction.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace weir::runtime
