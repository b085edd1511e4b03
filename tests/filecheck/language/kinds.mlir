// RUN: odsgen opt %s --defs %S/kinds.ods --split-input-file --verify-diagnostics --canonicalize --mlir-print-op-generic | odsgen opt --defs %S/kinds.ods --split-input-file | FileCheck %s

// CHECK: a = #k.lit<3>, b = #k.lit<3> : i8, c = [#k.lit<3> : f32], d = #k<word "w"> : i32, e = #k<word "w"> : i8, f = #k.both<1, i8> : i8
func.func private @typed() attributes {a = #k.lit<3>, b = #k.lit<3> : i8, c = [#k<lit<3>> : f32], d = #k<word "w">, e = #k<word "w"> : i8, f = #k.both<1, i8>}

func.func @folds() -> i32 {
  // CHECK: = k.constant #k.lit<7> : i32
  %a = k.constant #k.lit<3> : i32
  %b = k.constant #k.lit<4> : i32
  %c = k.add %a, %b : i32
  // CHECK-NEXT: k.short <1>
  k.short <1>
  // CHECK-NEXT: k.short #k.lit<1> : i8
  k.short #k.lit<1> : i8
  return %c : i32
}

// CHECK: k.either 3 : i64
"k.either"() : () -> ()
// CHECK-NEXT: k.either "one"
k.either 1
// CHECK-NEXT: k.either 1.000000e+00 : f32 of [true, #k.layout<2>]
k.either 1.0 : f32 of [true, #k.layout<2>]
// CHECK-NEXT: k.either array<i32: 1, 2> {k.mark}
k.either array<i32: 1, 2> {k.mark}

// CHECK: func.func @types
func.func @types(%a: i8, %t: tuple<i1, tuple<i8, i16>>, %x: tensor<8xf32>) -> (tuple<i8, i8>, i16, tuple<i8, i16>, tensor<2xi1, #k.layout<2>>) {
  %pair = k.pack %a, %a : i8, i8
  %leaves:3 = k.unpack %t : tuple<i1, tuple<i8, i16>>
  %inner = k.second %t : tuple<i1, tuple<i8, i16>>
  %tiled = k.tile %x {by = 2} : tensor<8xf32>
  %mask = k.test %tiled : tensor<8xf32, #k.layout<2>>
  return %pair, %leaves#2, %inner, %mask : tuple<i8, i8>, i16, tuple<i8, i16>, tensor<2xi1, #k.layout<2>>
}

// CHECK: func.func @lists(%[[C:.*]]: i1, %[[A:.*]]: i8, %[[I:.*]]: index)
func.func @lists(%c: i1, %a: i8, %i: index) {
  // CHECK-NEXT: k.groups %[[C]] with (%[[A]], %[[C]]), (), (%[[A]]) : (i8, i1), (), (i8){{$}}
  k.groups %c with (%a, %c), (), (%a) : (i8, i1), (), (i8)
  // CHECK-NEXT: k.groups %[[C]] with () : (){{$}}
  k.groups %c with () : ()
  // CHECK-NEXT: k.groups %[[C]]{{$}}
  k.groups %c
  // CHECK-NEXT: k.rows[(%[[I]]), (%[[I]])]{{$}}
  "k.rows"(%i, %i) <{lengths = array<i32: 1, 1>}> : (index, index) -> ()
  // CHECK-NEXT: k.plain %[[A]] {lists_segments = array<i32: 0, 1>} : (i8) -> ()
  k.plain %a {lists_segments = array<i32: 0, 1>} : (i8) -> ()
  return
}

// CHECK: k.func private @declared(i32 {k.a}) -> (f32 {k.b = 1 : i64})
k.func private @declared(i32 {k.a}) -> (f32 {k.b = 1})
// CHECK: k.func @defined(%{{.*}}: i32 {k.a}) -> i32 attributes {is_kernel} {
k.func @defined(%x: i32 {k.a}) -> i32 attributes {is_kernel} {
  k.return %x : i32
}

// -----
// expected-error @+1 {{write `k.func private @f`}}
k.func @f()
// expected-error @+1 {{needs `x` to be an attribute of type i64 or an attribute of type f32 or a string or an array<i32: ...>, not 1 : i8}}
"k.either"() <{x = 1 : i8}> : () -> ()
// expected-error @+1 {{"four" is too long}}
k.either "four"
// expected-error @+1 {{needs `result` to be i8, as `value` is, not i32}}
%a = "k.constant"() <{value = #k.lit<3> : i8}> : () -> i32

func.func @g(%c: i1, %t: tuple<f32>, %x: tensor<8xf32>) {
  // expected-error @+1 {{too many}}
  k.groups %c with (%c, %c, %c) : (i1, i1, i1)
  // expected-error @+1 {{to divide `lists`}}
  "k.plain"(%c) <{lists_segments = array<i32: 2>}> : (i1) -> ()
  // expected-error @+1 {{to be tuple_of(Int, nested = true), not tuple<f32>}}
  "k.unpack"(%t) : (tuple<f32>) -> f32
  // expected-error @+1 {{is_kind(T.encoding, layout)), not tensor<8xf32>}}
  "k.test"(%x) : (tensor<8xf32>) -> i1
  return
}

// -----
func.func @g(%c: i1) {
  // expected-error @+1 {{the lists of `lists` and of its types differ in length}}
  k.groups %c with (%c), () : (), (i1)
  return
}

// -----
// expected-error @+1 {{its type is i8, not i16}}
func.func private @f() attributes {a = #k.both<1, i8> : i16}
