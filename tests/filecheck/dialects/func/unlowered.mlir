// RUN: odsgen opt %s --convert-to-llvm --split-input-file --verify-diagnostics

// The call of such a function is not reported as well.
// expected-error @below {{memref<?xf32> cannot be a bare pointer}}
func.func private @sized(memref<?xf32>) -> i32 attributes {llvm.bareptr}
func.func @f(%m: memref<?xf32>) -> i32 {
  %r = call @sized(%m) : (memref<?xf32>) -> i32
  return %r : i32
}

// -----

// expected-error @below {{memref<4xf32, strided<[1], offset: ?>> cannot be a bare pointer}}
func.func private @moved() -> memref<4xf32, strided<[1], offset: ?>> attributes {llvm.bareptr}

// -----

func.func private @bare(memref<4xf32>) attributes {llvm.bareptr}
func.func @f() {
  // expected-error @below {{@bare has `llvm.bareptr`, which a call through a value would not know}}
  %g = constant @bare : (memref<4xf32>) -> ()
  return
}

// -----

// expected-note @below {{it is here}}
func.func private @_mlir_ciface_f()
// expected-error @below {{its C interface needs the name @_mlir_ciface_f}}
func.func private @f() attributes {llvm.emit_c_interface}

// -----

// expected-error @below {{tuple<f32> has no LLVM type}}
func.func @f(%t: tuple<f32>, %c: i1) {
  scf.if %c {
  }
  return
}

// -----

// expected-error @below {{a func.call cannot know `CConv`}}
func.func private @f() attributes {CConv = #llvm.cconv<fastcc>}

// -----

// expected-error @below {{`alignment`}}
func.func private @f() attributes {alignment = "wide"}
