// RUN: odsgen opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt %s --canonicalize | FileCheck %s

// Negation flips the sign, and no other bit.
// CHECK: arith.constant 0xFFA00001 : f32
func.func @negated() -> f32 {
  %nan = arith.constant 0x7FA00001 : f32
  %negated = arith.negf %nan : f32
  return %negated : f32
}
