// RUN: odsgen opt %s --defs %S/own.ods --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: func.func @nest
// CHECK-NEXT: own.twice
// CHECK-NEXT: own.twice
// CHECK-NEXT: own.times
// CHECK-NEXT: ^bb
// CHECK-NEXT: arith.muli %i, %i
// CHECK-NEXT: scf.while
func.func @nest(%n: index, %x: i32, %p: i1) {
  own.times %n {
  ^bb0(%i: index):
    scf.while : () -> () {
      %a = own.twice %x
      %square = arith.muli %i, %i : index
      scf.condition(%p)
    } do {
      %b = own.twice %x
      scf.yield
    }
  }
  return
}

// CHECK-LABEL: func.func @speculation
// CHECK: %by_three = arith.divsi
// CHECK-NEXT: %by_most = arith.divui
// CHECK-NEXT: %safe = scf.if
// CHECK: own.times
// CHECK-NEXT: ^bb
// CHECK-NEXT: %by_any = arith.divui
// CHECK-NEXT: %by_zero = arith.remui
// CHECK-NEXT: %overflows = arith.divsi
// CHECK-NEXT: %loaded = memref.load
// CHECK-NEXT: %voted = own.vote
// CHECK-NEXT: %tied = own.parameter
// CHECK-NEXT: %unsafe = scf.if
// CHECK: %captures = scf.if
// CHECK: scf.while
func.func @speculation(%n: index, %x: i32, %p: i1, %m: memref<i32>) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %ones = arith.constant -1 : i32
  own.times %n {
  ^bb0(%i: index):
    %by_any = arith.divui %x, %x : i32
    %by_zero = arith.remui %x, %zero : i32
    %overflows = arith.divsi %x, %ones : i32
    %by_three = arith.divsi %x, %three : i32
    %by_most = arith.divui %by_three, %ones : i32
    %loaded = memref.load %m[] : memref<i32>
    %voted = own.vote %p
    %tied = own.parameter
    %safe = scf.if %p -> i32 { scf.yield %by_most : i32 } else { scf.yield %x : i32 }
    %unsafe = scf.if %p -> i32 {
      %q = arith.divui %x, %x : i32
      scf.yield %q : i32
    } else {
      scf.yield %x : i32
    }
    %captures = scf.if %p -> index { scf.yield %i : index } else { scf.yield %n : index }
    scf.while : () -> () { scf.condition(%p) } do { scf.yield }
  }
  return
}
