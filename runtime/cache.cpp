#include "runtime/cache.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/files.hpp"
#include "runtime/host.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <vector>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;

// A file is named for the digest of its key. It holds the digest of all that follows, that name,
// the size of the note, a line end, the note and the code.
constexpr std::string_view extension = ".weir";
constexpr std::size_t digest_size = 32;
constexpr std::size_t largest_entry = std::size_t{1} << 30;
/// This bounds the time that each store takes to look through them.
constexpr std::size_t most_entries = 10'000;
/// Code takes more than this, and is much cheaper to make again than a search is to repeat.
constexpr std::int64_t largest_finding = 1024;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string file_name(std::string_view key) {
  return digest(key).append(extension);
}

std::optional<CacheEntry> decode(std::string_view bytes, std::string_view name) {
  if (bytes.size() < digest_size || !bytes.starts_with(digest(bytes.substr(digest_size)))) {
    return std::nullopt;
  }
  bytes.remove_prefix(digest_size);
  if (!bytes.starts_with(name)) {
    return std::nullopt;
  }
  std::size_t note_size = 0;
  std::from_chars(bytes.data() + name.size(), bytes.data() + bytes.size(), note_size);
  bytes.remove_prefix(bytes.find('\n') + 1);
  const std::string_view note = bytes.substr(0, note_size);
  return CacheEntry{std::string(bytes.substr(note.size())), std::string(note)};
}

void make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  if (folder.has_relative_path() && !fs::exists(folder, ignored)) {
    make_private_folder(folder.parent_path());
    ::mkdir(folder.c_str(), S_IRWXU);
  }
}

bool is_entry(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == digest_size &&
         name.substr(digest_size) == extension;
}

struct OwnFile {
  fs::path path;
  std::int64_t bytes = 0;
  std::time_t last_use = 0;
};

/// The entries, and the drafts that killed writers have left.
std::vector<OwnFile> own_files() {
  std::vector<OwnFile> files;
  std::error_code error;
  for (fs::directory_iterator it(cache_folder(), error); it != fs::directory_iterator();
       it.increment(error)) {
    const std::string name = it->path().filename();
    struct stat status{};
    if ((is_entry(name) || name.starts_with(PendingFile::draft_prefix)) &&
        ::stat(it->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      files.push_back({it->path(), status.st_size, status.st_mtime});
    }
  }
  return files;
}

CacheUsage usage_of(const std::vector<OwnFile>& files) {
  CacheUsage usage;
  for (const OwnFile& file : files) {
    usage.entries += is_entry(file.path.filename().string()) ? 1 : 0;
    usage.bytes += file.bytes;
  }
  return usage;
}

void trim(std::int64_t limit) {
  std::vector<OwnFile> files = own_files();
  std::int64_t bytes = usage_of(files).bytes;
  std::ranges::sort(files, std::greater{}, [](const OwnFile& file) {
    return std::pair(file.bytes <= largest_finding, file.last_use);
  });
  for (; bytes > limit || files.size() > most_entries; files.pop_back()) {
    bytes -= files.back().bytes;
    ::unlink(files.back().path.c_str());
  }
}

} // namespace

fs::path cache_folder() {
  if (const std::string chosen = environment("WEIR_CACHE_DIR"); !chosen.empty()) {
    return chosen;
  }
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) {
    return xdg / "weir";
  }
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache" / "weir";
}

std::int64_t cache_limit() {
  const std::string text = environment("WEIR_CACHE_MIB");
  std::uint32_t mib = 512;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mib);
  if (!text.empty() && (error != std::errc{} || *end != '\0')) {
    throw ir::InputError(fmt::format("WEIR_CACHE_MIB must be a whole number, but is {:?}", text));
  }
  return std::int64_t{mib} << 20;
}

std::optional<CacheEntry> find_in_cache(std::string_view key) {
  const fs::path folder = cache_folder();
  const std::string name = file_name(key);
  std::error_code ignored;
  if (folder.empty() || !fs::is_regular_file(folder / name, ignored)) {
    return std::nullopt;
  }
  try {
    InputFile file(folder / name);
    if (!file.is_private()) {
      return std::nullopt;
    }
    fs::last_write_time(folder / name, fs::file_time_type::clock::now(), ignored);
    return decode(file.read(largest_entry), name);
  } catch (const ir::InputError&) {
    return std::nullopt;
  }
}

void store_in_cache(std::string_view key, const CacheEntry& entry) {
  const fs::path folder = cache_folder();
  const std::int64_t limit = cache_limit();
  if (folder.empty()) {
    return;
  }
  const std::string name = file_name(key);
  const std::string body =
      fmt::format("{}{}\n{}{}", name, entry.note.size(), entry.note, entry.code);
  make_private_folder(folder);
  try {
    PendingFile(folder / name, {digest(body), body}, Access::Private).commit();
  } catch (const ir::InputError&) {
    return; // the next run compiles again
  }
  trim(limit);
}

CacheUsage cache_usage() {
  return usage_of(own_files());
}

CacheUsage clear_cache() {
  const std::vector<OwnFile> files = own_files();
  const CacheUsage usage = usage_of(files);
  for (const OwnFile& file : files) {
    std::error_code error;
    fs::remove(file.path, error);
    if (error) {
      throw ir::InputError(
          fmt::format("cannot delete '{}': {}", file.path.string(), error.message()));
    }
  }
  return usage;
}

} // namespace weir::runtime
