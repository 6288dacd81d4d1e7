// Views of the caller's arrays, and the error that all of Weir's C++ interface throws.
#pragma once

#include <weir/weir.h>

#include <array>
#include <complex>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <string>
#include <type_traits>

// The inner namespace keeps these names apart, when linking, from those of a later header.
namespace weir::inline v1 {

/// `what()` is as the command would print it.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string& text, bool bug = false) : runtime_error(text), bug_(bug) {}

  /// Whether Weir itself is at fault, rather than its input or a lack of memory.
  bool is_bug() const { return bug_; }

private:
  bool bug_;
};

namespace detail {

/// Out of line, so that making a view stays small enough to be inlined.
[[noreturn, gnu::noinline]] inline void refuse_view(const char* problem) {
  throw Error(std::string("error: a view ") + problem);
}

[[noreturn, gnu::noinline]] inline void refuse_reach(std::size_t elements) {
  refuse_view(
      ("reaches outside its container of " + std::to_string(elements) + " elements").c_str());
}

} // namespace detail

/// A shape or its strides: `{64, n}` with integers of any types, or a container of integers.
class Extents {
public:
  template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
  Extents(Integers... values) { // NOLINT(google-explicit-constructor)
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  template <class Container, class = decltype(std::begin(std::declval<const Container&>()))>
  Extents(const Container& values) { // NOLINT(google-explicit-constructor)
    append(values);
  }

  // Copying only the extents in use keeps a view cheap to make at every call.
  Extents(const Extents& other) noexcept { *this = other; }
  Extents& operator=(const Extents& other) noexcept {
    size_ = other.size_;
    for (std::size_t axis = 0; axis < size_; ++axis) {
      values_[axis] = other.values_[axis];
    }
    return *this;
  }
  ~Extents() = default;

  std::size_t size() const { return size_; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }

  void push_back(std::int64_t value) {
    if (size_ == values_.size()) {
      detail::refuse_view("may have at most 32 dimensions");
    }
    values_[size_++] = value;
  }

private:
  template <class Container>
  void append(const Container& values) {
    for (const auto value : values) {
      push_back(static_cast<std::int64_t>(value));
    }
  }

  std::size_t size_ = 0;
  std::array<std::int64_t, 32> values_;
};

/// The element type that stands for T.
template <class T>
constexpr weir_type type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return WEIR_BOOL;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr int doublings = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<weir_type>((std::is_signed_v<T> ? WEIR_INT8 : WEIR_UINT8) + doublings);
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return std::is_same_v<T, float> ? WEIR_FLOAT32 : WEIR_FLOAT64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "an element is a bool, an integer, a float, a double or a std::complex");
    return std::is_same_v<T, std::complex<float>> ? WEIR_COMPLEX64 : WEIR_COMPLEX128;
  }
}

class View;

/// Views memory on a GPU. It must be dense, unless its parameter is `weir.strided`.
template <class T>
View device_view(T* data, const Extents& shape, const Extents& strides = {});

/// Refers to elements that it does not own. A view of const elements is read-only.
class View {
public:
  template <class T>
  [[gnu::always_inline]] View(T* data, const Extents& shape, const Extents& strides)
      : data_(const_cast<std::remove_const_t<T>*>(data)), type_(type_of<std::remove_const_t<T>>()),
        flags_(std::is_const_v<T> ? unsigned{WEIR_READ_ONLY} : 0U), shape_(shape),
        strides_(strides) {
    if (strides.size() != 0 && strides.size() != shape.size()) {
      detail::refuse_view("needs one stride for each dimension");
    }
  }

  /// For the C interface. It points into this view.
  weir_view c_view() const {
    return {data_,
            type_,
            static_cast<int>(shape_.size()),
            shape_.begin(),
            strides_.size() == 0 ? nullptr : strides_.begin(),
            flags_};
  }

private:
  template <class T>
  friend View device_view(T* data, const Extents& shape, const Extents& strides);

  void* data_;
  weir_type type_;
  unsigned flags_;
  Extents shape_;
  Extents strides_;
};

namespace detail {

/// Counts in doubles, which cannot overflow, and are exact for any container's size.
inline bool lies_within(const Extents& shape, const Extents& strides, std::size_t elements) {
  double dense_stride = 1;
  double last = 0;
  bool backwards = false;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const double stride = axis < strides.size() ? static_cast<double>(strides[axis]) : dense_stride;
    last += static_cast<double>(shape[axis] - 1) * stride;
    backwards = backwards || (stride < 0 && shape[axis] > 1);
    dense_stride *= static_cast<double>(shape[axis]);
  }
  return dense_stride == 0 || (!backwards && last < static_cast<double>(elements));
}

} // namespace detail

/// Views a pointer, or a contiguous container. Strides count elements; without them the data is
/// dense, in C order.
template <class Data>
[[gnu::always_inline]] inline View view(Data&& data, const Extents& shape,
                                        const Extents& strides = {}) {
  if constexpr (std::is_pointer_v<std::remove_reference_t<Data>>) {
    return {data, shape, strides};
  } else {
    if (!detail::lies_within(shape, strides, std::size(data))) {
      detail::refuse_reach(std::size(data));
    }
    return {std::data(data), shape, strides};
  }
}

template <class T>
View device_view(T* data, const Extents& shape, const Extents& strides) {
  View made(data, shape, strides);
  made.flags_ |= unsigned{WEIR_ON_DEVICE};
  return made;
}

/// Views a whole container as one dimension.
template <class Container>
View view(Container&& data) {
  return {std::data(data), {std::size(data)}, {}};
}

} // namespace weir::inline v1
