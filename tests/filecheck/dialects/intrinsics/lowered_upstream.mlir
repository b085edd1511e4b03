// RUN: odsgen opt %s --lower-to-raw | mlir-opt | FileCheck %s --check-prefix=RAW
// RUN: odsgen compile %s --target aarch64 --features +dotprod,+sve2p1 --emit asm | FileCheck %s

// RAW: arm_neon.intr.sdot {{.*}} to vector<2xi32>
// CHECK: sdot v0.2s, v1.8b, v1.8b
func.func @dot(%sum: vector<2xi32>, %a: vector<8xi8>) -> vector<2xi32> {
  %r = arm_neon.sdot %sum, %a, %a : (vector<2xi32>, vector<8xi8>, vector<8xi8>) -> vector<2xi32>
  return %r : vector<2xi32>
}

// RAW: "arm_sve.intr.udot"
// CHECK: udot z0.d, z1.h, z1.h
func.func @scalable(%sum: vector<[2]xi64>, %a: vector<[8]xi16>) -> vector<[2]xi64> {
  %r = arm_sve.udot %sum, %a, %a : vector<[8]xi16> to vector<[2]xi64>
  return %r : vector<[2]xi64>
}

// CHECK: psel p0, p0, p1.h[w12, 0]
func.func @select(%p: vector<[16]xi1>, %q: vector<[8]xi1>, %at: index) -> vector<[16]xi1> {
  %r = arm_sve.psel %p, %q[%at] : vector<[16]xi1>, vector<[8]xi1>
  return %r : vector<[16]xi1>
}
