// RUN: odsgen opt %s --defs %S/commutative.ods --canonicalize | FileCheck %s

// CHECK-LABEL: @at_any_depth
// CHECK-NEXT: c.msub %c, %a, %b
// CHECK-NEXT: return
func.func @at_any_depth(%a: i32, %b: i32, %c: i32) -> i32 {
  %n = "c.neg"(%b) : (i32) -> i32
  %p = "c.mul"(%n, %a) : (i32, i32) -> i32
  %r = "c.add"(%p, %c) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @two_uses
// CHECK: c.mul %n, %a
// CHECK-NEXT: c.add %p, %c
func.func @two_uses(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
  %n = "c.neg"(%b) : (i32) -> i32
  %p = "c.mul"(%n, %a) : (i32, i32) -> i32
  %r = "c.add"(%p, %c) : (i32, i32) -> i32
  return %r, %p : i32, i32
}

// CHECK-LABEL: @the_other_use_goes_later
// CHECK: c.msub %c, %a, %b
func.func @the_other_use_goes_later(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
  %n = "c.neg"(%b) : (i32) -> i32
  %p = "c.mul"(%n, %a) : (i32, i32) -> i32
  %r = "c.add"(%p, %c) : (i32, i32) -> i32
  %seven = "c.level"() {n = 7} : () -> i32
  %s = "c.sub"(%p, %seven) : (i32, i32) -> i32
  return %r, %s : i32, i32
}

// CHECK-LABEL: @self_agrees_with_the_pattern
// CHECK-NEXT: return %a
func.func @self_agrees_with_the_pattern(%a: i32) -> i32 {
  %zero = "c.level"() {n = 0} : () -> i32
  %r = "c.add"(%zero, %a) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @the_guard_fails_as_written
// CHECK-NEXT: c.level {n = 5 : i64}
// CHECK-NEXT: return
func.func @the_guard_fails_as_written() -> i32 {
  %low = "c.level"() {n = 2} : () -> i32
  %high = "c.level"() {n = 5} : () -> i32
  %r = "c.max"(%low, %high) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @the_replacement_fails_as_written
// CHECK-NEXT: c.level {n = 0 : i64}
// CHECK-NEXT: return
func.func @the_replacement_fails_as_written() -> i32 {
  %six = "c.level"() {n = 6} : () -> i32
  %zero = "c.level"() {n = 0} : () -> i32
  %r = "c.mul"(%six, %zero) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @reassociation_ends
// CHECK-NEXT: %[[AB:.*]] = c.both %a, %b
// CHECK-NEXT: c.both %[[AB]], %c
func.func @reassociation_ends(%a: i32, %b: i32, %c: i32) -> i32 {
  %t = "c.both"(%b, %c) : (i32, i32) -> i32
  %r = "c.both"(%a, %t) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @a_variadic_of_two
// CHECK-NEXT: return %a
func.func @a_variadic_of_two(%a: i32) -> i32 {
  %n = "c.neg"(%a) : (i32) -> i32
  %r = "c.all"(%n, %a) : (i32, i32) -> i32
  return %r : i32
}
