/* The C interfaces and the generated code, with the layouts that compiled programs depend on. */
#define WEIR_WITHOUT_MPI_H
#include "signature.h"

#include <weir/fft.h>
#include <weir/fft_mpi.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define LAYOUT(type, size, member, offset)                                                         \
  static_assert(sizeof(type) == (size) && offsetof(type, member) == (offset), #type)

LAYOUT(weir_size, 16, value, 8);
LAYOUT(weir_options, 32, unoptimised, 20);
LAYOUT(weir_view, 40, flags, 32);
LAYOUT(weir_result, 48, next, 40);
LAYOUT(weir_fft_options, 152, imported, 136);
LAYOUT(weir_mpi_options, 264, gpu_aware, 248);
LAYOUT(weir_mpi_share, 64, global_shape, 56);
LAYOUT(weir_mpi_cost, 64, workspace_bytes, 16);
LAYOUT(weir_mpi_step, 40, entry, 24);
static_assert(WEIR_BOOL == 0 && WEIR_INT64 == 4 && WEIR_FLOAT32 == 9 && WEIR_COMPLEX128 == 12, "");
static_assert(WEIR_READ_ONLY == 1 && WEIR_WEAK == 2 && WEIR_ON_DEVICE == 4, "");

static void kernel(void) {
  weir_program* open = NULL;
  weir_program* fixed = NULL;
  weir_program* tiled = NULL;
  weir_kernel* compiled = NULL;
  weir_result* result = NULL;
  const weir_size size = {"N", 3};
  const weir_options options = {.target = "cpu", .unchecked = 1};
  double x[] = {1, 2, 3};
  const weir_view view = {x, WEIR_FLOAT64, 1, &size.value, NULL, 0};
  assert(!weir_program_parse("def f(x: float64[N]):\n for i in map[0:N]: x[i] *= 2\n return x[2]",
                             NULL, &open));
  assert(!weir_program_fix(open, &size, 1, &fixed));
  assert(!weir_program_apply(fixed, "MapTiling(i=2)", &tiled));
  assert(!weir_program_compile(tiled, &options, &compiled));
  assert(!weir_kernel_call(compiled, &view, 1, &result));
  assert(x[0] == 2 && *(double*)result->view.data == 6 && result->next == NULL);
  weir_result_free(result);

  weir_status* status = weir_kernel_call(compiled, &view, 0, NULL);
  assert(strstr(weir_status_message(status), "error:") && !weir_status_is_bug(status));
  weir_status_free(status);
  weir_kernel_free(compiled);
  weir_program_free(tiled);
  weir_program_free(fixed);
  weir_program_free(open);
}

static void transform(void) {
  const int64_t length = 4;
  const weir_fft_options options = {.kind = "r2c", .norm = "forward"};
  weir_fft_plan* plan = NULL;
  double x[] = {1, 2, 3, 4};
  double y[6];
  assert(!weir_fft_plan_create(WEIR_FLOAT64, 1, &length, &options, &plan));
  weir_view views[] = {{x, WEIR_FLOAT64, 1, &length, NULL, 0}, *weir_fft_plan_output(plan)};
  views[1].data = y;
  assert(!weir_fft_plan_call(plan, views, 2));
  assert(y[0] == 2.5 && y[2] == -0.5 && y[3] == 0.5);
  weir_fft_plan_free(plan);
}

static void distributed(void) {
  const int64_t shape[] = {8, 6};
  const int64_t grid = 2;
  const weir_mpi_options options = {.kinds = "c2c, r2c", .input = {.grid = {&grid, 1}}};
  weir_mpi_plan* plan = NULL;
  assert(!weir_mpi_plan_preview(2, 1, WEIR_FLOAT64, 2, shape, &options, &plan));
  assert(weir_mpi_plan_input(plan)->begin[0] == 4 && weir_mpi_plan_input(plan)->size == 24);
  assert(weir_mpi_plan_output(plan)->global_shape[1] == 4);
  weir_mpi_plan_free(plan);
}

static void generated(void) {
  const float re[] = {1, 2};
  const float im[] = {3, 4};
  const int32_t s[] = {5, 0, 6, 0};
  float planar[4];
  int64_t sum = 0;
  int32_t row[2];
  assert(signature(2, re, im, planar, s, 4, 2, &sum, row, 2, 1) == 0);
  assert(planar[1] == 4 && planar[2] == 6 && sum == 11 && row[1] == 7);

  signature_state* state = NULL;
  assert(signature_create(&state, 2, 1) == 0);
  assert(signature_run(state, 3, re, im, planar, s, 4, 1, &sum, row) == 0);
  assert(planar[3] == 12 && sum == 5);
  signature_destroy(state);
  assert(strlen(signature_error(signature(2, re, im, planar, s, 4, 2, &sum, row, 2, 0))) > 0);
}

int main(void) {
  kernel();
  transform();
  distributed();
  generated();
  return 0;
}
