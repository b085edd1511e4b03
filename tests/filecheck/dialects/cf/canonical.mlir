// RUN: odsgen opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @known
// CHECK-NEXT: cf.br ^bb1(%b : i32)
// CHECK-NEXT: ^bb1(%x: i32):
// CHECK-NEXT: cf.br ^bb2(%x : i32)
// CHECK-NEXT: ^bb2(%y: i32):
// CHECK-NEXT: cf.br ^bb3(%y : i32)
func.func @known(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %false = arith.constant false
  %n = arith.constant -1 : i8
  cf.assert %true, "never"
  cf.cond_br %false, ^one(%a : i32), ^one(%b : i32)
^one(%x: i32):
  cf.switch %n : i8, [default: ^two(%a : i32), 1: ^two(%b : i32), 255: ^two(%x : i32)]
^two(%y: i32):
  cf.cond_br %true, ^three(%y : i32), ^one(%a : i32)
^three(%z: i32):
  return %z : i32
}

// CHECK-LABEL: @fails
// CHECK: cf.assert
func.func @fails() {
  %false = arith.constant false
  cf.assert %false, "always"
  return
}
