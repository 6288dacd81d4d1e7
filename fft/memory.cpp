#include "fft/memory.hpp"

#include "runtime/cache.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace weir::fft {
namespace {

using transforms::Schedule;

/// What this process has learnt, so that it searches once even where no cache can be written.
struct Winners {
  std::mutex mutex;
  std::map<std::string, Schedule> by_key;
};

Winners& winners() {
  static auto* const all = new Winners; // never destroyed: other threads may plan during exit
  return *all;
}

/// It leaves out Weir's build, so that tuning outlives an upgrade and serves every binary.
std::string key_of(const Problem& problem, const Options& options) {
  const ir::Machine& machine = options.machine;
  const int threads = options.threads > 0 ? options.threads : runtime::thread_count();
  return fmt::format("fft schedule\n{}\n{} {} {} {} {}\n{} threads", to_string(problem),
                     machine.arch, machine.vector_bytes, machine.l1_bytes, machine.l2_bytes,
                     machine.l3_bytes, threads);
}

std::optional<Schedule> find_on_disk(const std::string& key) {
  const std::optional<runtime::CacheEntry> entry = runtime::find_in_cache(key);
  if (!entry) {
    return std::nullopt;
  }
  try {
    return transforms::parse_schedule({"<cache>", entry->note});
  } catch (const ir::InputError&) {
    return std::nullopt; // a later version of Weir wrote it
  }
}

void keep(const std::string& key, const Schedule& schedule) {
  const std::scoped_lock lock(winners().mutex);
  winners().by_key.insert_or_assign(key, schedule);
}

} // namespace

std::optional<Schedule> recall(const Problem& problem, const Options& options) {
  const std::string key = key_of(problem, options);
  {
    const std::scoped_lock lock(winners().mutex);
    if (const auto known = winners().by_key.find(key); known != winners().by_key.end()) {
      return known->second;
    }
  }
  std::optional<Schedule> stored = find_on_disk(key);
  if (stored) {
    keep(key, *stored);
  }
  return stored;
}

void remember(const Problem& problem, const Options& options, const Schedule& schedule) {
  const std::string key = key_of(problem, options);
  keep(key, schedule);
  runtime::store_in_cache(key, {.code = "", .note = transforms::to_string(schedule)});
}

} // namespace weir::fft
