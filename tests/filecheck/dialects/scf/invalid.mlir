// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%i: index, %v: f32) {
  // expected-error @below {{it carries (f32), but its body yields (index)}}
  %r = scf.for %j = %i to %i step %i iter_args(%x = %v) -> f32 {
    scf.yield %j : index
  }
  return
}

// -----

func.func @f(%i: index, %v: f32) {
  // expected-error @below {{it carries (f32), but its body yields ()}}
  %r = scf.for %j = %i to %i step %i iter_args(%x = %v) -> f32 {
  }
  return
}

// -----

func.func @f(%i: index, %v: f32) {
  // expected-error @below {{the loop carries 2 values but 1 type}}
  %r = scf.for %j = %i to %i step %i iter_args(%x = %v, %y = %v) -> f32 {
  }
  return
}

// -----

func.func @f(%i: index, %n: i32) {
  // expected-error @below {{i32}}
  scf.for %j = %i to %n step %i {
  }
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @below {{f32}}
  scf.for %j = %v to %v step %v : f32 {
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{it has results, so it needs an `else`}}
  %r = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%c: i1, %v: f32) {
  // expected-error @below {{it gives (i1), but its `else` yields (f32)}}
  %r = scf.if %c -> i1 {
    scf.yield %c : i1
  } else {
    scf.yield %v : f32
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{it gives (), but its condition passes (i1)}}
  scf.while : () -> () {
    scf.condition(%c) %c : i1
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{to end with scf.condition, not scf.yield}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{the case 1 is there twice}}
  scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }
  return
}

// -----

func.func @f(%i: index) {
  %r = scf.index_switch %i -> f32
  default {
    // expected-error @below {{it yields (index), but scf.index_switch gives (f32)}}
    scf.yield %i : index
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op}}
  scf.yield
}
