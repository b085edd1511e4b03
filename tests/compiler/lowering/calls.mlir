// Kernels for test_conventions.py. Every shape is static, so any convention can carry them.

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func private @labs(i64) -> i64

func.func private @ends(%m: memref<2x3xi32>) -> (i32, memref<3xi32, strided<[1], offset: 3>>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = memref.load %m[%c0, %c0] : memref<2x3xi32>
  %row = memref.subview %m[1, 0] [1, 3] [1, 1] : memref<2x3xi32> to memref<3xi32, strided<[1], offset: 3>>
  return %first, %row : i32, memref<3xi32, strided<[1], offset: 3>>
}

func.func private @fresh(%row: memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32> attributes {no_inline} {
  %copy = memref.alloc() {alignment = 4096} : memref<3xi32>
  memref.copy %row, %copy : memref<3xi32, strided<[1], offset: 3>> to memref<3xi32>
  return %copy : memref<3xi32>
}

func.func private @constant(%row: memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32> {
  %primes = memref.get_global @primes : memref<3xi32>
  return %primes : memref<3xi32>
}

// `m[0, 0]`, and then a copy of `m[1]` or else the primes.
func.func @split(%m: memref<2x3xi32>, %copies: i1) -> (i32, memref<3xi32>) {
  %first, %row = call @ends(%m) : (memref<2x3xi32>) -> (i32, memref<3xi32, strided<[1], offset: 3>>)
  %spare = call @fresh(%row) : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  memref.dealloc %spare : memref<3xi32>
  %fresh = constant @fresh : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  %constant = constant @constant : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  %chosen = scf.if %copies -> ((memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>) {
    scf.yield %fresh : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  } else {
    scf.yield %constant : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  }
  %result = call_indirect %chosen(%row) : (memref<3xi32, strided<[1], offset: 3>>) -> memref<3xi32>
  return %first, %result : i32, memref<3xi32>
}

func.func @same(%m: memref<f64>) -> memref<f64> attributes {llvm.bareptr} {
  return %m : memref<f64>
}

func.func @magnitude(%m: memref<i64>) -> i64 {
  %n = memref.load %m[] : memref<i64>
  %r = call @labs(%n) : (i64) -> i64
  return %r : i64
}

// The C library has a function of this name, which LLVM knows.
func.func @abs(%n: i32) -> i32 {
  %r = arith.addi %n, %n : i32
  return %r : i32
}
