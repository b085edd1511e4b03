// The LLVM IR that `--convert-to-llvm` leads to.

// CHECK-LABEL: @mla
// CHECK: call <8 x i16> @llvm.aarch64.neon.smull.v8i16(<8 x i8> %1, <8 x i8> %1)
// CHECK: add <8 x i16> %0
func.func @mla(%acc: vector<8xi16>, %a: vector<8xi8>) -> vector<8xi16> {
  %r = long.mla %acc, %a, %a : vector<8xi16>
  return %r : vector<8xi16>
}

// CHECK-LABEL: @rows
// CHECK-COUNT-6: call <4 x i32> @llvm.ctpop.v4i32
// CHECK-NOT: call
// CHECK: ret [2 x [3 x <4 x i32>]]
func.func @rows(%a: vector<2x3x4xi32>) -> vector<2x3x4xi32> {
  %r = long.bits %a : (vector<2x3x4xi32>) -> vector<2x3x4xi32>
  return %r : vector<2x3x4xi32>
}

// CHECK-LABEL: @words
// CHECK-NEXT: %2 = call i64 @llvm.ctpop.i64(i64 %0)
// CHECK-NEXT: %3 = call i64 @llvm.bswap.i64(i64 %2)
// CHECK-NEXT: %4 = add i64 %3, %0
// CHECK-NEXT: %5 = sub i64 0, %4
func.func @words(%x: index) -> index {
  %a = long.bits %x : (index) -> index
  %b = long.swap %a : (index) -> index
  %c = long.plus %b, %x : (index, index) -> index
  %d = long.neg %c : index
  return %d : index
}

// CHECK-LABEL: @results
// CHECK: call i32 @llvm.abs.i32(i32 %0, i1 true)
// CHECK: call { i32, i1 } @llvm.sadd.with.overflow.i32
// CHECK: extractvalue { i32, i1 } %{{.*}}, 1
func.func @results(%x: i32) -> i1 {
  %a = long.abs %x poison true : i32
  %sum, %overflow = long.carry %a, %x : i32
  return %overflow : i1
}

// The raw op cannot tell `ui8` from `si8`, so it leaves `n` unchecked.
// CHECK-LABEL: @larger
// CHECK: call i8 @llvm.umax.i8
func.func @larger(%x: ui8) -> ui8 {
  %r = long.larger %x, %x {n = 8 : i32} : (ui8, ui8) -> ui8
  return %r : ui8
}

// CHECK-LABEL: @half
// CHECK: fmul float %0, 5.000000e-01
func.func @half(%x: f32) -> f32 {
  %r = long.half %x : (f32) -> f32
  return %r : f32
}

// CHECK: declare void @types(i64, [2 x i64])
func.func private @types(!long.handle, !kin.box<index, 2>)
