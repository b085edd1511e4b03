func.func @order() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "t.use"(%a) : (i8) -> ()
  // expected-note @+1 {{operand defined here}}
  %a = "t.def"() : () -> i8
  return
}

// -----

func.func @own_result() {
  // expected-note @+1 {{operand defined here}}
  %a = "t.region"() ({
    // expected-error @+1 {{does not dominate}}
    "t.use"(%a) : (i8) -> ()
  }) : () -> i8
  return
}

// -----

"t.use"(%a) : (i8) -> ()
%a = "t.graph"() ({
  "t.use"(%b, %a) : (i8, i8) -> ()
  %b = "t.def"(%b) : (i8) -> i8
}) : () -> i8

// -----

%a = "t.def"() : () -> i8
// expected-note @+1 {{required by region isolation constraints}}
func.func @isolated() {
  "t.region"() ({
    // expected-error @+1 {{using value defined outside the region}}
    "t.use"(%a) : (i8) -> ()
  }) : () -> ()
  return
}

// -----

// expected-note @+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @outer() {
  // expected-error @+1 {{symbol's parent must have the SymbolTable trait}}
  func.func private @inner()
  return
}

// -----

func.func @early() {
  // expected-error @+1 {{'func.return' op must be the last operation in the parent block}}
  return
  return
}

// -----

func.func @unfinished(%a: i8) {
  // expected-error @+1 {{block with no terminator}}
  %b = arith.addi %a, %a : i8
}

// -----

// expected-error @+1 {{empty block: expect at least a terminator}}
func.func @empty() {
  cf.br ^next
^next:
}

// -----

// expected-error @+1 {{entry block of region may not have predecessors}}
"t.region"() ({
^entry:
  cf.br ^entry
}) : () -> ()

// -----

func.func @jump() {
  // expected-error @+1 {{with block successors must terminate its parent block}}
  "t.jump"()[^next] : () -> ()
  return
^next:
  "t.end"() : () -> ()
}
