// Which arrays a caller has to fill, and seeded random contents for them.
#pragma once

#include "ir/interpreter.hpp"

#include <random>

namespace weir::driver {

/// False for an array parameter that the program only writes or accumulates into.
bool is_input(const ir::Program& program, const std::string& parameter);

/// True only if a call stores every element of an array parameter, and reads none before that.
bool is_overwritten(const ir::Program& program, const ir::Container& parameter);

class RandomInputs {
public:
  /// The symbols decide how large an integer may be and still serve as one of the program's
  /// indices.
  RandomInputs(const ir::Program& program, const ir::Environment& symbols, std::uint64_t seed);

  /// Floats lie in (0, 1), inside the domain of most functions. Integers are small and not
  /// negative; in an array short enough to be a permutation of indices, they are distinct.
  void fill(ir::Array& array);

private:
  template <class Float>
  void fill_floats(ir::Array& array);
  void fill_integers(ir::Array& array);

  std::optional<std::int64_t> index_bound_;
  std::mt19937_64 generator_;
};

} // namespace weir::driver
