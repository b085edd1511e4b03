// C = A * B for matrices of any size, in subgroup form: 8x16 tiles, with a loop over K.
// Reads beyond an edge give zeros and writes there are dropped, so no tile needs a special case.
func.func @matmul(%a: memref<?x?xf16>, %b: memref<?x?xf16>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant dense<0.0> : vector<8x16xf32>
  %rows = memref.dim %a, %c0 : memref<?x?xf16>
  %depth = memref.dim %a, %c1 : memref<?x?xf16>
  %columns = memref.dim %b, %c1 : memref<?x?xf16>
  %ta = xegpu.create_nd_tdesc %a : memref<?x?xf16> -> !xegpu.tensor_desc<8x16xf16>
  %tb = xegpu.create_nd_tdesc %b : memref<?x?xf16> -> !xegpu.tensor_desc<16x16xf16>
  %tc = xegpu.create_nd_tdesc %c : memref<?x?xf32> -> !xegpu.tensor_desc<8x16xf32>
  scf.for %i = %c0 to %rows step %c8 {
    scf.for %j = %c0 to %columns step %c16 {
      %tile = scf.for %k = %c0 to %depth step %c16 iter_args(%sum = %zero) -> (vector<8x16xf32>) {
        %va = xegpu.load_nd %ta[%i, %k] : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
        %vb = xegpu.load_nd %tb[%k, %j] : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
        %next = xegpu.dpas %va, %vb, %sum : vector<8x16xf16>, vector<16x16xf16>, vector<8x16xf32> -> vector<8x16xf32>
        scf.yield %next : vector<8x16xf32>
      }
      xegpu.store_nd %tile, %tc[%i, %j] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    }
  }
  return
}
