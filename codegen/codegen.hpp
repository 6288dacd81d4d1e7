// Graph to source text.
#pragma once

#include "ir/graph.hpp"
#include "ir/machine.hpp"

namespace weir::codegen {

struct Options {
  ir::Machine machine{};
  /// The exported name; by default the program's.
  std::string name{};
  /// Whether to keep the run-time checks.
  bool checked = true;
};

struct Code {
  /// The exported name, made fit for C.
  std::string name;
  std::string source;
  std::string header;
  /// For each line of the source, the location of the node that it comes from, if there is one.
  std::vector<ir::Location> origins{};
};

/// Stand-alone OpenMP C++, and its C header.
Code generate_cpp(const ir::Program& program, const Options& options);

/// C++ for Weir's own runtime. It needs no `-fopenmp`, since it starts threads through
/// `GOMP_parallel`, which every OpenMP runtime exports: a kernel shares its host's. It exports
///
///     int weir_create(void** state, const int64_t* sizes, int64_t* detail);
///     int weir_run(void* state, void* const* arguments, int64_t* detail);
///     void weir_destroy(void* state);
///     const char* weir_error(int code);
///
/// `arguments` follows the stand-alone signature between the state and the sizes. An array is its
/// pointer; a scalar or a stride is the address of its value. `weir_error` gives rendered text. A
/// failed allocation sets `detail[0]` to the bytes that it wanted, and a Misfit sets the next two
/// to its value and size. A first line `#pragma weir keep_order` asks the JIT not to reorder the
/// instructions.
std::string generate_hosted_cpp(const ir::Program& program, const Options& options);

/// A C++ file that exports an array of pointers to these programs, under `options.name`. They must
/// have the same parameters, and no sizes, tables, threads, checks or heap, so that each is a plain
/// function of its stand-alone signature.
std::string generate_routines(std::span<const ir::Program> programs, const Options& options);

// For the GPU of `options.machine`, which must have one.

/// Stand-alone CUDA or HIP with its host code, and its C header.
Code generate_gpu(const ir::Program& program, const Options& options);

/// For Weir's own runtime. Neither text includes a header.
struct HostedGpuCode {
  /// The kernels, each `extern "C"`, for NVRTC, hiprtc or the simulator.
  std::string device;
  /// C++ that exports what `generate_hosted_cpp` does, but for
  ///
  ///     int weir_create(void** state, const int64_t* sizes, int64_t* detail, const Calls* calls);
  ///
  /// It reaches the device only through `calls` (runtime/gpu/calls.hpp), which must outlive the
  /// state. Arrays and results, scalar ones too, are device pointers.
  std::string host;
};

HostedGpuCode generate_hosted_gpu(const ir::Program& program, const Options& options);

// For profiles.

/// Watched code must be given one before it runs, through `void weir_watch(const Watcher*)`. Only
/// the thread that called the code calls it.
struct Watcher {
  static constexpr std::int64_t end_of_call = -1;

  void* self;
  /// The work that follows is for the nodes on this line of the program's source. A call begins
  /// with 0, and unless it fails ends with `end_of_call`.
  void (*enter)(void* self, std::int64_t line);
  /// So many threads are about to run a parallel function or a kernel.
  void (*spawn)(void* self, std::int64_t team, std::int64_t threads);
};

/// Something that lowering has made of a node.
struct Trait {
  /// An Exchange gives the old value, and an Atomic only updates.
  enum class Kind : std::uint8_t { Vector, Check, Exchange, Atomic, Lock };

  Kind kind = Kind::Vector;
  ir::Location origin{};
  /// The line that the watcher was told of, if any.
  int line = 0;
  /// The parallel function or the kernel that it is in, as `Watcher::spawn` numbers them.
  std::optional<std::int64_t> team{};
  /// The message of a check.
  std::string message{};
};

struct WatchedCode {
  /// For a CPU, just the host's.
  HostedGpuCode hosted;
  std::vector<Trait> traits;
};

/// The hosted code for the machine, unchanged but for the calls to its watcher.
WatchedCode generate_watched(const ir::Program& program, const Options& options);

} // namespace weir::codegen
