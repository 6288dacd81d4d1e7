#include "fft/generator/routines.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/dft/codelet.hpp"
#include "transforms/dft/dense.hpp"
#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/bluestein.hpp"
#include "transforms/dft/rules/rader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weir::fft::chain {

using namespace dft;
using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Type;

namespace {

constexpr std::array<const char*, Fields> field_names{
    "count",       "shift",     "in_step", "in_stride", "out_step", "out_stride",
    "vector_step", "lane_step", "ahead",   "n",         "m",        "second"};

Expr field(Field which) {
  return ir::symbol(field_names.at(which));
}

/// The arrays' extents are the caller's business, so nothing may be assumed to lie within them.
ir::Program signature(Type real) {
  ir::Program program{.name = "routine", .scheduled = true};
  for (const char* name : {"source", "target", "work", "reals"}) {
    program.parameters.push_back({{name, real, {0}}});
  }
  program.parameters.push_back({{"integers", Type::Int64, {0}}});
  program.parameters.push_back({{"active", Type::Int64}, true});
  return program;
}

bool is_part_of_a_convolution(const Stage* stage) {
  return std::ranges::count(rader_stages(), stage) + std::ranges::count(bluestein_stages(), stage) >
         0;
}

class Maker {
public:
  Maker(const ir::Machine& machine, Type real)
      : real_(real), lanes_(machine.vector_bytes / bytes(real)),
        recipe_{.lanes = static_cast<int>(lanes_)}, tiling_(tiling_of(recipe_, real, true)),
        program_(signature(real)), builder_(program_, "", {}),
        scope_(builder_, recipe_, real, {}, false) {
    std::ranges::for_each(field_names, std::bind_front(&Builder::reserve, &builder_));
  }

  ir::Program make(Family family, std::size_t member) {
    Block body = body_of(family, member);
    for (int which = Fields; which-- > 0;) {
      if (const char* name = field_names.at(which); mentions(body, name)) {
        body = {{builder_.node(ir::Let{name, ir::memlet("integers", Type::Int64, {which}), body})}};
      }
    }
    // Whatever it writes, every routine has the same type.
    const Expr nothing = ir::constant(0, real_);
    const ir::Tasklet never{{{at("target", 0), nothing}, {at("work", 0), nothing}}};
    body.nodes.push_back(builder_.node(ir::If{ir::boolean(false), {{builder_.node(never)}}}));
    program_.body = std::move(body);

    return program_;
  }

private:
  Block body_of(Family family, std::size_t member) {
    const auto radix = static_cast<std::int64_t>(member + 1);
    constexpr std::array names{"first", "middle",         "last",         "last_tile", "rows",
                               "head",  "dense",          "rows_in",      "rows_out",  "turn",
                               "stage", "stage_in_place", "stage_in_tile"};
    program_.name = fmt::format("{}_{}", names.at(static_cast<std::size_t>(family)), radix);
    switch (family) {
    case Family::Head:
      return with_and_without_masks(field(Count) * lanes_, [&] { return head(radix); });
    case Family::Rows:
      return with_and_without_masks(lanes_, [&] { return whole_rows(radix); });
    case Family::First:
    case Family::Last:
      return with_and_without_masks(last_vector() * field(LaneStep) + lanes_,
                                    [&] { return pass(family, radix); });
    case Family::RowsIn:
    case Family::RowsOut:
      return with_and_without_masks(lanes_, [&] { return rows(family == Family::RowsIn); });
    case Family::Turn:
      return turn();
    case Family::Stage:
      return stage(*stages()[member], "source");
    case Family::StageInPlace:
      return stages()[member]->has(dft::Stage::Overwrites) ? stage(*stages()[member], "target")
                                                           : Block{};
    case Family::StageInTile:
      return is_part_of_a_convolution(stages()[member]) ? stage_in_tile(*stages()[member])
                                                        : Block{};
    default:
      return pass(family, radix);
    }
  }

  // Elements.

  Expr at(const char* array, const Expr& offset) const { return memlet(array, real_, {offset}); }

  /// The number whose imaginary part lies `gap` after its real one.
  Expr number(const char* array, const Expr& offset, const Expr& gap) const {
    return complex(at(array, offset), at(array, offset + gap));
  }

  Store store(const char* array, const Expr& offset, const Expr& gap, const Expr& z) const {
    return {{{at(array, offset), real(z)}, {at(array, offset + gap), imag(z)}}};
  }

  Source source(const Read& offset, const Expr& gap) const {
    return {[=, this](const Expr& j) { return number("source", offset(j), gap); }};
  }

  Sink sink(const char* array, const Read& offset, const Expr& gap) const {
    return {[=, this](const Expr& k, const Expr& z) {
      return std::vector{store(array, offset(k), gap, z)};
    }};
  }

  Expr conjugated_as_asked(const Expr& z, Scale scale = ImagScale) const {
    return complex(real(z), imag(z) * at("reals", scale));
  }

  Sink scaling(const Sink& out) const {
    return out.after([this](const Expr&, const Expr& z) {
      return complex(real(z) * at("reals", RealScale), imag(z) * at("reals", ImagScale));
    });
  }

  // Loops.

  Block vectors(const Expr& count, const Scope::Body<Lane>& body) const {
    return scope_.tiles(count * lanes_, tiling_, body);
  }

  static Expr butterflies() { return apply(Op::ShiftLeft, {field(Count), field(Shift)}); }
  static Expr last_vector() { return apply(Op::ShiftLeft, {1, field(Shift)}) - 1; }

  /// One counter holds the butterfly and the vector, or twiddles would be hoisted and spilled.
  static std::pair<Expr, Expr> digits(const Expr& counter) {
    const Expr high = apply(Op::ShiftRight, {counter, apply(Op::BitAnd, {field(Shift), 63})});
    return {high, apply(Op::BitAnd, {counter, last_vector()})};
  }

  Expr is_active(const Expr& first, const Lane& lane) const {
    return is_masked_ ? lt(first + tiling_.line_of(lane.lane), ir::symbol("active"))
                      : ir::boolean(true);
  }

  /// Masks are dear without AVX-512, so a call with this many active lanes gets code that has none.
  Block with_and_without_masks(const Expr& lanes, const std::function<Block()>& make) {
    is_masked_ = false;
    const Block whole = make();
    is_masked_ = true;
    return {{builder_.node(ir::If{le(lanes, ir::symbol("active")), whole, make()})}};
  }

  Block codelet(const Scope& tile, std::int64_t radix, const Source& in, const Sink& out,
                bool conjugates) const {
    return tile.innermost(in, out, [&](Statements& code) {
      const Source loaded{[&](const Expr& j) {
        const Expr z = code.load({in.at(j)}, in.guard)[0];
        return conjugates ? conjugated_as_asked(z) : z;
      }};
      emit_codelet(code, radix, -1, loaded, out);
    });
  }

  /// Puts before the block hints for `count` runs of a user's array, each of this many reals.
  Block looking_ahead(const char* array, const Read& start, std::int64_t count, std::int64_t reals,
                      const Block& block) const {
    const std::int64_t line = 64 / bytes(real_);
    Block hints;
    for (std::int64_t run = 0; run < count; ++run) {
      for (std::int64_t last = reals - 1; last >= 0; last -= line) {
        codegen::add_prefetch(at(array, simplify(start(run) + field(Ahead) + last)), {}, hints);
      }
    }
    Block whole{{builder_.node(ir::If{ne(field(Ahead), 0), hints})}};
    append(whole, block);
    return whole;
  }

  // The routines.

  Block pass(Family family, std::int64_t radix) const {
    return vectors(butterflies(), [&](const Scope& tile, const Lane& lane) {
      const auto [j, vector] = digits(lane.vector);
      const auto starts = [&](Field step, Field stride, bool is_users,
                              const Expr& within = 0) -> Read {
        const Expr first =
            j * field(step) + vector * (is_users ? field(VectorStep) : 2 * lanes_) + within;
        return [=](const Expr& k) { return first + k * field(stride); };
      };
      const auto offsets = [&](Field step, Field stride, bool is_users) {
        return starts(step, stride, is_users,
                      is_users ? 2 * tiling_.line_of(lane.lane) : lane.lane);
      };
      const Expr exists = is_active(vector * field(LaneStep), lane);
      const bool reads_user = family == Family::First;
      const bool writes_user = family == Family::Last;
      Source in = source(offsets(InStep, InStride, reads_user), reads_user ? 1 : lanes_);
      in.guard = reads_user ? exists : ir::boolean(true);
      Sink out = sink("target", offsets(OutStep, OutStride, writes_user), writes_user ? 1 : lanes_);
      const Expr n = family == Family::Dense ? field(N) : radix;
      if (writes_user) {
        out = scaling(out).guarded(exists);
      } else if (family != Family::LastTile) {
        out = out.after([=, this](const Expr& k, const Expr& z) {
          return k == 0 ? z : z * number("reals", FirstTable + 2 * (j * (n - 1) + k - 1), 1);
        });
      }
      if (family == Family::Dense) {
        return dense_pass(tile, lane, in, out);
      }
      const Block block = codelet(tile, radix, in, out, reads_user);
      return reads_user
                 ? looking_ahead("source", starts(InStep, InStride, true), radix, 2 * lanes_, block)
             : writes_user ? looking_ahead("target", starts(OutStep, OutStride, true), radix,
                                           2 * lanes_, block)
                           : block;
    });
  }

  Block dense_pass(const Scope& tile, const Lane& lane, const Source& in, const Sink& out) const {
    const Read offset = [&](const Expr& j) { return j * (2 * lanes_) + lane.lane; };
    const auto matrix = [&](const Indices& i) {
      return number("reals", field(Second) + 2 * (i[0] * floor_div(field(N), 2) + i[1]), 1);
    };
    return dense(tile, field(N), -1, matrix,
                 {[&](const Expr& j) { return number("work", offset(j), lanes_); }},
                 sink("work", offset, lanes_), in, out);
  }

  /// Where lane k of the vectors of one column goes in the matrix.
  Sink into_matrix(const Read& vector_offset, std::int64_t rows) const {
    const auto put = [=, this](const Expr& k, const Expr& z) {
      const auto place = [&](const Expr& row, const Expr& value) {
        const Expr lane = tiling_.lane_of(simplify(mod(row, lanes_)));
        return store("target", vector_offset(simplify(floor_div(row, lanes_))) + lane, lanes_,
                     value);
      };
      std::vector stores{place(k, z)};
      for (std::int64_t row = rows; k == rows - 1 && row % lanes_ != 0; ++row) {
        stores.push_back(place(row, ir::constant(0, z.type())));
      }
      return stores;
    };
    return {put, lanes_};
  }

  /// Each vector of the matrix's tiles takes a line of its own.
  Block head(std::int64_t radix) const {
    return vectors(butterflies(), [&](const Scope& tile, const Lane& lane) {
      const auto [columns, line] = digits(lane.vector);
      const Expr column = tiling_.line_of(lane.lane);
      const Read start = [&](const Expr& j) {
        return line * field(VectorStep) + columns * (2 * lanes_) + j * field(InStride);
      };
      Source in = source([&](const Expr& j) { return start(j) + 2 * column; }, 1);
      in.guard = is_active(columns * lanes_, lane);
      const Read offset = [&](const Expr& v) {
        return v * field(OutStride) + (columns * lanes_ + column) * field(OutStep) +
               line * (2 * lanes_);
      };
      const Sink out = into_matrix(offset, radix).after([&](const Expr& k, const Expr& z) {
        const Expr entry = (columns * (radix - 1) + k - 1) * (2 * lanes_) + lane.lane;
        return k == 0 ? z : z * number("reals", FirstTable + entry, lanes_);
      });
      return looking_ahead("source", start, radix, 2 * lanes_, codelet(tile, radix, in, out, true));
    });
  }

  /// Takes one vector of columns. `work` has the twiddles for that vector, and `reals` for its
  /// lanes.
  Block turn() const {
    return vectors(field(Count), [&](const Scope& tile, const Lane& lane) {
      const auto row = [&](const Expr& k) { return lane.vector * lanes_ + k; };
      const Source in =
          source([&](const Expr& j) { return row(j) * field(InStride) + lane.lane; }, lanes_);
      const auto [group, vector] = digits(lane.vector);
      Expr offset = group * field(OutStride) + vector * (2 * lanes_) +
                    tiling_.line_of(lane.lane) * field(OutStep);
      const Sink out =
          into_matrix([=](const Expr&) { return offset; }, lanes_)
              .after([&](const Expr& k, const Expr& z) {
                const Expr fine = FirstTable + row(k) * (2 * lanes_) + lane.lane;
                return z * (number("work", 2 * row(k), 1) * number("reals", fine, lanes_));
              });
      return move(tile, lanes_, in, out, false);
    });
  }

  Block move(const Scope& tile, std::int64_t count, const Source& in, const Sink& out,
             bool conjugates) const {
    return tile.innermost(in, out, [&](Statements& code) {
      std::vector<Expr> values;
      values.reserve(count);
      for (std::int64_t j = 0; j < count; ++j) {
        values.push_back(in.at(j));
      }
      values = code.load(std::move(values), in.guard);
      std::vector<Store> stores;
      for (std::int64_t k = 0; k < count; ++k) {
        const Expr z = conjugates ? conjugated_as_asked(values[k]) : values[k];
        std::ranges::move(out.put(k, z), std::back_inserter(stores));
      }
      code.store(stores);
    });
  }

  /// In runs of a vector's worth, the last of which may overlap the one before; or, if the rows are
  /// shorter than that, a point at a time.
  Block rows(bool is_in) const {
    const auto in_runs = [&](std::int64_t run) {
      Block runs = vectors(ceil_div(field(N), run), [&](const Scope& tile, const Lane& lane) {
        const Expr first = minimum(lane.vector * run, field(N) - run);
        const Read start = [&](const Expr& line) {
          return line * field(is_in ? InStep : OutStep) + 2 * first;
        };
        const Read user = [&](const Expr& j) { return start(tiling_.line_of(lane.lane)) + 2 * j; };
        const Read own = [&](const Expr& j) { return (first + j) * (2 * lanes_) + lane.lane; };
        const Expr guard = is_active(0, lane);
        const Block block =
            is_in ? move(tile, run, {source(user, 1).at, guard}, sink("target", own, lanes_), true)
                  : move(tile, run, source(own, lanes_),
                         scaling(sink("target", user, 1)).guarded(guard), false);
        return looking_ahead(is_in ? "source" : "target", start, lanes_, 2 * run, block);
      });
      ir::Loop loop = *runs.nodes.front().as<ir::Loop>();
      loop.is_map = false;
      return Block{{builder_.node(std::move(loop))}};
    };
    return {{builder_.node(ir::If{le(lanes_ / 2, field(N)), in_runs(lanes_ / 2), in_runs(1)})}};
  }

  /// Takes whole vectors of lines, or else part of one.
  Block whole_rows(std::int64_t n) const {
    return vectors(ceil_div(ir::symbol("active"), lanes_), [&](const Scope& tile,
                                                               const Lane& lane) {
      const Expr line = lane.vector * lanes_ + tiling_.line_of(lane.lane);
      const auto offsets = [&](Field step) -> Read {
        return [start = line * field(step)](const Expr& j) { return start + 2 * j; };
      };
      const Expr exists = is_active(lane.vector * lanes_, lane);
      const std::int64_t run = tile.run_of(tile.complex());
      const Source in{[&](const Expr& j) {
                        return conjugated_as_asked(source(offsets(InStep), 1).at(j), Conjugation);
                      },
                      exists, run};
      Sink out = scaling(sink("target", offsets(OutStep), 1)).guarded(exists);
      out.run = run;
      return tile.innermost(in, out, [&](Statements& code) { emit_codelet(code, n, -1, in, out); });
    });
  }

  Block run_stage(const Scope& scope, const dft::Stage& stage, const Read& side, const Expr& gap,
                  const Source& in, const Sink& out) const {
    const auto factor = [&](const Expr& j) {
      return complex(at("reals", FirstTable + j), at("reals", field(Second) + j));
    };
    const auto order = [](const Expr& j) {
      return memlet("integers", Type::Int64, {Expr(Fields) + j});
    };
    const Tables tables{factor, order, [&](const Expr& j) { return number("work", side(j), gap); },
                        sink("work", side, gap)};
    const Terms terms = stage.terms(real_, field(N), field(M), at("reals", RealScale));
    return run_pieces(scope, stage.define(terms), tables, in, out);
  }

  Block stage(const dft::Stage& stage, const char* input) {
    const Span line = builder_.span("line", ir::symbol("active"));
    const auto offsets = [&](Field step, bool is_real) -> Read {
      return [=](const Expr& j) { return line.index * field(step) + (is_real ? 1 : 2) * j; };
    };
    const Read from = offsets(InStep, stage.has(dft::Stage::ReadsReals));
    const Read to = offsets(OutStep, stage.has(dft::Stage::WritesReals));
    const Read side = [&](const Expr& j) { return 4 * line.index + 2 * j; };
    const Source in{[&](const Expr& j) {
      return stage.has(dft::Stage::ReadsReals) ? at(input, from(j)) : number(input, from(j), 1);
    }};
    const Sink out = stage.has(dft::Stage::WritesReals)
                         ? sink_of(Read([&](const Expr& k) { return at("target", to(k)); }))
                         : sink("target", to, 1);
    return builder_.map(line, run_stage(scope_, stage, side, 1, in, out));
  }

  /// The side is a tile of two points.
  Block stage_in_tile(const dft::Stage& stage) const {
    return vectors(last_vector() + 1, [&](const Scope& tile, const Lane& lane) {
      const auto offsets = [&](Field stride) -> Read {
        return [=, this](const Expr& j) {
          return j * field(stride) + lane.vector * (2 * lanes_) + lane.lane;
        };
      };
      return run_stage(tile, stage, offsets(OutStride), lanes_, source(offsets(InStride), lanes_),
                       sink("target", offsets(OutStride), lanes_));
    });
  }

  Type real_;
  std::int64_t lanes_;
  Recipe recipe_;
  Tiling tiling_;
  ir::Program program_;
  Builder builder_;
  Scope scope_;
  bool is_masked_ = true;
};

} // namespace

std::vector<ir::Program> routine_programs(const ir::Machine& machine, Type precision) {
  std::vector<ir::Program> programs;
  for (int number = 0; number <= static_cast<int>(Family::StageInTile); ++number) {
    const auto family = static_cast<Family>(number);
    for (std::size_t member = 0; member < members(family); ++member) {
      programs.push_back(Maker(machine, precision).make(family, member));
    }
  }
  return programs;
}

} // namespace weir::fft::chain
