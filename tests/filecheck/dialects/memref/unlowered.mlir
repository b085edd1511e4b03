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

func.func @f(%tag: memref<i32>, %n: index) {
  // expected-error @below {{memref.dma_wait has no lowering}}
  memref.dma_wait %tag[], %n : memref<i32>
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
