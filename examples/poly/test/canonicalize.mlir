// RUN: %opt %s --canonicalize | FileCheck %s

// (1 + 2x)(3 + x) + 4 = 7 + 7x + 2x^2, whose derivative is 7 + 4x.
// CHECK-LABEL: @constants
// CHECK-DAG: %[[P:.*]] = poly.constant #poly.terms<7, 4> : !poly.poly<1>
// CHECK-DAG: %[[Y:.*]] = arith.constant 67 : i32
// CHECK: return %[[P]], %[[Y]]
func.func @constants() -> (!poly.poly<1>, i32) {
  %four = arith.constant 4 : i32
  %a = poly.constant #poly.terms<1, 2> : !poly.poly<1>
  %b = poly.constant #poly.terms<3, 1> : !poly.poly<1>
  %c = poly.make %four
  %product = poly.mul %a, %b : !poly.poly<1>, !poly.poly<1>
  %sum = poly.add %product, %c : !poly.poly<2>, !poly.poly<0>
  %slope = poly.derivative %sum : !poly.poly<2>
  %y = poly.eval %sum at %four : !poly.poly<2>
  return %slope, %y : !poly.poly<1>, i32
}

// CHECK-LABEL: @coefficients_wrap
// CHECK-NEXT: poly.constant #poly.terms<-2>
func.func @coefficients_wrap() -> !poly.poly<0> {
  %a = poly.constant #poly.terms<2147483647> : !poly.poly<0>
  %b = poly.add %a, %a : !poly.poly<0>, !poly.poly<0>
  return %b : !poly.poly<0>
}

// CHECK-LABEL: @identities
// CHECK-SAME: (%[[P:.*]]: !poly.poly<2>)
// CHECK-NEXT: return %[[P]]
func.func @identities(%p: !poly.poly<2>) -> !poly.poly<2> {
  %zero = poly.constant #poly.terms<0, 0> : !poly.poly<1>
  %one = poly.constant #poly.terms<1> : !poly.poly<0>
  %a = poly.add %zero, %p : !poly.poly<1>, !poly.poly<2>
  %b = poly.mul %one, %a : !poly.poly<0>, !poly.poly<2>
  return %b : !poly.poly<2>
}

// The common factor is on the left of one product, and on the right of the other.
// CHECK-LABEL: @factor
// CHECK-SAME: (%[[P:.*]]: !poly.poly<2>, %[[Q:.*]]: !poly.poly<1>, %[[R:.*]]: !poly.poly<0>)
// CHECK-NEXT: %[[SUM:.*]] = poly.add %[[Q]], %[[R]]
// CHECK-NEXT: poly.mul %[[P]], %[[SUM]]
// CHECK-NEXT: return
func.func @factor(%p: !poly.poly<2>, %q: !poly.poly<1>, %r: !poly.poly<0>) -> !poly.poly<3> {
  %a = poly.mul %p, %q : !poly.poly<2>, !poly.poly<1>
  %b = poly.mul %r, %p : !poly.poly<0>, !poly.poly<2>
  %c = poly.add %a, %b : !poly.poly<3>, !poly.poly<2>
  return %c : !poly.poly<3>
}

// CHECK-LABEL: @eval_factors
// CHECK-COUNT-2: poly.eval
// CHECK-NEXT: arith.muli
func.func @eval_factors(%p: !poly.poly<1>, %q: !poly.poly<1>, %x: i32) -> i32 {
  %a = poly.mul %p, %q : !poly.poly<1>, !poly.poly<1>
  %y = poly.eval %a at %x : !poly.poly<2>
  return %y : i32
}

// CHECK-LABEL: @product_is_needed_anyway
// CHECK-NEXT: poly.mul
// CHECK-NEXT: poly.eval
// CHECK-NEXT: return
func.func @product_is_needed_anyway(%p: !poly.poly<1>, %x: i32) -> (!poly.poly<2>, i32) {
  %a = poly.mul %p, %p : !poly.poly<1>, !poly.poly<1>
  %y = poly.eval %a at %x : !poly.poly<2>
  return %a, %y : !poly.poly<2>, i32
}
