// RUN: odsgen opt %s --defs %S/meanings.ods --target aarch64 --canonicalize | FileCheck %s

func.func @f(%a: i32) -> (f32, i32, i32) {
  // CHECK: %[[HALF:.*]] = arith.constant 5.000000e-01 : f32
  %half = m.halved : () -> f32
  // CHECK: m.own own
  "m.own"() : () -> ()
  "m.bare"() ({}) : () -> ()
  m.spared : () -> ()
  // CHECK: %kept = m.tested
  %kept = m.tested %a : (i32) -> i32
  %same = m.marked %a {byte = 255 : i8, scale = 0.1 : f32} : (i32) -> i32
  // CHECK: return %[[HALF]], %kept, %a
  return %half, %kept, %same : f32, i32, i32
}
