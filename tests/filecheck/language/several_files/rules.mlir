// RUN: odsgen opt %s --defs %S/toy.ods -I %S/lib --canonicalize | FileCheck %s

// CHECK: func.func
// CHECK-NEXT: toy.w %b %t <"n"> <a> one {
// CHECK: toy.other %i
func.func @f(%b: !base.box<3>, %t: !toy.t, %i: i32) -> (!base.box<3>, i32) {
  %v = toy.v %b : (!base.box<3>) -> !base.box<3>
  %c = base.id %v : (!base.box<3>) -> !base.box<3>
  %w = toy.w %c %t <"n"> <a> one { base.end : () -> () }
  %j = toy.u %i {d = 1 : i32} : (i32) -> i32
  %k = toy.u %j : (i32) -> i32
  return %w, %k : !base.box<3>, i32
}
