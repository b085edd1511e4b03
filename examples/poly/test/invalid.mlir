// RUN: %opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs `degree` in 0..63, not -1}}
func.func private @negative(!poly.poly<-1>)

// -----

// expected-error @+1 {{!poly.poly<2> has 3 coefficients, not 2}}
%p = poly.constant #poly.terms<1, 2> : !poly.poly<2>

// -----

func.func @product(%p: !poly.poly<1>) {
  // expected-error @+1 {{needs `result` to be !poly.poly<2>, not !poly.poly<1>}}
  %q = "poly.mul"(%p, %p) : (!poly.poly<1>, !poly.poly<1>) -> !poly.poly<1>
  return
}
