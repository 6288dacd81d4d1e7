#include "tests/toolkits/resources.hpp"

#include "ir/diagnostic.hpp"

#include <nlohmann/json.hpp>

#include <elf.h>

#include <cstring>
#include <sstream>
#include <string_view>

namespace weir::test {
namespace {

/// The number just before `label`, or 0 if the line has no such label.
int number_before(const std::string& line, std::string_view label) {
  const std::size_t end = line.find(label);
  return end == std::string::npos ? 0 : std::stoi(line.substr(line.rfind(' ', end - 1)));
}

/// ptxas reports each kernel, and then the functions that it calls, whose needs are added to it:
///
///     ptxas info    : Compiling entry function 'scale' for 'sm_90'
///     ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
///     ptxas info    : Used 12 registers, used 0 barriers
std::vector<KernelResources> from_ptxas_log(const std::string& log) {
  std::vector<KernelResources> kernels;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("Compiling entry function '") != std::string::npos) {
      const std::size_t start = line.find('\'') + 1;
      kernels.push_back({line.substr(start, line.find('\'', start) - start)});
    } else if (!kernels.empty()) {
      kernels.back().registers += number_before(line, " registers");
      kernels.back().spilled_bytes += number_before(line, " bytes spill stores");
      kernels.back().stack_bytes += number_before(line, " bytes stack frame");
    }
  }
  return kernels;
}

/// A code object describes its kernels in an ELF note, as MessagePack.
nlohmann::json amdgpu_metadata(std::string_view binary) {
  using namespace std::string_view_literals;
  constexpr std::string_view type_and_owner = "\x20\0\0\0AMDGPU\0\0"sv;
  const std::size_t type = binary.find(type_and_owner);
  ir::ensure(type != std::string_view::npos, "a code object has no metadata");
  Elf64_Nhdr note{};
  std::memcpy(&note, binary.data() + type - offsetof(Elf64_Nhdr, n_type), sizeof note);
  return nlohmann::json::from_msgpack(binary.substr(type + type_and_owner.size(), note.n_descsz));
}

/// Spilled scalar registers are not counted, as they go to lanes of a vector register.
std::vector<KernelResources> from_code_object(const std::string& binary) {
  const nlohmann::json described = amdgpu_metadata(binary).at("amdhsa.kernels");
  std::vector<KernelResources> kernels;
  kernels.reserve(described.size());
  for (const nlohmann::json& kernel : described) {
    kernels.push_back({kernel.at(".name"), kernel.at(".vgpr_count"),
                       4 * kernel.value(".vgpr_spill_count", std::int64_t{0}),
                       kernel.at(".private_segment_fixed_size")});
  }
  return kernels;
}

} // namespace

std::vector<KernelResources> resources_of(const runtime::gpu::Compiled& compiled,
                                          ir::Gpu::Platform platform) {
  return platform == ir::Gpu::Platform::Cuda ? from_ptxas_log(compiled.log)
                                             : from_code_object(compiled.binary);
}

} // namespace weir::test
