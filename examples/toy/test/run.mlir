// REQUIRES: python
// RUN: odsgen run %s --defs %S/.. --entry main --arg '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s

toy.func private @gram(%a: tensor<*xf64>) -> tensor<*xf64> {
  %t = toy.transpose %a : tensor<*xf64> to tensor<*xf64>
  %g = toy.matmul %t, %a : (tensor<*xf64>, tensor<*xf64>) -> tensor<*xf64>
  toy.return %g : tensor<*xf64>
}

toy.func private @twice_gram(%a: tensor<*xf64>) -> tensor<*xf64> {
  %g = toy.call @gram(%a) : (tensor<*xf64>) -> tensor<*xf64>
  %s = toy.add %g, %g : (tensor<*xf64>, tensor<*xf64>) -> tensor<*xf64>
  toy.return %s : tensor<*xf64>
}

// One function serves two shapes. In NumPy, each result is `2 * a.T @ a`.
// CHECK{LITERAL}: "results": [[[34.0, 44.0, 54.0], [44.0, 58.0, 72.0], [54.0, 72.0, 90.0]],
// CHECK-SAME{LITERAL}: [[20.0, 28.0], [28.0, 40.0]]]
toy.func @main(%x: tensor<2x3xf64>) -> (tensor<3x3xf64>, tensor<2x2xf64>) {
  %c = toy.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %a = toy.call @twice_gram(%x) : (tensor<2x3xf64>) -> tensor<3x3xf64>
  %b = toy.call @twice_gram(%c) : (tensor<2x2xf64>) -> tensor<2x2xf64>
  toy.return %a, %b : tensor<3x3xf64>, tensor<2x2xf64>
}
