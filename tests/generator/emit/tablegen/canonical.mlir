// What `--canonicalize` must change, and what it must leave.

// CHECK-LABEL: @unused
// CHECK-NEXT: long.load %{{.*}} {volatile_}
// CHECK-NEXT: long.store
// CHECK-NEXT: return
func.func @unused(%a: vector<8xi8>, %m: memref<f32>, %x: f32) {
  %pure = long.mul %a, %a : vector<8xi8>
  %read = long.load %m : (memref<f32>) -> f32
  %kept = long.load %m {volatile_} : (memref<f32>) -> f32
  long.store %x, %m : (f32, memref<f32>) -> ()
  return
}

// -----

// CHECK-LABEL: @traits
// CHECK-NEXT: long.abs
// CHECK-NEXT: long.abs %{{.*}} poison true
// CHECK-NEXT: return
func.func @traits(%x: i32) -> i32 {
  %a = long.swap %x : (i32) -> i32
  %b = long.swap %a : (i32) -> i32
  %c = long.abs %b : i32
  %d = long.abs %c : i32
  %e = long.abs %d poison true : i32
  return %e : i32
}

// -----

// CHECK-LABEL: @rewrites
// CHECK-NEXT: long.narrow
// CHECK-NEXT: long.narrow
// CHECK-NEXT: long.neg %{{.*}} : i32
// CHECK-NEXT: return
func.func @rewrites(%x: i64, %y: i8, %z: i32) -> (i64, i8, i32) {
  %a = long.neg %x : i64
  %b = long.neg %a : i64
  %c = long.neg %y : i8
  %no_overload = long.neg %z : i32
  return %b, %c, %no_overload : i64, i8, i32
}

// -----

// CHECK-LABEL: @variadic
// CHECK-NEXT: long.from[%[[X:.*]], %[[X]]]
func.func @variadic(%x: i32, %y: i32) -> !long.poly<1, i32> {
  %p = long.from [%x, %y] : !long.poly<1, i32>
  return %p : !long.poly<1, i32>
}

// -----

// CHECK-LABEL: @only_upstream
// CHECK-NEXT: arith.constant 3
// CHECK-NEXT: long.compute 1
func.func @only_upstream(%x: i64) -> i64 {
  %two = arith.constant 2 : i64
  %r = arith.maxsi %x, %two : i64
  return %r : i64
}

// -----

// CHECK-LABEL: @floats
// CHECK-NEXT: arith.constant dense<1.500000e+00>
func.func @floats() -> vector<2xf16> {
  %three = arith.constant dense<3.0> : vector<2xf16>
  %r = long.half %three : (vector<2xf16>) -> vector<2xf16>
  return %r : vector<2xf16>
}

// -----

// CHECK-LABEL: @own_constants
// CHECK-DAG: %[[QUOTIENT:.*]] = kin.constant -4 : i8
// CHECK-DAG: %[[REST:.*]] = kin.constant 1 : i8
// CHECK: return %[[QUOTIENT]], %[[REST]]
func.func @own_constants() -> (i8, i8) {
  %a = kin.constant -7 : i8
  %b = kin.constant 2 : i8
  %q, %r = kin.divide %a, %b : i8
  return %q, %r : i8, i8
}

// -----

// An i8 cannot hold the bound 200, and a product is exact.
// CHECK-LABEL: @bounds
// CHECK-DAG: %[[SQUARE:.*]] = arith.constant 10000 : i64
// CHECK-DAG: %[[BOUND:.*]] = arith.constant 200 : i64
// CHECK-DAG: %[[KEPT:.*]] = long.widest %{{.*}} : (i8) -> i64
// CHECK: return %[[SQUARE]], %[[BOUND]], %[[KEPT]]
func.func @bounds() -> (i64, i64, i64) {
  %hundred = arith.constant 100 : i8
  %wide = long.lane : () -> i32
  %narrow = long.lane : () -> i8
  %a = long.widest %hundred : (i8) -> i64
  %b = long.widest %wide : (i32) -> i64
  %c = long.widest %narrow : (i8) -> i64
  return %a, %b, %c : i64, i64, i64
}
