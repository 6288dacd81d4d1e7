/* Weir's Fourier, cosine and sine transforms, for C. Results are those of scipy.fft.
 *
 * The rules of <weir/weir.h> hold. A plan never changes, and may run in many threads at once. */
#ifndef WEIR_FFT_H
#define WEIR_FFT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */

#include <weir/weir.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weir_fft_plan weir_fft_plan;

/* How the input or the output lies in memory. */
typedef struct weir_fft_storage {
  /* For complex numbers: "interleaved", the default; "planar", one real view with a leading axis of
   * 2; or "split", two real views. */
  const char* layout;
  const int64_t* strides; /* those of its view; with none, it is dense, in C order */
  size_t stride_count;
} weir_fft_storage;

/* All zeros gives the defaults. */
typedef struct weir_fft_options {
  /* NULL for the last. Negative ones count from the end. For r2c and c2r, the last in the list is
   * the real one. */
  const int64_t* axes;
  size_t axis_count;
  const char* kind; /* "c2c", the default, "r2c", "c2r", "dct1" to "dct4", "dst1" to "dst4" */
  int inverse;      /* c2r is the inverse of r2c, with or without this */
  const char* norm; /* "backward", the default, "ortho" or "forward" */
  const int64_t* real_length; /* points to the length of c2r's output; NULL for the even one */
  const char* effort;         /* "estimate", the default, or "measure" */
  const char* target;         /* as in weir_options */
  const char* arch;
  int threads; /* the most that a run uses; 0 for as many as OpenMP would */
  weir_fft_storage input;
  weir_fft_storage output;
  int in_place;          /* the output starts where the input does */
  const char* imported;  /* the text of a plan file, to follow rather than plan afresh */
  const void* extension; /* for later versions; must be NULL */
} weir_fft_options;

/* Takes the input's weir_type and shape, whatever its layout. `options` may be NULL. */
weir_status* weir_fft_plan_create(int type, int rank, const int64_t* shape,
                                  const weir_fft_options* options, weir_fft_plan** plan);

/* The type, shape and strides that the output's view must have. They live as long as the plan. */
const weir_view* weir_fft_plan_output(const weir_fft_plan* plan);

/* Takes the input's view, then the output's, with two for a split one. They must be as planned. In
 * place, the output's may be left out if they are the input's.
 *
 * On a GPU, arrays on the host are copied there and back. With arrays on the device, the call only
 * enqueues. */
weir_status* weir_fft_plan_call(const weir_fft_plan* plan, const weir_view* views, size_t count);
/* The same, on a cudaStream_t or a hipStream_t. NULL is the default stream. */
weir_status* weir_fft_plan_call_on(const weir_fft_plan* plan, void* stream, const weir_view* views,
                                   size_t count);

/* Its schedule, one step on each line. Release the text with `free`. */
weir_status* weir_fft_plan_explain(const weir_fft_plan* plan, char** schedule);
/* The text of a plan file, for `imported`. Release it with `free`. */
weir_status* weir_fft_plan_export(const weir_fft_plan* plan, char** text);
void weir_fft_plan_free(weir_fft_plan* plan);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
