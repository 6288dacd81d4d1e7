// Each planted fault is switched on by an argument, so that its twin is the very same kernel.
#include "ir/diagnostic.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/runtime/simulated.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

namespace weir::runtime::gpu {
namespace {

using test::amd;
using test::DeviceArray;
using test::each_compiler;
using test::nvidia;
using test::says;
using test::SimulatedKernel;
using Ints = std::vector<int>;

ir::Gpu each_gpu() {
  return GENERATE(nvidia, amd);
}

/// Runs the rest of a test on both platforms, and with both compilers if there is a JIT.
struct EachSimulator {
  test::ScopedVariable compiler = each_compiler();
  ir::Gpu gpu = each_gpu();
};

template <typename T>
std::vector<T> counting(std::size_t size) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

TEST_CASE("simulator: a long kernel has room for all its temporaries") {
  const DeviceArray<int> out(1, 0);
  SimulatedKernel(nvidia, "int* out", "*out = 1;")(1, 1, out.data()); // leaves a small stack behind
  const SimulatedKernel many(nvidia, "int* out", R"(
    #define ONCE { long double unused = 1; }
    #define FOUR(text) text text text text
    #define MANY(text) FOUR(FOUR(FOUR(FOUR(text))))
    MANY(MANY(ONCE ONCE))
    *out = 2;)");
  many(1, 1, out.data());
  CHECK(out.values() == Ints{2});
}

TEST_CASE("simulator: a sum goes through shuffles, shared memory and an atomic") {
  const EachSimulator each;
  const SimulatedKernel sum(each.gpu, "const double* __restrict__ x, long long n, double* total",
                            R"(
    alignas(16) __shared__ double partial[8];
    double mine = 0;
    for (long long i = b * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) mine += x[i];
    #pragma unroll
    for (int d = warp / 2; d > 0; d /= 2) mine += shuffle(mine, d);
    if (t % warp == 0) partial[t / warp] = mine;
    __syncthreads();
    if (t == 0) {
      for (int w = 1; w < blockDim.x / warp; ++w) mine += partial[w];
      atomicAdd(total, mine);
    })");
  const DeviceArray x(counting<double>(2000));
  const DeviceArray total(1, 0.0);
  sum(3, 256, x.data(), 2000LL, total.data());
  CHECK(total.values()[0] == 1999 * 1000);
}

TEST_CASE("simulator: atomics, votes, constants, mathematics and large private arrays") {
  const EachSimulator each;
  const SimulatedKernel kernel(each.gpu, "int* out, float scale, char step", R"(
    static const int table[3] = {5, 6, 7};
    const int local[4] = {1, 2, 3, 4};
    int large[16384] = {};
    const auto at = [&](const int* p, int i) { return p[i]; };
    large[t * 100] = t;
    const int some = __syncthreads_or(t == 70), none = __syncthreads_or(0);
    atomicMin(out + 0, -t);
    atomicMax(out + 1, at(large, t * 100));
    atomicOr(out + 2, 1 << t % 8);
    atomicXor(out + 3, t + 1);
    atomicAdd(out + 4, some + none + step);
    if (t == 0) {
      out[5] = at(table, 2) + at(local, 3);
      out[6] = sqrtf(scale) + fabs(-2.0);
      out[7] = __float_as_uint(__uint_as_float(77u));
    })");
  const DeviceArray out(8, 0);
  kernel(1, 100, out.data(), 9.0F, char{2});
  CHECK(out.values() == Ints{-99, 99, 255, 100, 300, 11, 5, 77});
}

TEST_CASE("simulator: each platform has only its own intrinsics") {
  const SimulatedKernel vote(amd, "int* out", "if (t != 1) out[t] = __any(t == 1 || t == 70);");
  const DeviceArray out(128, 7);
  vote(1, 128, out.data());
  Ints expected(64, 0);
  expected.resize(128, 1);
  expected[1] = 7;
  CHECK(out.values() == expected);
  CHECK_THROWS_WITH(SimulatedKernel(nvidia, "", "__attribute__((vector_size(8))) int pair;"),
                    says("poisoned"));
  CHECK_THROWS_WITH(SimulatedKernel(nvidia, "", "__any(1);"), says("__any"));
  CHECK_THROWS_WITH(SimulatedKernel(nvidia, "", "__shfl_xor(1, 1);"), says("__shfl_xor"));
  CHECK_THROWS_WITH(SimulatedKernel(amd, "", "__shfl_xor_sync(0xffffffff, 1, 1);"),
                    says("__shfl_xor_sync"));
}

TEST_CASE("simulator: lanes that have diverged know their company, and shuffle within it") {
  const EachSimulator each;
  const bool is_cuda = each.gpu.platform == ir::Gpu::Platform::Cuda;
  const SimulatedKernel kernel(each.gpu, "int* out, int source",
                               fmt::format(R"(
    const unsigned long long lanes = t % 3 ? {0} : {0};
    out[t] = 100 * __popcll(lanes);
    if (t % 3) out[t] += {1}t, source);)",
                                           is_cuda ? "__activemask()" : "__ballot(1)",
                                           is_cuda ? "__shfl_sync(lanes, " : "__shfl("));
  const DeviceArray out(5, 0);
  kernel(1, 5, out.data(), 4);
  CHECK(out.values() == Ints{200, 304, 304, 200, 304});
  CHECK_THROWS_WITH(kernel(1, 5, out.data(), 3), says("part of a warp is missing"));
}

TEST_CASE("simulator: a shuffle's mask names its caller, and only lanes that come") {
  const SimulatedKernel kernel(nvidia, "unsigned mask", "if (t < 2) __shfl_sync(mask, t, 0);");
  CHECK_NOTHROW(kernel(1, 4, 3U));
  CHECK_THROWS_WITH(kernel(1, 4, 1U), says("whose mask leaves it out"));
  CHECK_THROWS_WITH(kernel(1, 4, 7U), says("thread 2 has left the kernel"));
}

TEST_CASE("simulator: new memory is junk, and shared memory is so in every block") {
  const SimulatedKernel kernel(nvidia, "const float* x, float* out", R"(
    __shared__ float tile[4];
    out[2 * b] = tile[1];
    out[2 * b + 1] = x[99999];
    tile[1] = 1;)");
  const DeviceArray<float> x(100000);
  const DeviceArray out(4, 0.0F);
  kernel(2, 1, x.data(), out.data());
  const auto is_nan = [](float value) { return std::isnan(value); };
  CHECK(std::ranges::all_of(out.values(), is_nan));
  CHECK(std::ranges::all_of(x.values(), is_nan));
}

TEST_CASE("simulator: memory is bounded, and copies are checked") {
  const std::shared_ptr<Device> device = simulated_device(amd);
  CHECK(device->allocate(~std::uint64_t{0}) == nullptr);
  {
    const DeviceArray<char> most(std::uint64_t{12} << 30);
    REQUIRE(most.data() != nullptr);
    CHECK(device->allocate(std::uint64_t{12} << 30) == nullptr);
  }
  CHECK(DeviceArray<char>(std::uint64_t{12} << 30).data() != nullptr);

  const DeviceArray x(4, 1);
  Ints host(5);
  CHECK(device->holds(x.data() + 3));
  CHECK_FALSE(device->holds(host.data()));
  CHECK_THROWS_WITH(device->copy_in(host.data(), host.data(), 4, nullptr),
                    says("the target of a copy to the device is not in device memory"));
  CHECK_THROWS_WITH(device->copy_out(x.data(), x.data() + 1, 4, nullptr),
                    says("the target of a copy to the host is in device memory"));
  CHECK_THROWS_WITH(device->copy_out(host.data(), x.data(), 20, nullptr), says("too short"));
  CHECK_THROWS_WITH(device->clear(x.data() + 1, 16, nullptr), says("too short"));
  device->clear(x.data() + 1, 8, nullptr);
  CHECK(x.values() == Ints{1, 0, 0, 1});
}

TEST_CASE("simulator: many threads may launch one kernel") {
  const SimulatedKernel reverse(nvidia, "int* x", R"(
    __shared__ int tile[64];
    tile[t] = x[t];
    __syncthreads();
    x[t] = tile[63 - t];)");
  const auto work = [&] {
    const DeviceArray x(counting<int>(64));
    for (int round = 0; round < 50; ++round) {
      reverse(1, 64, x.data());
    }
    return x.values();
  };
  std::array results{std::async(work), std::async(work), std::async(work)};
  for (std::future<Ints>& result : results) {
    CHECK(result.get() == counting<int>(64));
  }
}

TEST_CASE("simulator: divergent barriers and partial warps are reported") {
  const EachSimulator each;
  const SimulatedKernel kernel(each.gpu, "int fault",
                               R"(if (fault == 1 && b == 1 && t == 40) return;
    if (fault == 2 && t == 3) __syncthreads();
    else __syncthreads();
    if (fault == 3 && t == warp - 1) return;
    if (fault != 4 || t != 5) shuffle(t, 16);
    __syncthreads();)");
  CHECK_THROWS_WITH(kernel(2, 64, 1),
                    says("kernel 'kernel', block 1, thread 0: a divergent barrier: it waits at "
                         "the barrier on line 4, but thread 40 has left the kernel"));
  CHECK_THROWS_WITH(kernel(2, 64, 2), says("line 4, but thread 3 waits at the barrier on line 3"));
  CHECK_THROWS_WITH(kernel(2, 64, 3),
                    says(fmt::format("part of a warp is missing: it waits at the shuffle on line "
                                     "6, but thread {} has left the kernel",
                                     each.gpu.warp - 1)));
  CHECK_THROWS_WITH(kernel(2, 64, 4), says("but thread 5 waits at the barrier on line 7"));
  CHECK_THROWS_WITH(kernel(2, 20, 0), says("reaches beyond the 20 lanes"));
  CHECK_THROWS_AS(kernel(2, 64, 1), ir::InternalError);
  CHECK_NOTHROW(kernel(2, 64, 0));
  CHECK_NOTHROW(kernel(2, 32, 0));
}

TEST_CASE("simulator: stray and misaligned accesses are reported") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "float* x, int load, int store, int shared, int wide", R"(
    alignas(16) __shared__ float first[8];
    __shared__ float second[8];
    second[0] = first[shared] = x[load];
    x[store] = 1;
    const float4 four = *(const float4*)(x + wide);
    *(float4*)first = four;)");
  const DeviceArray x(10, 0.0F);
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 10, 0, 0, 0),
                    says("a stray load of 4 bytes just past the end of an allocation of 40 bytes"));
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 0, -1, 0, 0),
                    says("a stray store of 4 bytes 4 bytes before an allocation"));
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 0, 0, 8, 0),
                    says("just past the end of the shared array 'first' of 32 bytes"));
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 0, 0, -1, 0), says("before the shared array 'first'"));
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 0, 0, 0, 8),
                    says("stray load of 16 bytes at offset 32"));
  CHECK_THROWS_WITH(kernel(1, 1, x.data(), 0, 0, 0, 2),
                    says("a misaligned load of 16 bytes at offset 8"));
  CHECK_NOTHROW(kernel(1, 1, x.data(), 9, 9, 7, 4));
}

TEST_CASE("simulator: host pointers are reported, passed or hidden") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "int* unused, int* x, long long hidden",
                               "*x = *(int*)hidden;");
  const DeviceArray x(1, 0);
  int host = 0;
  int* null = nullptr;
  CHECK_THROWS_WITH(kernel(1, 1, null, &host, x.data()),
                    says("argument 2 of kernel 'kernel' is not in device memory"));
  CHECK_THROWS_AS(kernel(1, 1, null, &host, x.data()), ir::InputError);
  CHECK_THROWS_WITH(kernel(1, 1, null, x.data(), &host), says("a host pointer"));
  CHECK_THROWS_WITH(kernel(1, 1, null, null, x.data()), says("a stray store of 4 bytes at 0x0"));
  CHECK_NOTHROW(kernel(1, 1, null, x.data(), x.data()));
}

TEST_CASE("simulator: launches past the hardware's limits are refused") {
  const SimulatedKernel empty(amd, "", "", 256);
  CHECK_THROWS_WITH(empty(1, 1025), says("1025 threads in a block: the hardware's limits"));
  CHECK_THROWS_WITH(empty(1, 257), says("its launch bounds are 1 to 256"));
  CHECK_THROWS_WITH(empty(1, 0), says("0 threads"));
  CHECK_THROWS_WITH(empty(0, 1), says("0 blocks"));
  CHECK_THROWS_WITH(empty(1U << 31, 1), says("2147483648 blocks"));
  CHECK_THROWS_WITH(empty(1U << 24, 256), says("4294967296 threads in all"));
  CHECK_NOTHROW(empty(2, 256));

  const auto compiler = each_compiler();
  const auto with_shared = [](int bytes) {
    SimulatedKernel(nvidia, "",
                    fmt::format("__shared__ int x[12000]; __shared__ char y[{}]; "
                                "x[0] = y[0];",
                                bytes - 48000))(1, 1);
  };
  CHECK_THROWS_WITH(with_shared(49153), says("49153 bytes of shared memory"));
  CHECK_NOTHROW(with_shared(49152));
}

TEST_CASE("simulator: parameters are limited to 4 KiB") {
  const auto with_parameters = [](std::size_t count) {
    std::string text = "extern \"C\" __global__ void __launch_bounds__(32, 2) many(char";
    for (std::size_t index = 1; index < count; ++index) {
      text += ", double";
    }
    const std::shared_ptr<Device> device = simulated_device(nvidia);
    const auto kernels = device->load(device->compile(text + ") {}\n"));
    double value = 0;
    std::vector<void*> arguments(count, &value);
    device->launch({kernels->find("many"), 1, 1, arguments.data()}, nullptr);
  };
  CHECK_THROWS_WITH(with_parameters(513), says("4104 bytes of parameters"));
  CHECK_NOTHROW(with_parameters(512));
}

TEST_CASE("simulator: a missing barrier is reported, whichever thread runs first") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "int* out, int fault, int writer", R"(
    __shared__ int value[1];
    if (t == writer) value[0] = 0;
    if (fault != 1) __syncthreads();
    atomicAdd(value, 1);
    if (fault != 2) __syncthreads();
    if (t == writer) out[b] = value[0];
    if (fault != 3) __syncthreads();
    if (t == 7 - writer) value[0] = 5;
    if (fault != 4) __syncthreads();
    if (t == writer) out[b] += value[0];)");
  const DeviceArray out(2, 0);
  for (const int writer : {0, 7}) {
    for (const int fault : {1, 2, 3, 4}) {
      CHECK_THROWS_WITH(kernel(2, 8, out.data(), fault, writer),
                        says("a data race") && says("at offset 0 of the shared array 'value'") &&
                            says("with no barrier between them"));
    }
    kernel(2, 8, out.data(), 0, writer);
    CHECK(out.values() == Ints{13, 13});
  }
}

TEST_CASE("simulator: a missing atomic is reported, and blocks are never ordered") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "int* x, int fault", R"(
    if (fault == 2 && b == 0 && t == 0) x[0] = 0;
    __syncthreads();
    if (fault == 1) x[0] += 1; else atomicAdd(x, 1);
    if (fault == 3 && b == 0) x[1] = x[2];
    __syncthreads();
    if (fault == 3 && b == 1) x[3] = x[2];
    __syncthreads();
    if (fault == 3 && b == 1) x[2] = 1;)");
  const DeviceArray x(4, 0);
  kernel(2, 2, x.data(), 0);
  CHECK(x.values()[0] == 4);
  CHECK_THROWS_WITH(kernel(1, 2, x.data(), 1), says("thread 1: a data race") && says("thread 0"));
  CHECK_THROWS_WITH(kernel(2, 1, x.data(), 1), says("block 1") && says("an earlier block"));
  CHECK_THROWS_WITH(kernel(2, 1, x.data(), 2), says("meets the store of an earlier block"));
  CHECK_THROWS_WITH(kernel(2, 1, x.data(), 3), says("meets the load of an earlier block"));
}

TEST_CASE("simulator: threads may store the same value to one place") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "int4* x, int* out, int thread_step, int block_step", R"(
    __shared__ int4 mine[1];
    mine[0] = int4{1, 2, 3, 4 + t * thread_step};
    shuffle(t, 1);
    out[b * blockDim.x + t] = mine[0].z;
    if (t == 0) { const int4 value{1, 2, 3, b * block_step}; *x = value; })");
  const DeviceArray x(4, 0);
  const DeviceArray out(64, 0);
  CHECK_THROWS_WITH(kernel(2, 32, x.data(), out.data(), 1, 0), says("different store of thread 0"));
  CHECK_THROWS_WITH(kernel(2, 32, x.data(), out.data(), 0, 1), says("different store of an earl"));
  kernel(2, 32, x.data(), out.data(), 0, 0);
  CHECK(x.values() == Ints{1, 2, 3, 0});
  CHECK(out.values() == Ints(64, 3));
}

TEST_CASE("simulator: a narrow atomic touches only its own byte") {
  const auto compiler = each_compiler();
  const SimulatedKernel kernel(nvidia, "char* x, int target, int neighbour, bool peeks", R"(
    unsigned* const word = (unsigned*)(x + target / 4 * 4);
    const unsigned one = 1u << target % 4 * 8;
    if (t == 3 && b == 0) x[neighbour] = 9;
    unsigned seen = peeks ? *(volatile unsigned*)word : *word;
    if (peeks && t % 2) return;
    for (unsigned expected = ~seen; expected != seen;) {
      expected = seen;
      seen = atomicCAS(word, expected, expected + one);
    })");
  for (const bool peeks : {false, true}) {
    const DeviceArray x(6, char{0});
    kernel(2, 8, x.data(), 5, 4, peeks);
    CHECK(x.values() == std::vector<char>{0, 0, 0, 0, 9, static_cast<char>(peeks ? 8 : 16)});
    CHECK_THROWS_WITH(kernel(2, 8, x.data(), 5, 5, peeks), says("a data race"));
    CHECK_THROWS_WITH(kernel(2, 8, x.data(), 6, 4, peeks), says("a stray atomic update"));
  }
  const SimulatedKernel plain(nvidia, "int* x", "x[0] = x[1];");
  CHECK_THROWS_WITH(plain(1, 1, DeviceArray(6, char{0}).data()), says("a stray load"));
}

TEST_CASE("simulator: a lock orders what it guards, and one that is never freed is a deadlock") {
  const EachSimulator each;
  const SimulatedKernel kernel(
      each.gpu, "int* lock, double* x, int fault",
      fmt::format(R"(
    if (t == 0) atomicCAS(lock, 0, 1); // the others must wait for this thread
    shuffle(t, 1);
    if (t == 0) {{ atomicCAS(lock, 0, 1); if (fault != 1) atomicExch(lock, 0); }}
    for (bool waits = true; {}(waits);) {{
      if (waits && atomicCAS(lock, 0, 1) == 0) {{
        __threadfence();
        x[0] += 1;
        __threadfence();
        atomicExch(lock, 0);
        waits = false;
      }}
    }}
    if (fault == 2) x[0] += 1;)",
                  each.gpu.platform == ir::Gpu::Platform::Hip ? "__any" : ""));
  const DeviceArray x(1, 0.0);
  kernel(2, 66, DeviceArray(1, 0).data(), x.data(), 0);
  CHECK(x.values()[0] == 132);
  CHECK_THROWS_WITH(kernel(1, 4, DeviceArray(1, 0).data(), x.data(), 1), says("a deadlock"));
  CHECK_THROWS_WITH(kernel(1, 4, DeviceArray(1, 0).data(), x.data(), 2), says("a data race"));
}

TEST_CASE("simulator: a thread that has claimed a flag holds no lock") {
  const SimulatedKernel kernel(nvidia, "int* flags, int* x",
                               "if (atomicCAS(flags + t, 0, 1) == 0) x[0] += 1;");
  CHECK_THROWS_WITH(kernel(1, 2, DeviceArray(2, 0).data(), DeviceArray(1, 0).data()),
                    says("a data race"));
}

TEST_CASE("simulator: a long loop of atomics that fail is no deadlock") {
  const SimulatedKernel kernel(nvidia, "int* first",
                               "for (int i = 0; i < 5000; ++i) atomicCAS(first, 0, 7 + i);");
  const DeviceArray first(1, 0);
  kernel(1, 2, first.data());
  CHECK(first.values()[0] == 7);
}

} // namespace
} // namespace weir::runtime::gpu
