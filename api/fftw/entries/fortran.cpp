// FFTW's legacy Fortran interface, for programs that include fftw3.f. Every argument is passed by
// reference, and a result comes first among them.
#include "api/fftw/entries/precision.hpp"

#include <array>

using namespace weir::api::fftw;

namespace {

Transform reversed(Transform transform) {
  transform.is_fortran = true;
  return transform;
}

} // namespace

extern "C" {

// The basic interface.

void FORTRAN(plan_dft)(Handle** plan, const int* rank, const int* n, Complex* in, Complex* out,
                       const int* sign, const unsigned* flags) {
  *plan = new_plan(reversed(dft(in, out, *sign, *flags)), Many{*rank, n});
}

void FORTRAN(plan_dft_1d)(Handle** plan, const int* n0, Complex* in, Complex* out, const int* sign,
                          const unsigned* flags) {
  *plan = new_plan(reversed(dft(in, out, *sign, *flags)), Many{1, std::array{*n0}.data()});
}

void FORTRAN(plan_dft_2d)(Handle** plan, const int* n0, const int* n1, Complex* in, Complex* out,
                          const int* sign, const unsigned* flags) {
  *plan = new_plan(reversed(dft(in, out, *sign, *flags)), Many{2, std::array{*n0, *n1}.data()});
}

void FORTRAN(plan_dft_3d)(Handle** plan, const int* n0, const int* n1, const int* n2, Complex* in,
                          Complex* out, const int* sign, const unsigned* flags) {
  *plan =
      new_plan(reversed(dft(in, out, *sign, *flags)), Many{3, std::array{*n0, *n1, *n2}.data()});
}

void FORTRAN(plan_dft_r2c)(Handle** plan, const int* rank, const int* n, Real* in, Complex* out,
                           const unsigned* flags) {
  *plan = new_plan(reversed(r2c(in, out, *flags)), Many{*rank, n});
}

void FORTRAN(plan_dft_r2c_1d)(Handle** plan, const int* n0, Real* in, Complex* out,
                              const unsigned* flags) {
  *plan = new_plan(reversed(r2c(in, out, *flags)), Many{1, std::array{*n0}.data()});
}

void FORTRAN(plan_dft_r2c_2d)(Handle** plan, const int* n0, const int* n1, Real* in, Complex* out,
                              const unsigned* flags) {
  *plan = new_plan(reversed(r2c(in, out, *flags)), Many{2, std::array{*n0, *n1}.data()});
}

void FORTRAN(plan_dft_r2c_3d)(Handle** plan, const int* n0, const int* n1, const int* n2, Real* in,
                              Complex* out, const unsigned* flags) {
  *plan = new_plan(reversed(r2c(in, out, *flags)), Many{3, std::array{*n0, *n1, *n2}.data()});
}

void FORTRAN(plan_dft_c2r)(Handle** plan, const int* rank, const int* n, Complex* in, Real* out,
                           const unsigned* flags) {
  *plan = new_plan(reversed(c2r(in, out, *flags)), Many{*rank, n});
}

void FORTRAN(plan_dft_c2r_1d)(Handle** plan, const int* n0, Complex* in, Real* out,
                              const unsigned* flags) {
  *plan = new_plan(reversed(c2r(in, out, *flags)), Many{1, std::array{*n0}.data()});
}

void FORTRAN(plan_dft_c2r_2d)(Handle** plan, const int* n0, const int* n1, Complex* in, Real* out,
                              const unsigned* flags) {
  *plan = new_plan(reversed(c2r(in, out, *flags)), Many{2, std::array{*n0, *n1}.data()});
}

void FORTRAN(plan_dft_c2r_3d)(Handle** plan, const int* n0, const int* n1, const int* n2,
                              Complex* in, Real* out, const unsigned* flags) {
  *plan = new_plan(reversed(c2r(in, out, *flags)), Many{3, std::array{*n0, *n1, *n2}.data()});
}

void FORTRAN(plan_r2r)(Handle** plan, const int* rank, const int* n, Real* in, Real* out,
                       const int* kinds, const unsigned* flags) {
  *plan = new_plan(reversed(r2r(in, out, kinds, *flags)), Many{*rank, n});
}

void FORTRAN(plan_r2r_1d)(Handle** plan, const int* n0, Real* in, Real* out, const int* kind0,
                          const unsigned* flags) {
  *plan = new_plan(reversed(r2r(in, out, std::array{*kind0}.data(), *flags)),
                   Many{1, std::array{*n0}.data()});
}

void FORTRAN(plan_r2r_2d)(Handle** plan, const int* n0, const int* n1, Real* in, Real* out,
                          const int* kind0, const int* kind1, const unsigned* flags) {
  *plan = new_plan(reversed(r2r(in, out, std::array{*kind0, *kind1}.data(), *flags)),
                   Many{2, std::array{*n0, *n1}.data()});
}

void FORTRAN(plan_r2r_3d)(Handle** plan, const int* n0, const int* n1, const int* n2, Real* in,
                          Real* out, const int* kind0, const int* kind1, const int* kind2,
                          const unsigned* flags) {
  *plan = new_plan(reversed(r2r(in, out, std::array{*kind0, *kind1, *kind2}.data(), *flags)),
                   Many{3, std::array{*n0, *n1, *n2}.data()});
}

// The advanced interface.

void FORTRAN(plan_many_dft)(Handle** plan, const int* rank, const int* n, const int* howmany,
                            Complex* in, const int* inembed, const int* istride, const int* idist,
                            Complex* out, const int* onembed, const int* ostride, const int* odist,
                            const int* sign, const unsigned* flags) {
  *plan =
      new_plan(reversed(dft(in, out, *sign, *flags)),
               Many{*rank, n, *howmany, {inembed, *istride, *idist}, {onembed, *ostride, *odist}});
}

void FORTRAN(plan_many_dft_r2c)(Handle** plan, const int* rank, const int* n, const int* howmany,
                                Real* in, const int* inembed, const int* istride, const int* idist,
                                Complex* out, const int* onembed, const int* ostride,
                                const int* odist, const unsigned* flags) {
  *plan =
      new_plan(reversed(r2c(in, out, *flags)),
               Many{*rank, n, *howmany, {inembed, *istride, *idist}, {onembed, *ostride, *odist}});
}

void FORTRAN(plan_many_dft_c2r)(Handle** plan, const int* rank, const int* n, const int* howmany,
                                Complex* in, const int* inembed, const int* istride,
                                const int* idist, Real* out, const int* onembed, const int* ostride,
                                const int* odist, const unsigned* flags) {
  *plan =
      new_plan(reversed(c2r(in, out, *flags)),
               Many{*rank, n, *howmany, {inembed, *istride, *idist}, {onembed, *ostride, *odist}});
}

void FORTRAN(plan_many_r2r)(Handle** plan, const int* rank, const int* n, const int* howmany,
                            Real* in, const int* inembed, const int* istride, const int* idist,
                            Real* out, const int* onembed, const int* ostride, const int* odist,
                            const int* kinds, const unsigned* flags) {
  *plan =
      new_plan(reversed(r2r(in, out, kinds, *flags)),
               Many{*rank, n, *howmany, {inembed, *istride, *idist}, {onembed, *ostride, *odist}});
}

// The guru interface, whose dimensions are in the order of C, though its r2r kinds are not.

void FORTRAN(plan_guru_dft)(Handle** plan, const int* rank, const int* n, const int* is,
                            const int* os, const int* howmany_rank, const int* hn, const int* his,
                            const int* hos, Complex* in, Complex* out, const int* sign,
                            const unsigned* flags) {
  *plan = new_plan(dft(in, out, *sign, *flags), Guru{{*rank, IodimColumns{n, is, os}},
                                                     {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_dft_r2c)(Handle** plan, const int* rank, const int* n, const int* is,
                                const int* os, const int* howmany_rank, const int* hn,
                                const int* his, const int* hos, Real* in, Complex* out,
                                const unsigned* flags) {
  *plan = new_plan(r2c(in, out, *flags), Guru{{*rank, IodimColumns{n, is, os}},
                                              {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_dft_c2r)(Handle** plan, const int* rank, const int* n, const int* is,
                                const int* os, const int* howmany_rank, const int* hn,
                                const int* his, const int* hos, Complex* in, Real* out,
                                const unsigned* flags) {
  *plan = new_plan(c2r(in, out, *flags), Guru{{*rank, IodimColumns{n, is, os}},
                                              {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_r2r)(Handle** plan, const int* rank, const int* n, const int* is,
                            const int* os, const int* howmany_rank, const int* hn, const int* his,
                            const int* hos, Real* in, Real* out, const int* kinds,
                            const unsigned* flags) {
  *plan =
      new_plan(reversed(r2r(in, out, kinds, *flags)),
               Guru{{*rank, IodimColumns{n, is, os}}, {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_split_dft)(Handle** plan, const int* rank, const int* n, const int* is,
                                  const int* os, const int* howmany_rank, const int* hn,
                                  const int* his, const int* hos, Real* ri, Real* ii, Real* ro,
                                  Real* io, const unsigned* flags) {
  *plan =
      new_plan(split(Family::Complex, {ri, ii, ro, io}, *flags),
               Guru{{*rank, IodimColumns{n, is, os}}, {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_split_dft_r2c)(Handle** plan, const int* rank, const int* n, const int* is,
                                      const int* os, const int* howmany_rank, const int* hn,
                                      const int* his, const int* hos, Real* in, Real* ro, Real* io,
                                      const unsigned* flags) {
  *plan =
      new_plan(split(Family::RealToComplex, {in, nullptr, ro, io}, *flags),
               Guru{{*rank, IodimColumns{n, is, os}}, {*howmany_rank, IodimColumns{hn, his, hos}}});
}

void FORTRAN(plan_guru_split_dft_c2r)(Handle** plan, const int* rank, const int* n, const int* is,
                                      const int* os, const int* howmany_rank, const int* hn,
                                      const int* his, const int* hos, Real* ri, Real* ii, Real* out,
                                      const unsigned* flags) {
  *plan =
      new_plan(split(Family::ComplexToReal, {ri, ii, out}, *flags),
               Guru{{*rank, IodimColumns{n, is, os}}, {*howmany_rank, IodimColumns{hn, his, hos}}});
}

// Using plans.

void FORTRAN(execute)(Handle* const* plan) {
  execute(*plan);
}

void FORTRAN(execute_dft)(Handle* const* plan, Complex* in, Complex* out) {
  execute(*plan, {in, nullptr, out});
}

void FORTRAN(execute_dft_r2c)(Handle* const* plan, Real* in, Complex* out) {
  execute(*plan, {in, nullptr, out});
}

void FORTRAN(execute_dft_c2r)(Handle* const* plan, Complex* in, Real* out) {
  execute(*plan, {in, nullptr, out});
}

void FORTRAN(execute_r2r)(Handle* const* plan, Real* in, Real* out) {
  execute(*plan, {in, nullptr, out});
}

void FORTRAN(execute_split_dft)(Handle* const* plan, Real* ri, Real* ii, Real* ro, Real* io) {
  execute(*plan, {ri, ii, ro, io});
}

void FORTRAN(execute_split_dft_r2c)(Handle* const* plan, Real* in, Real* ro, Real* io) {
  execute(*plan, {in, nullptr, ro, io});
}

void FORTRAN(execute_split_dft_c2r)(Handle* const* plan, Real* ri, Real* ii, Real* out) {
  execute(*plan, {ri, ii, out});
}

void FORTRAN(copy_plan)(Handle** copy, Handle* const* plan) {
  *copy = copy_plan(*plan);
}

void FORTRAN(destroy_plan)(Handle* const* plan) {
  delete *plan;
}

void FORTRAN(flops)(Handle* const* plan, double* adds, double* multiplies, double* fused) {
  count_operations(*plan, adds, multiplies, fused);
}

void FORTRAN(cost)(double* cost, Handle* const* plan) {
  *cost = operations(*plan);
}

void FORTRAN(estimate_cost)(double* cost, Handle* const* plan) {
  *cost = operations(*plan);
}

void FORTRAN(print_plan)(Handle* const* plan) {
  print(*plan, stdout);
  std::fflush(stdout); // Fortran has buffers of its own
}

// The planner's settings.

void FORTRAN(set_timelimit)(const double* seconds) {
  planner().set_time_limit(*seconds);
}

void FORTRAN(cleanup)() {
  planner().reset();
}

void FORTRAN(init_threads)(int* succeeded) {
  *succeeded = 1;
}

void FORTRAN(plan_with_nthreads)(const int* threads) {
  planner().set_threads(*threads);
}

void FORTRAN(planner_nthreads)(int* threads) {
  *threads = planner().threads();
}

void FORTRAN(cleanup_threads)() {
  planner().reset();
}

// Wisdom.

void FORTRAN(forget_wisdom)() {
  planner().forget_wisdom();
}

/// A character argument has its length passed after the others.
void FORTRAN(export_wisdom)(void (*put)(char*, void*, std::size_t), void* data) {
  export_wisdom(precision, [=](char character) { put(&character, data, 1); });
}

void FORTRAN(import_wisdom)(int* succeeded, void (*get)(int*, void*), void* data) {
  *succeeded = import_wisdom(precision, [=] {
    int character = -1;
    get(&character, data);
    return character;
  });
}

void FORTRAN(import_system_wisdom)(int* succeeded) {
  *succeeded = import_system_wisdom(precision);
}

} // extern "C"
