// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @below {{memref<4x4xf32> needs 2 indices, not 1}}
  %v = memref.load %m[%i] : memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<f32>, %v: f64) {
  // expected-error @below {{f32}}
  memref.store %v, %m[] : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: i32) {
  // expected-error @below {{index}}
  %v = memref.load %m[%i] : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{memref<?x?xf32> needs 2 sizes, not 0}}
  %m = memref.alloc() : memref<?x?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs 1 symbols, not 0}}
  %m = memref.alloca() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @below {{the alignment must be a power of two, not 24}}
  %v = memref.load %m[] {alignment = 24} : memref<f32>
  return
}

// -----

func.func @f(%m: memref<f32>, %i: index) {
  // expected-error @below {{has no dimensions}}
  %d = memref.dim %m, %i : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{their sizes differ}}
  %c = memref.cast %m : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{their strides differ}}
  %c = memref.cast %m : memref<4xf32, strided<[2]>> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[1], offset: 2>>) {
  // expected-error @below {{their offsets differ}}
  %c = memref.cast %m : memref<4xf32, strided<[1], offset: 2>> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, 1>) {
  // expected-error @below {{their memory spaces differ}}
  %c = memref.cast %m : memref<4xf32, 1> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @below {{its type must be memref<2x2xf32, strided<[8, 1], offset: 9>>}}
  %s = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @below {{its type must be}}
  %s = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<8x8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @below {{it reaches out of the bounds of memref<8xf32>}}
  %s = memref.subview %m[2] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 2>>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @below {{needs 2 each of offsets, sizes and strides}}
  %s = memref.subview %m[0] [4] [1] : memref<8x8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{differ in their shape}}
  memref.copy %a, %b : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @below {{does not have the sizes [2, 4]}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2, 4], strides: [2, 1] : memref<8xf32> to memref<4x2xf32>
  return
}

// -----

// expected-error @below {{expected a memref of a static shape}}
memref.global @g : memref<?xf32>

// -----

// expected-error @below {{does not match type}}
memref.global @g : memref<3xi32> = dense<[1, 2]>

// -----

// expected-error @below {{its initial value must be a tensor<2xi32>}}
"memref.global"() <{sym_name = "g", type = memref<2xi32>, initial_value = dense<1.0> : tensor<2xf32>}> : () -> ()

// -----

memref.global @g : memref<2xi32> = dense<1>
func.func @f() {
  // expected-error @below {{@g has the type memref<2xi32>, not memref<3xi32>}}
  %g = memref.get_global @g : memref<3xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{to be a memref.global, not a func.func}}
  %g = memref.get_global @f : memref<3xi32>
  return
}

// -----

module @inner {
  memref.global @g : memref<i8>
}

// expected-error @+1 {{@inner::@g is in another module}}
%g = memref.get_global @inner::@g : memref<i8>

// -----

// expected-error @below {{it needs a function}}
%m = memref.alloca() : memref<f32>

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{have the sizes [8], not [6]}}
  %r = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<6xf32> into memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<2x3x4xf32>) {
  // expected-error @below {{in order}}
  %r = memref.collapse_shape %m [[0, 2], [1]] : memref<2x3x4xf32> into memref<8x3xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32, strided<[4, 1]>>) {
  // expected-error @below {{has gaps within a group}}
  %r = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @below {{its type must be memref<3x2xf32, strided<[1, 3]>>}}
  %r = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32>) {
  // expected-error @below {{is no permutation of 2 dimensions}}
  %r = memref.transpose %m (i, j) -> (i, i) : memref<2x2xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>, %shape: memref<?xindex>) {
  // expected-error @below {{needs 2 sizes}}
  %r = memref.reshape %m(%shape) : (memref<6xf32>, memref<?xindex>) -> memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{needs 1 sizes, not 0}}
  %r = memref.realloc %m : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{differ in more than their memory space}}
  %r = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%m: memref<f32>, %x: f32) {
  // expected-error @below {{`addi` cannot take f32}}
  %r = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @below {{can have no effects}}
  %r = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%old: f32):
    %again = memref.load %m[] : memref<f32>
    memref.atomic_yield %again : f32
  }
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{it gives (f32), but its region returns (i32)}}
  %r = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : i32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  // expected-error @below {{a tag with its indices}}
  "memref.dma_start"(%m, %i, %m, %i, %i, %m) : (memref<4xf32>, index, memref<4xf32>, index, index, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @below {{expected `read` or `write`}}
  memref.prefetch %m[], load, locality<3>, data : memref<f32>
  return
}
