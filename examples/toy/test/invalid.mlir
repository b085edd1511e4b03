// RUN: %opt %s --split-input-file --verify-diagnostics

toy.func @product(%x: tensor<2x3xf64>) {
  // expected-error @+1 {{tensor<2x3xf64> times tensor<2x3xf64> is no tensor<*xf64>}}
  %m = toy.matmul %x, %x : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<*xf64>
  toy.return
}

// -----

toy.func @result(%x: tensor<2xf64>) -> tensor<3xf64> {
  // expected-error @+1 {{@result returns (tensor<3xf64>)}}
  toy.return %x : tensor<2xf64>
}

// -----

toy.func @arguments(%x: tensor<2xf64>) {
  // expected-error @+1 {{@arguments has the type (tensor<2xf64>) -> ()}}
  toy.call @arguments() : () -> ()
  toy.return
}
