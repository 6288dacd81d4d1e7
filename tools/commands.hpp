// The subcommands. Each returns what to print, so one that fails has printed nothing.
#pragma once

#include "tools/request.hpp"

namespace weir::tools {

std::string run_command(const Request& request);
std::string bench_command(const Request& request);
std::string profile_command(const Request& request);
std::string tune_command(const Request& request);
std::string compile_command(const Request& request);
std::string transform_command(const Request& request);
std::string inspect_command(const Request& request);
std::string fft_command(const Request& request);
std::string info_command(const Request& request);
std::string cache_command(const Request& request);

} // namespace weir::tools
