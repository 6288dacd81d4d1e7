// All that one rank knows of a plan before it has talked to another, or touched any data.
#pragma once

#include "fft/distributed/script.hpp"
#include "fft/distributed/tiles.hpp"

namespace weir::fft::distributed {

struct Options {
  /// With 0 threads, the ranks that share processors divide them, unless OMP_NUM_THREADS is set.
  fft::Options local{};
  std::optional<Exchange> exchange{};
  /// In each phase. With 0, the plan chooses.
  int chunks = 0;
  /// Whether MPI takes the addresses of a GPU's memory.
  bool gpu_aware = false;
};

/// Options in users' words.
struct OptionsRequest {
  std::string effort = "estimate";
  std::string target = "cpu";
  std::int64_t threads = 0;
  std::string exchange = "auto";
  std::int64_t chunks = 0;
  bool gpu_aware = false;
};

/// Throws InputError, naming the cause.
Options options_of(const OptionsRequest& request);
std::string_view name(Exchange exchange);

/// One rank's part of the input, or of the output.
struct Share {
  ir::Type type;
  /// Of the global array.
  Index shape;
  Box box;
  Order order;
  Distribution distribution;
};

/// Of one call, for one rank.
struct Cost {
  std::int64_t messages = 0;
  std::int64_t bytes_sent = 0;
  std::int64_t workspace_bytes = 0;
};

/// A script, with the tiles of each of its scenes. Its workspace has theirs at the end.
struct Staging {
  Script script;
  std::vector<Tiles> tiles;
  Cost cost;
  /// Whether the data leaves the cache between one phase and the next.
  bool is_far = false;
};

struct Outline {
  Problem problem;
  Options options;
  Strategy strategy;
  int rank = 0;
  int ranks = 1;

  Share share(bool of_spectrum) const;
  /// Of the output's box. Throws InputError if there is no such axis.
  std::vector<double> wavenumbers(std::int64_t axis) const;
  Phases phases(std::span<const Step> steps, std::int64_t variables) const;
  Phases transform(bool is_backward, std::int64_t variables) const;
  /// Of arrays that are dense in the layouts' orders, and apart.
  Arrangement usual_arrangement(const Phases& phases) const;
  /// The outline must outlive it.
  Staging stage(const Phases& phases, const Arrangement& arrangement) const;
  /// In the usual arrangement.
  Cost cost(const Phases& phases) const;
  /// A line for each phase and each exchange.
  std::string explain(const Phases& phases) const;
};

/// The distributions that the problem's grids fix.
Ends grids_of(const Problem& problem);

/// The estimated one first, and then the others that the options leave open and are worth timing.
std::vector<Strategy> strategies(const Problem& problem, const Ends& ends, const Options& options,
                                 int ranks, bool is_one_node);

/// What a rank would estimate among so many, on several nodes. It needs no MPI. Throws InputError.
Outline preview(const Request& request, const Options& options, std::int64_t rank,
                std::int64_t ranks);

} // namespace weir::fft::distributed
