// RUN: odsgen opt %s | mlir-opt --mlir-print-op-generic | odsgen opt -
// RUN: odsgen compile %s --target aarch64_sve --emit mlir | mlir-translate --mlir-to-llvmir | llc -mtriple=aarch64 -mattr=+sve
// RUN: odsgen compile %s --target aarch64_sve --emit asm | FileCheck %s

// test_scalable.py runs this. `%in` holds two vectors, and each row of `%out` gets one result.
// CHECK-LABEL: rows:
// CHECK: whilelo
func.func @rows(%in: memref<2x?xi32>, %out: memref<?x?xi32>, %n: index) -> (i32, i32, i32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %c12 = arith.constant 12 : index
  %none = arith.constant dense<-1> : vector<2x[4]xi32>
  %both = vector.load %in[%c0, %c0] : memref<2x?xi32>, vector<2x[4]xi32>
  %a = vector.extract %both[0] : vector<[4]xi32> from vector<2x[4]xi32>
  %b = vector.extract %both[1] : vector<[4]xi32> from vector<2x[4]xi32>

  %zipped = vector.interleave %a, %b : vector<[4]xi32> -> vector<[8]xi32>
  %zipped_rows = vector.shape_cast %zipped : vector<[8]xi32> to vector<2x[4]xi32>
  vector.store %zipped_rows, %out[%c0, %c0] : memref<?x?xi32>, vector<2x[4]xi32>

  %flat = vector.shape_cast %both : vector<2x[4]xi32> to vector<[8]xi32>
  %even, %odd = vector.deinterleave %flat : vector<[8]xi32> -> vector<[4]xi32>
  %evens = vector.broadcast %even : vector<[4]xi32> to vector<2x[4]xi32>
  %unzipped = vector.insert %odd, %evens[1] : vector<[4]xi32> into vector<2x[4]xi32>
  vector.store %unzipped, %out[%c2, %c0] : memref<?x?xi32>, vector<2x[4]xi32>

  %corner = vector.create_mask %c1, %n : vector<2x[4]xi1>
  vector.maskedstore %out[%c4, %c0], %corner, %both
    : memref<?x?xi32>, vector<2x[4]xi1>, vector<2x[4]xi32>

  %top = vector.constant_mask [1, 4] : vector<2x[4]xi1>
  %chosen = arith.select %top, %both, %none : vector<2x[4]xi1>, vector<2x[4]xi32>
  vector.store %chosen, %out[%c6, %c0] : memref<?x?xi32>, vector<2x[4]xi32>

  %first = vector.create_mask %n : vector<[4]xi1>
  %lanes = vector.step : vector<[4]xindex>
  %ends = vector.broadcast %n : index to vector<[4]xindex>
  %back = arith.subi %ends, %lanes : vector<[4]xindex>
  %mirrored = vector.gather %in[%c0, %c0] [%back], %first, %b
    : memref<2x?xi32>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xi32> into vector<[4]xi32>
  vector.store %mirrored, %out[%c8, %c0] : memref<?x?xi32>, vector<[4]xi32>
  vector.scatter %out[%c10, %c0] [%back], %first, %b
    : memref<?x?xi32>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xi32>

  %lane = vector.extract %both[1, %n] : i32 from vector<2x[4]xi32>
  %head = vector.scalable.extract %b[0] : vector<4xi32> from vector<[4]xi32>
  %headed = vector.scalable.insert %head, %a[0] : vector<4xi32> into vector<[4]xi32>
  %patched = vector.insert %lane, %headed[2] : i32 into vector<[4]xi32>
  vector.store %patched, %out[%c11, %c0] : memref<?x?xi32>, vector<[4]xi32>

  %halves = vector.bitcast %a : vector<[4]xi32> to vector<[8]xi16>
  %counts = math.ctpop %halves : vector<[8]xi16>
  %words = vector.bitcast %counts : vector<[8]xi16> to vector<[4]xi32>
  vector.store %words, %out[%c12, %c0] : memref<?x?xi32>, vector<[4]xi32>

  %sum = vector.reduction <add>, %a, %lane : vector<[4]xi32> into i32
  %most = vector.reduction <maxsi>, %b : vector<[4]xi32> into i32
  %reals = arith.sitofp %b : vector<[4]xi32> to vector<[4]xf32>
  %total = vector.reduction <add>, %reals : vector<[4]xf32> into f32
  return %lane, %sum, %most, %total : i32, i32, i32, f32
}
