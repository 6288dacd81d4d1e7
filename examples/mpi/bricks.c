/* The low modes of a field that a simulation holds in boxes of its own choosing. */
#include <weir/fft_mpi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Every rank gets the same status, so all stop together. */
static void check(weir_status* status) {
  if (status != NULL) {
    fprintf(stderr, "%s\n", weir_status_message(status));
    MPI_Finalize();
    exit(1);
  }
}

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* Later ranks hold more columns. */
  const int64_t shape[] = {30, 40};
  const int64_t begin[] = {0, shape[1] * rank * rank / ranks / ranks};
  const int64_t end[] = {shape[0], shape[1] * (rank + 1) * (rank + 1) / ranks / ranks};
  const weir_mpi_options options = {
      .input = {.begin = {begin, 2}, .end = {end, 2}}, .prune = "2/3", .norm = "forward"};
  weir_mpi_plan* plan = NULL;
  check(weir_mpi_plan_create(MPI_COMM_WORLD, WEIR_FLOAT64, 2, shape, &options, &plan));

  const weir_mpi_share* input = weir_mpi_plan_input(plan);
  const weir_mpi_share* output = weir_mpi_plan_output(plan);
  double* field = calloc(input->size + 1, sizeof *field);
  double complex* modes = calloc(output->size + 1, sizeof *modes);
  const double turn = 2 * acos(-1);
  for (int64_t i = 0, at = 0; i < shape[0]; ++i) {
    for (int64_t j = begin[1]; j < end[1]; ++j) {
      field[at++] = 6 * cos(turn * (5 * (double)j / 40 - 2 * (double)i / 30));
    }
  }

  weir_view from = input->view;
  weir_view to = output->view;
  from.data = field;
  to.data = modes;
  check(weir_mpi_plan_forward(plan, &from, 1, &to, 1));

  double kx[30];
  double ky[40];
  check(weir_mpi_plan_wavenumbers(plan, 0, kx));
  check(weir_mpi_plan_wavenumbers(plan, 1, ky));
  for (int64_t at = 0; at < output->size; ++at) {
    if (cabs(modes[at]) > 1e-12) {
      printf("mode (%g, %g): %.6f\n", kx[at / to.shape[1]], ky[at % to.shape[1]], creal(modes[at]));
    }
  }

  free(field);
  free(modes);
  weir_mpi_plan_free(plan);
  MPI_Finalize();
  return 0;
}
