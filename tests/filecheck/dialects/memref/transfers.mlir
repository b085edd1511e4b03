// RUN: odsgen opt %s | FileCheck %s
// RUN: odsgen opt %s | mlir-opt | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s

func.func @transfers(%arg0: memref<8x8xf32>, %arg1: memref<64xf32, 1>, %arg2: memref<i32>, %arg3: index) {
  // CHECK: memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3], %arg3, %arg2[] : memref<8x8xf32>, memref<64xf32, 1>, memref<i32>
  memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3], %arg3, %arg2[] : memref<8x8xf32>, memref<64xf32, 1>, memref<i32>
  // CHECK: memref.dma_start %arg1[%arg3], %arg0[%arg3, %arg3], %arg3, %arg2[], %arg3, %arg3 : memref<64xf32, 1>, memref<8x8xf32>, memref<i32>
  memref.dma_start %arg1[%arg3], %arg0[%arg3, %arg3], %arg3, %arg2[], %arg3, %arg3 : memref<64xf32, 1>, memref<8x8xf32>, memref<i32>
  // CHECK: memref.dma_wait %arg2[], %arg3 : memref<i32>
  memref.dma_wait %arg2[], %arg3 : memref<i32>
  // CHECK: memref.dma_start{{.*}} {note}
  "memref.dma_start"(%arg2, %arg2, %arg3, %arg2) {note} : (memref<i32>, memref<i32>, index, memref<i32>) -> ()
  // CHECK: memref.prefetch{{.*}} {note}
  "memref.prefetch"(%arg2) <{isDataCache = true, isWrite = false, localityHint = 1 : i32}> {note} : (memref<i32>) -> ()
  return
}
