// The routines that are compiled with Weir: passes of fixed radix, whose extents and strides are
// data. This is what their generator and their callers agree on.
//
// Offsets count reals. A *user's* array is interleaved. In a *tile*, a point is a few vectors of
// real parts, each followed by its imaginary parts.
#pragma once

#include "transforms/dft/estimate.hpp"
#include "transforms/dft/pipeline.hpp"

namespace weir::fft::chain {

namespace dft = transforms::dft;

/// `active` is the number of lanes that hold a line or, for a stage, the number of lines.
using Routine = void (*)(const void* in, void* out, void* work, const void* reals,
                         const std::int64_t* integers, std::int64_t active);

/// All transforms go forwards. A backward one conjugates its ends, through its scales.
enum class Family : std::uint8_t {
  // One for each radix, from 1.
  First,    // user to tile, with twiddles
  Middle,   // tile to tile, with twiddles
  Last,     // tile to user
  LastTile, // tile to tile
  Rows,     // a user's rows to a user's other rows, as one codelet
  Head,     // the first half of a four-step transform, as one codelet
  // One of each.
  Dense,   // as Middle, for any odd radix N
  RowsIn,  // a user's rows to a tile
  RowsOut, // and back
  Turn,    // a tile to the matrix of a four-step transform, with twiddles
  // One for each stage.
  Stage,
  StageInPlace, // empty unless the stage overwrites
  StageInTile,  // empty unless the stage is part of a convolution
};

inline std::size_t members(Family family) {
  return family <= Family::Head   ? dft::largest_usual_radix
         : family < Family::Stage ? 1
                                  : dft::stages().size();
}

/// Among the routines of one instruction set and precision.
inline std::size_t position(Family family, std::size_t member) {
  for (auto earlier = static_cast<int>(family); earlier-- > 0;) {
    member += members(static_cast<Family>(earlier));
  }
  return member;
}

/// How `integers` begins. Rader's order follows.
enum Field : std::uint8_t {
  Count,    // of butterflies, or runs
  Shift,    // the logarithm of the vectors in a tile
  InStep,   // between butterflies, or lines
  InStride, // between the points of one
  OutStep,
  OutStride,
  VectorStep, // between a tile's vectors in a user's array
  LaneStep,   // the lanes that each vector takes from `active`: none, if it is a line of its own
  Ahead,      // how far on in a user's array to prefetch, unless it is 0
  N,
  M,

  Second, // where in `reals` a second table starts
  Fields,
};

/// How `reals` begins.
enum Scale : std::uint8_t {
  RealScale, // also a stage's weight
  ImagScale,
  Conjugation, // the scale of the input's imaginary parts, where the others are the output's
  FirstTable = 16,
};

} // namespace weir::fft::chain
