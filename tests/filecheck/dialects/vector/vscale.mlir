// RUN: odsgen opt %s --target aarch64_sve --lower-to-raw | mlir-opt | FileCheck %s --check-prefix RAW -DT=i64
// RUN: odsgen opt %s --target aarch64_sve --set index_bits=32 --lower-to-raw | FileCheck %s --check-prefix RAW -DT=i32
// RUN: odsgen opt %s --target aarch64_sve --canonicalize | FileCheck %s --check-prefixes CHECK,KNOWN
// RUN: odsgen opt %s --target aarch64_sve --lower-to-raw --canonicalize | FileCheck %s --check-prefixes CHECK,KNOWN
// RUN: odsgen opt %s --canonicalize | FileCheck %s --check-prefixes CHECK,UNKNOWN
// RUN: odsgen opt %s --target aarch64_sve --set max_vscale=1 --canonicalize | FileCheck %s --check-prefix FIXED --implicit-check-not vscale
// RUN: odsgen run %s --target aarch64_sve --entry scale --vscale 3 | FileCheck %s --check-prefix RUNS -DN=3
// RUN: odsgen run %s --target aarch64_sve --entry scale --vscale 16 --set index_bits=32 | FileCheck %s --check-prefix RUNS -DN=16
// RUN: odsgen run %s --target riscv64_v --entry scale --vscale 8 | FileCheck %s --check-prefix RUNS -DN=8
// RUN: not odsgen compile %s --target aarch64 2>&1 | FileCheck %s --check-prefix LACKS

// RUNS: "results": {{\[}}[[N]]]
// FIXED: arith.constant 1 : index
// RAW: "llvm.intr.vscale"() : () -> [[T]]
// RAW: unrealized_conversion_cast %{{.*}} : [[T]] to index
func.func @scale() -> index {
  // LACKS: vscale.mlir:[[@LINE+1]]:8: error: vector.vscale requires aarch64.sve or
  %n = vector.vscale
  return %n : index
}

// CHECK-LABEL: @bounds
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK-DAG: %[[FALSE:.*]] = arith.constant false
// CHECK: %open = arith.cmpi sgt
// KNOWN: return %[[TRUE]], %[[FALSE]], %[[TRUE]], %open
// UNKNOWN: return %[[TRUE]], %[[FALSE]], %small, %open
func.func @bounds() -> (i1, i1, i1, i1) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %most = arith.constant 16 : index
  %n = vector.vscale
  %positive = arith.cmpi sgt, %n, %zero : index
  %none = arith.cmpi eq, %zero, %n : index
  %small = arith.cmpi ule, %n, %most : index
  %open = arith.cmpi sgt, %n, %one : index
  return %positive, %none, %small, %open : i1, i1, i1, i1
}
