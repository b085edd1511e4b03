// RUN: odsgen opt %s --defs %S/own.ods --sccp | FileCheck %s

// CHECK-LABEL: own.func @own_ops
// CHECK: %[[C:.*]] = own.number 12
// CHECK: own.yield %[[C]] : i32
own.func @own_ops : (index) -> i32 {
^bb0(%n: index):
  %three = own.number 3
  %six = own.call @double(%three) : (i32) -> i32
  %kept = own.times %n with %six : i32 {
  ^bb0(%i: index, %x: i32):
    %same = own.twice %three
    own.yield %same : i32
  }
  own.if_zero %kept, ^never, ^always
^never:
  own.goto ^end(%three : i32)
^always:
  %twelve = own.twice %kept
  own.goto ^end(%twelve : i32)
^end(%r: i32):
  own.yield %r : i32
}
func.func private @double(%x: i32) -> i32 {
  %y = own.twice %x
  return %y : i32
}

// CHECK-LABEL: func.func private @escapes
// CHECK-NEXT: return %x
func.func private @escapes(%x: i32) -> i32 { return %x : i32 }
// CHECK-LABEL: func.func @public
// CHECK-NEXT: return %x
func.func @public(%x: i32) -> i32 { return %x : i32 }
func.func @weak() -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %one = arith.constant 1 : i32
  return %one : i32
}

// CHECK-LABEL: func.func @unknown
// CHECK: return %a, %b, %c, %f, %zero, %wide
func.func @unknown(%p: i1) -> (i32, i32, i32, (i32) -> i32, f32, i32) {
  %one = arith.constant 1 : i32
  %a = call @escapes(%one) : (i32) -> i32
  %b = call @public(%one) : (i32) -> i32
  %c = call @weak() : () -> i32
  %f = constant @escapes : (i32) -> i32
  %zero = scf.if %p -> f32 {
    %plus = arith.constant 0.0 : f32
    scf.yield %plus : f32
  } else {
    %minus = arith.constant -0.0 : f32
    scf.yield %minus : f32
  }
  // It is case 1 where `index` has 32 bits.
  %big = arith.constant 4294967297 : index
  %wide = scf.index_switch %big -> i32
  case 1 { scf.yield %one : i32 }
  default {
    %two = arith.constant 2 : i32
    scf.yield %two : i32
  }
  return %a, %b, %c, %f, %zero, %wide : i32, i32, i32, (i32) -> i32, f32, i32
}

// CHECK-LABEL: func.func @graph
// CHECK: %[[C:.*]] = own.number 4
// CHECK: %cycle = arith.addi %cycle, %[[C]]
func.func @graph() {
  own.graph {
    %cycle = arith.addi %cycle, %four : i32
    %four = own.twice %two
    %two = own.number 2
  }
  return
}
