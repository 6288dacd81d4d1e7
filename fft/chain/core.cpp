#include "fft/chain/core.hpp"

#include "fft/team.hpp"
#include "transforms/dft/four_step.hpp"
#include "transforms/dft/numbers.hpp"

#include <bit>

namespace weir::fft::chain {

using dft::ceil_div;
using dft::round_up;

namespace {

int shift_of(const dft::Recipe& recipe) {
  return std::countr_zero(static_cast<unsigned>(recipe.vectors));
}

/// A backward transform is the conjugate of the forward one of the conjugate.
std::complex<double> scales(int sign, double scale) {
  return {scale, -sign * scale};
}

/// Each lane takes a line. Rows are transposed on their way in or out.
class Across {
public:
  Across(const Kit& kit, const CoreProblem& problem, Rooms& rooms)
      : reads_rows_(problem.in.line != 2), writes_rows_(problem.out.line != 2),
        in_line_(problem.in.line * kit.size), out_line_(problem.out.line * kit.size),
        rows_in_(kit, Family::RowsIn, 0), rows_out_(kit, Family::RowsOut, 0) {
    const std::int64_t n = dft::product(problem.recipe.radices);
    const int shift = reads_rows_ || writes_rows_ ? 0 : shift_of(problem.recipe);
    tile_lines_ = kit.lanes << shift;
    const std::int64_t tiles_ahead = ceil_div(least_ahead_bytes, 2 * n * tile_lines_ * kit.size);
    const auto ahead = [&](const Strides& end) {
      return end.is_far ? tiles_ahead * tile_lines_ * end.line : 0;
    };
    const Port in{problem.in.point, scales(problem.sign, 1), ahead(problem.in)};
    const Port out{problem.out.point, scales(problem.sign, problem.scale), ahead(problem.out)};
    const Port tile{2 * kit.lanes};
    rows_in_.set({{N, n}, {InStep, problem.in.line}, {Ahead, in.ahead}});
    rows_in_.set_number(RealScale, 1, *in.scales);
    rows_out_.set({{N, n}, {OutStep, problem.out.line}, {Ahead, out.ahead}});
    rows_out_.set_number(RealScale, 1, *out.scales);

    const std::int64_t tile_bytes = n * tile.stride * kit.size;
    signal_ = rooms.tiles.take(reads_rows_ ? tile_bytes : 0);
    // After a first pass, the signal's room is free.
    const bool reuses = reads_rows_ && problem.recipe.radices.size() > 1;
    spectrum_ = reuses ? signal_ : rooms.tiles.take(writes_rows_ ? tile_bytes : 0);
    passes_ = Passes(kit, problem.recipe.radices, shift, Roots(n), reads_rows_ ? tile : in,
                     writes_rows_ ? tile : out, rooms.tiles);
  }

  void run(const std::byte* in, std::byte* out, std::int64_t lines, const Crew& crew) const {
    std::byte* signal = crew.tiles + signal_;
    std::byte* spectrum = crew.tiles + spectrum_;
    for (std::int64_t line = 0; line < lines; line += tile_lines_) {
      const std::int64_t active = std::min(lines - line, tile_lines_);
      const std::byte* from = in + line * in_line_;
      std::byte* to = out + line * out_line_;
      if (reads_rows_) {
        rows_in_(from, signal, nullptr, active);
      }
      passes_.run(reads_rows_ ? signal : from, writes_rows_ ? spectrum : to, crew.tiles, active);
      if (writes_rows_) {
        rows_out_(spectrum, to, nullptr, active);
      }
    }
  }

private:
  bool reads_rows_;
  bool writes_rows_;
  std::int64_t in_line_;
  std::int64_t out_line_;
  std::int64_t tile_lines_;
  std::int64_t signal_;
  std::int64_t spectrum_;
  Call rows_in_;
  Call rows_out_;
  Passes passes_;
};

/// The same where one codelet transposes both of its ends.
Step tiny_lines(const Kit& kit, const CoreProblem& problem) {
  const auto call =
      std::make_shared<Call>(kit, Family::Rows, dft::product(problem.recipe.radices) - 1);
  call->set({{InStep, problem.in.line}, {OutStep, problem.out.line}});
  call->set_number(RealScale, 1, scales(problem.sign, problem.scale));
  call->set_real(Conjugation, scales(problem.sign, 1).imag());
  return [call, lanes = kit.lanes, in_line = problem.in.line * kit.size,
          out_line = problem.out.line * kit.size](const std::byte* in, std::byte* out,
                                                  std::int64_t lines, const Crew&) {
    const std::int64_t done = lines & -lanes;
    (*call)(in, out, nullptr, done);
    (*call)(in + done * in_line, out + done * out_line, nullptr, lines - done);
  };
}

/// Far lines that span several cache lines each need the prefetching that separate passes have.
bool is_tiny(const Kit& kit, const CoreProblem& problem) {
  constexpr std::int64_t longest_far_bytes = 128;
  const std::int64_t n = dft::product(problem.recipe.radices);
  return problem.is_apart && problem.in.line != 2 && problem.out.line != 2 &&
         n <= dft::largest_usual_radix &&
         (!problem.in.is_far || 2 * n * kit.size <= longest_far_bytes);
}

/// Sets the twiddles of row k for the vector of columns that starts at `first`.
void set_lanes(Call& call, const Kit& kit, const Roots& roots, std::int64_t entry, std::int64_t k,
               std::int64_t first) {
  for (std::int64_t lane = 0; lane < kit.lanes; ++lane) {
    call.set_number(FirstTable + entry * 2 * kit.lanes + lane, kit.lanes,
                    roots(k * (first + kit.lines[lane])));
  }
}

/// The four-step rule where its first half is one codelet. A call takes 2**shift lines, one to each
/// vector of a tile, since one short line would not pay for it.
class Short {
public:
  Short(const Kit& kit, const CoreProblem& problem, int shift, Rooms& rooms)
      : rows_(problem.recipe.columns.front()), columns_(dft::product(problem.recipe.radices)),
        lanes_(kit.lanes), size_(kit.size), lines_(std::int64_t{1} << shift),
        in_line_(problem.in.line * size_), out_line_(problem.out.line * size_) {
    const Roots roots(rows_ * columns_);
    const std::int64_t vectors = ceil_div(columns_, lanes_);
    const std::int64_t point = 2 * lanes_ * lines_;
    tile_bytes_ = (vectors * lanes_ + 1) * point * size_;
    matrix_ = rooms.tiles.take(ceil_div(rows_, lanes_) * tile_bytes_);
    const std::int64_t lines_ahead =
        round_up(ceil_div(least_ahead_bytes, 2 * rows_ * columns_ * size_), lines_);
    const auto ahead = [&](const Strides& end) { return end.is_far ? lines_ahead * end.line : 0; };

    head_ = Call(kit, Family::Head, rows_ - 1, vectors * (rows_ - 1) * 2 * lanes_);
    head_.set({{Count, vectors},
               {Shift, shift},
               {InStride, 2 * columns_},
               {VectorStep, problem.in.line},
               {OutStep, point},
               {OutStride, tile_bytes_ / size_},
               {Ahead, ahead(problem.in)}});
    head_.set_number(RealScale, 1, scales(problem.sign, 1));
    for (std::int64_t entry = 0; entry < vectors * (rows_ - 1); ++entry) {
      set_lanes(head_, kit, roots, entry, entry % (rows_ - 1) + 1, entry / (rows_ - 1) * lanes_);
    }
    const Port out{2 * rows_, scales(problem.sign, problem.scale), ahead(problem.out),
                   problem.out.line};
    passes_ = Passes(kit, problem.recipe.radices, shift, roots, {point}, out, rooms.tiles);
  }

  /// Leaves the lines that do not fill a call.
  void run(const std::byte* in, std::byte* out, std::int64_t lines, const Crew& crew) const {
    for (; lines >= lines_; lines -= lines_, in += lines_ * in_line_, out += lines_ * out_line_) {
      std::byte* tile = crew.tiles + matrix_;
      head_(in, tile, nullptr, columns_);
      for (std::int64_t row = 0; row < rows_; row += lanes_, tile += tile_bytes_) {
        passes_.run(tile, out + 2 * row * size_, crew.tiles, rows_ - row);
      }
    }
  }

private:
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t lanes_;
  std::int64_t size_;
  std::int64_t lines_;
  std::int64_t in_line_;
  std::int64_t out_line_;
  std::int64_t tile_bytes_;
  std::int64_t matrix_;
  Call head_;
  Passes passes_;
};

/// The four-step rule with passes in both halves, whose tiles threads can share.
class Long {
public:
  Long(const Kit& kit, const CoreProblem& problem, Rooms& rooms)
      : rows_(dft::product(problem.recipe.columns)), columns_(dft::product(problem.recipe.radices)),
        lanes_(kit.lanes), size_(kit.size), shift_(shift_of(problem.recipe)),
        point_(2 * lanes_ << shift_),
        is_at_home_(problem.is_apart && !dft::fits_the_cache(rows_ * columns_, kit.precision) &&
                    rows_ % (point_ / 2) == 0 && columns_ % lanes_ == 0),
        column_reals_(is_at_home_ ? 2 * rows_ : point_),
        tile_reals_(is_at_home_ ? point_ : (round_up(columns_, lanes_) + 1) * point_),
        in_line_(problem.in.line * size_), out_line_(problem.out.line * size_),
        matrix_(rooms.lines.take(
            is_at_home_ ? 0 : ceil_div(rows_, lanes_ << shift_) * tile_reals_ * size_)) {
    const Roots roots(rows_ * columns_);
    const bool is_long = 2 * rows_ * columns_ * size_ > most_ahead_bytes;
    const auto ahead = [&](const Strides& end) {
      return !end.is_far ? 0 : is_long ? point_ : end.line;
    };
    const Port in{2 * columns_, scales(problem.sign, 1), ahead(problem.in)};
    const Port out{2 * rows_, scales(problem.sign, problem.scale), ahead(problem.out)};

    Room second_half = rooms.tiles;
    spectrum_ = rooms.tiles.take(round_up(rows_, lanes_) * point_ * size_);
    down_ = Passes(kit, problem.recipe.columns, shift_, roots, in, {point_}, rooms.tiles);
    plan_turn(kit, roots);
    across_ = Passes(kit, problem.recipe.radices, shift_, roots, {column_reals_}, out, second_half);
    rooms.tiles.cover(second_half);
  }

  void run(const std::byte* in, std::byte* out, std::int64_t lines, const Crew& crew) const {
    for (std::int64_t line = 0; line < lines; ++line, in += in_line_, out += out_line_) {
      std::byte* matrix = is_at_home_ ? out : crew.lines + matrix_;
      for_tiles(columns_, crew, [&](std::int64_t first, std::int64_t active, std::byte* own) {
        down_.run(in + 2 * first * size_, own + spectrum_, own, active);
        turn(own + spectrum_, matrix, first, active);
      });
      for_tiles(rows_, crew, [&](std::int64_t first, std::int64_t active, std::byte* own) {
        across_.run(matrix + first / (point_ / 2) * tile_reals_ * size_, out + 2 * first * size_,
                    own, active);
      });
    }
  }

private:
  /// The twiddles of the lanes come first, and then those of each vector.
  void plan_turn(const Kit& kit, const Roots& roots) {
    const std::int64_t rows = round_up(rows_, lanes_);
    const std::int64_t vectors = ceil_div(columns_, lanes_);
    turn_ = Call(kit, Family::Turn, 0, 2 * rows * (lanes_ + vectors));
    turn_.set({{Count, rows / lanes_},
               {Shift, shift_},
               {InStride, point_},
               {OutStep, column_reals_},
               {OutStride, tile_reals_}});
    for (std::int64_t k = 0; k < rows_; ++k) {
      set_lanes(turn_, kit, roots, k, k, 0);
    }
    for (std::int64_t vector = 0; vector < vectors; ++vector) {
      for (std::int64_t k = 0; k < rows_; ++k) {
        turn_.set_number(coarse(vector) + 2 * k, 1, roots(k * vector * lanes_));
      }
    }
  }

  std::int64_t coarse(std::int64_t vector) const {
    return FirstTable + 2 * round_up(rows_, lanes_) * (lanes_ + vector);
  }

  void turn(const std::byte* spectrum, std::byte* matrix, std::int64_t first,
            std::int64_t active) const {
    for (std::int64_t done = 0; done < active; done += lanes_) {
      turn_(spectrum + 2 * done * size_, matrix + (first + done) * column_reals_ * size_,
            turn_.reals(coarse((first + done) / lanes_)), lanes_);
    }
  }

  template <class Work>
  void for_tiles(std::int64_t count, const Crew& crew, const Work& work) const {
    const std::int64_t width = point_ / 2;
    share_out(ceil_div(count, width), crew.threads,
              [&](int thread, std::int64_t begin, std::int64_t end) {
                for (std::int64_t first = begin * width; first < end * width; first += width) {
                  work(first, std::min(count - first, width),
                       crew.tiles + thread * crew.tile_bytes);
                }
              });
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t lanes_;
  std::int64_t size_;
  int shift_;
  /// The reals of a point of a tile.
  std::int64_t point_;
  /// Whether the matrix lies in the output.
  bool is_at_home_;
  /// Between the matrix's columns, and between its tiles.
  std::int64_t column_reals_;
  std::int64_t tile_reals_;
  std::int64_t in_line_;
  std::int64_t out_line_;
  std::int64_t matrix_;
  std::int64_t spectrum_ = 0;
  Passes down_;
  Call turn_;
  Passes across_;
};

/// As many lines to a call as the cache likes, and then the rest one by one.
Step short_lines(const Kit& kit, const CoreProblem& problem, Rooms& rooms) {
  const std::int64_t together = lines_in_a_call(kit, problem.recipe, problem.lines);
  Rooms rest_rooms = rooms;
  const auto most = std::make_shared<Short>(
      kit, problem, std::countr_zero(static_cast<unsigned>(together)), rooms);
  if (together == 1) {
    return std::bind_front(&Short::run, most);
  }
  const auto rest = std::make_shared<Short>(kit, problem, 0, rest_rooms);
  rooms.tiles.cover(rest_rooms.tiles);
  return [=, in_line = problem.in.line * kit.size, out_line = problem.out.line * kit.size](
             const std::byte* in, std::byte* out, std::int64_t lines, const Crew& crew) {
    const std::int64_t done = lines & -together;
    most->run(in, out, done, crew);
    rest->run(in + done * in_line, out + done * out_line, lines - done, crew);
  };
}

bool is_short(const dft::Recipe& recipe) {
  return recipe.columns.size() == 1 && recipe.columns.front() <= dft::largest_usual_radix;
}

} // namespace

std::int64_t lines_in_a_call(const Kit& kit, const dft::Recipe& recipe, std::int64_t lines) {
  constexpr std::int64_t bytes_in_a_call = 8 << 10;
  if (!is_short(recipe)) {
    return recipe.columns.empty() ? kit.lanes : 1;
  }
  const std::int64_t line_bytes =
      2 * recipe.columns.front() * dft::product(recipe.radices) * kit.size;
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(
      std::clamp<std::int64_t>(bytes_in_a_call / line_bytes, 1, lines))));
}

bool is_direct(const dft::Recipe& recipe, const Strides& strides) {
  return strides.point == 2 || (recipe.columns.empty() && strides.line == 2);
}

Step core(const Kit& kit, const CoreProblem& problem, Rooms& rooms) {
  if (problem.recipe.columns.empty()) {
    return is_tiny(kit, problem)
               ? tiny_lines(kit, problem)
               : std::bind_front(&Across::run, std::make_shared<Across>(kit, problem, rooms));
  }
  if (is_short(problem.recipe)) {
    return short_lines(kit, problem, rooms);
  }
  return std::bind_front(&Long::run, std::make_shared<Long>(kit, problem, rooms));
}

} // namespace weir::fft::chain
