// RUN: odsgen opt %s --lower-affine --canonicalize | FileCheck %s
// RUN: mlir-opt %s --lower-affine --canonicalize | FileCheck %s

// CHECK:      func @f(%[[A:.*]]: memref<8x8xf32>, %[[B:.*]]: memref<64xf32, 1>, %[[TAG:.*]]: memref<2xi32>, %[[I:.*]]: index, %[[N:.*]]: index, %[[K:.*]]: index)
// CHECK:      %[[J:.*]] = arith.addi %[[I]], %[[K]]
// CHECK-NEXT: memref.dma_start %[[A]][%[[K]], %[[I]]], %[[B]][%[[J]]], %[[N]], %[[TAG]][%[[I]]], %[[K]], %[[I]] :
// CHECK-NEXT: memref.dma_wait %[[TAG]][%[[I]]], %[[N]] :
func.func @f(%a: memref<8x8xf32>, %b: memref<64xf32, 1>, %tag: memref<2xi32>, %i: index, %n: index, %k: index) {
  affine.dma_start %a[%k, %i], %b[%i + %k], %tag[%i], %n, %k, %i : memref<8x8xf32>, memref<64xf32, 1>, memref<2xi32>
  affine.dma_wait %tag[%i], %n : memref<2xi32>
  return
}
