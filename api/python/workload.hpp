// One call of a program, to be profiled or tuned on copies of its arguments.
#pragma once

#include "api/python/trace.hpp"
#include "driver/profile.hpp"

namespace weir::python {

/// The trace's graph, with the lengths that this call gives its transforms. Steps need them.
ir::Program with_lengths(const Trace& trace, const Call& call);

class Workload {
public:
  /// The trace is of this call.
  Workload(const Trace& trace, const Call& call, driver::Options options);

  /// A profile, and what its page needs besides.
  struct Profiled {
    driver::Profile profile;
    driver::Options options;
  };

  Profiled profile(double seconds) const;
  /// The schedule's text, and the report of any wrong results. Ctrl-C ends the search
  /// with the best so far.
  nb::tuple tune(double seconds, nb::handle progress) const;

private:
  ir::Program program_;
  driver::Options options_;
  driver::Arguments arguments_;
};

} // namespace weir::python
