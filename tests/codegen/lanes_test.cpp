// Vector loops whose lanes take different branches, or whose elements are not adjacent.
#include "tests/codegen/compiled.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <list>

namespace weir::test {
namespace {

/// Each instruction set that this host can run, and wide vectors on the narrowest.
std::vector<ir::Machine> machines() {
  std::vector<ir::Machine> all{eager_machine(16), eager_machine(64)};
#ifdef __x86_64__
  all[0].arch = "x86-64";
  if (__builtin_cpu_supports("avx2")) {
    all.push_back(eager_machine(32));
    all.back().arch = "x86-64-v3";
  }
#endif
  return all;
}

/// A copy of an array with a page that faults just before it, or just after.
class Fenced {
public:
  Fenced(const ir::Array& array, bool at_end)
      : bytes_((array.data.size() / page_ + 3) * page_),
        mapping_(static_cast<std::byte*>(
            mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data_(at_end ? mapping_ + bytes_ - page_ - array.data.size() : mapping_ + page_) {
    REQUIRE(mprotect(mapping_ + page_, bytes_ - 2 * page_, PROT_READ | PROT_WRITE) == 0);
    std::ranges::copy(array.data, data_);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(mapping_, bytes_); }

  std::byte* data() const { return data_; }

private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  std::size_t bytes_;
  std::byte* mapping_;
  std::byte* data_;
};

/// For a kernel that takes only arrays.
void run_fenced(const driver::Kernel& kernel, ir::Environment& environment, bool at_end) {
  std::list<Fenced> copies;
  std::vector<driver::View> views;
  for (const driver::Slot& slot : kernel.signature().arguments) {
    ir::Array& array = environment.arrays.at(slot.name);
    views.push_back(driver::view_of(array));
    views.back().data = copies.emplace_back(array, at_end).data();
  }
  kernel.call(views);
  for (std::size_t i = 0; i < views.size(); ++i) {
    std::vector<std::byte>& data = environment.arrays.at(kernel.signature().arguments[i].name).data;
    std::copy_n(static_cast<std::byte*>(views[i].data), data.size(), data.begin());
  }
}

void check_fenced(const ir::Program& program, std::string_view schedule, const ir::Machine& machine,
                  std::initializer_list<std::int64_t> lengths = {1, 2, 7, 16, 21, 64, 67}) {
  const driver::Kernel kernel = compiled(program, schedule, machine);
  for (const std::int64_t length : lengths) {
    const ir::Environment given = random_arguments(program, {{"N", length}});
    ir::Environment expected = given;
    ir::interpret(program, expected);
    for (const bool at_end : {false, true}) {
      ir::Environment actual = given;
      run_fenced(kernel, actual, at_end);
      INFO(program.source->text << "\nN = " << length << " on " << machine.arch << ", with "
                                << machine.vector_bytes << "-byte vectors");
      const std::string fault = difference(actual, expected);
      INFO(fault);
      CHECK(fault.empty());
    }
  }
}

/// The text of the kernel's own code, without the helpers before it or the entry points after.
std::string body_of(const ir::Program& program, std::string_view schedule, int vector_bytes = 64) {
  const std::string source = source_of(program, schedule, eager_machine(vector_bytes));
  const std::size_t start = source.find("WEIR_FUNCTION static void");
  return source.substr(start, source.find("} // namespace", start) - start);
}

int count(const std::string& text, std::string_view word) {
  int found = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    ++found;
  }
  return found;
}

/// Copies records to columns and back in another order, a vector of lanes at a time.
ir::Program records(std::string_view type, int fields, std::string_view pitch, int lanes,
                    std::string_view lane = "lane") {
  std::string source = fmt::format(R"(
def f(x: {0}[N, {2}], columns: {0}[{1}, (N + {3} - 1) // {3}, {3}], y: {0}[N, {2}]):
  for t in range((N + {3} - 1) // {3}):
    for lane in map[0:{3}]:
      if {3} * t + {4} < N:
)",
                                   type, fields, pitch, lanes, lane);
  const std::string row = fmt::format("{} * t + {}", lanes, lane);
  for (int field = 0; field < fields; ++field) {
    source += fmt::format("        columns[{0}, t, lane] = x[{1}, {0}]\n", field, row);
  }
  for (int field = fields; field-- > 0;) {
    source += fmt::format("        y[{1}, {0}] = columns[{2}, t, lane]\n", field, row,
                          (field + 1) % fields);
  }
  return parse(source);
}

TEST_CASE("lanes that a guard turns off touch no memory") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  const std::string_view type = GENERATE("float64", "float32", "int16", "complex128");
  const ir::Program program = parse(fmt::format(R"(
    def f(x: {0}[N], y: {0}[N], z: {0}[N], padded: {0}[N + 15]):
        for t in range((N + 15) // 4):
            for lane in map[0:4]:
                i = 4 * t + lane
                v = x[i - 3] if 3 <= i < N + 3 else {0}(0)
                if i < N:
                    y[N - 1 - i] = v + x[i]
                    if x[i].real > 0:
                        v = x[N - 1 - i]
                    else:
                        z[i] = x[i * i % N] + x[N - 1]
                padded[i] = v)",
                                                type));
  CHECK_THAT(body_of(program, "Vectorize(lane)"), says("load_where") && says("store_where"));
  check_fenced(program, "Vectorize(lane)", machine);
}

TEST_CASE("a loop of one vector is not split, nor is the loop around it") {
  const ir::Program program = parse(R"(
    def f(x: float64[N], y: float64[N]):
        for t in range((N + 7) // 8):
            for lane in map[0:8]:
                if 8 * t + lane < N:
                    y[8 * t + lane] = x[8 * t + lane])");
  const std::string text = body_of(program, "Vectorize(lane)");
  INFO(text);
  CHECK(count(text, "x[") == 1);
  CHECK(count(text, "for (") == 1);
  CHECK(count(text, "if (") == count(text, "fail("));
}

TEST_CASE("wide values that all lanes share leave them their number") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  const ir::Program program = parse(R"(
    def f(x: float32[N], y: float32[N], z: float64[N], p: int64[N]):
        for i in map[0:N]:
            half = z[0] / 2
            if z[0] > 0 or x[i] > 0:
                y[i] += float32(half) * x[i] + x[p[0] % N] + float32(i))");
  CHECK_THAT(body_of(program, "Vectorize(i)", 32), says("load_f32x8(&x["));
  check_fenced(program, "Vectorize(i)", machine);
}

TEST_CASE("data may choose the lanes that gather, scatter, update and check") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  const ir::Program program = parse(R"(
    def f(x: float32[N], p: int64[N], z: complex64[N], y: float32[N], u: bool[2 * N],
          eighths: float32[N // 8 + 1]):
        for i in map[0:N]:
            if 0 <= p[i] < N:
                y[i] += x[p[i]] + z[p[i]].imag + x[p[0] % N]
                u[2 * i] = not u[2 * i + 1]
            elif i % 8 == 3:
                eighths[i // 8] = x[i])");
  CHECK_THAT(body_of(program, "Vectorize(i)"), says("store_where_f32x8(&y["));
  CHECK_THAT(body_of(program, "Vectorize(i)", 32), !says("store_where"));
  check_fenced(program, "Vectorize(i)", machine);
}

TEST_CASE("every operation on bools holds in lanes, also where the one around it folds away") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  std::string body;
  int rows = 0;
  for (const char* outer : {"{}", "True & {}", "{} | False", "False < {}", "True <= {}",
                            "min({}, True)", "max(False, {})", "{} ^ False"}) {
    for (const char* inner : {"(a[i] < b[i])", "(a[i] <= b[i])", "(a[i] ^ b[i])", "min(a[i], b[i])",
                              "max(a[i], b[i])", "bool(x[i] - 2)"}) {
      body += fmt::format("    y[{}, i] = {}\n", rows++, fmt::format(fmt::runtime(outer), inner));
    }
  }
  check_fenced(parse(fmt::format("def f(a: bool[N], b: bool[N], x: int32[N], y: bool[{}, N]):\n"
                                 "  for i in map[0:N]:\n{}",
                                 rows, body)),
               "Vectorize(i)", machine);
}

TEST_CASE("only a lane that reaches a check can fail it") {
  const ir::Program program = parse(R"(
    def f(x: float64[M], p: int64[N], y: float64[N]):
        for i in map[0:N]:
            if p[i] != 9:
                y[i] = x[p[i]])");
  const driver::Kernel kernel = compiled(program, "Vectorize(i, width=4)", eager_machine(64));
  CHECK(call(kernel, program, {{"x", {5, 6}}, {"p", {1, 9, 0, 9}}})["y"] == Numbers{6, 0, 5, 0});
  CHECK_THROWS_WITH(call(kernel, program, {{"x", {5, 6}}, {"p", {1, 9, 2, 9}}}),
                    says("out of range"));
}

TEST_CASE("records of any length go to vectors and back") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  const auto [type, bytes, fields, pitch] =
      GENERATE(table<std::string_view, int, int, std::string_view>({{"float64", 8, 3, "3"},
                                                                    {"int64", 8, 4, "5"},
                                                                    {"float64", 8, 10, "N + 10"},
                                                                    {"float32", 4, 4, "4"},
                                                                    {"int32", 4, 8, "8"},
                                                                    {"float32", 4, 18, "18"},
                                                                    {"uint8", 1, 3, "3"}}));
  const int lanes = machine.vector_bytes / bytes;
  check_fenced(records(type, fields, pitch, lanes), "Vectorize(lane)", machine, {1, 21, 64});
}

TEST_CASE("vectors narrower than the target's move records too") {
  const int lanes = GENERATE(2, 4, 8);
  check_fenced(records("float32", 7, "N + 7", lanes), "Vectorize(lane)", eager_machine(64),
               {1, 19});
}

TEST_CASE("a transposition of 8 by 8 takes 24 shuffles") {
  std::string source = "def f(x: float64[8, N + 8], y: float64[8, 8]):\n  for i in map[0:8]:\n";
  for (int field = 0; field < 8; ++field) {
    source += fmt::format("    y[{0}, i] = x[i, {0}]\n", field);
  }
  const std::string text = body_of(parse(source), "Vectorize(i)");
  INFO(text);
  CHECK(count(text, "shufflevector") == 24);
  CHECK(count(text, "x[") == 8);
  check_fenced(parse(source), "Vectorize(i)", eager_machine(64), {0, 3});
}

TEST_CASE("permuted lanes part pairs within blocks of 16 bytes") {
  const ir::Program program = records("float64", 2, "2", 8, "(lane // 2 + 4 * (lane % 2))");
  CHECK_THAT(body_of(program, "Vectorize(lane)"),
             says("0, 8, 2, 10, 4, 12, 6, 14)") && says("1, 9, 3, 11, 5, 13, 7, 15)"));
  check_fenced(program, "Vectorize(lane)", eager_machine(64));
}

TEST_CASE("rows serve reversed, strided and gathered numbers") {
  const ir::Machine machine = GENERATE(from_range(machines()));
  const ir::Program program = parse(R"(
    def f(z: complex128[N], x: float64[3 * N], p: int64[N], w: complex128[N], y: float64[N],
          m: complex128[N, N]):
        for i in map[0:N]:
            w[N - 1 - i] = z[i] * z[N - 1 - i] + z[p[i] % N]
            y[i] = z[i].imag + x[2 * i] + x[3 * i + 2] + x[2 * i + 1]
            m[i, 0] = m[i, N - 1] + 1)");
  CHECK_THAT(body_of(program, "Vectorize(i)"), !says("f64x8{z[") && !says("f64x8{x["));
  check_fenced(program, "Vectorize(i)", machine);
}

TEST_CASE("joined stores keep their order, and reads see the stores before them") {
  const ir::Program program = parse(R"(
    def f(x: float64[N, 4], y: float64[N, N + 3]):
        for i in map[0:N]:
            y[i, 0] = x[i, 0]
            y[i, N] = x[i, 1]
            y[i, 1] = x[i, 2]
            y[i, N + 1] = x[i, 3]
            y[i, 2] = x[i, 0]
            y[i, 2] = x[i, 1]
            x[i, 0] = x[i, 1]
            x[i, 1] = x[i, 0] + x[i, 2])");
  check_fenced(program, "Vectorize(i)", eager_machine(16), {2, 9});
}

} // namespace
} // namespace weir::test
