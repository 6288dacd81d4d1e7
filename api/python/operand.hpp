// A Python object that is an array or a number, seen as a view. No element is copied.
#pragma once

#include "api/python/python.hpp"
#include "driver/view.hpp"
#include "frontend/host.hpp"
#include "ir/limits.hpp"

#include <array>

namespace weir::python {

/// It can be read into again and again, and then allocates nothing. Its view points into it.
class Operand {
public:
  enum class Kind : std::uint8_t { Number, Array, Refused, Other };

  Operand() = default;
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand() = default;

  /// The object must outlive the uses of the view.
  Kind read(nb::handle object);
  /// The same, for what must be an array. An InputError calls it `name`.
  const driver::View& read_array(nb::handle object, std::string_view name);
  /// Lets go of what DLPack lent.
  void release() { lent_.reset(); }

  Kind kind() const { return kind_; }
  /// Has no strides if it is dense.
  const driver::View& view() const { return view_; }
  ir::Scalar number() const { return ir::Scalar::load(view_.type, view_.data); }
  /// Why it was refused, with the object for a subject: "is not aligned; ...".
  std::string_view complaint() const { return complaint_; }

  /// Puts the view's axes in the order of memory, and gives the type that says so.
  frontend::ArgumentType arrange();
  /// The same, if that type is this one.
  bool arrange_as(const frontend::ArgumentType& type);

private:
  using Extents = std::array<std::int64_t, ir::limits::rank>;
  using Order = std::array<std::size_t, ir::limits::rank>;

  Kind classify(nb::handle object);
  Kind refuse(std::string_view complaint);
  template <class Number>
  Kind hold(Number value, ir::Type type);
  Kind read_integer(nb::handle object);
  Kind read_numpy_scalar(nb::handle object);
  Kind read_numpy_array(nb::handle object);
  Kind read_dlpack(nb::handle object);
  void drop_dense_strides();
  /// Empty if the axes were in order.
  std::span<const std::size_t> sort_axes(Order& order);

  Kind kind_ = Kind::Other;
  driver::View view_;
  std::complex<double> number_; // room for a value of any type
  Extents shape_{};
  Extents strides_{};
  std::optional<nb::ndarray<nb::ro>> lent_;
  std::string_view complaint_;
};

} // namespace weir::python
