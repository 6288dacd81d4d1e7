/* What libweir_fftw3 promises beyond FFTW. The argument names the promise to check. */
#include "program.h"

#include <dirent.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

plan X(copy_plan)(plan p); /* newer than some headers */

enum { FAST = FFTW_ESTIMATE, LARGE = 1 << 17 };
static pair a[LARGE], b[LARGE];

static void set_impulse(pair* signal, int n) {
  memset(signal, 0, (size_t)n * sizeof(pair));
  signal[1][0] = 1;
}

static int is_wave(pair* spectrum, int n) {
  int is_right = 1;
  for (int k = 0; k < n; ++k) {
    const double angle = -2 * M_PI * k / n;
    is_right &= hypot(spectrum[k][0] - cos(angle), spectrum[k][1] - sin(angle)) < 1e-5;
  }
  return is_right;
}

static int works(plan p, pair* in, pair* out, int n) {
  set_impulse(in, n);
  X(execute_dft)(p, in, out);
  return is_wave(out, n);
}

static void bad_input(void) {
  const int n[] = {4, 4}, huge[] = {1 << 30, 1 << 30, 1 << 30};
  const X(iodim) line = {4, 1, 1};
  const X(iodim64) far = {4, PTRDIFF_MAX, 1}, farthest = {4, 1, PTRDIFF_MIN};
  real* r = b[0];
  CHECK(!X(plan_dft_1d)(4, a, b, 0, FAST));
  CHECK(!X(plan_r2r_1d)(4, a[0], r, (kind)11, FAST));
  CHECK(!X(plan_r2r)(1, n, a[0], r, NULL, FAST));
  CHECK(!X(plan_dft)(1, NULL, a, b, -1, FAST));
  CHECK(!X(plan_guru_dft)(1, NULL, 0, NULL, a, b, -1, FAST));
  CHECK(!X(plan_dft)(3, huge, a, b, -1, FAST));
  CHECK(!X(plan_guru64_dft)(1, &far, 0, NULL, a, b, -1, FAST));
  CHECK(!X(plan_guru64_r2r)(1, &farthest, 0, NULL, a[0], r, &(kind){FFTW_DHT}, FAST));
  CHECK(!X(plan_many_dft)(1, n, 2, a, NULL, 1, 4, b, NULL, 1, 3, -1, FAST));
  CHECK(!X(plan_many_dft)(1, n, 1, a, NULL, 1, 4, b, NULL, 0, 4, -1, FFTW_MEASURE));
  CHECK(!X(plan_guru_split_dft)(1, &line, 0, NULL, a[0], a[2], r, r + 3, FAST));
  CHECK(!X(plan_guru_split_dft)(1, &line, 0, NULL, a[0], a[2], r, r + 1, FAST));
  CHECK(!X(alloc_complex)(SIZE_MAX / sizeof(pair) + 2));
  CHECK(!X(import_wisdom_from_string)(NULL));
  CHECK(!X(import_wisdom_from_string)("(fftw-3.3.10 fftw_wisdom #x0 #x0 #x0 #x0\n)\n"));
}

static void untouched_arrays(void) {
  pair* forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(works(X(plan_dft_1d)(8, forbidden, forbidden + 8, -1, FFTW_MEASURE), a, b, 8));

  fill(a[0], 200);
  memcpy(b + 1000, a, 100 * sizeof(pair));
  X(execute)(X(plan_dft_c2r_3d)(4, 5, 8, a, b[0], FAST | FFTW_PRESERVE_INPUT));
  CHECK(memcmp(b + 1000, a, 100 * sizeof(pair)) == 0);
}

static void any_arrangement(void) {
  pair dummies[2];
  const plan plans[] = {X(plan_dft_1d)(360, NULL, NULL, -1, FAST),
                        X(plan_dft_1d)(360, a, b, -1, FAST),
                        X(plan_dft_1d)(360, dummies, dummies + 1, -1, FAST)};
  for (int i = 0; i < 3; ++i) {
    CHECK(works(plans[i], a, b, 360));
    CHECK(works(plans[i], a, a, 360));
    CHECK(works(plans[i], a + 5, a, 360));
  }
  const int n = 64;
  const plan shifted = X(plan_many_dft)(1, &n, 50, a, NULL, 1, n, a + n, NULL, 1, n, -1, FAST);
  for (int row = 0; row < 50; ++row) {
    set_impulse(a + row * n, n);
  }
  X(execute)(shifted);
  CHECK(is_wave(a + 50 * n, n));

  const X(iodim) line = {16, 2, 2};
  const plan split = X(plan_guru_split_dft)(1, &line, 0, NULL, a[0], a[99], b[0], b[99], FAST);
  set_impulse(a, 16);
  X(execute_split_dft)(split, a[0], a[0] + 1, b[0], b[0] + 1);
  CHECK(is_wave(b, 16));

  // The real part is in place, and the imaginary one is not.
  set_impulse(a, 16);
  set_impulse(b, 16);
  X(execute_split_dft)(split, b[0], a[0] + 1, b[0], b[99]);
  for (int k = 0; k < 16; ++k) {
    b[k][1] = b[99 + k][0];
  }
  CHECK(is_wave(b, 16));
}

static void copies_outlive(void) {
  const plan original = X(plan_dft_1d)(12, a, b, -1, FAST);
  const plan copy = X(copy_plan)(original);
  X(destroy_plan)(original);
  X(cleanup)();
  CHECK(works(copy, a, b, 12));
}

static int thread_count(void) {
  DIR* tasks = opendir("/proc/self/task");
  int count = -2;
  while (readdir(tasks)) {
    ++count;
  }
  closedir(tasks);
  return count;
}

static void fork_after_threads(void) {
  CHECK(works(X(plan_dft_1d)(LARGE, a, b, -1, FAST), a, b, LARGE));
  CHECK(thread_count() == 1);
  X(plan_with_nthreads)(2);
  const plan p = X(plan_dft_1d)(LARGE, a, b, -1, FAST);
  CHECK(works(p, a, b, LARGE));
  CHECK(thread_count() == 2);
  for (int worker = 0; worker < 2; ++worker) {
    if (fork() == 0) {
      alarm(60);
      _exit(!works(worker ? p : X(plan_dft_1d)(LARGE, a, b, -1, FAST), a, b, LARGE));
    }
    int status = 1;
    CHECK(wait(&status) > 0 && status == 0);
  }
}

static void fork_before_threads(void) {
  X(destroy_plan)(X(plan_dft_1d)(16, a, b, -1, FFTW_MEASURE));
  if (fork() == 0) {
    _exit(omp_get_max_threads() != 3);
  }
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
}

static void fork_after_own_threads(void) {
  int team = 0;
#pragma omp parallel reduction(+ : team)
  ++team;
  CHECK(team == 3);
  X(plan_with_nthreads)(2);
  const plan p = X(plan_dft_1d)(LARGE, a, b, -1, FAST);
  if (fork() == 0) {
    alarm(60);
    _exit(!works(p, a, b, LARGE));
  }
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
}

static void* plan_often(void* shared) {
  pair in[64], out[64];
  for (int n = 2; n <= 64; ++n) {
    const plan p = X(plan_dft_1d)(n, in, out, -1, FAST);
    CHECK(works(p, in, out, n));
    X(destroy_plan)(p);
    CHECK(works(shared, in, n % 2 ? in : out, 60));
    char* text = X(export_wisdom_to_string)();
    X(forget_wisdom)();
    CHECK(n % 16 != 0 || X(import_wisdom_from_string)(text));
    free(text);
  }
  return NULL;
}

static void eight_planners(void) {
  pthread_t threads[8];
  const plan shared = X(plan_dft_1d)(60, a, b, -1, FAST);
  for (int i = 0; i < 8; ++i) {
    CHECK(pthread_create(&threads[i], NULL, plan_often, shared) == 0);
  }
  for (int i = 0; i < 8; ++i) {
    pthread_join(threads[i], NULL);
  }
}

/* Prints the wisdom, which tells how the plan was chosen. */
static void measure(void) {
  CHECK(works(X(plan_dft_1d)(24, a, b, -1, FFTW_PATIENT), a, b, 24));
  X(export_wisdom_to_file)(stdout);
}

static void measure_in_no_time(void) {
  X(set_timelimit)(0);
  measure();
}

static void execute_null(void) {
  X(execute)(NULL);
}

#define OFFER(promise)                                                                             \
  if (strcmp(argv[1], #promise) == 0)                                                              \
  return promise(), 0

int main(int argc, char** argv) {
  CHECK(argc == 2);
  OFFER(bad_input);
  OFFER(untouched_arrays);
  OFFER(any_arrangement);
  OFFER(copies_outlive);
  OFFER(fork_after_threads);
  OFFER(fork_before_threads);
  OFFER(fork_after_own_threads);
  OFFER(eight_planners);
  OFFER(measure);
  OFFER(measure_in_no_time);
  OFFER(execute_null);
  return 2;
}
