// RUN: odsgen opt %s --defs %S/folding.ods --target x86_64 --canonicalize | FileCheck %s --check-prefixes=CHECK,LACKS
// RUN: odsgen opt %s --defs %S/folding.ods --target x86_64 --sccp --canonicalize | FileCheck %s --check-prefixes=CHECK,LACKS
// RUN: odsgen opt %s --defs %S/folding.ods --target x86_64 --emulate --canonicalize | FileCheck %s --check-prefixes=CHECK,HAS
// RUN: odsgen opt %s --defs %S/folding.ods --target aarch64 --sccp | FileCheck %s --check-prefixes=HAS

// CHECK-LABEL: @lanes
func.func @lanes() -> (vector<2xi32>, vector<1xi64>, vector<[4]xf32>) {
  // CHECK-DAG: arith.constant dense<[9, 4]> : vector<2xi32>
  // CHECK-DAG: arith.constant dense<-8589934589> : vector<1xi64>
  // CHECK-DAG: arith.constant dense<1.500000e+00> : vector<[4]xf32>
  %a = arith.constant dense<[3, -2]> : vector<2xi32>
  %square = arith.muli %a, %a : vector<2xi32>
  %whole = vector.bitcast %a : vector<2xi32> to vector<1xi64>
  %b = arith.constant dense<2.25> : vector<[4]xf32>
  %root = math.sqrt %b : vector<[4]xf32>
  return %square, %whole, %root : vector<2xi32>, vector<1xi64>, vector<[4]xf32>
}

// CHECK-LABEL: @no_value
func.func @no_value() -> (vector<2xi8>, i8, i8, i8, f32) {
  %a = arith.constant dense<[1, 8]> : vector<2xi8>
  %least = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %large = arith.constant 300.0 : f32
  // CHECK: arith.shli
  %0 = arith.shli %a, %a : vector<2xi8>
  // CHECK: arith.divsi
  %1 = arith.divsi %least, %minus : i8
  // CHECK: arith.addi
  %2 = arith.addi %least, %minus overflow<nsw> : i8
  // CHECK: arith.fptosi
  %3 = arith.fptosi %large : f32 to i8
  // CHECK: math.sin
  %4 = math.sin %large : f32
  return %0, %1, %2, %3, %4 : vector<2xi8>, i8, i8, i8, f32
}

// CHECK-LABEL: @widths
func.func @widths() -> (vector<2xindex>, vector<2xindex>) {
  // CHECK: arith.constant dense<[-2, 12]>
  // CHECK-NEXT: arith.shrui
  %a = arith.constant dense<[-1, 6]> : vector<2xindex>
  %one = arith.constant dense<1> : vector<2xindex>
  %sum = arith.addi %a, %a : vector<2xindex>
  %shifted = arith.shrui %a, %one : vector<2xindex>
  return %sum, %shifted : vector<2xindex>, vector<2xindex>
}

func.func @feature() -> vector<2xi32> {
  // LACKS: d.twice
  // HAS: arith.constant dense<[10, 14]>
  %a = arith.constant dense<[5, 7]> : vector<2xi32>
  %b = d.twice %a : (vector<2xi32>) -> vector<2xi32>
  return %b : vector<2xi32>
}
