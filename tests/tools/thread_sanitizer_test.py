"""ThreadSanitizer finds no race in the generated code of irregular programs."""

import platform
import unittest

from harness import CommandTest

KERNELS = """
    def query(A: int32[N], limit: int32, out: int32[N]):
        kept = weir.stream(int32)
        for i in map[0:N]:
            if A[i] >= limit:
                kept.push(A[i])
        return kept.drain(out)

    def histogram(A: int32[N], counts: int32[B]):
        for i in map[0:N]:
            counts[A[i]] += 1

    def row_sums(starts: int32[V + 1], columns: int32[E], x: int32[V], y: int32[V]):
        for i in map[0:V]:
            for j in map[starts[i]:starts[i + 1]]:
                y[i] += x[columns[j]]

    def search(starts: int32[V + 1], targets: int32[E], depth: int32[V]):
        depth[:] = -1
        depth[0] = 0
        frontier = weir.stream(int32)
        frontier.push(0)
        for u in weir.consume(frontier):
            for v in targets[starts[u]:starts[u + 1]]:
                if depth[v] < 0 and weir.atomic_cas(depth[v], -1, depth[u] + 1) < 0:
                    frontier.push(v)

    def fibonacci(n: int32):
        calls = weir.stream(int32)
        calls.push(n)
        total = 0
        for k in weir.consume(calls):
            if k < 2:
                total += k
            else:
                calls.push(k - 1)
                calls.push(k - 2)
        return total

    def racy(A: int32[N], out: int32[N]):
        for i in map[0:N]:
            out[A[i]] = i
    """
NAMES = ["query", "histogram", "row_sums", "search", "fibonacci", "racy"]

# The sanitizer cannot see how libgomp orders its threads, so plain threads take its place.
PROGRAM = r"""
    #include <cstdio>
    #include <numeric>
    #include <thread>
    #include <vector>

    static thread_local int member = -1;
    static int regions = 0;
    extern "C" int omp_get_max_threads() { return 3; }
    extern "C" int omp_get_num_threads() { return 3; }
    extern "C" int omp_get_thread_num() { return member; }
    extern "C" int omp_in_parallel() { return member >= 0; }
    extern "C" void GOMP_parallel(void (*work)(void*), void* data, unsigned, unsigned) {
      std::vector<std::jthread> team;
      for (int number = 0; number < 3; ++number)
        team.emplace_back([=] { member = number, work(data); });
      ++regions;
    }

    static void report(const char* name, int code, long value) {
      std::printf("%s %d %ld %s\n", name, code, value, regions > 0 ? "shared" : "alone");
      regions = 0;
    }

    int main(int count, char**) {
      const int n = 1 << 19;
      std::vector<int> ones(n, 1), out(n), bins(256), starts(n + 1), targets;
      if (count > 1) return racy(ones.data(), out.data(), n);
      int64_t result = 0;
      for (const auto [size, limit] : {std::pair(0, 0), {n, 1}, {n, 2}}) {
        const int code = query(ones.data(), limit, out.data(), &result, size);
        report("query", code, result);
      }
      int code = histogram(ones.data(), bins.data(), n, 256);
      report("histogram", code, bins[1]);

      // A tree whose neighbours share children. Half the rows are empty; the last is isolated.
      for (int vertex = 0; vertex < n; ++vertex) {
        for (int child = 2 * vertex + 1; child < 2 * vertex + 5 && child < n - 1; ++child)
          targets.push_back(child);
        starts[vertex + 1] = targets.size();
      }
      out.assign(n, 0);
      code = row_sums(starts.data(), targets.data(), ones.data(), out.data(), n, targets.size());
      report("row_sums", code, std::accumulate(out.begin(), out.end(), 0L) - targets.size());
      code = search(starts.data(), targets.data(), out.data(), n, targets.size());
      report("search", code, 100 * out[n - 2] + out[n - 1]);
      code = fibonacci(27, out.data());
      report("fibonacci", code, out[0]);
    }
    """

EXPECTED = """\
query 0 0 alone
query 0 524288 shared
query 0 0 shared
histogram 0 524288 shared
row_sums 0 0 shared
search 0 1799 shared
fibonacci 0 196418 shared
"""


class ThreadSanitizer(CommandTest):
    def test_irregular_programs_have_no_race(self):
        self.write("k.py", KERNELS)
        for name in NAMES:
            self.weir("compile", f"k.py:{name}", "-o", f"{name}.cpp")
        self.write("main.cpp", PROGRAM)
        flags = ["-std=c++20", "-O1", "-march=native", "-fsanitize=thread"]
        self.execute("g++", *flags, "-fopenmp", "-c", *(f"{name}.cpp" for name in NAMES))
        headers = [f"--include={name}.h" for name in NAMES]
        self.execute("g++", *flags, *headers, "main.cpp", *(f"{name}.o" for name in NAMES))
        # Its memory layout does not allow for all that a kernel may randomise.
        program = ["setarch", platform.machine(), "--addr-no-randomize", "./a.out"]
        self.assertEqual(self.execute(*program).stdout, EXPECTED)
        self.assertIn("data race", self.execute(*program, "racy", status=66).stderr)


if __name__ == "__main__":
    unittest.main()
