#include <assert.h>
#include <stdlib.h>

#include "offered.h"
#include "offered.h"

void _mlir_ciface_extremes(odsgen_extremes_results *result, odsgen_memref_1d_i16 *m) {
  result->r0 = m->aligned[m->offset];
  result->r1 = m->aligned[m->offset + (m->sizes[0] - 1) * m->strides[0]];
}

int main(void) {
  int16_t sorted[3] = {-5, 0, 30};
  odsgen_memref_1d_i16 row = {sorted, sorted, 0, {3}, {1}};
  assert(_mlir_ciface_spread(&row) == 35);
#ifdef BARE
  assert(spread(sorted) == 35);
#else
  assert(spread(sorted, sorted, 0, 3, 1) == 35);
#endif

  odsgen_filled_results made;
  _mlir_ciface_filled(&made, 200, 2.5);
  assert(made.r0 == 200 && made.r2 == 1);
  assert(made.r1.sizes[0] == 2 && made.r1.sizes[1] == 1 && made.r1.aligned[1] == 2.5);
  free(made.r1.allocated);

#ifndef STOCK
  assert(!is_odd(6) && is_odd(7) == true);
  const float from[2] = {1, 2};
  float to[2];
  assert(second(from, to) == to && to[1] == 2);
#endif

  odsgen_vector_4xi32 lanes = {1, 2, 3, 4};
  assert(twice(lanes, 0, 0)[3] == 8);
  assert(raw(&row) == &row);
  assert(weights[1][0] == 3);
}
