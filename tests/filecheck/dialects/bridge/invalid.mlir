// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%x: f32) {
  // expected-error @+1 {{its region takes i32 for f32, which is that on no target}}
  bridge.island %x : (f32) -> () {
  ^bb0(%a: i32):
    bridge.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{it has 1 result, but its region yields 0}}
  %r = bridge.island : () -> index {
    bridge.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{it holds only LLVM's types, but arith.constant gives index}}
  bridge.island : () -> () {
    %c = arith.constant 1 : index
    bridge.yield
  }
  return
}
