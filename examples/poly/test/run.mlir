// RUN: %opt %s --pass-pipeline='builtin.module(poly-to-arith)' -o %t
// RUN: FileCheck %s --implicit-check-not=poly. < %t
// RUN: odsgen run %t --entry main --arg 2 --arg 3 | FileCheck %s --check-prefix=RESULT
// RUN: odsgen run %s --defs %S/.. --entry main --arg 2 --arg 3 | FileCheck %s --check-prefix=RESULT

// The pass has no rule for a function, a call or a loop. They follow its types.

// CHECK-LABEL: func.func private @square
// CHECK-SAME: (%{{.*}}: i32, %{{.*}}: i32) -> (i32, i32, i32)
func.func private @square(%p: !poly.poly<1>) -> !poly.poly<2> {
  %s = poly.mul %p, %p : !poly.poly<1>, !poly.poly<1>
  return %s : !poly.poly<2>
}

// Adds (a + x)^2 to 1 + 5x^3 three times. With a = 2, that is 13 + 12x + 3x^2 + 5x^3.
// Its derivative is 12 + 6x + 15x^2, and at 3 the two are 211 and 165.
// CHECK-LABEL: func.func @main
// CHECK: call @square({{.*}}) : (i32, i32) -> (i32, i32, i32)
// CHECK: scf.for {{.*}} -> (i32, i32, i32, i32)
// RESULT: "results": [13, 12, 3, 5, 211, 165]
func.func @main(%a: i32, %x: i32) -> (!poly.poly<3>, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %line = poly.make %a, %c1
  %square = call @square(%line) : (!poly.poly<1>) -> !poly.poly<2>
  %start = poly.constant #poly.terms<1, 0, 0, 5> : !poly.poly<3>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %start) -> (!poly.poly<3>) : i32 {
    %next = poly.add %p, %square : !poly.poly<3>, !poly.poly<2>
    scf.yield %next : !poly.poly<3>
  }
  %derivative = poly.derivative %sum : !poly.poly<3>
  %y = poly.eval %sum at %x : !poly.poly<3>
  %slope = poly.eval %derivative at %x : !poly.poly<2>
  return %sum, %y, %slope : !poly.poly<3>, i32, i32
}
