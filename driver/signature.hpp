// A program as its callers see it: what they pass, and what they get back.
#pragma once

#include "driver/view.hpp"
#include "ir/interpreter.hpp"

#include <set>
#include <string>
#include <vector>

namespace weir::driver {

/// One argument or result. A planar container is one real array with a leading axis of 2, and a
/// split one is two slots.
struct Slot {
  enum class Kind : std::uint8_t { Array, Scalar, Size };
  enum class Part : std::uint8_t { Whole, Planes, Real, Imaginary };

  std::string name;
  ir::Type type = ir::Type::Int64;
  std::vector<ir::Expr> shape{};
  Kind kind = Kind::Array;
  Part part = Part::Whole;
  ir::Container container{};
  bool written = false;
  /// A scalar or a size whose value the shapes or the state of a call depend on.
  bool shapes_call = false;
};

struct Signature {
  std::string name;
  /// The parameters, then each size that no dimension of theirs gives, or that is passed anyway.
  std::vector<Slot> arguments{};
  /// Named "return", or for a tuple "return_0", "return_1", ...
  std::vector<Slot> results{};
  std::vector<std::string> sizes{};
};

Signature signature_of(const ir::Program& program, const std::set<std::string>& passed_sizes = {});

/// A dimension of the form `factor * size + offset`, from which the size can be worked out.
struct SizeDimension {
  std::string size;
  std::int64_t factor = 1;
  std::int64_t offset = 0;
};

std::optional<SizeDimension> as_size_dimension(const Signature& signature, const ir::Expr& extent);

/// The slot's type as a kernel would spell it: "float64[2, N, M]".
std::string describe(const Slot& slot);

/// The part of a container's logical, interleaved array that a slot stands for.
class PartView {
public:
  PartView(const Slot& slot, ir::Array& whole);
  View view() const { return {data_, type_, shape_, strides_}; }

private:
  std::byte* data_;
  ir::Type type_;
  std::vector<std::int64_t> shape_;
  std::vector<std::int64_t> strides_;
};

/// Copies a slot's elements into its container's array, which the slot's first part creates.
void store_part(const Slot& slot, const View& part, ir::Environment& environment);

} // namespace weir::driver
