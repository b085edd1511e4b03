// RUN: odsgen opt %s --canonicalize | FileCheck %s
// RUN: odsgen compile %s --target x86_64 --emit mlir | FileCheck %s --check-prefix LOWERED --implicit-check-not bridge --implicit-check-not cast
// RUN: not odsgen opt %s --target i686 2>&1 | FileCheck %s --check-prefix NARROW
// RUN: odsgen run %s --entry neighbours --arg 3 --arg 4 | FileCheck %s --check-prefix VALUE

// VALUE: "results": [7, 147, 14]
// CHECK-LABEL: @neighbours
// CHECK-NEXT: arith.addi
// CHECK-NEXT: bridge.island %x, %y : (index, index) -> (index, index)
// CHECK-NOT: bridge.island
// LOWERED-LABEL: llvm.func @neighbours
// LOWERED: llvm.mul
func.func @neighbours(%x: index, %y: index) -> (index, index, index) {
  // NARROW: islands.mlir:[[@LINE+1]]:10: error: bridge.island: on this target its region must take (i32, i32), not (i64, i64)
  %sum = bridge.island %x, %y : (index, index) -> index {
  ^bb0(%a: i64, %b: i64):
    %s = llvm.add %a, %b : i64
    bridge.yield %s : i64
  }
  %between = arith.addi %x, %y : index
  %product = bridge.island %sum, %x : (index, index) -> index {
  ^bb0(%a: i64, %b: i64):
    %s = llvm.mul %a, %a : i64
    %t = llvm.mul %s, %b : i64
    bridge.yield %t : i64
  }
  %twice = arith.addi %between, %sum : index
  return %sum, %product, %twice : index, index, index
}

// An op between them needs the first one's result.
// CHECK-LABEL: @apart
// CHECK-COUNT-2: bridge.island
func.func @apart(%x: ui8) -> ui8 {
  %a = bridge.island %x : (ui8) -> i8 {
  ^bb0(%v: i8):
    bridge.yield %v : i8
  }
  %b = arith.muli %a, %a : i8
  %c = bridge.island %b : (i8) -> ui8 {
  ^bb0(%v: i8):
    bridge.yield %v : i8
  }
  return %c : ui8
}
