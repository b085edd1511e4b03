// RUN: odsgen opt %s --defs %S/sized.ods --split-input-file --verify-diagnostics --canonicalize | FileCheck %s

func.func @f(%a: !s.array<3, !s.array<3, i16>>, %p: !llvm.ptr<3>, %t: tensor<4xf32>) -> (i64, i64) {
  // CHECK: arith.constant 20 : i64
  %n = s.size_of %a : (!s.array<3, !s.array<3, i16>>) -> i64
  // CHECK: arith.constant 4 : i64
  %m = s.size_of %p : (!llvm.ptr<3>) -> i64
  // CHECK: s.place %t as #s.tiled<2> of
  s.place %t as #s.tiled<2> of tensor<4xf32>
  s.place %t as affine_map<(i) -> (i)> of tensor<4xf32>
  return %n, %m : i64, i64
}

// -----
func.func @f(%i: index, %w: i64, %t: tensor<4xf32>) {
  // expected-error @+1 {{needs `a` to be Sized, not index}}
  %n = s.size_of %i : (index) -> i64
  // expected-error @+1 {{it is large}}
  s.small %w : (i64) -> ()
  // expected-error @+1 {{it is not on the stack}}
  s.keep %w : (i64) -> ()
  // expected-error @+1 {{the layout has another rank}}
  s.place %t as #s.tiled<2, 2> of tensor<4xf32>
  // expected-error @+1 {{to be an attribute that implements Layout, not "rows"}}
  "s.place"(%t) <{layout = "rows"}> : (tensor<4xf32>) -> ()
  return
}

// -----
// expected-error @+1 {{expected a type of Sized for `item`, found !s.token}}
func.func private @f(!s.array<2, !s.token>)
