#include "runtime/files.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <system_error>
#include <utility>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;

/// The only way by which an ordinary user can give a nameless file a name.
constexpr const char* descriptors = "/proc/self/fd";

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error = errno) {
  throw ir::InputError(fmt::format("cannot {} '{}': {}", verb, path.string(),
                                   std::generic_category().message(error)));
}

/// Returns 0 or an errno.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

void write_and_close(int descriptor, std::initializer_list<std::string_view> parts,
                     const fs::path& path) {
  int error = 0;
  for (const std::string_view part : parts) {
    error = error != 0 ? error : write_all(descriptor, part);
  }
  if (::close(descriptor) != 0 && error == 0) {
    error = errno;
  }
  if (error != 0) {
    fail("write", path, error);
  }
}

/// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) {
      return path;
    }
    path = path.parent_path() / target;
  }
  fail("write", path, ELOOP);
}

fs::path draft_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() /
         fmt::format("{}{:08x}{:08x}", PendingFile::draft_prefix, random(), random());
}

} // namespace

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    fail("read", path_);
  }
}

InputFile::~InputFile() {
  ::close(descriptor_);
}

std::optional<std::size_t> InputFile::remaining() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return std::max<off_t>(0, status.st_size - ::lseek(descriptor_, 0, SEEK_CUR));
}

bool InputFile::is_private() const {
  struct stat status{};
  return ::fstat(descriptor_, &status) == 0 && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::size_t InputFile::fill(void* buffer, std::size_t count) {
  std::size_t filled = 0;
  while (filled < count) {
    const ssize_t more = ::read(descriptor_, static_cast<char*>(buffer) + filled, count - filled);
    if (more == 0) {
      break;
    }
    if (more > 0) {
      filled += static_cast<std::size_t>(more);
    } else if (errno != EINTR) {
      fail("read", path_);
    }
  }
  return filled;
}

std::string read_file(const fs::path& path, std::size_t at_most) {
  return InputFile(path).read(at_most);
}

PendingFile::PendingFile(fs::path destination) : destination_(std::move(destination)) {}

// Delegating makes the object whole, so that a throw below still removes the draft.
PendingFile::PendingFile(const fs::path& path, std::initializer_list<std::string_view> parts,
                         Access access)
    : PendingFile(access == Access::Ordinary ? follow_links(path) : path) {
  struct stat old{};
  const bool replaces = access == Access::Ordinary && ::stat(path.c_str(), &old) == 0;
  if (replaces && ::access(path.c_str(), W_OK) != 0) {
    fail("write", path);
  }
  int descriptor = -1;
  std::error_code no_path; // as /dev/stdout may have
  if (replaces && !fs::is_regular_file(destination_, no_path)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    descriptor = open_draft(replaces || access == Access::Private);
    if (replaces && descriptor >= 0) {
      ::fchmod(descriptor, old.st_mode & ACCESSPERMS);
    }
  }
  if (descriptor < 0) {
    fail("write", path);
  }
  write_and_close(descriptor, parts, path);
}

int PendingFile::open_draft(bool is_private) {
  const mode_t mode = is_private ? 0600 : 0666;
  const fs::path draft = draft_beside(destination_);
  if (::access(descriptors, F_OK) == 0) {
    const fs::path folder = fs::path(".") / draft.parent_path();
    nameless_ = ::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  }
  if (nameless_ >= 0) {
    return ::fcntl(nameless_, F_DUPFD_CLOEXEC, 0);
  }
  draft_ = draft;
  return ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

PendingFile::PendingFile(PendingFile&& other) noexcept
    : destination_(std::move(other.destination_)), draft_(std::exchange(other.draft_, {})),
      nameless_(std::exchange(other.nameless_, -1)) {}

PendingFile::~PendingFile() {
  if (nameless_ >= 0) {
    ::close(nameless_);
  }
  if (!draft_.empty()) {
    ::unlink(draft_.c_str());
  }
}

void PendingFile::commit() {
  // A link cannot replace a file, so it takes a rename too.
  if (nameless_ >= 0) {
    draft_ = draft_beside(destination_);
    const std::string link = fmt::format("{}/{}", descriptors, nameless_);
    if (::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail("write", destination_);
    }
    ::close(std::exchange(nameless_, -1));
  }
  if (!draft_.empty() && std::rename(draft_.c_str(), destination_.c_str()) != 0) {
    fail("write", destination_);
  }
  draft_.clear();
}

void write_file(const fs::path& path, std::string_view content) {
  PendingFile(path, {content}).commit();
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path preferred = fs::temp_directory_path(error);
  const fs::path parent = error ? fs::path(P_tmpdir) : fs::absolute(preferred);
  std::string name = parent / "weir-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    fail("make a temporary folder in", parent);
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace weir::runtime
