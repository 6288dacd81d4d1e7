// A transform as scipy.fft's callers ask for it, and the problem that gives scipy.fft's results.
#pragma once

#include "driver/view.hpp"
#include "fft/plan.hpp"

namespace weir::fft {

/// As in kernels: a planar array is one real array with a leading axis of 2, and a split one is
/// two real arrays.
enum class Layout : std::uint8_t { Interleaved, Planar, Split };
/// Which direction has the factor 1 / n. Ortho gives each its square root.
enum class Norm : std::uint8_t { Backward, Ortho, Forward };

struct Storage {
  Layout layout = Layout::Interleaved;
  /// In the elements of the array that the caller holds. None means dense, in C order.
  std::vector<std::int64_t> strides{};
};

struct Request {
  /// The input's, whatever its layout.
  std::vector<std::int64_t> shape{};
  ir::Type type = ir::Type::Complex128;
  /// Negative ones count from the end. For r2c and c2r, the last in the list is the real one.
  std::vector<std::int64_t> axes{-1};
  /// Of the forward transform, but that RealBackward is `irfftn` with or without `inverse`.
  Kind kind = Kind::Forward;
  bool inverse = false;
  Norm norm = Norm::Backward;
  /// For RealBackward. Without it, the even length that fits.
  std::optional<std::int64_t> real_length{};
  Storage input{};
  Storage output{};
  bool in_place = false;
};

/// The array that the caller passes for one side, or for each half of a split one.
struct Operand {
  Layout layout = Layout::Interleaved;
  ir::Type type = ir::Type::Complex128;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};

  bool operator==(const Operand&) const = default;
};

inline driver::View view_of(const Operand& operand) {
  return {.type = operand.type, .shape = operand.shape, .strides = operand.strides};
}

struct Translation {
  Problem problem;
  Operand input;
  Operand output;
};

/// The problem is valid. Throws InputError, naming the cause.
Translation translate(const Request& request);

/// The type to which scipy.fft converts an input. It keeps complex numbers complex.
ir::Type working_type(ir::Type given, Kind kind);

// Users' words for the choices. An unknown one throws InputError.

std::vector<std::string> kind_words(); // "c2c", "r2c", "c2r", "dct1", ...
std::vector<std::string> norm_words();
std::vector<std::string> effort_words();

Kind kind_named(std::string_view word);
Norm norm_named(std::string_view word);
Effort effort_named(std::string_view word);
Layout layout_named(std::string_view word);

std::string_view word_for(Kind kind);
std::string_view name(Norm norm);
std::string_view name(Effort effort);

} // namespace weir::fft
