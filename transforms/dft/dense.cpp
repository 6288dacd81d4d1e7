#include "transforms/dft/dense.hpp"

#include "ir/traverse.hpp"
#include "transforms/dft/numbers.hpp"

namespace weir::transforms::dft {

using namespace ir;

namespace {

Store assignment(const Expr& place, const Expr& value) {
  return {{Write{place, value}}};
}

Expr times_real(const Expr& z, const Expr& factor) {
  return z * cast(z.type(), factor);
}

/// Leaves x[j] + x[n - j] at j, and their difference at n - j.
Block fold(const Scope& scope, const Expr& n, const Source& in, const Sink& out) {
  Block block = scope.innermost(in, out, [&](Statements& code) {
    code.store(out.put(0, code.load({in.at(0)}, in.guard)[0]));
  });
  append(block, scope.repeat("j", floor_div(n, 2), true, [&](const Scope& inner, const Expr& j) {
    return inner.innermost(in, out, [&](Statements& code) {
      const std::vector<Expr> x = code.load({in.at(j + 1), in.at(n - 1 - j)}, in.guard);
      code.store(out.put(j + 1, x[0] + x[1]));
      code.store(out.put(n - 1 - j, x[0] - x[1]));
    });
  }));
  return block;
}

/// Makes the stores for each pair in turn.
void for_pairs(Statements& code, const Expr& n,
               const std::function<std::vector<Store>(const Expr&)>& add) {
  const Span j = code.builder().span("j", floor_div(n, 2));
  Statements body(code.builder());
  body.store(add(j.index));
  code.add(code.builder().loop(j, body.block()));
}

} // namespace

Expr dense_root(const Expr& k, const Expr& j, const Expr& n) {
  return root((k + 1) * (j + 1), n);
}

Block dense(const Scope& scope, const Expr& n, int sign, const Formula& matrix, const Source& work,
            const Sink& to_work, const Source& in, const Sink& out) {
  const Expr zero = constant(0, scope.complex());
  const auto first_result = [&](Statements& code) {
    const Expr sum = code.variable(work.at(0));
    for_pairs(code, n,
              [&](const Expr& j) { return std::vector{assignment(sum, sum + work.at(j + 1))}; });
    code.store(out.put(0, sum));
  };
  const auto two_results = [&](Statements& code, const Expr& k) {
    const Expr even = code.variable(work.at(0));
    const Expr odd = code.variable(zero);
    for_pairs(code, n, [&](const Expr& j) {
      const Expr w = matrix({k, j});
      return std::vector{assignment(even, even + times_real(work.at(j + 1), real(w))),
                         assignment(odd, odd + times_real(work.at(n - 1 - j), imag(w)))};
    });
    code.store(out.put(k + 1, code.keep(even + turned(odd, sign))));
    code.store(out.put(n - 1 - k, code.keep(even - turned(odd, sign))));
  };

  Block block = fold(scope, n, in, to_work);
  append(block, scope.innermost(work, out, first_result));
  append(block, scope.repeat("k", floor_div(n, 2), true, [&](const Scope& inner, const Expr& k) {
    return inner.innermost(work, out, [&](Statements& code) { two_results(code, k); });
  }));
  return block;
}

} // namespace weir::transforms::dft
