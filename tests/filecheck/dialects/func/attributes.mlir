// RUN: odsgen compile %s --target x86_64 --emit llvm -O0 | FileCheck %s --check-prefixes CHECK,X86
// RUN: odsgen compile %s --target riscv64_v --emit llvm -O0 | FileCheck %s --check-prefixes CHECK,RISCV

// CHECK: define void @promises(ptr %{{[^,]*}}, ptr noalias align 16 %{{[^,]*}}, i64 %{{[^,]*}}, ptr noalias %{{[^,]*}})
func.func @promises(%m: memref<f32> {llvm.noalias, llvm.align = 16}, %p: !llvm.ptr {llvm.noalias}) {
  return
}

// CHECK: define weak void @replaceable() {{.*}} section "own"
func.func @replaceable() attributes {section = "own", llvm.linkage = #llvm.linkage<weak>} {
  return
}

// What clang writes for `void narrow(bool, int8_t, uint16_t, uint32_t)`.
// X86: declare void @narrow(i1 zeroext, i8 signext, i16 zeroext, i32)
// RISCV: declare void @narrow(i1 zeroext, i8 signext, i16 zeroext, i32 signext)
// RUN: odsgen opt %s --set triple=arm64-apple-macosx --convert-to-llvm | FileCheck %s --check-prefix APPLE
// APPLE: @narrow(i1 {llvm.zeroext}, i8 {llvm.signext}, i16 {llvm.zeroext}, i32)
func.func private @narrow(i1, i8, ui16, ui32)

// CHECK: define zeroext i1 @truth(i1 %
func.func @truth(%c: i1) -> i1 {
  return %c : i1
}

// `malloc` takes a `size_t`, however wide `index` is.
// RUN: odsgen compile %s --target x86_64 --set index_bits=32 --emit llvm -O0 | FileCheck %s --check-prefix WIDE
// RUN: odsgen compile %s --target i686 --set index_bits=64 --emit llvm -O0 | FileCheck %s --check-prefix NARROW
// WIDE: declare ptr @malloc(i64)
// NARROW: declare ptr @malloc(i32)
func.func @heap(%n: index) -> memref<?xf32> {
  %m = memref.alloc(%n) : memref<?xf32>
  return %m : memref<?xf32>
}
