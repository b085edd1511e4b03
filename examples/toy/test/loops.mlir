// RUN: %opt %s --pass-pipeline='builtin.module(toy-to-loops)' -o %t
// RUN: FileCheck %s --implicit-check-not=toy. < %t
// RUN: odsgen run %t --entry main --arg '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --check-prefix=RESULT

// CHECK-LABEL: func.func private @flip
// CHECK-SAME: (%[[A:.*]]: tensor<2x3xf64>) -> tensor<3x2xf64>
// CHECK: scf.for %[[I:[^ ]*]] =
// CHECK: scf.for %[[J:[^ ]*]] = {{.*}} iter_args(%[[T:[^ ]*]] =
// CHECK-NEXT: %[[X:.*]] = tensor.extract %[[A]][%[[J]], %[[I]]]
// CHECK-NEXT: tensor.insert %[[X]] into %[[T]][%[[I]], %[[J]]]
toy.func private @flip(%a: tensor<2x3xf64>) -> tensor<3x2xf64> {
  %t = toy.transpose %a : tensor<2x3xf64> to tensor<3x2xf64>
  toy.return %t : tensor<3x2xf64>
}

// In NumPy, the result is `(x * c) @ x.T`.
// CHECK-LABEL: func.func @main
// CHECK: call @flip
// RESULT{LITERAL}: "results": [[[-8.0, -14.0], [34.0, 85.0]]]
toy.func @main(%x: tensor<2x3xf64>) -> tensor<2x2xf64> {
  %c = toy.constant dense<[[1.0, 0.0, -1.0], [1.5, 1.0, 1.0]]> : tensor<2x3xf64>
  %t = toy.call @flip(%x) : (tensor<2x3xf64>) -> tensor<3x2xf64>
  %p = toy.mul %x, %c : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>
  %m = toy.matmul %p, %t : (tensor<2x3xf64>, tensor<3x2xf64>) -> tensor<2x2xf64>
  toy.return %m : tensor<2x2xf64>
}
