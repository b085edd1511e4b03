static int destroyed;
struct Guard { ~Guard() { destroyed += 100; } };
template <class T> void fail(T x) { Guard guard; throw x + x; }

extern "C" int f(int n) {
  try { fail(n); } catch (int thrown) { return thrown + destroyed; }
  return 0;
}
