// One typed number, and the reference meaning of every operation on numbers.
#pragma once

#include "ir/op.hpp"

#include <complex>

namespace weir::ir {

class Scalar {
public:
  Scalar() = default; // int64 0

  /// Each converts its argument to `type`, as `convert` does.
  static Scalar of_integer(std::int64_t value, Type type = Type::Int64);
  static Scalar of_real(double value, Type type = Type::Float64);
  static Scalar of_complex(std::complex<double> value, Type type = Type::Complex128);
  static Scalar of_bool(bool value);

  /// From and to an element in memory; complex numbers are interleaved.
  static Scalar load(Type type, const void* address);
  void store(void* address) const;

  Type type() const { return type_; }
  /// The value of a bool or an integer; a uint64 gives its bits.
  std::int64_t integer() const { return integer_; }
  double real() const;
  std::complex<double> complex() const;
  bool truth() const;

  /// Identity, not numeric equality: NaN equals NaN, and 0.0 differs from -0.0.
  bool operator==(const Scalar& other) const;

private:
  Type type_ = Type::Int64;
  std::int64_t integer_ = 0;
  std::complex<double> number_;
};

/// As `astype`. A float that no 64-bit integer holds becomes -2**63 before it is narrowed.
Scalar convert(const Scalar& value, Type type);

/// Applies an operation from the table in op.hpp to operands that it accepts.
Scalar evaluate(Op op, std::span<const Scalar> operands);

} // namespace weir::ir
