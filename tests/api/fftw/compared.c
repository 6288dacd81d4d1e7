/* Prints lines of `label: numbers`, which must be the same with FFTW and with Weir. */
#include "program.h"

enum { ROOM = 4096, FAST = FFTW_ESTIMATE };
static real *a, *b, *c, *d;
#define A ((pair*)a)
#define B ((pair*)b)

static void show(const char* label, const real* array, int count) {
  printf("%s:", label);
  for (int i = 0; i < count; ++i) {
    printf(" %.17g", (double)array[i]);
  }
  printf("\n");
}

static void refill(void) {
  fill(a, 4 * ROOM);
}

/* Shows the gaps too, and what lies just past the end. */
static void run(const char* label, plan p, const real* output, int count) {
  refill();
  X(execute)(p);
  X(destroy_plan)(p);
  show(label, output, count + 4);
}

#define RUN(name, arguments, output, count) run(#name #arguments, X(name) arguments, output, count)
#define FACT(value) printf("%s: %d\n", #value, (int)(value))

static const int n4[] = {2, 3, 1, 5};
static const kind kinds[] = {FFTW_REDFT10, FFTW_R2HC, FFTW_RODFT00, FFTW_DHT};

static void basic(void) {
  for (int sign = -1; sign <= 1; sign += 2) {
    RUN(plan_dft_1d, (60, A, B, sign, FAST), b, 120);
    RUN(plan_dft_1d, (97, A, A, sign, FAST), a, 194);
    RUN(plan_dft_2d, (6, 7, A, B, sign, FAST), b, 84);
    RUN(plan_dft_3d, (3, 4, 5, A, A, sign, FAST), a, 120);
    RUN(plan_dft, (4, n4, A, B, sign, FAST), b, 60);
  }
  for (int n = 1; n <= 8; ++n) {
    RUN(plan_dft_r2c_1d, (n, a, B, FAST), b, 10);
    RUN(plan_dft_r2c_1d, (n, a, A, FAST), a, 10);
    RUN(plan_dft_r2c_2d, (3, n, a, B, FAST), b, 30);
    RUN(plan_dft_r2c_3d, (2, 3, n, a, A, FAST), a, 60);
    RUN(plan_dft_c2r_1d, (n, A, b, FAST), b, 8);
    RUN(plan_dft_c2r_2d, (3, n, A, b, FAST), b, 24);
    RUN(plan_dft_c2r_3d, (2, 3, n, A, b, FAST), b, 48);
  }
  RUN(plan_dft_r2c, (4, n4, a, B, FAST), b, 36);
  RUN(plan_dft_c2r, (4, n4, A, b, FAST), b, 30);
  for (kind k = FFTW_R2HC; k <= FFTW_RODFT11; ++k) {
    for (int n = k == FFTW_REDFT00 ? 2 : 1; n <= 9; ++n) {
      RUN(plan_r2r_1d, (n, a, b, k, FAST), b, n);
    }
    RUN(plan_r2r_2d, (5, 8, a, a, k, FFTW_RODFT11 - k, FAST), a, 40);
    RUN(plan_r2r_3d, (2, 3, 4, a, b, FFTW_HC2R, k, FFTW_REDFT01, FAST), b, 24);
  }
  RUN(plan_r2r, (4, n4, a, b, kinds, FAST), b, 30);
}

/* What the padding of a row holds afterwards is unspecified. */
static void padded_rows(void) {
  for (int n = 5; n <= 6; ++n) {
    const plan p = X(plan_dft_c2r_2d)(3, n, A, a, FAST);
    refill();
    X(execute)(p);
    X(destroy_plan)(p);
    for (int row = 0; row < 3; ++row) {
      show("c2r in place", a + row * 2 * (n / 2 + 1), n);
    }
  }
}

struct side {
  int embed[3], stride, distance, reach;
};

/* Transforms one after another or interleaved, with or without gaps. */
static struct side random_side(int rank, const int* n, int howmany) {
  struct side side = {{0}, 1 + pick(2), 0, 0};
  int size = 1;
  for (int axis = 0; axis < rank; ++axis) {
    size *= side.embed[axis] = n[axis] + pick(2);
  }
  if (pick(2)) {
    side.distance = size * side.stride + pick(3);
  } else {
    side.distance = side.stride;
    side.stride *= howmany;
  }
  side.reach = size * side.stride + (howmany - 1) * side.distance;
  return side;
}

static void advanced(void) {
  for (int trial = 0; trial < 40; ++trial) {
    const int rank = pick(4), count = 1 + pick(3);
    const int n[] = {1 + pick(5), 1 + pick(5), 1 + pick(4)};
    const struct side i = random_side(rank, n, count), o = random_side(rank, n, count);
    const int *ie = pick(3) ? i.embed : NULL, *oe = pick(3) ? o.embed : NULL;
    const int is = i.stride, id = i.distance, os = o.stride, od = o.distance;
    RUN(plan_many_dft, (rank, n, count, A, ie, is, id, B, oe, os, od, 1, FAST), b, 2 * o.reach);
    RUN(plan_many_dft, (rank, n, count, A, ie, is, id, A, ie, is, id, -1, FAST), a, 2 * i.reach);
    RUN(plan_many_dft_r2c, (rank, n, count, a, ie, is, id, B, oe, os, od, FAST), b, 2 * o.reach);
    RUN(plan_many_dft_c2r, (rank, n, count, A, ie, is, id, b, oe, os, od, FAST), b, o.reach);
    RUN(plan_many_r2r, (rank, n, count, a, ie, is, id, b, oe, os, od, kinds, FAST), b, o.reach);
  }
  const int n[] = {4, 6};
  RUN(plan_many_dft_r2c, (2, n, 3, a, NULL, 1, 32, A, NULL, 1, 16, FAST), a, 96);
  RUN(plan_many_dft, (1, n, 6, A, NULL, 1, 4, A, NULL, 6, 1, -1, FAST), a, 48);
  RUN(plan_many_dft, (2, n, 0, A, NULL, 1, 24, B, NULL, 1, 24, -1, FAST), b, 48);
  RUN(plan_many_dft, (1, n, 3, A + 20, NULL, -1, -4, B, NULL, 1, 4, -1, FAST), b, 24);
  RUN(plan_many_dft, (1, n, 3, A, NULL, 1, 0, B, NULL, 1, 4, -1, FAST), b, 24);
}

#define GURU(guru, iodim)                                                                          \
  static void guru(void) {                                                                         \
    const X(iodim) dims[] = {{3, 1, 6}, {5, 3, 1}}, batch[] = {{2, 15, 36}, {2, 30, 18}};          \
    RUN(plan_##guru##_dft, (2, dims, 2, batch, A, B, 1, FAST), b, 144);                            \
    RUN(plan_##guru##_dft_r2c, (2, dims, 2, batch, a, B, FAST), b, 144);                           \
    RUN(plan_##guru##_dft_c2r, (2, dims, 2, batch, A, b, FAST), b, 72);                            \
    RUN(plan_##guru##_r2r, (2, dims, 2, batch, a, b, kinds, FAST), b, 72);                         \
    RUN(plan_##guru##_split_dft, (2, dims, 2, batch, a, c, b, b + 80, FAST), b, 160);              \
    RUN(plan_##guru##_split_dft_r2c, (2, dims, 2, batch, a, b + 80, b, FAST), b, 160);             \
    RUN(plan_##guru##_split_dft_c2r, (2, dims, 2, batch, c, a, b, FAST), b, 72);                   \
  }
GURU(guru, iodim)
GURU(guru64, iodim64)

static void split_but_interleaved(void) {
  const X(iodim) line = {12, 2, 2}, rows = {3, 24, 24}, from_real = {12, 1, 2},
                 to_real = {12, 2, 1};
  for (int i = 0; i < 2; ++i) {
    for (int o = 0; o < 2; ++o) {
      RUN(plan_guru_split_dft, (1, &line, 1, &rows, a + i, a + !i, b + o, b + !o, FAST), b, 72);
    }
    RUN(plan_guru_split_dft, (1, &line, 1, &rows, a + i, a + !i, a + i, a + !i, FAST), a, 72);
    RUN(plan_guru_split_dft, (1, &line, 1, &rows, a + i, a + !i, b, b + 80, FAST), b, 160);
    RUN(plan_guru_split_dft_r2c, (1, &from_real, 1, &rows, a, b + i, b + !i, FAST), b, 72);
    RUN(plan_guru_split_dft_c2r, (1, &to_real, 1, &rows, a + i, a + !i, b, FAST), b, 72);
  }
  RUN(plan_guru_split_dft, (1, &line, 1, &rows, a, a + 80, a, a + 80, FAST), a, 160);
}

static void copies(void) {
  const X(iodim) transposed[] = {{5, 7, 1}, {7, 1, 5}}, none = {0, 1, 1};
  RUN(plan_dft, (0, NULL, A, B, -1, FAST), b, 2);
  RUN(plan_dft_r2c, (0, NULL, a, B, FAST), b, 2);
  RUN(plan_dft_c2r, (0, NULL, A, b, FAST), b, 2);
  RUN(plan_r2r, (0, NULL, a, b, NULL, FAST), b, 2);
  RUN(plan_guru_r2r, (0, NULL, 2, transposed, a, b, NULL, FAST), b, 35);
  RUN(plan_guru_r2r, (0, NULL, 2, transposed, a, a, NULL, FAST), a, 35);
  RUN(plan_guru_dft, (0, NULL, 2, transposed, A, A, -1, FAST), a, 70);
  RUN(plan_guru_dft, (1, transposed, 1, &none, A, B, -1, FAST), b, 70);
}

#define ON_NEW_ARRAYS(planned, execute, ...)                                                       \
  do {                                                                                             \
    const plan p = planned;                                                                        \
    refill();                                                                                      \
    X(execute)(p, __VA_ARGS__);                                                                    \
    X(destroy_plan)(p);                                                                            \
    show(#execute, d, 64);                                                                         \
    show("its own output", b, 64);                                                                 \
  } while (0)

static void new_arrays(void) {
  const X(iodim) line = {14, 1, 1};
  const unsigned flags = FAST | FFTW_UNALIGNED;
  ON_NEW_ARRAYS(X(plan_dft_1d)(16, A, B, -1, flags), execute_dft, (pair*)(c + 1), (pair*)(d + 3));
  ON_NEW_ARRAYS(X(plan_dft_1d)(16, B, B, 1, flags), execute_dft, (pair*)d, (pair*)d);
  ON_NEW_ARRAYS(X(plan_dft_r2c_2d)(3, 6, a, B, flags), execute_dft_r2c, c, (pair*)d);
  ON_NEW_ARRAYS(X(plan_dft_c2r_1d)(9, A, b, flags), execute_dft_c2r, (pair*)c, d);
  ON_NEW_ARRAYS(X(plan_r2r_1d)(10, a, b, FFTW_RODFT10, flags), execute_r2r, c, d + 1);
  ON_NEW_ARRAYS(X(plan_guru_split_dft)(1, &line, 0, NULL, a, a + 20, b, b + 30, flags),
                execute_split_dft, c, c + 20, d, d + 30);
  ON_NEW_ARRAYS(X(plan_guru_split_dft_r2c)(1, &line, 0, NULL, a, b, b + 30, flags),
                execute_split_dft_r2c, c, d, d + 30);
  ON_NEW_ARRAYS(X(plan_guru_split_dft_c2r)(1, &line, 0, NULL, a, a + 20, b, flags),
                execute_split_dft_c2r, c, c + 20, d);
}

static void null_plans(void) {
  const X(iodim) empty = {0, 1, 1}, negative = {-1, 1, 1}, line = {4, 1, 1};
  FACT(!X(plan_dft_1d)(0, A, B, -1, FAST));
  FACT(!X(plan_dft_2d)(4, -4, A, B, -1, FAST));
  FACT(!X(plan_dft_r2c_1d)(0, a, B, FAST));
  FACT(!X(plan_dft)(-1, n4, A, B, -1, FAST));
  FACT(!X(plan_r2r_1d)(1, a, b, FFTW_REDFT00, FAST));
  FACT(!X(plan_many_dft)(1, n4, -1, A, NULL, 1, 2, B, NULL, 1, 2, -1, FAST));
  FACT(!X(plan_guru_dft)(1, &empty, 0, NULL, A, B, -1, FAST));
  FACT(!X(plan_guru_dft)(1, &line, 1, &negative, A, B, -1, FAST));
  FACT(!X(plan_guru_dft)(1, &line, -1, NULL, A, B, -1, FAST));
  X(destroy_plan)(NULL);
}

static int is_known(unsigned flags) {
  const plan p = X(plan_dft_1d)(8, A, B, -1, flags | FFTW_WISDOM_ONLY);
  X(destroy_plan)(p);
  return p != NULL;
}

static void put(char character, void* file) {
  fputc(character, file);
}

static int get(void* file) {
  return fgetc(file);
}

/* Whether the wisdom was forgotten, then imported, and is then known. */
#define RESTORED(import, ...)                                                                      \
  (X(forget_wisdom)(), !is_known(FFTW_MEASURE) && X(import)(__VA_ARGS__) && is_known(FFTW_MEASURE))

static void wisdom(void) {
  X(forget_wisdom)();
  FACT(is_known(FFTW_ESTIMATE));
  RUN(plan_dft_1d, (8, A, B, -1, FFTW_ESTIMATE), b, 16);
  FACT(is_known(FFTW_ESTIMATE));
  FACT(is_known(FFTW_MEASURE));
  RUN(plan_dft_1d, (8, A, B, -1, FFTW_MEASURE), b, 16);
  OTHER(forget_wisdom)();
  FACT(is_known(FFTW_MEASURE));

  char* text = X(export_wisdom_to_string)();
  FACT(RESTORED(import_wisdom_from_string, text));
  RUN(plan_dft_1d, (8, A, B, -1, FFTW_WISDOM_ONLY), b, 16);
  FACT(OTHER(import_wisdom_from_string)(text));
  FACT(X(export_wisdom_to_filename)("wisdom"));
  FACT(RESTORED(import_wisdom_from_filename, "wisdom"));
  FACT(X(export_wisdom_to_filename)("no such folder/wisdom"));
  FACT(X(import_wisdom_from_filename)("no such file"));

  FILE* file = fopen("several", "w+");
  X(export_wisdom_to_file)(file);
  X(export_wisdom)(put, file);
  rewind(file);
  FACT(RESTORED(import_wisdom, get, file));
  FACT(RESTORED(import_wisdom_from_file, file));
  fclose(file);

  text[strlen(text) - 8] = '\0';
  FACT(RESTORED(import_wisdom_from_string, text));
  FACT(is_known(FFTW_MEASURE));
  free(text);
  FACT(X(import_wisdom_from_string)(""));
  FACT(X(import_wisdom_from_filename)("wisdom") && (X(cleanup)(), !is_known(FFTW_MEASURE)));
}

static void threads(void) {
  FACT(X(init_threads)());
  FACT(X(planner_nthreads)());
  X(make_planner_thread_safe)();
  X(plan_with_nthreads)(3);
  FACT(X(planner_nthreads)());
  FACT(OTHER(planner_nthreads)());
  RUN(plan_dft_2d, (32, 60, A, B, -1, FAST), b, 3840);
  X(plan_with_nthreads)(0);
  FACT(X(planner_nthreads)());
  X(plan_with_nthreads)(2);
  X(cleanup_threads)();
  FACT(X(planner_nthreads)());
}

static void the_rest(void) {
  FACT(strncmp(X(version), "fftw-3.3.", 9));
  FACT(strlen(X(cc)) > strlen(X(codelet_optim)));
  FACT(X(alignment_of)(a));
  FACT(X(alignment_of)(a + 1));
  X(set_timelimit)(FFTW_NO_TIMELIMIT);
  pair* spectrum = X(alloc_complex)(64);
  const plan p = X(plan_dft_1d)(64, spectrum, spectrum, -1, FAST);
  double adds = -1, multiplies = -1, fused = -1;
  X(flops)(p, &adds, &multiplies, &fused);
  FACT(adds > 64 && multiplies >= 0 && fused >= 0 && X(estimate_cost)(p) > 0 && X(cost)(p) >= 0);
  char* text = X(sprint_plan)(p);
  FACT(strlen(text) > 0);
  FILE* file = tmpfile();
  X(fprint_plan)(p, file);
  FACT(ftell(file) == (long)strlen(text));
  fclose(file);
  free(text);
  X(destroy_plan)(p);
  X(free)(spectrum);
  X(free)(X(malloc)(1));
}

int main(void) {
  a = X(alloc_real)(4 * ROOM);
  b = a + ROOM;
  c = b + ROOM;
  d = c + ROOM;
  basic();
  padded_rows();
  advanced();
  guru();
  guru64();
  split_but_interleaved();
  copies();
  new_arrays();
  null_plans();
  wisdom();
  threads();
  the_rest();
  X(free)(a);
  return 0;
}
