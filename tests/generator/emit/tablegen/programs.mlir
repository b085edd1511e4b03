// Valid programs. The tests also run what a few random edits make of each.

func.func @f(%a: vector<8xi8>, %b: vector<8xi16>) -> vector<8xi16> {
  %r = long.mul %a, %a : vector<8xi8>
  %s = long.mla %r, %a, %a : vector<8xi16>
  %t = long.intr.mul %a, %a : vector<8xi8>
  return %s : vector<8xi16>
}

// -----

func.func @f(%a: vector<2x3x4xi32>, %b: index, %c: ui32, %d: i64) {
  %r = long.bits %a : (vector<2x3x4xi32>) -> vector<2x3x4xi32>
  %s = long.bits %c : (ui32) -> ui32
  %t = long.swap %b : (index) -> index
  %u = long.intr.bits %d : (i64) -> i64
  return
}

// -----

func.func @f(%a: i64) {
  %r = long.swap %a : (i64) -> i64
  return
}

// -----

func.func @f(%a: i32) {
  %r, %o = long.carry %a, %a : i32
  %s = long.abs %r poison true : i32
  %t = long.abs %r {note = 1 : i8} : i32
  return
}

// -----

func.func @f(%x: i32, %n: index) {
  %p = long.from [%x, %x] : !long.poly<1, i32>
  %v = long.eval %p at %x times %x [%n, %n] round default check range|degree {over = #long.field<7>} : <1, i32>
  %w = long.eval %p at %x round nearest : !long.poly<1, i32>
  return
}

// -----

func.func @f(%x: vector<4xi8>) -> vector<4xi16> {
  %r = long.grow wide %x : vector<4xi8>
  %s = long.grow %r : vector<4xi16>
  return %s : vector<4xi16>
}

// -----

func.func @f(%a: vector<8xi8>, %b: memref<4x?xf32>, %c: complex<f32>) {
  long.sets %a, %b, %c : (vector<8xi8>, memref<4x?xf32>, complex<f32>) -> ()
  return
}

// -----

func.func @f(%a: vector<2xi32>, %b: !llvm.ptr, %x: i8) {
  %c = kin.pack %x : (i8) -> !kin.box<i8, 2>
  long.sets %a, %b, %c : (vector<2xi32>, !llvm.ptr, !kin.box<i8, 2>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32, affine_map<(d0) -> (d0 * 2)>>, %a: i64) {
  %f, %r = long.callable %m {f = !llvm.func<void (ptr, ptr, ...)>}
    : (memref<4xf32, affine_map<(d0) -> (d0 * 2)>>) -> (!llvm.func<void (ptr, ptr, ...)>, !llvm.target<"a", !llvm.token, 2>)
  %u = long.intr.unbox %a : (i64) -> i32
  return
}

// -----

func.func @f(%v: vector<4xbf16>) {
  long.text %v ("a b") "q\22\\" all <"a b", "q\22\\"> odd [1, -2] (strided<[1]>)
  long.text %v () "a b" () {of = [i8]}
  long.text %v ("$\C3\A9") "a b" ()
  return
}

// -----

long.several "a", "b" end from [1] []
long.several
long.settings 3
%byte = builtin.unrealized_conversion_cast to i8
%larger = long.intr.larger %byte, %byte {n = 8 : i32} : (i8, i8) -> i8
long.tenths 0.1 0.3 [1, -56]
long.settings 200 named "friday" sizes [4, ?] odd above quoted "b"

// -----

long.settings 2 access <read, run> side right math <nnan,ninf> types [i32, f32] stride <rows = 2>

// -----

long.settings 1 {of = i16, pair = #long.pair<first = 200, second = [1, 2]>, scale = 2.5 : f32}

// -----

long.settings 1 access <read, write> stride <rows = 2, columns = 1, over = <3>, access = <run>>

// -----

func.func private @f(!long.tile<4x?xf32>, !long.handle, !long.poly<3, f32>)

// -----

func.func private @f(!long.options, !long.options<"b">, !long.options<"a", default, 2.5, 3, i8>)

// -----

func.func private @f(!long.options<"a", down, _, 3>, !long.options<"a", nearest, i32>)

// -----

func.func private @f(!long.group<packed (i32, handle, group<(poly<2, i8>)>)>, !long.group<()>)

// -----

func.func private @f() attributes {a = #long.access<both, run>, b = #kin<side left>}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  long.at %m[%i, 2] : memref<4x4xf32>
  long.twice 21
  long.call @f
  return
}

// -----

func.func @f(%a: vector<8xi8>, %x: i32) {
  %r = long.mul %a, %a : vector<8xi8>
  long.costly %r {limit = 4 : i64} : (vector<8xi16>) -> ()
  %s = arith.addi %x, %x : i32
  long.costly %s {limit = 2 : i64} : (i32) -> ()
  return
}

// -----

func.func @f(%n: index, %m: memref<f32>) -> f32 {
  %x = long.load %m {volatile_} : (memref<f32>) -> f32
  long.repeat %n {
  ^bb0(%i: index):
    long.store %x, %m : (f32, memref<f32>) -> ()
  }
  long.repeat %n attributes {note} {
  ^bb0(%i: index):
    long.yield %i : index
  }
  long.jump ^exit(%x : f32)
^exit(%r: f32):
  return %r : f32
}

// -----

kin.scope @outer {
  kin.scope @inner {
  }
}

// -----

func.func @f(%a: i8, %b: f32) {
  kin.lists(%a, %b) %a plain : i8, f32 -> i8 to i1, i1
  kin.lists() noted "a" : ->
  return
}

// -----

func.func @f(%a: i8) {
  %r = kin.maybe %a of i8 -> i8
  %s = kin.maybe -> i16
  kin.sink %s : i16 -> end
  return
}
