// Kernels for test_header.py, which offered.c calls.

memref.global constant @weights : memref<2x2xf64> = dense<[[1.0, 2.0], [3.0, 4.0]]>

// C defines this one.
func.func private @extremes(memref<3xi16>) -> (i16, i16) attributes {llvm.emit_c_interface}

func.func @spread(%m: memref<3xi16>) -> i16 attributes {llvm.emit_c_interface} {
  %least, %most = call @extremes(%m) : (memref<3xi16>) -> (i16, i16)
  %r = arith.subi %most, %least : i16
  return %r : i16
}

func.func @filled(%int: ui8, %class: f64) -> (ui8, memref<2x1xf64>, index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 128} : memref<2x1xf64>
  memref.store %class, %m[%c1, %c0] : memref<2x1xf64>
  return %int, %m, %c1 : ui8, memref<2x1xf64>, index
}

func.func @is_odd(%n: i32) -> i1 {
  %r = arith.trunci %n : i32 to i1
  return %r : i1
}

func.func @second(%from: memref<2xf32>, %to: memref<2xf32>) -> memref<2xf32> attributes {llvm.bareptr} {
  memref.copy %from, %to : memref<2xf32> to memref<2xf32>
  return %to : memref<2xf32>
}

func.func @twice(%v: vector<4xi32>, %wide: i128, %long: f80) -> vector<4xi32> {
  %r = arith.addi %v, %v : vector<4xi32>
  return %r : vector<4xi32>
}

llvm.func @raw(%p: !llvm.ptr) -> !llvm.ptr {
  llvm.return %p : !llvm.ptr
}

func.func @pair(%a: f32) -> (f32, f32) {
  return %a, %a : f32, f32
}

func.func @"not */ C"(%odd: i24) {
  return
}

func.func @odd(%n: i24) {
  return
}

func.func private @hidden() {
  return
}
