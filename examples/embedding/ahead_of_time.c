/* Calls the kernel that weir_add_kernel compiled from smooth.py. */
#include "smooth.h"

#include <stdio.h>

int main(void) {
  const double rough[6] = {0, 0, 4, 8, 0, 0};
  double smoothed[4];
  const int fault = smooth(rough, smoothed, 4);
  if (fault == 0) {
    printf("smoothed: %g %g %g %g\n", smoothed[0], smoothed[1], smoothed[2], smoothed[3]);
  }
  return fault;
}
