// Matching a call's arguments to a signature. Every fault is an InputError, before anything runs.
#pragma once

#include "driver/overlap.hpp"
#include "driver/signature.hpp"
#include "ir/interpreter.hpp"

namespace weir::driver {

using Shape = std::vector<std::int64_t>;

/// The sizes and scalars that the arguments give, of which some may be missing. Checks each
/// argument's type, and each dimension that is then known.
///
/// `known` holds explicit sizes, which the arguments must agree with.
ir::Environment infer_symbols(const Signature& signature,
                              const std::vector<std::optional<View>>& arguments,
                              ir::Environment known = {});

/// The name of a symbol in `expr` that has no value, if there is one.
std::optional<std::string> unknown_symbol(const ir::Expr& expr, const ir::Environment& symbols);

/// Throws if a size that it needs has no value.
ir::Scalar evaluate_known(const ir::Expr& expr, const ir::Environment& symbols);

/// A negative extent counts as 0; the program's requirements deal with it.
Shape evaluate_shape(const std::vector<ir::Expr>& shape, const ir::Environment& symbols);

/// The argument's value in the slot's type. Refuses to drop a fraction or an imaginary part, and
/// a value that the type cannot hold.
ir::Scalar scalar_for(const Slot& slot, const View& argument);

/// All that was learnt from one call, and holds for each later call whose arguments differ only in
/// their addresses and contents.
class Binding {
public:
  struct Form {
    Reach reach;
    std::intptr_t misalignment;      // the bits that an aligned address lacks
    std::optional<ir::Scalar> value; // if it shapes the call
  };

  /// The signature must outlive the binding.
  Binding(const Signature& signature, std::span<const View> arguments);

  bool fits(std::span<const View> arguments) const;

  /// Refuses null and misaligned pointers, and a written argument that shares memory with another.
  void check_addresses(std::span<const View> arguments) const;

  /// Whether an argument or a result is so large that the workspace may well be too.
  bool is_large() const { return is_large_; }

  /// In the signature's order.
  const std::vector<std::int64_t>& sizes() const { return sizes_; }
  const std::vector<Shape>& result_shapes() const { return result_shapes_; }

private:
  const Signature* signature_;
  std::vector<Form> forms_;
  /// The types, extents and strides of the arguments, in a row, to be compared at each call.
  std::vector<std::int64_t> key_;
  /// The arguments whose forms have a value.
  std::vector<std::size_t> shaping_;
  std::vector<std::pair<std::size_t, std::size_t>> rivals_; // a written array, and another
  std::vector<std::int64_t> sizes_;
  std::vector<Shape> result_shapes_;
  bool is_large_ = false;
};

} // namespace weir::driver
