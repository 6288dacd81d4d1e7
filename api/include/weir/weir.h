/* Weir's C interface: parse a kernel, apply steps, compile it and call it.
 *
 * A function that can fail returns a status, which is NULL on success; on failure it sets its
 * output to NULL. Nothing prints, exits or aborts. Programs and kernels never change, and may be
 * used from many threads at once. Strings are UTF-8, and each `_free` function accepts NULL. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C */

#include <stddef.h>
#include <stdint.h>

#define WEIR_VERSION_MAJOR 0
#define WEIR_VERSION_MINOR 1
#define WEIR_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* That of the library which is loaded, as "0.1.0". It may be later than the header's. */
const char* weir_version(void);

typedef struct weir_status weir_status;
typedef struct weir_program weir_program;
typedef struct weir_kernel weir_kernel;

/* As in "k.py:3:9: error: ...", then the source line and a caret. It lives as long as the status.
 */
const char* weir_status_message(const weir_status* status);
/* Whether Weir itself is at fault, rather than its input or a lack of memory. */
int weir_status_is_bug(const weir_status* status);
void weir_status_free(weir_status* status);

/* Programs. */

/* Takes a kernel's source, or a graph's JSON. `entry` may be NULL if there is only one. */
weir_status* weir_program_parse(const char* source, const char* entry, weir_program** program);
/* Takes "k.py", "k.py:entry" or "k.json". */
weir_status* weir_program_load(const char* path, weir_program** program);

typedef struct weir_size {
  const char* name;
  int64_t value;
} weir_size;

/* Makes a program in which these sizes are constants. */
weir_status* weir_program_fix(const weir_program* program, const weir_size* sizes, size_t count,
                              weir_program** fixed);
/* Makes a program with these steps applied: one step, or a schedule of one on each line. */
weir_status* weir_program_apply(const weir_program* program, const char* steps,
                                weir_program** changed);
/* The steps that apply, one on each line. Release the text with `free`. */
weir_status* weir_program_steps(const weir_program* program, char** steps);
/* Release the text with `free`. */
weir_status* weir_program_to_json(const weir_program* program, char** json);
void weir_program_free(weir_program* program);

/* Kernels. */

/* All zeros gives the defaults. */
typedef struct weir_options {
  const char* target;    /* "cpu", the default, "cuda", "hip", "cuda-sim", "hip-sim" or "interp" */
  const char* arch;      /* "native", the default, "x86-64-v3", "sm_90", "gfx90a", ... */
  int unchecked;         /* drops the run-time checks of indices */
  int unoptimised;       /* keeps the optimiser from a program to which no step was applied */
  const void* extension; /* for later versions; must be NULL */
} weir_options;

/* `options` may be NULL. The kernel does not need the program afterwards. */
weir_status* weir_program_compile(const weir_program* program, const weir_options* options,
                                  weir_kernel** kernel);

enum weir_type {
  WEIR_BOOL,
  WEIR_INT8,
  WEIR_INT16,
  WEIR_INT32,
  WEIR_INT64,
  WEIR_UINT8,
  WEIR_UINT16,
  WEIR_UINT32,
  WEIR_UINT64,
  WEIR_FLOAT32,
  WEIR_FLOAT64,
  WEIR_COMPLEX64,
  WEIR_COMPLEX128
};

enum weir_view_flag {
  WEIR_READ_ONLY = 1,
  /* For an unannotated parameter: a scalar that, like Python's, takes the precision of what it
   * meets. */
  WEIR_WEAK = 2,
  /* The data is in a GPU's memory. */
  WEIR_ON_DEVICE = 4
};

/* Elements in the caller's memory. A scalar is a view of rank 0. */
typedef struct weir_view {
  void* data;
  int type; /* a weir_type */
  int rank;
  const int64_t* shape;
  const int64_t* strides; /* in elements; NULL for dense data in C order */
  unsigned flags;         /* any of weir_view_flag, and no other bit */
} weir_view;

/* A fresh dense array or a scalar, and the next member if the kernel returns a tuple. */
typedef struct weir_result {
  weir_view view;
  struct weir_result* next;
} weir_result;

/* Takes a view for each parameter (two for a split one), then one for each size that no dimension
 * gives. `results` may be NULL to drop them; it is set to NULL if there are none.
 *
 * On a GPU, arrays on the host are copied there and back. If any argument is on the device, so are
 * the results that are not scalars, and the call waits only for what the host needs. */
weir_status* weir_kernel_call(const weir_kernel* kernel, const weir_view* arguments, size_t count,
                              weir_result** results);
/* The same, on a cudaStream_t or a hipStream_t. NULL is the default stream. */
weir_status* weir_kernel_call_on(const weir_kernel* kernel, void* stream,
                                 const weir_view* arguments, size_t count, weir_result** results);
/* Releases this result and those after it. For one on a device, it waits for the device's work. */
void weir_result_free(weir_result* result);
void weir_kernel_free(weir_kernel* kernel);

/* Device memory, for callers that have none of their own. Both give a fresh dense array. */

/* Copies from the host to the device of a GPU target. */
weir_status* weir_copy_to_device(const weir_view* view, const char* target, weir_result** copy);
/* Copies a result, wherever it is, after all the work of its device. */
weir_status* weir_copy_to_host(const weir_result* result, weir_result** copy);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
