// y = a * x + y, in one loop for every vector length, on SVE and on RISC-V alike.
//
//   odsgen run axpy_scalable.mlir --target aarch64_sve --vscale 4 --entry axpy --arg 2 --arg '[1,2,3]' --arg '[10,10,10]'
//   odsgen compile axpy_scalable.mlir --target riscv64_v --emit asm
func.func @axpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant dense<0.0> : vector<[4]xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  %vscale = vector.vscale
  %lanes = arith.muli %vscale, %c4 : index
  %va = vector.broadcast %a : f32 to vector<[4]xf32>
  scf.for %i = %c0 to %n step %lanes {
    // The mask is full until the last turn, so no loop is needed for the tail.
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %vx = vector.maskedload %x[%i], %mask, %zero
      : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %vy = vector.maskedload %y[%i], %mask, %zero
      : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %sum = vector.fma %va, %vx, %vy : vector<[4]xf32>
    vector.maskedstore %y[%i], %mask, %sum : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32>
  }
  return
}
