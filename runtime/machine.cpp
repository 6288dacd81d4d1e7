#include "runtime/machine.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <string>

namespace weir::runtime {
namespace {

/// Each x86-64 level includes those before it.
enum class Level : std::uint8_t { V1, V2, V3, V4, Arm };

struct Cpu {
  std::string_view name;
  Level level;
  int l1_kib = 32;
  int l2_kib = 512;
};

constexpr auto cpus = std::to_array<Cpu>({
    {"x86-64", Level::V1},
    {"x86-64-v2", Level::V2},
    {"x86-64-v3", Level::V3},
    {"x86-64-v4", Level::V4, 32, 1024},
    {"core2", Level::V1},
    {"nehalem", Level::V2, 32, 256},
    {"westmere", Level::V2, 32, 256},
    {"sandybridge", Level::V2, 32, 256},
    {"ivybridge", Level::V2, 32, 256},
    {"haswell", Level::V3, 32, 256},
    {"broadwell", Level::V3, 32, 256},
    {"skylake", Level::V3, 32, 256},
    {"alderlake", Level::V3, 48, 1280},
    {"raptorlake", Level::V3, 48, 2048},
    {"meteorlake", Level::V3, 48, 2048},
    {"skylake-avx512", Level::V4, 32, 1024},
    {"cascadelake", Level::V4, 32, 1024},
    {"cooperlake", Level::V4, 32, 1024},
    {"icelake-client", Level::V4, 48, 512},
    {"icelake-server", Level::V4, 48, 1280},
    {"tigerlake", Level::V4, 48, 1280},
    {"rocketlake", Level::V4, 48, 512},
    {"sapphirerapids", Level::V4, 48, 2048},
    {"emeraldrapids", Level::V4, 48, 2048},
    {"graniterapids", Level::V4, 48, 2048},
    {"znver1", Level::V3},
    {"znver2", Level::V3},
    {"znver3", Level::V3},
    {"znver4", Level::V4, 32, 1024},
    {"znver5", Level::V4, 48, 1024},
    {"aarch64", Level::Arm},
    {"arm64", Level::Arm},
    {"armv8-a", Level::Arm},
    {"neoverse-n1", Level::Arm, 64, 1024},
    {"neoverse-n2", Level::Arm, 64, 1024},
    {"neoverse-v1", Level::Arm, 64, 1024},
    {"neoverse-v2", Level::Arm, 64, 1024},
});

ir::Machine machine_at(Level level) {
  switch (level) {
  case Level::V1:
    return {"x86-64", 16, 16, false};
  case Level::V2:
    return {"x86-64-v2", 16, 16, false};
  case Level::V3:
    return {"x86-64-v3", 32, 16, true};
  case Level::V4:
    return {"x86-64-v4", 64, 32, true};
  case Level::Arm:
    return {"armv8-a", 16, 32, true};
  }
  throw ir::InternalError("an instruction set has no description");
}

/// Asks for features, not for the CPU's name, since a hypervisor may withhold some.
Level host_level() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))) {
    return Level::V1;
  }
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))) {
    return Level::V2;
  }
  if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))) {
    return Level::V3;
  }
  return Level::V4;
#elif defined(__aarch64__)
  return Level::Arm;
#else
#error "Weir runs on x86-64 and AArch64"
#endif
}

template <typename Value>
Value cache_property(int index, std::string_view property) {
  Value value{};
  std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", index, property)) >>
      value;
  return value;
}

/// A cache that Linux does not report keeps its usual size.
ir::Machine describe_host() {
  ir::Machine machine = machine_at(host_level());
  const std::array sizes{&machine.l1_bytes, &machine.l2_bytes, &machine.l3_bytes};
  for (int index = 0;; ++index) {
    const auto level = cache_property<std::size_t>(index, "level");
    if (level == 0) {
      return machine;
    }
    const auto kib = cache_property<std::int64_t>(index, "size");
    if (level <= sizes.size() && kib > 0 &&
        cache_property<std::string>(index, "type") != "Instruction") {
      *sizes[level - 1] = kib << 10;
    }
  }
}

const Cpu& cpu_named(std::string_view name) {
  const auto* cpu = std::ranges::find(cpus, name, &Cpu::name);
  if (cpu == cpus.end()) {
    std::string known = "native";
    for (const Cpu& each : cpus) {
      known.append(", ").append(each.name);
    }
    throw ir::InputError(fmt::format("unknown architecture '{}'; choose from {}", name, known));
  }
  return *cpu;
}

} // namespace

ir::Machine describe_machine(std::string_view arch) {
  if (arch == "native") {
    static const ir::Machine host = describe_host();
    return host;
  }
  const Cpu& cpu = cpu_named(arch);
  ir::Machine machine = machine_at(cpu.level);
  machine.l1_bytes = std::int64_t{cpu.l1_kib} << 10;
  machine.l2_bytes = std::int64_t{cpu.l2_kib} << 10;
  return machine;
}

void require_runnable(const ir::Machine& machine) {
  const Level wanted = cpu_named(machine.arch).level;
  const Level host = host_level();
  if (wanted > host || (host == Level::Arm && wanted != host)) {
    throw ir::InputError(fmt::format("this CPU cannot run code for {}: it supports {}",
                                     machine.arch, machine_at(host).arch));
  }
}

} // namespace weir::runtime
