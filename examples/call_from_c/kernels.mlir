// Two ways to be called from C. `make` builds main.c against this file.

// A static shape can be a plain pointer.
func.func @scale(%factor: f32, %values: memref<2x3xf32>) attributes {llvm.bareptr} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %old = memref.load %values[%i, %j] : memref<2x3xf32>
      %new = arith.mulf %old, %factor : f32
      memref.store %new, %values[%i, %j] : memref<2x3xf32>
    }
  }
  return
}

// Any other goes by a descriptor. The caller frees the result.
func.func @row_sums(%matrix: memref<?x?xf32>) -> memref<?xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %matrix, %c0 : memref<?x?xf32>
  %columns = memref.dim %matrix, %c1 : memref<?x?xf32>
  %sums = memref.alloc(%rows) : memref<?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    %sum = scf.for %j = %c0 to %columns step %c1 iter_args(%before = %zero) -> (f32) {
      %value = memref.load %matrix[%i, %j] : memref<?x?xf32>
      %after = arith.addf %before, %value : f32
      scf.yield %after : f32
    }
    memref.store %sum, %sums[%i] : memref<?xf32>
  }
  return %sums : memref<?xf32>
}
