// REQUIRES: python
// RUN: %opt %s --infer-shapes --canonicalize --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: toy.func @fits
// CHECK-NEXT: toy.transpose %x : tensor<2x3xf64> to tensor<3x2xf64>
// CHECK-NEXT: toy.matmul %x, %t : (tensor<2x3xf64>, tensor<3x2xf64>) -> tensor<2x2xf64>
// CHECK-NEXT: toy.return
toy.func @fits(%x: tensor<2x3xf64>) -> tensor<2x2xf64> {
  %t = toy.transpose %x : tensor<2x3xf64> to tensor<*xf64>
  %m = toy.matmul %x, %t : (tensor<2x3xf64>, tensor<*xf64>) -> tensor<*xf64>
  %r = toy.cast %m : tensor<*xf64> to tensor<2x2xf64>
  toy.return %r : tensor<2x2xf64>
}

// -----

toy.func @does_not_fit(%x: tensor<2x3xf64>) {
  %t = toy.transpose %x : tensor<2x3xf64> to tensor<*xf64>
  // expected-error @+1 {{its arrays differ in shape}}
  %s = toy.add %x, %t : (tensor<2x3xf64>, tensor<*xf64>) -> tensor<*xf64>
  toy.return
}
