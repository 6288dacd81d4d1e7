// A plan of FFTW's interface. It has arrays of its own, and also runs on others.
//
// FFTW leaves undefined what happens if those lie to each other differently, say out of place for a
// plan in place. Programs do it all the same, by planning with null or dummy arrays, so each
// arrangement that turns up is planned then.
#pragma once

#include "fft/placement.hpp"

#include <forward_list>
#include <mutex>

namespace weir::api::fftw {

class Plan {
public:
  /// Never touches the arrays. Throws InputError.
  Plan(fft::Problem problem, const fft::Arrays& arrays, unsigned flags);

  void execute() const;
  void execute(const fft::Arrays& arrays) const;

  const fft::Plan& planned() const { return first_.plan; }

private:
  struct Arrangement {
    /// Exchanging the real and imaginary parts on both sides reverses a transform's direction.
    bool exchanges_parts = false;
    bool split_input = false;
    bool split_output = false;
    bool in_place = false;

    bool operator==(const Arrangement&) const = default;
  };

  struct Variant {
    Arrangement arrangement;
    fft::Plan plan;
    fft::Footprints footprints{plan.problem()};
  };

  /// Also rewrites the arrays as the arrangement's plan takes them.
  Arrangement arrange(fft::Arrays& arrays) const;
  Variant make_variant(const Arrangement& arrangement, unsigned flags) const;
  const Variant& variant_for(const Arrangement& arrangement) const;

  fft::Problem problem_;
  int threads_;
  fft::Arrays given_;
  fft::Arrays arranged_ = given_;
  Variant first_;
  fft::Placement placement_;
  mutable std::mutex mutex_;
  mutable std::forward_list<Variant> others_;
};

} // namespace weir::api::fftw
