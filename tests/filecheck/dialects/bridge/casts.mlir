// RUN: odsgen opt %s --reconcile-unrealized-casts | FileCheck %s
// RUN: odsgen opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: return %x
func.func @chain(%x: i64) -> i64 {
  %a = builtin.unrealized_conversion_cast %x : i64 to index
  %b = builtin.unrealized_conversion_cast %a : index to ui64
  %c = builtin.unrealized_conversion_cast %b : ui64 to i64
  return %c : i64
}

// CHECK-LABEL: @one_to_many
// CHECK-NEXT: return %x, %p, %q
func.func @one_to_many(%x: i64, %p: i32, %q: i32) -> (i64, i32, i32) {
  %a:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %b = builtin.unrealized_conversion_cast %a#0, %a#1 : i32, i32 to i64
  %c = builtin.unrealized_conversion_cast %p, %q : i32, i32 to i64
  %d:2 = builtin.unrealized_conversion_cast %c : i64 to i32, i32
  return %b, %d#0, %d#1 : i64, i32, i32
}

// CHECK-LABEL: @swapped_halves
// CHECK-COUNT-2: unrealized_conversion_cast
func.func @swapped_halves(%x: i64) -> i64 {
  %a:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %b = builtin.unrealized_conversion_cast %a#1, %a#0 : i32, i32 to i64
  return %b : i64
}

// CHECK-LABEL: @other_users
// CHECK-NEXT: %a = builtin.unrealized_conversion_cast %x
// CHECK-NEXT: return %a, %x
func.func @other_users(%x: i64) -> (index, i64) {
  %a = builtin.unrealized_conversion_cast %x : i64 to index
  %b = builtin.unrealized_conversion_cast %a : index to i64
  return %a, %b : index, i64
}

// CHECK-LABEL: module @cycle
// CHECK-NOT: cast
module @cycle {
  %a = builtin.unrealized_conversion_cast %b : i64 to index
  %b = builtin.unrealized_conversion_cast %a : index to i64
}
