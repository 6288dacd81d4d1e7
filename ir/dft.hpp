// The Dft library node: unnormalised Fourier transforms along one axis, defined by their sums.
//
//     for b, k in map[0:B, 0:N]:
//         Y[b, k] = 0
//     for b, k, j in map[0:B, 0:N, 0:N]:
//         Y[b, k] += X[b, j] * exp(-2j * pi * (j * k % N) / N)
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

struct Dft {
  enum class Kind : std::uint8_t {
    Forward,
    Backward,
    RealForward,  // n reals to the first n // 2 + 1 numbers of their spectrum
    RealBackward, // and back
  };
  /// A map from 0 up to `extent`.
  struct Axis {
    std::string index;
    Expr extent;

    bool operator==(const Axis&) const = default;
  };

  Kind kind = Kind::Forward;
  Expr length{};
  /// Outermost first. No extent depends on an index of the node.
  std::vector<Axis> batch{};
  /// Memlets of two containers. Beside the batch's indices, each has one that runs along a line.
  Expr source{};
  std::string source_index{};
  Expr target{};
  std::string target_index{};
};

/// The elements of a line that a transform reads, and writes.
Expr input_length(Dft::Kind kind, const Expr& length);
Expr output_length(Dft::Kind kind, const Expr& length);

/// The axes as one map around `body`.
Block nest(const std::vector<Dft::Axis>& axes, Block body, const Location& where);

/// `zeroing` names the loops of the first nest: one for each of the batch, and one more.
Library define(const Dft& dft, const std::vector<std::string>& zeroing, const Location& where);

/// Whether it is a library node of this kind, whatever its form.
bool is_dft(const Node& node);
/// None unless `define` gives this node, apart from the schedules of its loops.
std::optional<Dft> as_dft(const Library& library);
std::optional<Dft> as_dft(const Node& node);

/// The sizes and parameters on which the lengths of the program's transforms depend.
std::vector<Expr> length_symbols(const Program& program);

} // namespace weir::ir
