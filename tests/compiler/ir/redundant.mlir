func.func @dominance(%0: i32, %1: i32, %2: i1) -> i32 {
  %3 = arith.addi %0, %1 : i32
  %4 = arith.addi %1, %0 : i32
  %5 = arith.subi %3, %1 : i32
  %6 = arith.subi %1, %4 : i32
  %7 = arith.subi %1, %3 overflow<nsw> : i32
  "t.use"(%5, %6, %7) : (i32, i32, i32) -> ()
  cf.cond_br %2, ^left, ^right
^left:
  %8 = arith.muli %0, %0 : i32
  cf.br ^join(%8 : i32)
^right:
  %9 = arith.muli %0, %0 : i32
  cf.br ^join(%9 : i32)
^join(%10: i32):
  %11 = arith.muli %0, %0 : i32
  %12 = arith.addi %0, %1 : i32
  "t.use"(%11, %12) : (i32, i32) -> ()
  return %10 : i32
}
func.func @regions(%0: i32, %1: i1) {
  %2 = arith.addi %0, %0 : i32
  %3 = scf.if %1 -> (i32) {
    %10 = arith.addi %0, %0 : i32
    %11 = arith.muli %10, %0 : i32
    scf.yield %11 : i32
  } else {
    scf.yield %0 : i32
  }
  %4 = scf.if %1 -> (i32) {
    %11 = arith.muli %2, %0 : i32
    scf.yield %11 : i32
  } else {
    scf.yield %0 : i32
  }
  %5 = scf.if %1 -> (i32) {
    scf.yield %0 : i32
  } else {
    %11 = arith.muli %2, %0 : i32
    scf.yield %11 : i32
  }
  "t.maybe_isolated"() ({
    %10 = arith.addi %0, %0 : i32
    "t.use"(%10) : (i32) -> ()
  }) : () -> ()
  %6 = arith.muli %2, %0 : i32
  "t.use"(%3, %4, %5, %6) : (i32, i32, i32, i32) -> ()
  return
}
func.func @memory(%0: memref<i32>, %1: i1) {
  %2 = memref.load %0[] : memref<i32>
  %3 = memref.alloc() : memref<i32>
  %4 = memref.alloc() : memref<i32>
  %5 = memref.alloc() : memref<i32>
  %6 = memref.load %0[] : memref<i32>
  memref.store %6, %3[] : memref<i32>
  %7 = memref.load %0[] : memref<i32>
  scf.if %1 {
    memref.store %7, %4[] : memref<i32>
  }
  %8 = memref.load %0[] : memref<i32>
  %9 = "t.unknown"() : () -> i32
  %10 = memref.load %0[] : memref<i32>
  %11 = memref.load %4[] : memref<i32>
  cf.br ^next
^next:
  %12 = memref.load %0[] : memref<i32>
  "t.use"(%2, %8, %10, %12) : (i32, i32, i32, i32) -> ()
  return
}
