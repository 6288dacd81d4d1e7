/* What the test programs share. They are compiled against FFTW's own header, for each precision. */
#include <fftw3.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SINGLE
#define X(name) fftwf_##name
#define OTHER(name) fftw_##name
typedef float real;
#else
#define X(name) fftw_##name
#define OTHER(name) fftwf_##name
typedef double real;
#endif
typedef X(complex) pair;
typedef X(plan) plan;
typedef X(r2r_kind) kind;

/* From 0 up to `count`, the same on every run. */
static inline int pick(int count) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((state >> 33) % (unsigned)count);
}

static inline void fill(real* array, int count) {
  for (int i = 0; i < count; ++i) {
    array[i] = (real)(pick(2001) - 1000) / 1024;
  }
}
