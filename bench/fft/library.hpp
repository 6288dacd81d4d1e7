// The contenders: Weir and its peers, behind one interface.
#pragma once

#include "bench/fft/case.hpp"

namespace weir::bench {

struct Job {
  Case tested;
  /// A peer's planner may overwrite both arrays, and its c2r the input. They may be one array.
  void* input = nullptr;
  void* output = nullptr;
  /// Of a convolution.
  const void* filter = nullptr;
  int threads = 1;
};

/// A planned job. It is empty if the library has no such transform.
struct Solver {
  std::function<void()> run{};
  /// For work in another process: the seconds per call, in a turn of about so many seconds.
  std::function<double(double seconds)> time{};
  /// Weir's choices.
  transforms::Schedule schedule{};
};

/// Opening a library that is not installed throws InputError.
struct Library {
  std::string version;
  std::function<Solver(const Job& job)> plan;
};

/// With a schedule, it follows that rather than choose one.
Library open_weir(fft::Effort effort, const std::optional<transforms::Schedule>& schedule = {});

Library open_fftw_estimate();
/// Its wisdom is kept in files between runs.
Library open_fftw_measure();
void forget_fftw_wisdom();
/// It starts each search with no wisdom, and settles for the best so far after `seconds`.
Library open_fftw_patient(double seconds);
/// FFTW in long double, whatever the case's precision.
Library open_reference();

Library open_mkl();
Library open_ducc0();
Library open_scipy();

/// The peer, with convolutions made of its transform, a multiplication, and its inverse transform.
Library with_convolution(const Library& peer);

/// Where `install_peers` puts a file. Throws InputError if it is not there.
std::string installed(const std::string& file);
/// A function from one of those, which stays out of sight of the rest of the process.
void* installed_function(const std::string& file, const char* name);

/// Gives each of so many OpenMP threads its own part of 0 to `count`.
void share_out(std::size_t count, int threads,
               const std::function<void(std::size_t begin, std::size_t end)>& work);

} // namespace weir::bench
