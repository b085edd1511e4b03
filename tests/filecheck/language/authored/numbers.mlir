// RUN: odsgen opt %s --defs %S/numbers.ods --split-input-file --verify-diagnostics --canonicalize --mlir-print-op-generic | mlir-opt --allow-unregistered-dialect --split-input-file --mlir-print-op-generic | odsgen opt --defs %S/numbers.ods --split-input-file | FileCheck %s

// CHECK: n.single -0.0
// CHECK: n.single 0x7FA00001
// CHECK: n.wide 1.000000e+00, -2.000000e+00
// CHECK: n.lists [18446744073709551616] [3, -4] [-0.000000e+00, 0x7FC00000]
n.single -0.0
n.single 0x7FA00001
n.wide 0x3FFF8000000000000000, 0xC0000000000000000000000000000000
n.lists [18446744073709551616] [3, -4] [-0.0, 0x7FC00000]

// -----

// A bound is rounded as the value is, and 0.3 goes up in f16.
// CHECK: n.tenths 1.000000e-01 3.000490e-01 [1, -56]
n.tenths 0.1 0.3 [1, 200]

// -----

// expected-error @+1 {{needs `upto` in 0.0..0.3, not 0.30029296875}}
n.tenths 0.2 0.3003 [1]

// -----

// expected-error @+1 {{0x1ffffffff is not a value of f32}}
n.single 0x1FFFFFFFF

// -----

// expected-error @+1 {{-0x7f800000 is not a value of f32}}
n.single -0x7F800000

// -----

// 100 * 100 is 0x2710, and 1 + 100 + 100 is 201.
// CHECK-LABEL: @a_fold_wraps_only_to_its_result
// CHECK-DAG: constant 10000 : i16
// CHECK-DAG: constant 39 : i8
// CHECK-DAG: constant 201 : i16
// CHECK-DAG: constant 1.500000e+00 : f32
func.func @a_fold_wraps_only_to_its_result() -> (i16, i8, i16, f32) {
  %a = arith.constant 100 : i8
  %three = arith.constant 3 : i32
  %0 = n.product %a, %a : (i8, i8) -> i16
  %1 = n.high_half %a, %a : (i8, i8) -> i8
  %2 = n.wrapped_sum %a, %a : (i8, i8) -> i16
  %3 = n.halve %three : (i32) -> f32
  return %0, %1, %2, %3 : i16, i8, i16, f32
}

// CHECK-LABEL: @the_zeros_differ
// CHECK-NEXT: by = -0.0
// CHECK-NEXT: return
func.func @the_zeros_differ(%x: f32) -> f32 {
  %0 = n.offset %x {by = 0.0 : f32} : (f32) -> f32
  %1 = n.offset %0 {by = -0.0 : f32} : (f32) -> f32
  return %1 : f32
}

// CHECK-LABEL: @what_is_not_a_constant
// CHECK-NEXT: n.poke
// CHECK-NEXT: n.below
// CHECK-NEXT: return
func.func @what_is_not_a_constant(%m: memref<4xf32>, %x: i32) {
  %never = arith.constant 0 : i32
  n.poke %m, %never : (memref<4xf32>, i32) -> ()
  n.poke %m, %x : (memref<4xf32>, i32) -> ()
  n.below %x {n = 5 : i32} : (i32) -> ()
  return
}

// -----

// CHECK: n.call()
// CHECK: n.call("")
n.call()
n.call("")
