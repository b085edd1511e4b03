// RUN: odsgen opt %s --scf-forall-to-for | mlir-opt | FileCheck %s

// CHECK-LABEL: func @tiles
// CHECK:       scf.for %[[I:.*]] = {{.*}} iter_args(%[[A:.*]] = %arg0, %[[B:.*]] = %arg0)
// CHECK:         scf.for %[[J:.*]] = {{.*}} iter_args(%[[A2:.*]] = %[[A]], %[[B2:.*]] = %[[B]])
// CHECK-NEXT:      %[[TILE:.*]] = tensor.extract_slice %[[A2]][%[[I]], %[[J]]]
// CHECK-NEXT:      %[[ONCE:.*]] = tensor.insert_slice %[[TILE]] into %[[B2]][%[[I]], %[[J]]]
// CHECK-NEXT:      %[[TWICE:.*]] = tensor.insert_slice %[[TILE]] into %[[ONCE]][%[[J]], 7]
// CHECK-NEXT:      scf.yield %[[A2]], %[[TWICE]]
func.func @tiles(%t: tensor<8x8xf32>, %n: index) -> tensor<8x8xf32> {
  %r:2 = scf.forall (%i, %j) in (%n, 4) shared_outs(%a = %t, %b = %t) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
    %tile = tensor.extract_slice %a[%i, %j] [1, 1] [1, 1] : tensor<8x8xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %b[%i, %j] [1, 1] [1, 1] : tensor<1xf32> into tensor<8x8xf32>
      tensor.parallel_insert_slice %tile into %b[%j, 7] [1, 1] [1, 1] : tensor<1xf32> into tensor<8x8xf32>
    }
  }
  return %r#1 : tensor<8x8xf32>
}
