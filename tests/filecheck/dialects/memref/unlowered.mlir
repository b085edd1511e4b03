// RUN: odsgen opt %s --target i686 --convert-to-llvm --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{has a layout; allocate a plain memref}}
  %m = memref.alloc() : memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{5000000000 does not fit an index of 32 bits}}
  %m = memref.alloc() : memref<5000000000xi8>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{memref<*xf32> has no LLVM type}}
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  return
}

// -----

// expected-note @below {{it is here}}
func.func private @malloc(f32)
func.func @f() {
  // expected-error @below {{memref.alloc calls C's `malloc`}}
  %m = memref.alloc() : memref<4xf32>
  return
}

// -----

func.func @negative_space() {
  // expected-error @+1 {{memref.alloc cannot be lowered}}
  %m = memref.alloc() : memref<2xi8, -1>
  return
}

// -----

// expected-error @+1 {{replaced by its own result}}
%m = memref.cast %m : memref<i8> to memref<i8>
