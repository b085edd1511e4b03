#define APART __attribute__((noinline))

struct Point { int x; double y; struct Point *next; char name[8]; };
static const int table[4] = {1, 2, 3, 4};
const char *names[] = {"a", "bb"};
struct Point origin = {1, 2.0, &origin, "o"};
int counter;

static int square(int x) { return x * x; }
static inline void mix(int *restrict a, int *restrict b) { *a = *b + 1; *b = *a * 2; }
APART void mix_apart(int *a, int *b) { mix(a, b); }
APART unsigned rotate(unsigned x, int n) { return x << (n & 31) | x >> (-n & 31); }
APART struct Point point(int n) { return (struct Point){n, 1.5, 0, "hi"}; }

APART void axpy(float *restrict a, const float *restrict b, int n) {
  for (int i = 0; i < n; i++) a[i] += 2 * b[i];
}

APART int choose(int k) {
  switch (k) { case 0: return 4; case 1: return 9; case 2: return 11; case 5: return 2; }
  return -1;
}

APART int total(int n, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, n);
  int sum = 0;
  while (n--) sum += __builtin_va_arg(rest, int);
  __builtin_va_end(rest);
  return sum;
}

int f(int n) {
  float a[8], b[8];
  for (int i = 0; i < 8; i++) a[i] = i, b[i] = n;
  axpy(a, b, n & 7);
  int r, three = 3, sized[n + 1];
  if (__builtin_expect(__builtin_add_overflow(n, 5, &r), 0)) return 0;
  __builtin_assume(n >= 0);
  mix_apart(&r, &counter);
  __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
  __atomic_compare_exchange_n(&counter, &three, 7, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  int (*volatile pointer)(int) = square;
  sized[n] = 2;
  return a[3] + pointer(n) + table[n & 3] + rotate(n, 3) + choose(n) + point(n).y * 2
    + names[n & 1][0] + origin.next->x + total(2, n, 4) + __builtin_bswap32(n) / 65536
    + r + counter + sized[n];
}
