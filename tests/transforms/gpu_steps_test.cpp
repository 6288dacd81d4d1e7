#include "ir/format/json.hpp"
#include "tests/transforms/checks.hpp"

namespace weir::test {
namespace {

using ir::Storage;

/// A product on blocks of 4 x 3 threads, whose loop over `k_tile` is left to each block.
ir::Program on_blocks(const std::string& more = "") {
  return scheduled(matmul(), R"(
      MapTiling(i=4, j=6, k=2)
      MapInterchange(k, i, j)
      Parallelize(i_tile, j_tile, on=block)
      Parallelize(i, j, on=thread, threads=(4, 3))
      )" + more);
}

Storage storage_of(const ir::Program& program, std::string_view local) {
  return transforms::require_local(program, local).container.storage;
}

/// Each loop that has a placement, as in "i_tile:block i:thread(4)".
std::string placements(const ir::Program& program) {
  std::string text;
  for (const ir::Loop* loop : transforms::loops_within(program.body)) {
    constexpr std::array words{"", "sequential", "parallel", "block", "thread"};
    if (const auto [placement, width, unroll, threads] = loop->schedule;
        placement != ir::Placement::Default) {
      text += fmt::format("{}{}:{}{}", text.empty() ? "" : " ", loop->index,
                          words.at(static_cast<std::size_t>(placement)),
                          threads == 0 ? "" : fmt::format("({})", threads));
    }
  }
  return text;
}

TEST_CASE("Parallelize places one level of a GPU, and leaves the other") {
  const auto after = [](const std::string& schedule) {
    return placements(check_schedule(matmul(), schedule, {{{"N", 5}, {"K", 3}, {"M", 7}}}));
  };
  CHECK(after("Parallelize(i, on=block)") == "i:block");
  CHECK(after("Parallelize(j, on=block)") == "i:sequential j:block");
  CHECK(after("Parallelize(j, on=thread)") == "j:thread k:sequential");
  CHECK(after("Parallelize(k, j, on=thread, threads=(3, 5))") == "j:thread(5) k:thread(3)");
  CHECK(after("Parallelize(k, on=thread, threads=7)\nParallelize(i, on=block)") ==
        "i:block k:thread(7)");
  CHECK(after("Parallelize(i, on=block)\nParallelize(k, on=thread, threads=7)") ==
        "i:block k:thread(7)");
  CHECK(after("Parallelize(j, on=thread, threads=7)\nParallelize(k, on=thread)") ==
        "j:sequential k:thread");
  CHECK(after("Parallelize(j, on=block)\nParallelize(i, on=block)") == "i:block j:sequential");
  CHECK(after("Parallelize(i, on=block)\nParallelize(k, on=thread, threads=7)\nParallelize(j)") ==
        "i:sequential j:parallel k:sequential");
}

TEST_CASE("a tile of blocks is a block, and a tile of threads has them all") {
  const auto program = scheduled(matmul(), R"(
      Parallelize(i, on=block)
      Parallelize(j, on=thread, threads=3))");
  CHECK(placements(check_schedule(program, "MapTiling(i=2)\nMapTiling(j=4)")) ==
        "i_tile:block i:sequential j_tile:sequential j:thread(3) k:sequential");
}

TEST_CASE("Parallelize refuses what a GPU cannot do") {
  check_refusals(
      matmul(),
      {
          {"Parallelize(i, on=warp)", "`on` must be one of block, thread"},
          {"Parallelize(i, on=block, threads=4)", "`threads` needs on=thread"},
          {"Parallelize(i, j, on=thread, threads=4)", "`threads` needs one number for each loop"},
          {"Parallelize(i, on=thread, threads=0)", "`threads` must be positive"},
          {"Parallelize(i, j, on=thread, threads=(32, 33))", "a product of at most 1024"},
          {"Parallelize(i, on=thread, threads=many)", "`threads` must be"},
          {"Parallelize(i, k, on=block)", "i and k are not directly nested"},
          {"Parallelize(i, on=thread)\nParallelize(j, on=block)", "j would run on blocks inside i"},
          {"Parallelize(j, on=block)\nParallelize(i, on=thread)", "j would run on blocks inside i"},
      });
  check_refusals(parse(R"(
      def scan(A: float64[N]):
          for i in range(1, N):
              A[i] = A[i] + A[i - 1])"),
                 {{"Parallelize(i, on=block)", "A["}, {"Parallelize(i, on=thread)", "A["}});
}

TEST_CASE("no step may break the nesting of blocks, threads and shared memory") {
  check_refusals(on_blocks(),
                 {{"MapInterchange(i, k)\nMapInterchange(j, k_tile)\nMapInterchange(j, j_tile)",
                   "j_tile would run on blocks inside j"},
                  {"LocalStorage(B, at=j, storage=shared)",
                   "each thread of i would need its own B_local, which is in shared memory"}});
  check_refusals(
      on_blocks("LocalStorage(A, at=k_tile, storage=shared)"),
      {{"Parallelize(k_tile, on=thread)", "each thread of k_tile would need its own A_local"},
       {"Layout(A_local, pad=2000)", "A_local exceeds the limit of 49152 bytes of shared memory"}});
}

TEST_CASE("a block stages operands in shared memory, and results in its threads' registers") {
  const auto staged = check_schedule(on_blocks(), R"(
      LocalStorage(C, at=j_tile, storage=register)
      LocalStorage(A, at=k_tile, order=(k, i), storage=shared)
      LocalStorage(B, at=k_tile, storage=shared)
      DoubleBuffer(B_local))");
  check_maps_are_independent(staged);
  CHECK(storage_of(staged, "A_local") == Storage::Shared);
  CHECK(storage_of(staged, "B_local") == Storage::DoubleShared);
  CHECK(storage_of(staged, "C_local") == Storage::Register);
  CHECK(shape_of(staged, "B_local") == std::vector<ir::Expr>{2, 6});
  CHECK(storage_of(check_schedule(staged, "DoubleBuffer(A_local)"), "A_local") ==
        Storage::DoubleShared);

  const std::string text = ir::to_string(staged);
  CHECK_THAT(text, says("block") && says("thread(3)") && says("double_shared"));
  const std::string saved = to_json(staged);
  CHECK(to_json(ir::from_json({"g.json", saved})) == saved);
  CHECK(ir::to_string(ir::from_json({"g.json", saved})) == text);
}

TEST_CASE("a block has more registers than a thread, and little shared memory") {
  const auto program = scheduled(matmul(), "MapTiling(i=128, j=128)");
  const std::string hold = "LocalStorage(C, at=j_tile, storage=register)";
  const std::string place = "Parallelize(i_tile, j_tile, on=block)\n";
  CHECK(shape_of(scheduled(program, place + hold), "C_local") == std::vector<ir::Expr>{128, 128});
  check_refusals(program, {{hold, "the limit of 4096 elements for registers"},
                           {place + "LocalStorage(C, at=j_tile, storage=shared)",
                            "the limit of 6144 elements for shared memory"}});
  check_refusals(scheduled(matmul("complex128"), "MapTiling(i=129, j=128)"),
                 {{place + hold, "the limit of 16384 elements for a block's registers"}});
}

TEST_CASE("DoubleBuffer refuses a buffer that cannot be filled ahead") {
  const std::string share = "LocalStorage(A, at=k_tile, storage=shared)\n";
  check_refusals(
      on_blocks(),
      {
          {"DoubleBuffer(A)", "A is not a temporary"},
          {"LocalStorage(A, at=k_tile)\nDoubleBuffer(A_local)", "A_local is not in shared memory"},
          {share + "DoubleBuffer(A_local)\nDoubleBuffer(A_local)", "is double-buffered already"},
          {share + "Layout(A_local, pad=1000)\nDoubleBuffer(A_local)",
           "DoubleBuffer(A_local) is refused: A_local exceeds the limit of 49152 bytes"},
          {"LocalStorage(C, at=j_tile, storage=shared)\nDoubleBuffer(C_local)",
           "the iterations of j_tile run at once"},
          {"LocalStorage(C, at=k_tile, storage=shared)\nDoubleBuffer(C_local)",
           "C_local is written again after it is filled"},
      });

  const auto sweeps = [](const std::string& first, const std::string& last) {
    return parse(fmt::format(R"(
        def sweeps(A: float64[N + 1, 4], B: float64[N, 4]):
            for t in range(N):
                {}
                for i in map[0:4]:
                    B[t, i] = A[t, 3 - i]
                {})",
                             first, last));
  };
  const std::string both = "LocalStorage(A, at=t, order=(i,), storage=shared)\n"
                           "DoubleBuffer(A_local)";
  check_schedule(sweeps("pass", "pass"), both);
  check_refusals(sweeps("B[t, 0] = 1", "pass"), {{both, "does not start with a copy into"}});
  check_refusals(sweeps("pass", "A[t + 1, 0] = B[t, 1]"),
                 {{both, "A_local is filled from A, which t writes"}});
  check_refusals(sweeps("pass", "if B[t, 0] > 0: break"),
                 {{both, "a break or return may end t early"}});
}

TEST_CASE("the GPU steps that are listed apply, from their text") {
  const auto program = on_blocks("LocalStorage(A, at=k_tile, storage=shared)");
  const std::string listed = to_string(transforms::applicable(program));
  CHECK_THAT(listed, says("DoubleBuffer(A_local)") && says("Parallelize(k_tile, on=block)") &&
                         says("Parallelize(A_local_0, A_local_1, on=thread)") &&
                         says("LocalStorage(B, at=k_tile, storage=shared)"));
  CHECK_THAT(listed, !says("Parallelize(j, on=block)") && !says("at=i, storage=shared"));
  for (const transforms::Call& call : transforms::parse_schedule({"listed", listed})) {
    check_schedule(program, to_string(call), {{{"N", 5}, {"K", 3}, {"M", 7}}});
  }
}

} // namespace
} // namespace weir::test
