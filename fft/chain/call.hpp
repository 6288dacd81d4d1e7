// A precompiled routine with its extents and tables, ready to be given arrays.
#pragma once

#include "fft/buffer.hpp"
#include "fft/chain/catalogue.hpp"

namespace weir::fft::chain {

/// The routines of one instruction set and precision.
struct Kit {
  const Routine* routines;
  ir::Type precision;
  std::int64_t lanes;
  /// Of a real.
  std::int64_t size;
  /// Arrays larger than this are prefetched.
  std::int64_t near_bytes;
  /// Which of a vector's lines each lane takes.
  std::vector<std::int64_t> lines;
  /// As in a plan's options.
  bool reads_far = false;
  bool writes_far = false;
};

std::optional<Kit> kit_for(const ir::Machine& machine, ir::Type precision);

class Call {
public:
  Call() = default;
  /// With room for this many reals of tables. Its scales are 1.
  Call(const Kit& kit, Family family, std::size_t member, std::int64_t table_reals = 0);

  void set(std::initializer_list<std::pair<Field, std::int64_t>> fields);
  std::vector<std::int64_t>& integers() { return integers_; }
  void set_real(std::int64_t offset, double value);
  /// Its imaginary part goes `gap` after its real one.
  void set_number(std::int64_t offset, std::int64_t gap, std::complex<double> value);
  std::byte* reals(std::int64_t offset) const { return reals_.data() + offset * size_; }

  void operator()(const void* in, void* out, void* work, std::int64_t active) const {
    routine_(in, out, work, reals_.data(), integers_.data(), active);
  }

private:
  Routine routine_ = nullptr;
  std::int64_t size_ = 0;
  std::vector<std::int64_t> integers_;
  Buffer reals_;
};

/// Hands out the parts of a workspace, as offsets in bytes.
class Room {
public:
  std::int64_t take(std::int64_t bytes);
  /// Grows to hold another that is in use at other times.
  void cover(const Room& other) { bytes_ = std::max(bytes_, other.bytes_); }
  std::int64_t bytes() const { return bytes_; }

private:
  std::int64_t bytes_ = 0;
};

/// exp(-2 pi i k / n) for any k from 0, as the product of two from short tables in long double.
class Roots {
public:
  explicit Roots(std::int64_t n);
  std::int64_t order() const { return n_; }
  std::complex<double> operator()(std::int64_t k) const;

private:
  std::int64_t n_;
  int shift_;
  std::vector<std::complex<long double>> low_;
  std::vector<std::complex<long double>> high_;
};

} // namespace weir::fft::chain
