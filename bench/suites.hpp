// The benchmarks. Each prints a Markdown table, and marks the ratios that miss their targets.
#pragma once

#include <string>

namespace weir::bench {

/// Each takes the text that the name of a case must hold.
void dft(const std::string& filter);
void matmul(const std::string& filter);
void matmul_by_hand(const std::string& filter);
void batched(const std::string& filter);
void bandwidth(const std::string& filter);
void call_overhead(const std::string& filter);
void compile_time(const std::string& filter);

} // namespace weir::bench
