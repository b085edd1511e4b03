// RUN: odsgen run %s --entry compare | FileCheck %s

// Where 32 and 64 bits disagree, an unsigned comparison is left for the target to decide.
// CHECK: "results": [true, false, true, false]
func.func @compare() -> (i1, i1, i1, i1) {
  %top = arith.constant -9223372036854775808 : index
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = arith.cmpi ugt, %top, %zero : index
  %1 = arith.cmpi ule, %top, %zero : index
  %2 = arith.cmpi uge, %top, %one : index
  %3 = arith.cmpi ult, %top, %one : index
  return %0, %1, %2, %3 : i1, i1, i1, i1
}
