/* Plans a real transform, and runs it. */
#include <weir/fft.h>

#include <stdio.h>

int main(void) {
  double signal[] = {1, 2, 3, 4};
  double spectrum[3][2];
  const int64_t length = 4;
  const int64_t bins = 3;
  const weir_view views[] = {{signal, WEIR_FLOAT64, 1, &length, NULL, WEIR_READ_ONLY},
                             {spectrum, WEIR_COMPLEX128, 1, &bins, NULL, 0}};

  const weir_fft_options options = {.kind = "r2c"};
  weir_fft_plan* plan = NULL;
  weir_status* status = weir_fft_plan_create(WEIR_FLOAT64, 1, &length, &options, &plan);
  if (status == NULL) {
    status = weir_fft_plan_call(plan, views, 2);
  }
  weir_fft_plan_free(plan);
  if (status != NULL) {
    fprintf(stderr, "%s\n", weir_status_message(status));
    weir_status_free(status);
    return 1;
  }

  printf("spectrum:");
  for (int k = 0; k < bins; ++k) {
    printf(" %g%+gj", spectrum[k][0], spectrum[k][1] + 0.0); /* with no negative zero */
  }
  printf("\n");
  return 0;
}
