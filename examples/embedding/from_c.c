/* Compiles a kernel as the program runs, and calls it on every other element of an array. */
#include <weir/weir.h>

#include <stdio.h>

static const char source[] = "def norm(x: float64[N]):\n"
                             "    return math.sqrt(np.sum(x * x))\n";

int main(void) {
  double samples[4] = {3, 100, 4, 100};
  const int64_t shape[1] = {2};
  const int64_t strides[1] = {2};
  const weir_view x = {samples, WEIR_FLOAT64, 1, shape, strides, WEIR_READ_ONLY};

  weir_program* program = NULL;
  weir_kernel* kernel = NULL;
  weir_result* result = NULL;
  weir_status* status = weir_program_parse(source, NULL, &program);
  if (status == NULL) {
    status = weir_program_compile(program, NULL, &kernel);
  }
  if (status == NULL) {
    status = weir_kernel_call(kernel, &x, 1, &result);
  }

  const int failed = status != NULL;
  if (failed) {
    fprintf(stderr, "%s\n", weir_status_message(status));
  } else {
    printf("norm: %g\n", *(const double*)result->view.data);
  }
  weir_status_free(status);
  weir_result_free(result);
  weir_kernel_free(kernel);
  weir_program_free(program);
  return failed;
}
