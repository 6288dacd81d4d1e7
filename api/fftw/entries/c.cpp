// The functions of <fftw3.h>, which fftw3.f03 also binds.
#include "api/fftw/entries/precision.hpp"

#include <array>
#include <cstdlib>
#include <limits>

using namespace weir::api::fftw;

namespace {

using Dims = const Iodim<int>*;
using Dims64 = const Iodim<std::ptrdiff_t>*;

void* allocate(std::size_t count, std::size_t bytes_each) {
  constexpr std::size_t cache_line = 64;
  void* memory = nullptr;
  const bool overflows = count > std::numeric_limits<std::size_t>::max() / bytes_each;
  return overflows || posix_memalign(&memory, cache_line, count * bytes_each) != 0 ? nullptr
                                                                                   : memory;
}

} // namespace

extern "C" {

// The basic interface.

Handle* FFTW(plan_dft)(int rank, const int* n, Complex* in, Complex* out, int sign,
                       unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Many{rank, n});
}

Handle* FFTW(plan_dft_1d)(int n0, Complex* in, Complex* out, int sign, unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Many{1, std::array{n0}.data()});
}

Handle* FFTW(plan_dft_2d)(int n0, int n1, Complex* in, Complex* out, int sign, unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Many{2, std::array{n0, n1}.data()});
}

Handle* FFTW(plan_dft_3d)(int n0, int n1, int n2, Complex* in, Complex* out, int sign,
                          unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Many{3, std::array{n0, n1, n2}.data()});
}

Handle* FFTW(plan_dft_r2c)(int rank, const int* n, Real* in, Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Many{rank, n});
}

Handle* FFTW(plan_dft_r2c_1d)(int n0, Real* in, Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Many{1, std::array{n0}.data()});
}

Handle* FFTW(plan_dft_r2c_2d)(int n0, int n1, Real* in, Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Many{2, std::array{n0, n1}.data()});
}

Handle* FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, Real* in, Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Many{3, std::array{n0, n1, n2}.data()});
}

Handle* FFTW(plan_dft_c2r)(int rank, const int* n, Complex* in, Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Many{rank, n});
}

Handle* FFTW(plan_dft_c2r_1d)(int n0, Complex* in, Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Many{1, std::array{n0}.data()});
}

Handle* FFTW(plan_dft_c2r_2d)(int n0, int n1, Complex* in, Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Many{2, std::array{n0, n1}.data()});
}

Handle* FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, Complex* in, Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Many{3, std::array{n0, n1, n2}.data()});
}

Handle* FFTW(plan_r2r)(int rank, const int* n, Real* in, Real* out, const int* kinds,
                       unsigned flags) {
  return new_plan(r2r(in, out, kinds, flags), Many{rank, n});
}

Handle* FFTW(plan_r2r_1d)(int n0, Real* in, Real* out, int kind0, unsigned flags) {
  return new_plan(r2r(in, out, std::array{kind0}.data(), flags), Many{1, std::array{n0}.data()});
}

Handle* FFTW(plan_r2r_2d)(int n0, int n1, Real* in, Real* out, int kind0, int kind1,
                          unsigned flags) {
  return new_plan(r2r(in, out, std::array{kind0, kind1}.data(), flags),
                  Many{2, std::array{n0, n1}.data()});
}

Handle* FFTW(plan_r2r_3d)(int n0, int n1, int n2, Real* in, Real* out, int kind0, int kind1,
                          int kind2, unsigned flags) {
  return new_plan(r2r(in, out, std::array{kind0, kind1, kind2}.data(), flags),
                  Many{3, std::array{n0, n1, n2}.data()});
}

// The advanced interface.

Handle* FFTW(plan_many_dft)(int rank, const int* n, int howmany, Complex* in, const int* inembed,
                            int istride, int idist, Complex* out, const int* onembed, int ostride,
                            int odist, int sign, unsigned flags) {
  return new_plan(dft(in, out, sign, flags),
                  Many{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}});
}

Handle* FFTW(plan_many_dft_r2c)(int rank, const int* n, int howmany, Real* in, const int* inembed,
                                int istride, int idist, Complex* out, const int* onembed,
                                int ostride, int odist, unsigned flags) {
  return new_plan(r2c(in, out, flags),
                  Many{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}});
}

Handle* FFTW(plan_many_dft_c2r)(int rank, const int* n, int howmany, Complex* in,
                                const int* inembed, int istride, int idist, Real* out,
                                const int* onembed, int ostride, int odist, unsigned flags) {
  return new_plan(c2r(in, out, flags),
                  Many{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}});
}

Handle* FFTW(plan_many_r2r)(int rank, const int* n, int howmany, Real* in, const int* inembed,
                            int istride, int idist, Real* out, const int* onembed, int ostride,
                            int odist, const int* kinds, unsigned flags) {
  return new_plan(r2r(in, out, kinds, flags),
                  Many{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}});
}

// The guru interfaces.

Handle* FFTW(plan_guru_dft)(int rank, Dims dims, int howmany_rank, Dims howmany, Complex* in,
                            Complex* out, int sign, unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_dft_r2c)(int rank, Dims dims, int howmany_rank, Dims howmany, Real* in,
                                Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_dft_c2r)(int rank, Dims dims, int howmany_rank, Dims howmany, Complex* in,
                                Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_r2r)(int rank, Dims dims, int howmany_rank, Dims howmany, Real* in,
                            Real* out, const int* kinds, unsigned flags) {
  return new_plan(r2r(in, out, kinds, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_split_dft)(int rank, Dims dims, int howmany_rank, Dims howmany, Real* ri,
                                  Real* ii, Real* ro, Real* io, unsigned flags) {
  return new_plan(split(Family::Complex, {ri, ii, ro, io}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_split_dft_r2c)(int rank, Dims dims, int howmany_rank, Dims howmany, Real* in,
                                      Real* ro, Real* io, unsigned flags) {
  return new_plan(split(Family::RealToComplex, {in, nullptr, ro, io}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru_split_dft_c2r)(int rank, Dims dims, int howmany_rank, Dims howmany, Real* ri,
                                      Real* ii, Real* out, unsigned flags) {
  return new_plan(split(Family::ComplexToReal, {ri, ii, out}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_dft)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany, Complex* in,
                              Complex* out, int sign, unsigned flags) {
  return new_plan(dft(in, out, sign, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_dft_r2c)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany, Real* in,
                                  Complex* out, unsigned flags) {
  return new_plan(r2c(in, out, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_dft_c2r)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany,
                                  Complex* in, Real* out, unsigned flags) {
  return new_plan(c2r(in, out, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_r2r)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany, Real* in,
                              Real* out, const int* kinds, unsigned flags) {
  return new_plan(r2r(in, out, kinds, flags), Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_split_dft)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany,
                                    Real* ri, Real* ii, Real* ro, Real* io, unsigned flags) {
  return new_plan(split(Family::Complex, {ri, ii, ro, io}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_split_dft_r2c)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany,
                                        Real* in, Real* ro, Real* io, unsigned flags) {
  return new_plan(split(Family::RealToComplex, {in, nullptr, ro, io}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

Handle* FFTW(plan_guru64_split_dft_c2r)(int rank, Dims64 dims, int howmany_rank, Dims64 howmany,
                                        Real* ri, Real* ii, Real* out, unsigned flags) {
  return new_plan(split(Family::ComplexToReal, {ri, ii, out}, flags),
                  Guru{{rank, dims}, {howmany_rank, howmany}});
}

// Using plans.

void FFTW(execute)(Handle* plan) {
  execute(plan);
}

void FFTW(execute_dft)(Handle* plan, Complex* in, Complex* out) {
  execute(plan, {in, nullptr, out});
}

void FFTW(execute_dft_r2c)(Handle* plan, Real* in, Complex* out) {
  execute(plan, {in, nullptr, out});
}

void FFTW(execute_dft_c2r)(Handle* plan, Complex* in, Real* out) {
  execute(plan, {in, nullptr, out});
}

void FFTW(execute_r2r)(Handle* plan, Real* in, Real* out) {
  execute(plan, {in, nullptr, out});
}

void FFTW(execute_split_dft)(Handle* plan, Real* ri, Real* ii, Real* ro, Real* io) {
  execute(plan, {ri, ii, ro, io});
}

void FFTW(execute_split_dft_r2c)(Handle* plan, Real* in, Real* ro, Real* io) {
  execute(plan, {in, nullptr, ro, io});
}

void FFTW(execute_split_dft_c2r)(Handle* plan, Real* ri, Real* ii, Real* out) {
  execute(plan, {ri, ii, out});
}

Handle* FFTW(copy_plan)(Handle* plan) {
  return copy_plan(plan);
}

void FFTW(destroy_plan)(Handle* plan) {
  delete plan;
}

void FFTW(flops)(Handle* plan, double* adds, double* multiplies, double* fused) {
  count_operations(plan, adds, multiplies, fused);
}

double FFTW(cost)(Handle* plan) {
  return operations(plan);
}

double FFTW(estimate_cost)(Handle* plan) {
  return operations(plan);
}

char* FFTW(sprint_plan)(Handle* plan) {
  return describe(plan);
}

void FFTW(fprint_plan)(Handle* plan, std::FILE* file) {
  print(plan, file);
}

void FFTW(print_plan)(Handle* plan) {
  print(plan, stdout);
}

// The planner's settings.

void FFTW(set_timelimit)(double seconds) {
  planner().set_time_limit(seconds);
}

void FFTW(cleanup)() {
  planner().reset();
}

int FFTW(init_threads)() {
  return 1;
}

void FFTW(plan_with_nthreads)(int threads) {
  planner().set_threads(threads);
}

int FFTW(planner_nthreads)() {
  return planner().threads();
}

void FFTW(cleanup_threads)() {
  planner().reset();
}

/// It always is.
void FFTW(make_planner_thread_safe)() {}

/// The threads are always OpenMP's.
void FFTW(threads_set_callback)(void (*)(), void*) {}

// Wisdom.

void FFTW(forget_wisdom)() {
  planner().forget_wisdom();
}

char* FFTW(export_wisdom_to_string)() {
  return wisdom_text(precision);
}

int FFTW(export_wisdom_to_filename)(const char* path) {
  return export_wisdom(precision, path);
}

void FFTW(export_wisdom_to_file)(std::FILE* file) {
  export_wisdom(precision, [file](char character) { std::fputc(character, file); });
}

void FFTW(export_wisdom)(void (*put)(char, void*), void* data) {
  export_wisdom(precision, [=](char character) { put(character, data); });
}

int FFTW(import_wisdom_from_string)(const char* text) {
  return import_wisdom_text(precision, text);
}

int FFTW(import_wisdom_from_filename)(const char* path) {
  return import_wisdom(precision, path);
}

int FFTW(import_wisdom_from_file)(std::FILE* file) {
  return file == nullptr ? 0 : import_wisdom(precision, [file] { return std::fgetc(file); });
}

int FFTW(import_wisdom)(int (*get)(void*), void* data) {
  return import_wisdom(precision, [=] { return get(data); });
}

int FFTW(import_system_wisdom)() {
  return import_system_wisdom(precision);
}

// Memory.

void* FFTW(malloc)(std::size_t bytes) {
  return allocate(bytes, 1);
}

Real* FFTW(alloc_real)(std::size_t count) {
  return static_cast<Real*>(allocate(count, sizeof(Real)));
}

Complex* FFTW(alloc_complex)(std::size_t count) {
  return static_cast<Complex*>(allocate(count, sizeof(Complex)));
}

void FFTW(free)(void* memory) {
  std::free(memory);
}

/// As FFTW answers, though a plan here runs at any alignment.
int FFTW(alignment_of)(Real* array) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(array) % 16);
}

// Programs parse the first of these for the version of the interface. It is short, because one that
// is only preloaded with this library has room for no more than FFTW's.
extern const char FFTW(version)[] = "fftw-3.3.10-weir";
extern const char FFTW(cc)[] = __VERSION__;
extern const char FFTW(codelet_optim)[] = "";

} // extern "C"
