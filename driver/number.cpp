#include "driver/number.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace weir::driver {
namespace {

/// Reads a number from the front of the text, and removes it.
template <class Number>
std::optional<Number> take(std::string_view& text) {
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  Number value{};
  const auto [end, error] =
      std::from_chars(text.data() + (plus ? 1 : 0), text.data() + text.size(), value);
  if (error != std::errc()) {
    return std::nullopt;
  }
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  const std::optional<Number> value = take<Number>(text);
  return text.empty() ? value : std::nullopt;
}

/// `2j` or `1-2j`, without the `j`.
std::optional<ir::Scalar> parse_complex(std::string_view text) {
  const std::optional<double> first = take<double>(text);
  if (!first) {
    return std::nullopt;
  }
  if (text.empty()) {
    return ir::Scalar::of_complex({0, *first});
  }
  const std::optional<double> second = whole_text_as<double>(text);
  if (!second || (text[0] != '+' && text[0] != '-')) {
    return std::nullopt;
  }
  return ir::Scalar::of_complex({*first, *second});
}

std::string float_text(double value, ir::Type type) {
  return type == ir::Type::Float32 ? fmt::to_string(static_cast<float>(value))
                                   : fmt::to_string(value);
}

} // namespace

std::optional<ir::Scalar> parse_number(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
  }
  if (text == "True" || text == "true" || text == "False" || text == "false") {
    return ir::Scalar::of_bool(text.ends_with("rue"));
  }
  if (text.ends_with('j') || text.ends_with('J')) {
    return parse_complex(text.substr(0, text.size() - 1));
  }
  if (const auto integer = whole_text_as<std::int64_t>(text)) {
    return ir::Scalar::of_integer(*integer);
  }
  if (const auto large = whole_text_as<std::uint64_t>(text)) {
    return ir::Scalar::load(ir::Type::UInt64, &*large);
  }
  const std::optional<double> real = whole_text_as<double>(text);
  return real ? std::optional(ir::Scalar::of_real(*real)) : std::nullopt;
}

std::string number_text(const ir::Scalar& value) {
  const ir::Type type = value.type();
  if (is_complex(type)) {
    const std::string imaginary = float_text(value.complex().imag(), real_type(type));
    return fmt::format("{}{}{}j", float_text(value.complex().real(), real_type(type)),
                       imaginary.starts_with('-') ? "" : "+", imaginary);
  }
  if (is_float(type)) {
    return float_text(value.real(), type);
  }
  if (type == ir::Type::Bool) {
    return value.truth() ? "True" : "False";
  }
  return is_signed(type) ? fmt::to_string(value.integer())
                         : fmt::to_string(static_cast<std::uint64_t>(value.integer()));
}

std::string duration_text(double seconds) {
  if (seconds < 1e-6) {
    return fmt::format("{:.1f} ns", seconds * 1e9);
  }
  if (seconds < 1e-3) {
    return fmt::format("{:.2f} us", seconds * 1e6);
  }
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

bool is_finite(const ir::Scalar& value) {
  return std::isfinite(value.complex().real()) && std::isfinite(value.complex().imag());
}

ir::Array array_of(const ir::Scalar& value) {
  ir::Array array = ir::Array::zeros(value.type(), {});
  array.set(0, value);
  return array;
}

} // namespace weir::driver
