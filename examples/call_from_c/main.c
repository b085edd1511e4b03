#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

int main(void) {
  float values[6] = {1, 2, 3, 4, 5, 6};
  scale(0.5f, values);

  odsgen_memref_2d_f32 matrix = {
      .allocated = values, .aligned = values, .offset = 0, .sizes = {2, 3}, .strides = {3, 1}};
  odsgen_memref_1d_f32 sums;
  _mlir_ciface_row_sums(&sums, &matrix);
  for (intptr_t i = 0; i < sums.sizes[0]; i++) printf("%g\n", sums.aligned[i]);
  free(sums.allocated);
}
