// The C++ around a kernel text that lets a CPU's compiler take it unchanged.
#pragma once

#include "ir/machine.hpp"

#include <string>

namespace weir::runtime::gpu::sim {

/// Symbols of the result. Each kernel's Entry is under its name after `entry_prefix`.
inline constexpr const char* hooks_symbol = "weir_sim_hooks";
inline constexpr const char* constant_symbol = "weir_sim_constant";
inline constexpr const char* entry_prefix = "weir_sim_entry_";
/// Begins the name of the unused array that precedes each shared one.
inline constexpr const char* gap_prefix = "weir_sim_gap_";
inline constexpr std::uint64_t shared_gap = std::uint64_t{64} << 10;

/// To be compiled with -fsanitize=thread, whose callbacks it defines.
std::string with_prelude(const std::string& text, ir::Gpu::Platform platform);

} // namespace weir::runtime::gpu::sim
