// RUN: odsgen opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt %s --canonicalize | FileCheck %s

func.func private @effect(i32) -> i32

// CHECK-LABEL: @known
// CHECK-SAME: (%[[A:.*]]: i32, %[[B:.*]]: i32, %{{.*}}: index)
// CHECK-NEXT: %[[X:.*]] = call @effect(%[[B]])
// CHECK-NEXT: %[[Y:.*]] = call @effect(%[[X]])
// CHECK-NEXT: return %[[Y]]
func.func @known(%a: i32, %b: i32, %n: index) -> i32 {
  %false = arith.constant false
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.if %false {
    func.call @effect(%a) : (i32) -> i32
  }
  %x = scf.if %false -> i32 {
    scf.yield %a : i32
  } else {
    %e = func.call @effect(%b) : (i32) -> i32
    scf.yield %e : i32
  }
  %y = scf.index_switch %c5 -> i32
  case 5 {
    %e = scf.execute_region -> i32 {
      %inner = func.call @effect(%x) : (i32) -> i32
      scf.yield %inner : i32
    }
    scf.yield %e : i32
  }
  default {
    scf.yield %a : i32
  }
  %z = scf.for %i = %c5 to %c1 step %c1 iter_args(%s = %y) -> i32 {
    %e = func.call @effect(%s) : (i32) -> i32
    scf.yield %e : i32
  }
  %w = scf.for %i = %n to %n step %c1 iter_args(%s = %z) -> i32 {
    %e = func.call @effect(%s) : (i32) -> i32
    scf.yield %e : i32
  }
  return %w : i32
}

// As unsigned, -1 is the greatest number.
// CHECK-LABEL: @runs
// CHECK: scf.for unsigned
func.func @runs(%a: i32) {
  %c1 = arith.constant 1 : i32
  %last = arith.constant -1 : i32
  scf.for unsigned %i = %c1 to %last step %c1 : i32 {
    func.call @effect(%i) : (i32) -> i32
  }
  return
}
