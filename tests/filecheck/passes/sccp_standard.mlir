// RUN: odsgen opt %s --sccp | FileCheck %s
// RUN: mlir-opt %s --sccp | FileCheck %s

// CHECK-LABEL: func.func @optimistic
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: return %[[ONE]]
func.func @optimistic(%p: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  cf.switch %x : i32, [default: ^grow, 1: ^latch(%x : i32)]
^grow:
  %more = arith.addi %x, %one : i32
  cf.br ^latch(%more : i32)
^latch(%y: i32):
  cf.cond_br %p, ^head(%y : i32), ^end
^end:
  return %y : i32
}

// CHECK-LABEL: func.func @regions
// CHECK: %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK: return %[[FOUR]]
func.func @regions(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %last = scf.while (%a = %two) : (i32) -> i32 {
    %go = arith.cmpi ne, %a, %two : i32
    scf.condition(%go) %a : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %x : i32
  }
  %same = arith.cmpi eq, %last, %two : i32
  %r = scf.if %same -> i32 {
    %four = func.call @recursive(%last, %x) : (i32, i32) -> i32
    scf.yield %four : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
func.func private @recursive(%a: i32, %n: i32) -> i32 {
  %done = arith.cmpi slt, %n, %a : i32
  cf.cond_br %done, ^end, ^again
^again:
  %less = arith.subi %n, %a : i32
  %r = call @recursive(%a, %less) : (i32, i32) -> i32
  return %r : i32
^end:
  %sum = arith.addi %a, %a : i32
  return %sum : i32
}
