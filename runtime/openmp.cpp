#include "runtime/openmp.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>

#include <atomic>
#include <vector>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;

OpenMp openmp_at(const void* entry) {
  const std::string name = library_of(entry);
  // The handle is never closed, so the runtime outlives whoever loaded it.
  return {::dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD), name};
}

OpenMp find_openmp() {
  constexpr const char* entry = "GOMP_parallel";
  if (const void* global = ::dlsym(RTLD_DEFAULT, entry)) {
    return openmp_at(global);
  }
  // A plugin of the host, such as a Python extension, may have loaded one privately.
  std::vector<std::string> names{"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"};
  if (const fs::path bundled = plugin_path("libgomp.so.1"); !bundled.empty()) {
    names.push_back(bundled); // last, since the whole process then has it by that name
  }
  for (const int mode : {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY}) {
    for (const std::string& name : names) {
      void* library = ::dlopen(name.c_str(), mode);
      if (const void* local = library != nullptr ? ::dlsym(library, entry) : nullptr) {
        return openmp_at(local);
      }
    }
  }
  throw ir::InputError("no OpenMP runtime was found: install libgomp or libomp");
}

// The threads of a team do not survive a fork, and libgomp would wait for them for ever. The team
// may be the host's own, from before Weir was first used, so this watches from the start.

/// Written only in the child of a fork, while that has one thread.
bool has_forked = false;
std::atomic<void (*)(int)> set_threads = nullptr;
std::atomic<bool> had_threads = false;

/// The folder has two links of its own, and one for each thread.
void count_threads() {
  struct stat tasks{};
  had_threads = ::stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != 3;
}

void keep_to_one_thread_if_forked() {
  if (const auto set = set_threads.load(); has_forked && set != nullptr) {
    set(1);
  }
}

[[maybe_unused]] const int watches_forks = ::pthread_atfork(count_threads, nullptr, [] {
  has_forked = has_forked || had_threads;
  keep_to_one_thread_if_forked();
});

} // namespace

const OpenMp& openmp() {
  static const OpenMp runtime = [] {
    OpenMp found = find_openmp();
    set_threads = reinterpret_cast<void (*)(int)>(::dlsym(found.handle, "omp_set_num_threads"));
    keep_to_one_thread_if_forked();
    return found;
  }();
  return runtime;
}

bool is_forked() {
  return has_forked;
}

int thread_count() {
  return reinterpret_cast<int (*)()>(host_symbol("omp_get_max_threads"))();
}

} // namespace weir::runtime
