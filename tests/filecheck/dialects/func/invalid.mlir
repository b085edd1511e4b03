// RUN: odsgen opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a declaration cannot be public}}
func.func @f(i32)

// -----

func.func @f(%a: i32) -> f32 {
  // expected-error @below {{it returns (i32), but @f must return (f32)}}
  return %a : i32
}

// -----

func.func @first(%a: i32) {
  // expected-error @below {{did you mean `@first`?}}
  call @frist(%a) : (i32) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{@f has the type (i32) -> (), not () -> ()}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%g: (i32) -> i32, %x: f32) {
  // expected-error @below {{f32}}
  %r = call_indirect %g(%x) : (i32) -> i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{@f has the type () -> (), not (i32) -> ()}}
  %g = constant @f : (i32) -> ()
  return
}

// -----

module @inner {
  func.func private @f()
}

func.func @g() {
  // expected-error @+1 {{@inner::@f is in another module}}
  call @inner::@f() : () -> ()
  // expected-error @+1 {{@inner::@f is in another module}}
  %f = constant @inner::@f : () -> ()
  return
}
