// RUN: odsgen opt %s --convert-to-llvm --reconcile-unrealized-casts | mlir-translate --mlir-to-llvmir | FileCheck %s

// The passes that tensors, linalg and affine need run first.
// CHECK: define float @f
// CHECK: fadd float
func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {
  %sum = linalg.add ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %at = affine.apply affine_map<(i) -> (i mod 4)>(%i)
  %x = tensor.extract %sum[%at] : tensor<4xf32>
  return %x : f32
}
