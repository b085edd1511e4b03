// RUN: odsgen opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @sizes
// CHECK-SAME: (%[[N:.*]]: index, %[[K:.*]]: index, %{{.*}}: memref<7xf32>)
// CHECK-DAG: %[[THREE:.*]] = arith.constant 3
// CHECK-DAG: %[[SEVEN:.*]] = arith.constant 7
// CHECK-NOT: memref.
// CHECK: return %[[THREE]], %[[K]], %[[SEVEN]], %[[THREE]] :
func.func @sizes(%n: index, %k: index, %fixed: memref<7xf32>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc(%n, %k) : memref<?x3x?xf32>
  %static = memref.dim %m, %c1 : memref<?x3x?xf32>
  %given = memref.dim %m, %c2 : memref<?x3x?xf32>
  %open = memref.cast %fixed : memref<7xf32> to memref<?xf32>
  %behind = memref.dim %open, %c0 : memref<?xf32>
  %rank = memref.rank %m : memref<?x3x?xf32>
  return %static, %given, %behind, %rank : index, index, index, index
}

// CHECK-LABEL: @same_buffer
// CHECK-SAME: (%[[M:.*]]: memref<4xf32>)
// CHECK-NEXT: return %[[M]]
func.func @same_buffer(%m: memref<4xf32>) -> memref<4xf32> {
  %open = memref.cast %m : memref<4xf32> to memref<?xf32>
  %back = memref.cast %open : memref<?xf32> to memref<4xf32>
  %all = memref.subview %back[0] [4] [1] : memref<4xf32> to memref<4xf32>
  memref.copy %all, %m : memref<4xf32> to memref<4xf32>
  %unused = memref.alloc() : memref<4xf32>
  return %all : memref<4xf32>
}

// A subview of a dynamic size may have its source's type, and still be a part of it.
// CHECK-LABEL: @part
// CHECK-NEXT: memref.subview
func.func @part(%m: memref<?xf32>, %n: index) -> memref<?xf32> {
  %some = memref.subview %m[0] [%n] [1] : memref<?xf32> to memref<?xf32>
  return %some : memref<?xf32>
}

// CHECK-LABEL: @sizes_of_views
// CHECK-SAME: %[[N:[a-z0-9]*]]: index, %[[K:.*]]: index)
// CHECK-NEXT: return %[[N]], %[[K]]
func.func @sizes_of_views(%m: memref<?x?xf32>, %bytes: memref<64xi8>, %n: index, %k: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %row = memref.subview %m[0, 0] [1, %n] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1]>>
  %view = memref.view %bytes[%c0][%k] : memref<64xi8> to memref<?xf32>
  %a = memref.dim %row, %c0 : memref<?xf32, strided<[1]>>
  %b = memref.dim %view, %c0 : memref<?xf32>
  return %a, %b : index, index
}

// CHECK-LABEL: @there_and_back
// CHECK-SAME: (%[[M:.*]]: memref<6xf32>)
// CHECK-NEXT: return %[[M]]
func.func @there_and_back(%m: memref<6xf32>) -> memref<6xf32> {
  %grid = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<6xf32> into memref<2x3xf32>
  %same = memref.transpose %grid (i, j) -> (i, j) : memref<2x3xf32> to memref<2x3xf32>
  %flat = memref.collapse_shape %same [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %far = memref.memory_space_cast %flat : memref<6xf32> to memref<6xf32, 1>
  %near = memref.memory_space_cast %far : memref<6xf32, 1> to memref<6xf32>
  return %near : memref<6xf32>
}
