// A function that LLVM cannot see into may hold a convergent op.
// RUN: odsgen compile %s --target nvptx64 --emit llvm -O0 | FileCheck %s

// CHECK: Function Attrs: convergent
// CHECK-NEXT: declare i32 @elsewhere
func.func private @elsewhere() -> i32

func.func @f() -> i32 {
  %r = call @elsewhere() : () -> i32
  return %r : i32
}
