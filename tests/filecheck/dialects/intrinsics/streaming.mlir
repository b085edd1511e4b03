// RUN: odsgen compile %s --target aarch64 --features +sme --emit mlir | FileCheck %s
// RUN: odsgen compile %s --target aarch64 --features +sme --emit mlir | mlir-translate --mlir-to-llvmir | llc -mtriple=aarch64 -mattr=+sme

// test_streaming.py runs this. No op in it requires a feature.

// CHECK: llvm.func {{.*}}@same({{.*}}{arm_streaming
func.func private @same(%a: vector<2x[4]xf32>) -> vector<2x[4]xf32> attributes {no_inline} {
  return %a : vector<2x[4]xf32>
}

// CHECK: llvm.func {{.*}}@scale(
// CHECK-NOT: streaming
func.func private @scale(%x: f32) -> f32 attributes {no_inline} {
  %y = math.exp %x : f32
  return %y : f32
}

// CHECK: llvm.func {{.*}}@norm({{.*}}{arm_streaming
func.func private @norm(%a: vector<[4]xf32>, %b: vector<[4]xf32>, %x: f32) -> vector<[4]xf32>
    attributes {no_inline} {
  %aa = arith.mulf %a, %a : vector<[4]xf32>
  // The vectors are live across a call that leaves streaming mode.
  %y = func.call @scale(%x) : (f32) -> f32
  %squares = math.fma %b, %b, %aa : vector<[4]xf32>
  %root = math.sqrt %squares : vector<[4]xf32>
  %ys = vector.broadcast %y : f32 to vector<[4]xf32>
  %scaled = arith.mulf %root, %ys : vector<[4]xf32>
  return %scaled : vector<[4]xf32>
}

// CHECK: llvm.func @norms({{.*}}{arm_locally_streaming
func.func @norms(%in: memref<2x?xf32>, %out: memref<?xf32>, %x: f32) -> i32 {
  %c0 = arith.constant 0 : index
  %loaded = vector.load %in[%c0, %c0] : memref<2x?xf32>, vector<2x[4]xf32>
  %both = func.call @same(%loaded) : (vector<2x[4]xf32>) -> vector<2x[4]xf32>
  %a = vector.extract %both[0] : vector<[4]xf32> from vector<2x[4]xf32>
  %b = vector.extract %both[1] : vector<[4]xf32> from vector<2x[4]xf32>
  %norm = func.call @norm(%a, %b, %x) : (vector<[4]xf32>, vector<[4]xf32>, f32) -> vector<[4]xf32>
  vector.store %norm, %out[%c0] : memref<?xf32>, vector<[4]xf32>
  %whole = arith.fptosi %a : vector<[4]xf32> to vector<[4]xi32>
  %sum = vector.reduction <add>, %whole : vector<[4]xi32> into i32
  return %sum : i32
}
