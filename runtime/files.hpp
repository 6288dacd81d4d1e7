// Reading files, and writing them whole or not at all. A failure is an InputError that names the
// file and the reason.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace weir::runtime {

class InputFile {
public:
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The bytes not yet read, which a pipe cannot tell.
  std::optional<std::size_t> remaining() const;

  /// The next `count` bytes, or all that remain. It takes memory for what is there, however much
  /// is asked for.
  template <typename Bytes = std::string>
  Bytes read(std::size_t count) {
    Bytes bytes;
    std::size_t filled = 0;
    std::size_t room = remaining().value_or(0) + 1;
    for (; filled == bytes.size() && filled < count; room *= 2) {
      bytes.resize(std::min(count, room));
      filled += fill(bytes.data() + filled, bytes.size() - filled);
    }
    bytes.resize(filled);
    return bytes;
  }

  /// Whether this user owns the file, and no other may write it.
  bool is_private() const;

private:
  std::size_t fill(void* buffer, std::size_t count);

  std::filesystem::path path_;
  int descriptor_;
};

/// Stops after `at_most` bytes, so ask for one more than a limit to learn that it is passed.
std::string read_file(const std::filesystem::path& path,
                      std::size_t at_most = std::numeric_limits<std::size_t>::max());

enum class Access : std::uint8_t {
  /// As a shell's `>` would: a symbolic link is followed, a replaced file keeps its permissions,
  /// and a device or a pipe, which cannot be replaced, is written at once.
  Ordinary,
  /// For this user alone, replacing whatever has the name.
  Private,
};

/// Content that waits beside its destination until `commit` renames it into place, and vanishes
/// if that never happens, even if the process is killed. To write several files, make them all,
/// then commit them all.
class PendingFile {
public:
  /// How a waiting file's name begins. It has one only while it is committed, except on a file
  /// system such as NFS that has no nameless files; there a kill can leave it behind.
  static constexpr std::string_view draft_prefix = ".weir-draft-";

  PendingFile(const std::filesystem::path& path, std::initializer_list<std::string_view> parts,
              Access access = Access::Ordinary);
  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  void commit();

private:
  explicit PendingFile(std::filesystem::path destination);
  int open_draft(bool is_private);

  std::filesystem::path destination_;
  std::filesystem::path draft_;
  int nameless_ = -1;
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
