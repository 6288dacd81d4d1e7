#include "runtime/compile.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/cache.hpp"
#include "runtime/host.hpp"
#include "runtime/machine.hpp"
#include "runtime/openmp.hpp"
#include "runtime/system_compiler.hpp"
#include "runtime/toolchain.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <future>

namespace weir::runtime {
namespace {

namespace fs = std::filesystem;
using test::each_compiler;
using test::says;
using test::ScopedVariable;

std::string answering(int answer) {
  return fmt::format("extern \"C\" int answer() {{ return {}; }}", answer);
}

int answer_of(const Module& module) {
  return module.function<int()>("answer")();
}

Compiled cached(std::string_view key, int answer, const std::string& note = "note") {
  return compile_cached(key, describe_machine(),
                        [&] { return Generated{answering(answer), note}; });
}

pid_t in_child(const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::_exit([&]() noexcept { return work() ? 0 : 1; }());
  }
  return child;
}

int status_of(pid_t child) {
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

TEST_CASE("Compiled code reaches the C, maths and compiler libraries") {
  const ScopedVariable compiler = each_compiler();
  const Module module = compile(R"(
    extern "C" void* calloc(unsigned long, unsigned long);
    extern "C" void free(void*);
    static const double table[] = {1.5, 2.5};
    extern "C" double mix(double x, int i) {
      auto* count = static_cast<long*>(calloc(1, 8));
      __atomic_fetch_add(count, 3, __ATOMIC_RELAXED);
      _Complex double z{x, 0};
      z = __builtin_cexp(z) / z;
      const double result = __real__ z + __builtin_sin(x) + table[i] + *count;
      free(count);
      return result;
    })",
                                describe_machine());
  const double expected = (std::exp(2.0) / 2) + std::sin(2.0) + 5.5;
  CHECK(std::abs(module.function<double(double, int)>("mix")(2, 1) - expected) < 1e-14);
  CHECK_THROWS_AS(module.symbol("absent"), ir::InternalError);
}

#ifdef __x86_64__
TEST_CASE("Compiled code reaches the vector maths library") {
  const ScopedVariable compiler = each_compiler();
  const Module module = compile(R"(
    typedef double pair __attribute__((vector_size(16)));
    extern "C" pair _ZGVbN2v_exp(pair);
    extern "C" double second(double x) { return _ZGVbN2v_exp(pair{0, x})[1]; })",
                                describe_machine("x86-64"));
  CHECK(std::abs(module.function<double(double)>("second")(1) - std::exp(1.0)) < 1e-14);
}
#endif

TEST_CASE("Compiled code uses the host's OpenMP threads") {
  const ScopedVariable compiler = each_compiler();
  const Module module = compile(R"(
    extern "C" void GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
    extern "C" int omp_get_thread_num();
    extern "C" int omp_get_num_threads();
    static void body(void* data) {
      static_cast<int*>(data)[omp_get_thread_num()] = omp_get_num_threads();
    }
    extern "C" void mark(int* marks) { GOMP_parallel(body, marks, 0, 0); })",
                                describe_machine());
  auto* set_threads = reinterpret_cast<void (*)(int)>(host_symbol("omp_set_num_threads"));
  const int before = thread_count();
  set_threads(3);
  std::array<int, 4> marks{};
  module.function<void(int*)>("mark")(marks.data());
  set_threads(before);
  CHECK(marks == std::array{3, 3, 3, 0});
}

TEST_CASE("Code is unloaded with its last module") {
  const ScopedVariable compiler = each_compiler();
  std::optional<Module> first = compile(answering(1), describe_machine());
  std::optional<Module> copy = first;
  char* code = static_cast<char*>(first->symbol("answer"));
  char* page = code - (reinterpret_cast<std::uintptr_t>(code) % ::getpagesize());
  first.reset();
  CHECK(answer_of(*copy) == 1);
  CHECK(::msync(page, 1, MS_ASYNC) == 0);
  copy.reset();
  CHECK(::msync(page, 1, MS_ASYNC) != 0);
}

TEST_CASE("Faulty text is our bug") {
  const ScopedVariable compiler = each_compiler();
  const std::string source = GENERATE("int f() { return unheard_of; }",
                                      "int unheard_of(); int f() { return unheard_of(); }");
  try {
    compile(source, describe_machine());
    FAIL("it compiled");
  } catch (const ir::InternalError& error) {
    CHECK_THAT(error.what(), says("unheard_of"));
  }
}

TEST_CASE("Threads compile at once", "[threads]") {
  const ScopedVariable compiler = each_compiler();
  const test::ScopedCache cache;
  std::array<std::future<int>, 8> answers;
  for (int thread = 0; thread < 8; ++thread) {
    answers.at(thread) = std::async(std::launch::async, [number = thread % 4] {
      return answer_of(cached(std::to_string(number), number).module);
    });
  }
  for (int thread = 0; thread < 8; ++thread) {
    CHECK(answers.at(thread).get() == thread % 4);
  }
}

TEST_CASE("CXX names the system's compiler") {
  const ScopedVariable no_jit("WEIR_JIT", "0");
  const auto compile_with = [](const std::string& command) {
    const ScopedVariable cxx("CXX", command);
    return compile("extern \"C\" int answer() { return ANSWER; }", describe_machine());
  };
  CHECK(answer_of(compile_with(system_compiler::command()[0] + " -DANSWER=7")) == 7);
  CHECK_THROWS_WITH(compile_with("absent++; true"),
                    says("CXX names was not found: 'absent++; true'"));
  CHECK_THROWS_AS(compile_with("false"), ir::InputError);
  CHECK_THROWS_WITH(compile_with("false"), says("false' does not work"));

  const ScopedVariable no_cxx("CXX", "");
  const ScopedVariable no_path("PATH", "/nowhere");
  const Toolchain tools = describe_toolchain();
  CHECK_FALSE(tools.jit.found);
  CHECK_FALSE(tools.system_compiler.found);
  CHECK_THAT(tools.system_compiler.detail, says("no C++ compiler was found"));
}

TEST_CASE("A stand-alone library is built with OpenMP") {
  const std::string library = build_shared_library(
      "extern \"C\" int answer() { return _OPENMP > 0 ? 5 : 0; }", describe_machine());
  CHECK(answer_of(system_compiler::load(library)) == 5);
}

TEST_CASE("Machines are described, and run only where they can") {
  CHECK(describe_machine("x86-64-v2").vector_bytes == 16);
  CHECK(describe_machine("znver3").arch == "x86-64-v3");
  CHECK(describe_machine("x86-64-v3").vector_bytes == 32);
  CHECK(describe_machine("sapphirerapids").vector_registers == 32);
  CHECK(describe_machine("aarch64").has_fma);
  CHECK_THROWS_WITH(describe_machine("z80"),
                    says("unknown architecture 'z80'; choose from native"));

  const ir::Machine host = describe_machine();
  CHECK(host.l1_bytes < host.l2_bytes);
  const ir::Machine other = describe_machine(host.arch == "armv8-a" ? "x86-64" : "aarch64");
  CHECK_THROWS_WITH(compile(answering(1), other), says("cannot run code for " + other.arch));
}

TEST_CASE("The cache serves the same key, machine and compiler only") {
  const ScopedVariable compiler = each_compiler();
  const test::ScopedCache cache;
  CHECK(answer_of(cached("kernel", 1, "two\nlines").module) == 1);
  const Compiled again = cached("kernel", 2);
  CHECK(answer_of(again.module) == 1);
  CHECK(again.note == "two\nlines");
  CHECK(answer_of(cached("edited kernel", 3).module) == 3);

  ir::Machine other = describe_machine();
  other.l2_bytes *= 2;
  const Compiled elsewhere =
      compile_cached("kernel", other, [] { return Generated{answering(4)}; });
  CHECK(answer_of(elsewhere.module) == 4);

  const ScopedVariable no_jit("WEIR_JIT", "0");
  const ScopedVariable cxx("CXX", system_compiler::command()[0] + " -DOTHER");
  CHECK(answer_of(cached("kernel", 5).module) == 5);
}

TEST_CASE("A damaged entry is a miss") {
  const test::ScopedCache cache;
  store_in_cache("key", {"code", "note"});
  const fs::path file = test::files_in(cache.path).at(0);
  const std::string whole = read_file(file);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    write_file(file, whole.substr(0, place));
    CHECK_FALSE(find_in_cache("key"));
    std::string flipped = whole;
    flipped[place] ^= 1;
    write_file(file, flipped);
    CHECK_FALSE(find_in_cache("key"));
  }
  write_file(file, whole);
  CHECK(find_in_cache("key").value_or(CacheEntry{}).code == "code");

  SECTION("and so is one that others may write") {
    fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
  }
  SECTION("and so is another key's") {
    fs::remove(file);
    store_in_cache("other", {"code", "note"});
    fs::rename(test::files_in(cache.path).at(0), file);
  }
  CHECK_FALSE(find_in_cache("key"));
  store_in_cache("key", {"code", "note"});
  CHECK(find_in_cache("key"));
}

TEST_CASE("Eight cold processes compile one kernel") {
  const ScopedVariable compiler = each_compiler();
  const test::ScopedCache cache;
  std::array<pid_t, 8> children{};
  for (pid_t& child : children) {
    child = in_child([] { return answer_of(cached("kernel", 8).module) == 8; });
  }
  for (const pid_t child : children) {
    CHECK(status_of(child) == 0);
  }
  CHECK(test::files_in(cache.path).size() == 1);
  CHECK(answer_of(cached("kernel", 9).module) == 8);
}

TEST_CASE("The cache recovers from a process killed in mid-write") {
  const test::ScopedCache cache;
  constexpr rlim_t fatal_size = 1 << 20;
  const int status = status_of(in_child([] {
    const rlimit no_core{0, 0};
    const rlimit small_files{fatal_size, fatal_size};
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::setrlimit(RLIMIT_FSIZE, &small_files);
    std::signal(SIGXFSZ, SIG_DFL);
    return cached("kernel", 1, std::string(2 * fatal_size, 'x')).note.empty();
  }));
  REQUIRE(WTERMSIG(status) == SIGXFSZ);
  CHECK(fs::is_empty(cache.path));
  CHECK(answer_of(cached("kernel", 2).module) == 2);
  CHECK(answer_of(cached("kernel", 3).module) == 2);
}

TEST_CASE("The cache is private, and clearing it spares other files") {
  const test::ScopedCache cache;
  CHECK(clear_cache().entries == 0);
  store_in_cache("one", {"code", ""});
  CHECK(fs::status(cache.path).permissions() == fs::perms::owner_all);
  CHECK(fs::status(test::files_in(cache.path).at(0)).permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
  store_in_cache("two", {"code", ""});
  write_file(cache.path / "thesis.weir", "mine");
  write_file(cache.path / (std::string(PendingFile::draft_prefix) + "of a killed writer"), "");
  CHECK(cache_usage().entries == 2);
  CHECK(clear_cache().entries == 2);
  CHECK(test::files_in(cache.path) == std::vector{cache.path / "thesis.weir"});
}

TEST_CASE("A full cache drops the code that was used longest ago, and keeps what searches found") {
  const test::ScopedCache cache;
  const ScopedVariable limit("WEIR_CACHE_MIB", "1");
  const std::string code(300'000, 'x');
  store_in_cache("search", {"", "Dft(0)"});
  for (const char* key : {"first", "second", "third"}) {
    store_in_cache(key, {code, ""});
    for (const fs::path& file : test::files_in(cache.path)) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
  }
  CHECK(find_in_cache("first"));
  store_in_cache("fourth", {code, ""});
  CHECK(cache_usage().bytes <= 1 << 20);
  CHECK_FALSE(find_in_cache("second"));
  for (const char* key : {"search", "first", "third", "fourth"}) {
    CHECK(find_in_cache(key));
  }

  const ScopedVariable misspelt("WEIR_CACHE_MIB", "1G");
  CHECK_THROWS_WITH(store_in_cache("fifth", {}), says("WEIR_CACHE_MIB must be a whole number"));
}

TEST_CASE("A cache that cannot be written costs only time") {
  const ScopedVariable folder("WEIR_CACHE_DIR", "/dev/null/cache");
  CHECK(answer_of(cached("kernel", 1).module) == 1);
  CHECK(answer_of(cached("kernel", 2).module) == 2);
  CHECK(cache_usage().bytes == 0);
}

TEST_CASE("The cache's default place follows XDG") {
  const ScopedVariable unset("WEIR_CACHE_DIR", "");
  const ScopedVariable home("HOME", "/home/ada");
  const ScopedVariable absolute("XDG_CACHE_HOME", "/scratch");
  CHECK(cache_folder() == "/scratch/weir");
  const ScopedVariable relative("XDG_CACHE_HOME", "scratch");
  CHECK(cache_folder() == "/home/ada/.cache/weir");
}

} // namespace
} // namespace weir::runtime
