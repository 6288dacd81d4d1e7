/* Weir's spectral transforms of arrays that are spread over MPI ranks, for C. Link with Weir's
 * library and with the MPI that it was built for.
 *
 * The rules of <weir/weir.h> hold. The functions marked "collective" must be called by all ranks of
 * the communicator in the same order, and a fault on any rank gives the same status on all. The one
 * exception is a null plan or chain, which has no ranks to tell. A plan and its chains serve one
 * call at a time. */
#ifndef WEIR_FFT_MPI_H
#define WEIR_FFT_MPI_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */

#include <weir/weir.h>

/* Define this to do without mpi.h, and without weir_mpi_plan_create. */
#ifndef WEIR_WITHOUT_MPI_H
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weir_mpi_plan weir_mpi_plan;
typedef struct weir_mpi_chain weir_mpi_chain;

typedef struct weir_mpi_list {
  const int64_t* values;
  size_t count;
} weir_mpi_list;

/* How an array is spread over the ranks. What is left empty is the plan's to choose. */
typedef struct weir_mpi_layout {
  weir_mpi_list grid;  /* ranks fill it in C order */
  weir_mpi_list axes;  /* that each dimension of the grid splits; by default the outermost */
  weir_mpi_list order; /* the axes in memory, outermost first; by default C order */
  weir_mpi_list begin; /* this rank's own box, in place of a grid; `end` is excluded */
  weir_mpi_list end;
} weir_mpi_layout;

/* All zeros gives the defaults. */
typedef struct weir_mpi_options {
  /* One for each axis, as in "c2c, dct2, r2c": those, "dct1" to "dct4", "dst1" to "dst4", or
   * "none". One alone serves every axis. By default all are c2c, but the innermost axis of reals is
   * r2c. */
  const char* kinds;
  weir_mpi_layout input;
  weir_mpi_layout output;
  const char* prune;    /* "2/3", or NULL */
  weir_mpi_list modes;  /* how many each axis keeps; 0 for all that `prune` leaves */
  const char* norm;     /* "backward", the default, "ortho" or "forward" */
  const double* domain; /* the physical length of each axis, for wavenumbers */
  size_t domain_count;
  const char* effort;    /* "estimate", the default, or "measure" */
  const char* target;    /* as in weir_options */
  const char* exchange;  /* "auto", the default, "p2p" or "alltoall" */
  int chunks;            /* an exchange overlaps with work in so many; 0 lets the plan choose */
  int threads;           /* 0 divides OpenMP's among the ranks that share processors */
  int gpu_aware;         /* MPI takes the addresses of a GPU's memory */
  const void* extension; /* for later versions; must be NULL */
} weir_mpi_options;

/* Collective. It takes the communicator's Fortran handle, and the global input's weir_type and
 * shape. `options` may be NULL. */
weir_status* weir_mpi_plan_create_f(int communicator, int type, int ndim, const int64_t* shape,
                                    const weir_mpi_options* options, weir_mpi_plan** plan);

#ifndef WEIR_WITHOUT_MPI_H
/* Collective. The plan works on a duplicate of the communicator. */
static inline weir_status* weir_mpi_plan_create(MPI_Comm communicator, int type, int ndim,
                                                const int64_t* shape,
                                                const weir_mpi_options* options,
                                                weir_mpi_plan** plan) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  /* An MPI that is not running would abort here, where Weir only refuses. */
  const int handle = started != 0 && ended == 0 ? MPI_Comm_c2f(communicator) : 0;
  return weir_mpi_plan_create_f(handle, type, ndim, shape, options, plan);
}
#endif

/* What one of so many ranks would estimate. It needs no MPI, and serves all but collective calls.
 */
weir_status* weir_mpi_plan_preview(int ranks, int rank, int type, int ndim, const int64_t* shape,
                                   const weir_mpi_options* options, weir_mpi_plan** plan);

/* This rank's part of the input, or of the output. It lives as long as the plan. */
typedef struct weir_mpi_share {
  weir_view view;       /* of a dense array in the layout's order; copy it, and set `data` */
  int64_t size;         /* its elements */
  const int64_t* begin; /* one for each axis */
  const int64_t* global_shape;
} weir_mpi_share;

const weir_mpi_share* weir_mpi_plan_input(const weir_mpi_plan* plan);
const weir_mpi_share* weir_mpi_plan_output(const weir_mpi_plan* plan);
/* Gives one for each index of the output's share along the axis. */
weir_status* weir_mpi_plan_wavenumbers(const weir_mpi_plan* plan, int axis, double* wavenumbers);

/* Collective. Each takes a view of any strides for each variable, and scales as scipy.fft does.
 * Outputs may share memory with inputs: in place, both start at one address, in a buffer that holds
 * the larger share. The other inputs never change. */
weir_status* weir_mpi_plan_forward(const weir_mpi_plan* plan, const weir_view* inputs,
                                   size_t input_count, const weir_view* outputs,
                                   size_t output_count);
weir_status* weir_mpi_plan_backward(const weir_mpi_plan* plan, const weir_view* inputs,
                                    size_t input_count, const weir_view* outputs,
                                    size_t output_count);

/* Of one transform out of place, for this rank. */
typedef struct weir_mpi_cost {
  int64_t messages;
  int64_t bytes_sent;
  int64_t workspace_bytes;
  int64_t reserved[5]; /* for later versions */
} weir_mpi_cost;

weir_status* weir_mpi_plan_cost(const weir_mpi_plan* plan, int backward, int variables,
                                weir_mpi_cost* cost);
/* The phases and the exchanges of a forward transform. Release the text with `free`. */
weir_status* weir_mpi_plan_explain(const weir_mpi_plan* plan, char** text);
/* Its chains stay usable. */
void weir_mpi_plan_free(weir_mpi_plan* plan);

/* Chains: transforms and operators, with each operator fused into the passes around it. */

typedef struct weir_mpi_step {
  /* "forward", "backward", "derivative", "laplacian", "inverse_laplacian", "product",
   * "convolution" or "kernel". */
  const char* name;
  int axis;  /* of a derivative */
  int order; /* of a derivative, from 1 */
  /* Of a kernel, as for weir_program_parse. It takes one number of each variable, then on a
   * spectrum a wavenumber for each axis, and then any scalars. It returns the new variables. */
  const char* source;
  const char* entry;
  const void* extension; /* for later versions; must be NULL */
} weir_mpi_step;

/* Collective. It compiles the chain for so many input variables. */
weir_status* weir_mpi_chain_create(const weir_mpi_plan* plan, const weir_mpi_step* steps,
                                   size_t count, int variables, weir_mpi_chain** chain);
/* Collective. The scalars go by their names' first appearance in the kernels. */
weir_status* weir_mpi_chain_call(const weir_mpi_chain* chain, const weir_view* inputs,
                                 size_t input_count, const weir_view* outputs, size_t output_count,
                                 const double* scalars, size_t scalar_count);
/* Whether its inputs, or its outputs, have the plan's output's layout rather than its input's. */
int weir_mpi_chain_takes_spectra(const weir_mpi_chain* chain);
int weir_mpi_chain_gives_spectra(const weir_mpi_chain* chain);
void weir_mpi_chain_free(weir_mpi_chain* chain);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
