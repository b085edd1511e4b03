// Ops whose names stock MLIR has too. It reads what we print, and we read what it prints.
// RUN: odsgen opt %s | mlir-opt | odsgen opt - | FileCheck %s

// CHECK-LABEL: @scalable
func.func @scalable(%sum: vector<[4]xi32>, %a: vector<[16]xi8>, %p: vector<[4]xi1>, %q: vector<[8]xi1>, %at: index) {
  // CHECK: arm_sve.sdot {{.*}} : vector<[16]xi8> to vector<[4]xi32>
  %0 = arm_sve.sdot %sum, %a, %a : vector<[16]xi8> to vector<[4]xi32>
  %1 = arm_sve.udot %sum, %a, %a : vector<[16]xi8> to vector<[4]xi32>
  %2 = arm_sve.smmla %sum, %a, %a : vector<[16]xi8> to vector<[4]xi32>
  %3 = arm_sve.ummla %sum, %a, %a : vector<[16]xi8> to vector<[4]xi32>
  %4 = arm_sve.usmmla %sum, %a, %a : vector<[16]xi8> to vector<[4]xi32>
  // CHECK: arm_sve.psel %{{.*}}, %{{.*}}[%{{.*}}] : vector<[4]xi1>, vector<[8]xi1>
  %5 = arm_sve.psel %p, %q[%at] : vector<[4]xi1>, vector<[8]xi1>
  // CHECK: arm_sve.zip.x2 {{.*}} : vector<[16]xi8>
  %6, %7 = arm_sve.zip.x2 %a, %a : vector<[16]xi8>
  %8:4 = arm_sve.zip.x4 %sum, %sum, %sum, %sum : vector<[4]xi32>
  // CHECK: arm_sme.zero : vector<[4]x[4]xf32>
  %9 = arm_sme.zero : vector<[4]x[4]xf32>
  return
}

// CHECK-LABEL: @raw
func.func @raw(%sum: vector<4xi32>, %a: vector<16xi8>, %p: vector<[4]xi1>, %x: vector<[4]xf32>) {
  // CHECK: arm_neon.intr.sdot {{.*}} : vector<16xi8>, vector<16xi8> to vector<4xi32>
  %0 = arm_neon.intr.sdot %sum, %a, %a : vector<16xi8>, vector<16xi8> to vector<4xi32>
  %1 = arm_neon.intr.usmmla %sum, %a, %a : vector<16xi8> to vector<4xi32>
  // CHECK: "arm_sve.intr.fadd"
  %2 = "arm_sve.intr.fadd"(%p, %x, %x) : (vector<[4]xi1>, vector<[4]xf32>, vector<[4]xf32>) -> vector<[4]xf32>
  // CHECK: "arm_sme.intr.mopa"({{.*}}) <{tile_id = 3 : i32}>
  "arm_sme.intr.mopa"(%p, %p, %x, %x) <{tile_id = 3 : i32}> : (vector<[4]xi1>, vector<[4]xi1>, vector<[4]xf32>, vector<[4]xf32>) -> ()
  return
}

// CHECK-LABEL: @registers
func.func @registers() {
  // CHECK: nvvm.read.ptx.sreg.tid.x : i32
  %0 = nvvm.read.ptx.sreg.tid.x : i32
  // CHECK: nvvm.read.ptx.sreg.ntid.y range <i32, 1, 1025> : i32
  %1 = nvvm.read.ptx.sreg.ntid.y range <i32, 1, 1025> : i32
  // CHECK: nvvm.read.ptx.sreg.clock64 : i64
  %2 = nvvm.read.ptx.sreg.clock64 : i64
  %3 = nvvm.read.ptx.sreg.lanemask.lt : i32
  %4 = nvvm.read.ptx.sreg.envreg3 : i32
  return
}
