#include "runtime/cache.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/files.hpp"
#include "runtime/host.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <sys/stat.h>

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

/// The entries, and the drafts that killed writers have left.
std::vector<fs::path> own_files() {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator it(cache_folder(), error); it != fs::directory_iterator();
       it.increment(error)) {
    const std::string name = it->path().filename();
    if ((is_entry(name) || name.starts_with(PendingFile::draft_prefix)) &&
        it->is_regular_file(error)) {
      files.push_back(it->path());
    }
  }
  return files;
}

CacheUsage usage_of(const std::vector<fs::path>& files) {
  CacheUsage usage;
  for (const fs::path& file : files) {
    std::error_code vanished;
    const std::uintmax_t size = fs::file_size(file, vanished);
    if (!vanished) {
      usage.entries += is_entry(file.filename().string()) ? 1 : 0;
      usage.bytes += static_cast<std::int64_t>(size);
    }
  }
  return usage;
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

std::optional<CacheEntry> find_in_cache(std::string_view key) {
  const fs::path folder = cache_folder();
  const std::string name = file_name(key);
  std::error_code ignored;
  if (folder.empty() || !fs::is_regular_file(folder / name, ignored)) {
    return std::nullopt;
  }
  try {
    InputFile file(folder / name);
    return file.is_private() ? decode(file.read(largest_entry), name) : std::nullopt;
  } catch (const ir::InputError&) {
    return std::nullopt;
  }
}

void store_in_cache(std::string_view key, const CacheEntry& entry) {
  const fs::path folder = cache_folder();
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
}

CacheUsage cache_usage() {
  return usage_of(own_files());
}

CacheUsage clear_cache() {
  const std::vector<fs::path> files = own_files();
  const CacheUsage usage = usage_of(files);
  for (const fs::path& file : files) {
    std::error_code error;
    fs::remove(file, error);
    if (error) {
      throw ir::InputError(fmt::format("cannot delete '{}': {}", file.string(), error.message()));
    }
  }
  return usage;
}

} // namespace weir::runtime
