#include "transforms/dft/stage.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms::dft {

using namespace ir;

namespace {

constexpr std::int64_t gpu_threads = 256;

/// Moves out the pieces that use this array.
Pieces take(Pieces& pieces, std::string_view array) {
  const auto uses_it = [&](const Piece& piece) {
    return std::ranges::any_of(piece.writes, [&](const Write& write) {
      return mentions(write.target, array) || mentions(write.value, array);
    });
  };
  Pieces taken;
  std::ranges::copy_if(pieces, std::back_inserter(taken), uses_it);
  std::erase_if(pieces, uses_it);
  return taken;
}

/// What a piece stores at one k.
void add_stores(const Piece& piece, const Tables& tables, const Expr& k, const Read& in,
                const Sink& out, const Expr& guard, std::vector<Store>& stores) {
  for (const Write& write : piece.writes) {
    const Sink& sink = write.target.name() == ".out" ? out : tables.to_side;
    std::ranges::move(sink.guarded(guard).put(simplify(tables.bind(write.target[0], k, in)),
                                              tables.bind(write.value, k, in)),
                      std::back_inserter(stores));
  }
}

/// Loads all that the piece reads at these k in one tasklet, and stores all in another, so that
/// lowering sees which elements are adjacent.
void emit_piece(Statements& code, const Piece& piece, const Tables& tables, const Indices& ks,
                const Expr& exists, const Source& in, const Sink& out) {
  Indices wanted;
  std::vector<Expr> reads;
  const Read note = [&](const Expr& j) {
    if (std::ranges::count(wanted, simplify(j)) == 0) {
      reads.push_back(in.at(wanted.emplace_back(simplify(j))));
    }
    return in.at(j);
  };
  for (const Expr& k : ks) {
    for (const Write& write : piece.writes) {
      tables.bind(write.value, k, note);
    }
  }
  reads = code.load(std::move(reads), both(in.guard, exists));
  const Read loaded = [&](const Expr& j) {
    return reads[std::ranges::find(wanted, simplify(j)) - wanted.begin()];
  };
  std::vector<Store> stores;
  for (const Expr& k : ks) {
    add_stores(piece, tables, k, loaded, out, exists, stores);
  }
  code.store(stores);
}

/// In runs, and then what is left over, which must be a known number.
Block in_tile(const Scope& scope, const Piece& piece, const Tables& tables, const Source& in,
              const Sink& out) {
  const Expr count = simplify(piece.end - piece.begin);
  const std::int64_t run = scope.recipe().for_gpu ? 1 : std::max(in.run, out.run);
  Block block;
  const auto add_runs = [&](const Expr& first, const Expr& runs, std::int64_t length) {
    const auto body = [&](const Scope& inner, const Expr& number) {
      Indices ks;
      for (std::int64_t i = 0; i < length; ++i) {
        ks.push_back(first + number * length + i);
      }
      return inner.innermost(in, out, [&](Statements& code) {
        emit_piece(code, piece, tables, ks, boolean(true), in, out);
      });
    };
    if (runs.as_integer().value_or(1) > 0 && length > 0) {
      append(block, scope.repeat("k", runs, true, body));
    }
  };
  const std::int64_t rest = simplify(mod(count, run)).as_integer().value();
  add_runs(piece.begin, simplify(floor_div(count, run)), run);
  add_runs(piece.end - rest, 1, rest);
  return block;
}

/// In whole vectors, and then one with a mask.
Block along_line(const Scope& scope, const Piece& piece, const Tables& tables, const Source& in,
                 const Sink& out) {
  Block block;
  const auto add_vectors = [&](const Expr& first, const Expr& count, std::int64_t lanes) {
    const auto body = [&](const Scope& tile, const Lane& at) {
      return tile.innermost(in, out, [&](Statements& code) {
        emit_piece(code, piece, tables, {first + at.line}, at.exists, in, out);
      });
    };
    if (count.as_integer().value_or(1) > 0) {
      append(block, scope.tiles(count, {count == 1 ? 1 : lanes}, body));
    }
  };
  const Expr count = simplify(piece.end - piece.begin);
  const std::int64_t lanes = scope.recipe().lanes;
  if (scope.recipe().for_gpu) {
    add_vectors(piece.begin, count, gpu_threads);
  } else {
    const Expr whole = simplify(floor_div(count, lanes) * lanes);
    add_vectors(piece.begin, whole, lanes);
    add_vectors(piece.begin + whole, simplify(mod(count, lanes)), lanes);
  }
  return block;
}

} // namespace

/// The clamp changes nothing, but lets the analyses see that the index is in range.
Expr Terms::order(const Expr& j) const {
  return minimum(maximum(memlet(".order", Type::Int64, {j}), 1), n - 1);
}

Terms Stage::terms(Type real, Expr n, Expr m, Expr weight) const {
  const auto type = [&](Trait is_real) { return has(is_real) ? real : complex_type(real); };
  return {type(ReadsReals), type(WritesReals), std::move(n), std::move(m), std::move(weight)};
}

Expr Tables::bind(const Expr& formula, const Expr& k, const Read& in) const {
  return rewrite(substitute(formula, {{".k", k}}), [&](const Expr& part) {
    if (part.op() != Op::Memlet) {
      return part;
    }
    const std::string& name = part.name();
    return name == ".in"       ? in(part[0])
           : name == ".factor" ? factor(part[0])
           : name == ".order"  ? order(part[0])
           : name == ".side"   ? side(part[0])
                               : part;
  });
}

Block run_pieces(const Scope& scope, const Pieces& pieces, const Tables& tables, const Source& in,
                 const Sink& out) {
  Block block;
  for (const Piece& piece : pieces) {
    append(block, (scope.in_tile() ? in_tile : along_line)(scope, piece, tables, in, out));
  }
  return block;
}

Block copy(const Scope& scope, Type type, const Expr& count, const Source& in, const Sink& out) {
  const Terms t{type, type, count, count, 0};
  return run_pieces(scope, {{0, count, {{t.out(t.k), t.in(t.k)}}}}, {}, in, out);
}

Source pulled(Pieces& pieces, const Tables& tables, const Source& in) {
  const auto at = [joined = take(pieces, ".out"), tables, in](const Expr& k) {
    Expr value = joined.back().writes[0].value;
    for (auto piece = joined.rbegin() + 1; piece != joined.rend(); ++piece) {
      value = select(lt(k, piece->end), piece->writes[0].value, value);
    }
    return tables.bind(value, k, in.at);
  };
  return {at, in.guard, in.run};
}

Sink pushed(Pieces& pieces, const Tables& tables, const Sink& out) {
  const auto put = [joined = take(pieces, ".in"), tables, out](const Expr& k, const Expr& z) {
    std::vector<Store> stores;
    for (const Piece& piece : joined) {
      const Expr is_inside =
          both(piece.begin == 0 ? boolean(true) : le(piece.begin, k), lt(k, piece.end));
      add_stores(piece, tables, k, [&](const Expr&) { return z; }, out, is_inside, stores);
    }
    return stores;
  };
  return {put, out.run, out.is_scratch};
}

} // namespace weir::transforms::dft
