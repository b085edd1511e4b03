// RUN: odsgen opt %s --defs %S/more.ods --canonicalize | FileCheck %s
// RUN: odsgen opt %s --defs %S/more.ods --mlir-print-op-generic | odsgen opt --defs %S/more.ods --canonicalize | FileCheck %s

func.func @f(%v: vector<[16]xi8>, %t: !more.tile<2x3xf32>, %p: !more.pair<f32>, %l: !more.list<i32, f32>, %m: memref<?x4xf32>, %i: index, %b: i8, %c: i1, %e: !more.list<>) -> (f32, vector<4xi32>, index, index, i1, i32, i1, i32) {
  %0 = more.a %v {n = 8 : i32} : (vector<[16]xi8>) -> vector<[16]xi1>
  %1 = more.c %m[%i, %i] : memref<?x4xf32>
  %2 = more.f %t : !more.tile<2x3xf32>
  %3 = more.g %2 : !more.tile<3x2xf32>
  %4 = more.h %p : !more.pair<f32, i32>
  %5:2 = more.i %l : !more.list<i32, f32>
  more.i %e : !more.list<>
  %6 = more.j %5#0, %4 : i32, f32
  %7 = more.k vector<4xf32>
  more.l %m [%i, 4] : memref<?x4xf32>
  more.m <<1>, ne, ["a"]> "two words" k #more.marker <{p = 0 : i64}> {z}
  more.m #more.nest<#more.range<1, 5>> "2d"
  %8 = more.n %b : i8
  %9 = more.o %c -> i8 { more.yield %b : i8 } else { more.yield %b : i8 }
  more.o %c { more.yield } {a}
  more.sw %i { more.yield }, { more.yield }
  more.sw %i
  more.y true 18446744073709551615 3 1.5 [1, -2] [eq, ne] [[1], []] [<1>, <2, 3>]
  %f = arith.constant 2.5 : f32
  %g = more.p %f : (f32) -> f32
  %s = arith.constant dense<3> : vector<4xi32>
  %q = more.q %s : (vector<4xi32>) -> vector<4xi32>
  %m1 = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %r = more.r %m1, %c2 : (index, index) -> index
  %r2 = more.r %c2, %c2 : (index, index) -> index
  %big = arith.constant 2147483647 : i32
  %ss = more.s %big {p = 1} : (i32) -> i1
  %tt:2 = more.t %big : (i32) -> (i32, i1)
  %u = arith.addi %5#0, %big : i32
  %u2 = arith.addi %u, %big : i32
  more.jt %i [^a, ^a]
^a:
  return %g, %q, %r, %r2, %ss, %tt#0, %tt#1, %u2 : f32, vector<4xi32>, index, index, i1, i32, i1, i32
}

// CHECK: func.func @f(%v: vector<[16]xi8>, %t: !more.tile<2x3xf32>, %p: !more.pair<f32>, %l: !more.list<i32, f32>, %m: memref<?x4xf32>, %i: index, %b: i8, %c: i1, %e: !more.list<>) -> (f32, vector<4xi32>, index, index, i1, i32, i1, i32) {
// CHECK-NEXT:   %0 = arith.constant -2.500000e+00 : f32
// CHECK-NEXT:   %1 = arith.constant dense<6> : vector<4xi32>
// CHECK-NEXT:   %m1 = arith.constant -1 : index
// CHECK-NEXT:   %c2 = arith.constant 2 : index
// CHECK-NEXT:   %2 = arith.constant 1 : index
// CHECK-NEXT:   %3 = arith.constant true
// CHECK-NEXT:   %4 = arith.constant -2147483648 : i32
// CHECK-NEXT:   %5 = more.a %v {n = 8 : i32} : (vector<[16]xi8>) -> vector<[16]xi1>
// CHECK-NEXT:   %6 = more.f %t : !more.tile<2x3xf32>
// CHECK-NEXT:   %7 = more.g %6 : !more.tile<3x2xf32>
// CHECK-NEXT:   %8 = more.h %p : !more.pair<f32>
// CHECK-NEXT:   %9:2 = more.i %l : !more.list<i32, f32>
// CHECK-NEXT:   more.i %e : !more.list<>
// CHECK-NEXT:   %10 = more.j %9#0, %8 : i32, f32
// CHECK-NEXT:   %11 = more.k vector<4xf32>
// CHECK-NEXT:   more.l %m [%i, 4] : memref<?x4xf32>
// CHECK-NEXT:   more.m <<1>, ne, ["a"]> "two words" k #more.marker <{p = 0 : i64}> {z}
// CHECK-NEXT:   more.m <<1, 5>> "2d"
// CHECK-NEXT:   %12 = more.n %b : i8
// CHECK-NEXT:   %13 = more.o %c -> i8 {
// CHECK-NEXT:     more.yield %b : i8
// CHECK-NEXT:   } else {
// CHECK-NEXT:     more.yield %b : i8
// CHECK-NEXT:   }
// CHECK-NEXT:   more.o %c {
// CHECK-NEXT:     more.yield
// CHECK-NEXT:   } {a}
// CHECK-NEXT:   more.sw %i {
// CHECK-NEXT:     more.yield
// CHECK-NEXT:   }, {
// CHECK-NEXT:     more.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   more.sw %i
// CHECK-NEXT:   more.y true 18446744073709551615 3 1.500000e+00 [1, -2] [eq, ne] {{[[][[]}}1], []] [<1>, <2, 3>]
// CHECK-NEXT:   %r = more.r %m1, %c2 : (index, index) -> index
// CHECK-NEXT:   %u2 = more.u %9#0 {k = -2 : i32} : (i32) -> i32
// CHECK-NEXT:   more.jt %i[^bb1, ^bb1]
// CHECK-NEXT: ^bb1:  // 2 preds: ^bb0, ^bb0
// CHECK-NEXT:   return %0, %1, %r, %2, %3, %4, %3, %u2 : f32, vector<4xi32>, index, index, i1, i32, i1, i32
// CHECK-NEXT: }
