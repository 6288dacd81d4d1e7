// One sweep's pipeline, for a few lines at a time. Between its links they wait as interleaved rows.
#pragma once

#include "fft/chain/core.hpp"
#include "fft/sweeps.hpp"

namespace weir::fft::chain {

/// Only a split array has `imag`.
struct Parts {
  std::byte* real = nullptr;
  std::byte* imag = nullptr;

  Parts operator+(std::int64_t bytes) const {
    return {real + bytes, imag != nullptr ? imag + bytes : nullptr};
  }
};

class Block {
public:
  Block(const Kit& kit, const Sweep& sweep, const dft::Recipe& recipe, std::int64_t slices);

  /// How many lines it likes to take together.
  std::int64_t lines() const { return lines_; }
  const Rooms& rooms() const { return rooms_; }

  /// For any number of neighbours along the batch's last dimension.
  void run(Parts in, Parts out, std::int64_t lines, const Crew& crew) const;

private:
  /// Moves lines between a user's array that no routine can take, and rows.
  struct Ferry {
    Strides strides;
    std::int64_t points;
    bool is_real;
    bool is_needed;
  };

  /// Where lines lie between two steps.
  enum class Spot : std::uint8_t { Rows, OtherRows, Input, Output };

  void choose_spots(const dft::Pipeline& links, bool is_long, bool is_apart);
  Step stage(const Kit& kit, const dft::Link& link, bool in_place, const Strides& in,
             const Strides& out) const;
  void carry(const Ferry& ferry, Parts user, std::byte* rows, std::int64_t lines, bool is_in) const;

  std::int64_t size_;
  std::int64_t lines_;
  Ferry in_;
  Ferry out_;
  Rooms rooms_;
  /// Of the rows, in reals.
  std::int64_t pitch_ = 0;
  std::array<std::int64_t, 2> rows_{};
  std::int64_t side_ = 0;
  std::vector<Step> steps_;
  /// Before each step, and after the last.
  std::vector<Spot> spots_;
};

} // namespace weir::fft::chain
