// RUN: %opt %s --inline | FileCheck %s --implicit-check-not=toy.call --implicit-check-not=@flip

toy.func private @flip(%a: tensor<*xf64>) -> tensor<*xf64> {
  %t = toy.transpose %a : tensor<*xf64> to tensor<*xf64>
  toy.return %t : tensor<*xf64>
}

// The inliner casts the argument to the callee's type.
// CHECK-LABEL: toy.func @once
// CHECK-NEXT: %[[ANY:.*]] = toy.cast %{{.*}} : tensor<2x3xf64> to tensor<*xf64>
// CHECK-NEXT: %[[T:.*]] = toy.transpose %[[ANY]]
// CHECK-NEXT: toy.return %[[T]]
toy.func @once(%x: tensor<2x3xf64>) -> tensor<*xf64> {
  %t = toy.call @flip(%x) : (tensor<2x3xf64>) -> tensor<*xf64>
  toy.return %t : tensor<*xf64>
}

// Once inlined, the two transposes cancel.
// CHECK-LABEL: toy.func @twice
// CHECK-SAME: (%[[X:.*]]: tensor<*xf64>)
// CHECK-NEXT: toy.return %[[X]]
toy.func @twice(%x: tensor<*xf64>) -> tensor<*xf64> {
  %t = toy.call @flip(%x) : (tensor<*xf64>) -> tensor<*xf64>
  %u = toy.call @flip(%t) : (tensor<*xf64>) -> tensor<*xf64>
  toy.return %u : tensor<*xf64>
}
