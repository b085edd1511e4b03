// RUN: odsgen opt %s --defs %S/constants.ods --canonicalize | FileCheck %s

// CHECK-LABEL: @own_types
// CHECK-NEXT: z.constant 3 : !z.mod<7>
// CHECK-NEXT: z.at <2, 1>
// CHECK-NEXT: return
func.func @own_types() -> (!z.mod<7>, !z.point) {
  %a = z.constant 5 : !z.mod<7>
  %b = z.add %a, %a : (!z.mod<7>, !z.mod<7>) -> !z.mod<7>
  %p = z.at <1, 2>
  %q = z.swap %p : (!z.point) -> !z.point
  return %b, %q : !z.mod<7>, !z.point
}

// CHECK-LABEL: @several_results
// CHECK: %kept = z.low %hi
// CHECK: %{{.*}}, %[[HIGH:.*]] = z.two %kept
// CHECK: return %x, %[[HIGH]]
func.func @several_results(%x: i32) -> (i32, i32) {
  %lo, %hi = z.two %x : (i32) -> (i32, i32)
  %gone = z.low %lo : (i32) -> i32
  %kept = z.low %hi : (i32) -> i32
  %high = z.high %kept : (i32) -> i32
  return %gone, %high : i32, i32
}
