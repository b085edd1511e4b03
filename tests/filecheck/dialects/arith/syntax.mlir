// We print what stock MLIR prints, and each reads the other's generic form.
// RUN: odsgen opt %s | FileCheck %s
// RUN: mlir-opt %s | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | odsgen opt - | FileCheck %s
// RUN: odsgen compile %s --target x86_64 --emit mlir | mlir-translate --mlir-to-llvmir | llc

// CHECK-LABEL: func.func @integers
func.func @integers(%a: i32, %v: vector<4xi32>, %n: index) -> (i32, vector<4xi32>, i1, index) {
  // CHECK: arith.constant dense<[1, 2, 3, -4]> : vector<4xi32>
  %c = arith.constant dense<[1, 2, 3, -4]> : vector<4xi32>
  // CHECK: arith.constant true
  %t = arith.constant true
  // CHECK: arith.addi %{{.*}}, %{{.*}} overflow<nsw, nuw> : i32
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  // CHECK: arith.divsi %{{.*}}, %{{.*}} exact : i32
  %1 = arith.divsi %0, %a exact : i32
  // CHECK: arith.cmpi ult, %{{.*}}, %{{.*}} : vector<4xi32>
  %2 = arith.cmpi ult, %v, %c : vector<4xi32>
  // CHECK: arith.select %{{.*}}, %{{.*}}, %{{.*}} : vector<4xi1>, vector<4xi32>
  %3 = arith.select %2, %v, %c : vector<4xi1>, vector<4xi32>
  // CHECK: arith.select %{{[a-z0-9]*}}, %{{.*}}, %{{.*}} : vector<4xi32>
  %4 = arith.select %t, %3, %c : vector<4xi32>
  // CHECK: arith.addui_extended %{{.*}}, %{{.*}} : i32, i1
  %sum, %carry = arith.addui_extended %1, %a : i32, i1
  // CHECK: arith.mului_extended %{{.*}}, %{{.*}} : index
  %low, %high = arith.mului_extended %n, %n : index
  // CHECK: arith.index_castui %{{.*}} : index to i64
  %5 = arith.index_castui %low : index to i64
  // CHECK: arith.trunci %{{.*}} overflow<nsw> : i64 to i32
  %6 = arith.trunci %5 overflow<nsw> : i64 to i32
  %7 = arith.floordivsi %6, %sum : i32
  return %7, %4, %carry, %high : i32, vector<4xi32>, i1, index
}

// CHECK-LABEL: func.func @floats
func.func @floats(%a: f32, %b: f64) -> (f32, i1, f16, f64) {
  // CHECK: arith.constant 0x7F800000 : f32
  %infinity = arith.constant 0x7F800000 : f32
  // CHECK: arith.mulf %{{.*}}, %{{.*}} fastmath<nnan,contract> : f32
  %0 = arith.mulf %a, %infinity fastmath<contract, nnan> : f32
  // CHECK: arith.maxnumf %{{.*}}, %{{.*}} fastmath<fast> : f32
  %1 = arith.maxnumf %0, %a fastmath<fast> : f32
  // CHECK: arith.cmpf uno, %{{.*}}, %{{.*}} fastmath<nsz> : f32
  %2 = arith.cmpf uno, %a, %1 fastmath<nsz> : f32
  // CHECK: arith.truncf %{{.*}} downward : f64 to f16
  %3 = arith.truncf %b downward : f64 to f16
  // CHECK: arith.scaling_extf %{{.*}}, %{{.*}} : f32, f32 to f64
  %4 = arith.scaling_extf %a, %a : f32, f32 to f64
  return %1, %2, %3, %4 : f32, i1, f16, f64
}
