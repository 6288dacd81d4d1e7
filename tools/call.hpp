// The call that a command runs, times or tunes: a kernel, and the arguments on the command line.
#pragma once

#include "driver/workload.hpp"
#include "tools/request.hpp"

namespace weir::tools {

struct Call {
  ir::Program program; // before any step
  driver::Options options;
  driver::Kernel kernel;
  driver::Arguments arguments;
  ir::Environment symbols;
};

Call prepare_call(const Request& request);

/// "dft on cpu, with N = 64, M = 128"
std::string describe(const Call& call, const Request& request);

/// "2 threads"
std::string conditions(const Call& call);

/// Compares with the interpreter, and says how well they agree.
std::string check(const Call& call, const std::vector<driver::Output>& outputs);

} // namespace weir::tools
