// RUN: odsgen opt %s --canonicalize | mlir-opt | FileCheck %s

// CHECK-LABEL: @sizes
// CHECK-SAME: (%[[T:.*]]: tensor<?x6xf32>, %[[N:.*]]: index, %[[M:.*]]: index, %
// CHECK-DAG: %[[SIX:.*]] = arith.constant 6 : index
// CHECK-DAG: %[[ROWS:.*]] = tensor.dim %[[T]], %c0
// CHECK: return %[[SIX]], %[[M]], %[[N]], %[[M]], %[[ROWS]]
func.func @sizes(%t: tensor<?x6xf32>, %n: index, %m: index, %x: f32) -> (index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cast = tensor.cast %t : tensor<?x6xf32> to tensor<?x?xf32>
  %0 = tensor.dim %cast, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%n, %m) : tensor<?x3x?xf32>
  %1 = tensor.dim %empty, %c2 : tensor<?x3x?xf32>
  %row = tensor.extract_slice %t[0, 0] [1, %n] [1, 1] : tensor<?x6xf32> to tensor<?xf32>
  %2 = tensor.dim %row, %c0 : tensor<?xf32>
  %made = tensor.generate %m { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<?xf32>
  %3 = tensor.dim %made, %c0 : tensor<?xf32>
  %changed = tensor.insert %x into %t[%n, %m] : tensor<?x6xf32>
  %4 = tensor.dim %changed, %c0 : tensor<?x6xf32>
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

// CHECK-LABEL: @elements
// CHECK-SAME: (%[[A:.*]]: f32, %[[B:.*]]: f32, %[[T:.*]]: tensor<4xf32>, %[[I:.*]]: index)
// CHECK: %[[OTHER:.*]] = tensor.extract
// CHECK: return %[[B]], %[[A]], %[[B]], %[[OTHER]]
func.func @elements(%a: f32, %b: f32, %t: tensor<4xf32>, %i: index) -> (f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %given = tensor.from_elements %a, %a, %b, %a : tensor<2x2xf32>
  %0 = tensor.extract %given[%c1, %c0] : tensor<2x2xf32>
  %splat = tensor.splat %a : tensor<4xf32>
  %1 = tensor.extract %splat[%i] : tensor<4xf32>
  %changed = tensor.insert %b into %t[%i] : tensor<4xf32>
  %2 = tensor.extract %changed[%i] : tensor<4xf32>
  %3 = tensor.extract %changed[%c0] : tensor<4xf32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: return %arg0
func.func @unchanged(%t: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %t[0] [4] [1] : tensor<4xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %0 into %other[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %3 = tensor.collapse_shape %2 [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %4 = tensor.cast %3 : tensor<4xf32> to tensor<*xf32>
  %5 = tensor.cast %4 : tensor<*xf32> to tensor<4xf32>
  return %5 : tensor<4xf32>
}
