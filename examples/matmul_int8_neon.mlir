// c = a @ b for int8 matrices of any size, with 32-bit sums. NEON's `smull` stands among
// portable ops, on builtin types.
//
//   odsgen run matmul_int8_neon.mlir --target aarch64 --entry matmul --arg '[[1,2]]' --arg '[[3],[4]]' --arg '[[0]]'
//   odsgen compile matmul_int8_neon.mlir --target aarch64 --emit asm
func.func @matmul(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : vector<8xi32>
  %rows = memref.dim %a, %c0 : memref<?x?xi8>
  %depth = memref.dim %a, %c1 : memref<?x?xi8>
  %columns = memref.dim %b, %c1 : memref<?x?xi8>
  %tail = arith.remui %columns, %c8 : index
  %whole = arith.subi %columns, %tail : index

  scf.for %i = %c0 to %rows step %c1 {
    // Eight columns at a time. A product of two int8 values always fits 16 bits.
    scf.for %j = %c0 to %whole step %c8 {
      %sums = scf.for %k = %c0 to %depth step %c1 iter_args(%acc = %zeros) -> (vector<8xi32>) {
        %x = memref.load %a[%i, %k] : memref<?x?xi8>
        %xs = vector.broadcast %x : i8 to vector<8xi8>
        %ys = vector.load %b[%k, %j] : memref<?x?xi8>, vector<8xi8>
        %products = arm_neon.smull %xs, %ys : vector<8xi8> to vector<8xi16>
        %wide = arith.extsi %products : vector<8xi16> to vector<8xi32>
        %next = arith.addi %acc, %wide : vector<8xi32>
        scf.yield %next : vector<8xi32>
      }
      vector.store %sums, %c[%i, %j] : memref<?x?xi32>, vector<8xi32>
    }

    // NEON has no masked load, so the last columns go one by one.
    scf.for %j = %whole to %columns step %c1 {
      %sum = scf.for %k = %c0 to %depth step %c1 iter_args(%acc = %zero) -> (i32) {
        %x = memref.load %a[%i, %k] : memref<?x?xi8>
        %y = memref.load %b[%k, %j] : memref<?x?xi8>
        %wide_x = arith.extsi %x : i8 to i32
        %wide_y = arith.extsi %y : i8 to i32
        %product = arith.muli %wide_x, %wide_y : i32
        %next = arith.addi %acc, %product : i32
        scf.yield %next : i32
      }
      memref.store %sum, %c[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
