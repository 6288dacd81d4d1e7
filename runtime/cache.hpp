// The disk cache: one checksummed file per key. Any number of processes may share it, and whatever
// goes wrong with it costs only time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace weir::runtime {

struct CacheEntry {
  std::string code;
  std::string note;
};

struct CacheUsage {
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
};

/// $WEIR_CACHE_DIR, else weir/ in $XDG_CACHE_HOME or ~/.cache. Empty if there is no home either.
std::filesystem::path cache_folder();

/// $WEIR_CACHE_MIB, or 512 MiB, in bytes. Throws InputError if that is no number.
std::int64_t cache_limit();

/// An entry that is damaged, or that another user could have written, is not found.
std::optional<CacheEntry> find_in_cache(std::string_view key);
/// Past the limit, or 10,000 entries, those that were used longest ago go. Entries with no code
/// hold what a search has found, and go last.
void store_in_cache(std::string_view key, const CacheEntry& entry);

CacheUsage cache_usage();

/// Deletes Weir's own files and no others, and returns what they held. Throws InputError if one
/// cannot be deleted.
CacheUsage clear_cache();

} // namespace weir::runtime
