// RUN: odsgen opt %s | FileCheck %s
// RUN: odsgen opt %s | mlir-opt | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | odsgen opt - | FileCheck %s
// RUN: odsgen opt %s --target aarch64 --lower-to-raw | mlir-opt | FileCheck %s --check-prefix RAW
// RUN: odsgen compile %s --target aarch64 --emit mlir | mlir-translate --mlir-to-llvmir | llc -mtriple=aarch64 | FileCheck %s --check-prefix ASM
// RUN: odsgen compile %s --target aarch64 --emit asm | FileCheck %s --check-prefix ASM
// RUN: not odsgen compile %s --target x86_64 --emit asm 2>&1 | FileCheck %s --check-prefix X86

// CHECK: arm_neon.intr.smull %{{.*}}, %{{.*}} : vector<8xi8> to vector<8xi16>
// ASM: smull v0.8h, v0.8b, v1.8b
// RAW: arm_neon.intr.smull
// X86: raw_smull.mlir:[[@LINE+2]]:8: error: arm_neon.intr.smull requires aarch64.neon
func.func @raw(%a: vector<8xi8>, %b: vector<8xi8>) -> vector<8xi16> {
  %r = arm_neon.intr.smull %a, %b : vector<8xi8> to vector<8xi16>
  return %r : vector<8xi16>
}
