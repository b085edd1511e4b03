// RUN: odsgen opt %s --cse --canonicalize | FileCheck %s

// CHECK-LABEL: @loads_merge_but_not_across_a_store
func.func @loads_merge_but_not_across_a_store(%p: !llvm.ptr, %m: vector<4xi32>) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>) {
  // CHECK-NEXT: %[[FIRST:.*]] = x86.avx2.maskload.d
  // CHECK-NEXT: x86.avx2.maskstore.d
  // CHECK-NEXT: %[[SECOND:.*]] = x86.avx2.maskload.d
  // CHECK-NEXT: return %[[FIRST]], %[[FIRST]], %[[SECOND]]
  %0 = x86.avx2.maskload.d %p, %m : (!llvm.ptr, vector<4xi32>) -> vector<4xi32>
  %1 = x86.avx2.maskload.d %p, %m : (!llvm.ptr, vector<4xi32>) -> vector<4xi32>
  x86.avx2.maskstore.d %p, %m, %m : (!llvm.ptr, vector<4xi32>, vector<4xi32>) -> ()
  %2 = x86.avx2.maskload.d %p, %m : (!llvm.ptr, vector<4xi32>) -> vector<4xi32>
  return %0, %1, %2 : vector<4xi32>, vector<4xi32>, vector<4xi32>
}

// CHECK-LABEL: @only_side_effects_stay
func.func @only_side_effects_stay(%p: !llvm.ptr, %x: i32, %c: i1) {
  // CHECK-NEXT: x86.rdtsc
  // CHECK-NEXT: x86.rdtsc
  // CHECK-NEXT: x86.rdrand.32
  // CHECK-NEXT: aarch64.dmb
  // CHECK-NEXT: nvvm.read.ptx.sreg.clock
  // CHECK-NEXT: intr.assume
  // CHECK-NEXT: intr.trap
  // CHECK-NEXT: return
  %0 = aarch64.crc32w %x, %x : (i32, i32) -> i32
  %1:2 = arm_neon.ld2 %p : (!llvm.ptr) -> (vector<4xi32>, vector<4xi32>)
  %2 = nvvm.read.ptx.sreg.tid.x : i32
  %3 = x86.rdtsc : () -> i64
  %4 = x86.rdtsc : () -> i64
  %5:2 = x86.rdrand.32 : () -> (i32, i32)
  aarch64.dmb {imm = 11 : i32} : () -> ()
  %6 = nvvm.read.ptx.sreg.clock : i32
  intr.assume %c : (i1) -> ()
  intr.trap : () -> ()
  return
}
