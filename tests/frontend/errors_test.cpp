#include "tests/support/kernel.hpp"

namespace weir::test {
namespace {

/// The body begins on line 2.
ir::Program kernel(const std::string& body) {
  return parse("def f(A: float64[N], B: float64[M], I: int8[N], Z: complex64[N], n: int64):\n  " +
               body);
}

TEST_CASE("a kernel outside the language is refused, with the way to write it") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"A[0] = y", "2:10: error: 'y' is not defined"},
      {R"(A[0] = '\x61' == 'a')", "a string with a backslash or a brace cannot be compared"},
      {"A[0] = A.__size", "Python renames '__size' inside a class"},
      {"s += 1", "'s' is read before it is assigned"},
      {"A[0] = Z[0]", "cannot convert complex64 to float64, which would drop the imaginary part"},
      {"A[N / 2] = 1",
       "an index must be an integer, but this is a number of type float64; write `//`"},
      {"A[0, 0] = 1", "too many indices: A has rank 1, but 2 are given"},
      {"A[B] = 1", "an array of indices must hold integers or bools, but this has type float64"},
      {"T = np.ones(3)[np.ones(4) > 0]", "a mask of shape (4,) does not fit array, which has 3"},
      {"T = np.ones(6).reshape(4, 2)", "an array of shape (6,) cannot take the shape (4, 2)"},
      {"T = A.reshape(-1, -1)", "only one dimension can be -1"},
      {"T = np.ones((2, 3))\n  v = T.T.reshape(-1)\n  v[0] = 2\n  return T",
       "4:3: error: only the layout of T decides whether NumPy copies it at line 3"},
      {"T = np.ones((N, 3), order='F')\n  v = T.ravel()\n  for i in range(n):\n    A[i] = v[0]\n   "
       " T[0] = i",
       "6:5: error: only the layout of T decides"},
      {"A.shape = (N, 1)", "write `A = A.reshape(...)`"},
      {"T = np.ones(4)\n  U = T\n  T.shape = 2, 2", "has one name"},
      {"T = np.concatenate((np.ones((2, 2)), np.ones((2, 3))))",
       "the shapes (2, 2) and (2, 3) cannot be joined along axis 0"},
      {"T = np.einsum('ij,j', A, A)", "the subscripts 'ij' do not fit an array of rank 1"},
      {"T = np.einsum('i->j', A)", "the result's subscript 'j' must appear once there"},
      {"T = 1 + np.diag(np.ones((2, 2, 2)))", "2:11: error: diag takes an array of rank 1 or 2"},
      {"T = np.std(A, axis=3)", "2:7: error: axis 3 is out of range for an array of rank 1"},
      {"T = np.std(A, axes=0)", "numpy.std does not take the keyword 'axes'"},
      {"T = np.random.rand(3)", "draw the numbers outside, and pass them as an array"},
      {"T = np.subtract.reduce(A)", "write `numpy.subtract.accumulate(...)[-1]`"},
      {"return A[A > 0]", "the shape of a result must depend only on sizes"},
      {"n[0] = 1", "n is a number of type int64, which cannot be indexed"},
      {"A[N] = 1", "index N is out of range for axis 0 of A"},
      {"A[:] = np.ones(N + 1)", "a value of shape (N + 1,) does not fit the shape (N,)"},
      {"T = np.ones(2) + np.ones((2, 3))", "the shapes (2,) and (2, 3) do not broadcast"},
      {"T = np.ones((2, 3)) @ np.ones((2, 3))", "do not fit a matrix product"},
      {"T = np.ones((1,) * 33)", "a rank of 33 exceeds the limit of 32"},
      {"T = np.zeros(-1)", "the dimension -1 is negative"},
      {"T = A[::0]", "the step of a slice cannot be zero"},
      {"for i in range(0, 4, 0): pass", "the step of a range cannot be zero"},
      {"I[0] = I[1] + 300", "the integer 300 is out of range for int8"},
      {"I[0] = 2 ** 70", "does not fit in 64 bits"},
      {"I[0] = I[1] ** -1", "an integer cannot be raised to a negative power"},
      {"I += 0.5", "'+=' gives float64, which an array of type int8 cannot hold"},
      {"A[0] = A[1] & 1", "'&' is not defined for float64"},
      {"A[0] = Z[0] < Z[1]", "'<' is not defined for complex64"},
      {"if A: pass", "the truth of an array is ambiguous; write `np.any(...)`"},
      {"A[:] = math.sin(A)", "math and cmath take numbers, not arrays"},
      {"A[:] = max(A, 0)", "for arrays write `np.maximum`"},
      {"T = np.fft.fft(A, 0)", "the length of a transform must be at least 1, but is 0"},
      {"T = np.fft.irfft(np.ones(1))", "the length of a transform must be at least 1, but is 0"},
      {"T = np.fft.fft(A, int(I[0]))", "the length of a transform is fixed when compiling"},
      {"for i in range(1, N): T = np.fft.fft(A[:i])", "but not on data, a loop index"},
      {"T = np.fft.fft(A, axis=1)", "axis 1 is out of range for an array of rank 1"},
      {"T = np.fft.fftn(A, axes=(0, -1))", "axis 0 is given twice"},
      {"T = np.fft.fft2(A)", "needs an array of rank 2 or more, but the rank is 1"},
      {"T = np.fft.fftn(A, (2, 2), (0,))", "'s' has 2 lengths, but there are 1 axes"},
      {"T = np.fft.fftn(A, I)", "'s' must be a tuple or a list of lengths"},
      {"T = np.fft.fft(A, axis=None)", "None"},
      {"T = np.fft.fft(A, norm='unit')", "'norm' must be"},
      {"T = np.fft.rfft(Z)", "a real transform takes no complex numbers"},
      {"T = np.fft.hfft(Z)", "numpy.fft.hfft is not supported"},
      {"A[0] = np.sum(A, axis=1)", "axis 1 is out of range for an array of rank 1"},
      {"A[0] = np.sum(A, axes=0)", "numpy.sum does not take the keyword 'axes'"},
      {"A[0] = np.sin()", "numpy.sin is missing the argument 'x'"},
      {"T = np.linalg.eig(A)", "numpy.linalg.eig is not supported in a kernel; call it outside"},
      {"A.tolist()", "'.tolist' is not supported on an array of type float64"},
      {"print(A)", "print is not supported in a kernel"},
      {"T = [j for i in range(N) for j in range(i)]",
       "cannot change from item to item; write a loop"},
      {"T = [[x, x] for x in A][0] * 2", "can only make an array; write `np.array(...)`"},
      {"T = [A[i:i + 1] for i in range(N)]\n  T[0][0] = 1", "holds copies of views"},
      {"T = [x for x in A] * 2", "'*' is not defined for a tuple or a list"},
      {"T = []\n  T.append(1)", "'.append' is not supported on a list; write a comprehension"},
      {"T = U = [1]\n  T += [2]", "another name may refer to this list"},
      {"T = [1, 2]\n  T[0] = 3", "a tuple or a list cannot be changed; write `np.array(...)`"},
      {"raise ValueError('no')", "2:3: error: ValueError raised: no"},
      {"try: pass\n  finally: pass", "2:3: error: 'try' is not supported in a kernel"},
      {"a, b = 1, 2, 3", "cannot unpack 3 values into 2"},
      {"f(A, B, I, Z, n)", "f calls itself, and recursion is not supported"},
      {"break", "'break' is outside a loop"},
      {"for i in map[0:N]: break", "'break' cannot leave a map"},
      {"for i in map[0:N]: return", "'return' cannot leave a map"},
      {"for i in map[0:N, 0:N]: pass", "a map needs one name for each of its 2 ranges"},
      {"for i in map(0, N): pass", "write `for i in map[0:N]`"},
      {"t = 0\n  for i in map[0:N]: t = A[i]\n  return t",
       "'t' is private to each iteration of the map at line 3"},
      {"x = n\n  for i in map[0:N]: x //= 3\n  return x", "race"},
      {"for i in map[0:N]: A[0] = i", "race"},
      {"s = 0\n  for i in map[0:N]:\n    s += 1\n    A[i] = s", "race"},
      {"for i in map[0:N]:\n    A[0] += 1\n    A[0] *= 2", "race"},
      {"t = 1\n  if n: t = A\n  return t",
       "'t' is an array of rank 1 on one path to here and a number"},
      {"if n: return 1", "is a number of type int64 on one path to here and None on another"},
      {"u = A\n  while u[1] < n:\n    u[0] = 1\n    u = u + 1",
       "assign it a `.copy()` before line 3"},
      {"v = A\n  for t in range(n): v = np.append(v, t)\n  return v[0]",
       "'v' must have one shape on every path, but has (N,) and"},
      {"return np.ones(I[0])",
       "the shape of a result must depend only on sizes and integer parameters"},
      {"return 'text'", "a kernel returns numbers, arrays or one tuple of them"},
  }));
  CAPTURE(body);
  CHECK_THROWS_WITH(kernel(body), says(message));
}

TEST_CASE("a faulty definition is refused where it is used") {
  const auto [source, message] = GENERATE(table<std::string, std::string>({
      {"for k in range(3): C = k\ndef f(): return C",
       "2:17: error: 'C' is defined at line 1 by top-level code that is skipped"},
      {"G = [1]\ndef f():\n m = G\n m += [1]", "another name may refer to this list"},
      {"class C: pass\ndef f(): return C", "'C' is defined at line 1"},
      {"T = np.zeros(2)\nV = T[1:]\nV[0] = 1\ndef f(): return T", "'T' may be changed at line 3"},
      {"T = np.zeros(2)\ndef f(): T[0] = 1",
       "T is a constant of the module, and cannot be written"},
      {"import scipy\ndef f(): return scipy.pi", "scipy is not supported in a kernel"},
      {"@cache\ndef f(): pass", "the only decorator supported is `@weir.program`"},
      {"def f(x): pass", "the type of 'x' is unknown"},
      {"def f(x: 3): pass", "an annotation must be a type"},
      {"def f(x: float65[N]): pass", "'float65' is not defined"},
      {"def f(x: float64[:]): pass", "each dimension needs a size; write `float64[N]`"},
      {"def f(x: weir.planar(float64[N])): pass", "this layout needs a complex type"},
      {"def f(*x): pass", "the entry cannot have a '*' parameter"},
      {"def g(**x): pass\ndef f(): g()", "'**' parameters are not supported"},
      {"def g(v: float32[N]): pass\ndef f(A: float64[N]): g(A)",
       "the argument 'v' of g must be an array of type float32, but is an array of type float64"},
      {"def g(v: float64[3]): pass\ndef f(A: float64[4]): g(A)", "must have size 3"},
      {"def g(v): pass\ndef f(): g(1, v=2)", "g is given 'v' twice"},
      {"def g(v): pass\ndef f(): g(1, 2)",
       "g takes at most 1 positional arguments, but is given 2"},
  }));
  CAPTURE(source);
  CHECK_THROWS_WITH(parse(source), says(message));
}

TEST_CASE("what only a call can show is a fault with its line") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"A[:] = B", "a value of shape (M,) does not fit the shape (N,)"},
      {"A[I[2]] = 1", "out of range for axis 0 of A"},
      {"v = A[:2]\n  v[n + 2] = 1", "out of range for axis 0 of v"},
      {"v = A[1:]\n  v[I[0] - 4] = 1", "out of range for axis 0 of v"},
      {"A[n + 3:n + 4] = 1", "out of range for axis 0 of A"},
      {"A[n - 1:n] = 1", "the slice -1:0 of A is empty"},
      {"T = np.zeros(n - 1)", "the dimension n - 1 is negative"},
      {"A[0] = np.max(A[:n])", "this reduction is empty, and has no identity"},
      {"A[::n] = 1", "the step of a slice cannot be zero"},
      {"A[0] = 2 ** (M - 2)", "an integer cannot be raised to a negative power"},
      {"A[I + 1] = 1", "out of range for axis 0 of A"},
      {"A[B == 0] = 1", "a mask of shape (M,) does not fit A"},
      {"A[A > 0] = np.ones(2)", "a value of shape (2,) does not fit the shape"},
      {"T = A.reshape(2, -1)", "an array of shape (N,) cannot take the shape"},
      {"A[:2] = np.linalg.solve(np.ones((2, 2)), A[:2])", "2:11: error: the matrix is singular"},
      {"T = np.linalg.cholesky(np.diag(A))", "the matrix is not positive definite"},
      {"s = 0\n  for i in range(n): s = s + A\n  return s", "this loop must run at least once"},
      {"if n < 1: raise ValueError('too few')", "ValueError raised: too few"},
      {"assert A[0] > 5, 'too small'", "assertion failed: too small"},
      {"for i in range(n): pass\n  return i", "'i' is read before it is assigned"},
  }));
  CAPTURE(body);
  const ir::Program program = kernel(body);
  CHECK_THROWS_WITH(run(program, {{"I", {1, 2, 3}}, {"M", 1}, {"n", 0}}),
                    says(message) && says("kernel.py:"));
}

} // namespace
} // namespace weir::test
