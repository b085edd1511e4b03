// RUN: odsgen opt %s --target aarch64 --select | FileCheck %s
// RUN: odsgen opt %s --target x86_64 --select | FileCheck %s --check-prefix PORTABLE --implicit-check-not arm_neon
// RUN: odsgen opt %s --target aarch64 --features=-neon --select | FileCheck %s --check-prefix PORTABLE --implicit-check-not arm_neon
// RUN: odsgen opt %s --target aarch64 --canonicalize | FileCheck %s --check-prefix PORTABLE --implicit-check-not arm_neon

// PORTABLE-COUNT-4: arith.muli
func.func @f(%a: vector<4xi16>, %b: vector<4xi16>) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi64>) {
  %sa = arith.extsi %a : vector<4xi16> to vector<4xi32>
  %sb = arith.extsi %b : vector<4xi16> to vector<4xi32>
  %ua = arith.extui %a : vector<4xi16> to vector<4xi32>
  %ub = arith.extui %b : vector<4xi16> to vector<4xi32>
  %far = arith.extsi %a : vector<4xi16> to vector<4xi64>
  // CHECK: %signed = arm_neon.smull %a, %b
  %signed = arith.muli %sa, %sb overflow<nsw> : vector<4xi32>
  // CHECK: %unsigned = arm_neon.umull %a, %b
  %unsigned = arith.muli %ua, %ub : vector<4xi32>
  // CHECK: %mixed = arith.muli
  %mixed = arith.muli %sa, %ub : vector<4xi32>
  // CHECK: %wide = arith.muli
  %wide = arith.muli %far, %far : vector<4xi64>
  return %signed, %unsigned, %mixed, %wide : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi64>
}
