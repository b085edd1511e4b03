// RUN: odsgen opt %s --cse | FileCheck %s

// CHECK-LABEL: @loads
// CHECK: memref.load
// CHECK-NEXT: memref.copy
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.alloc
func.func @loads(%m: memref<f32>, %other: memref<f32>) -> (f32, f32, f32, memref<f32>, memref<f32>) {
  %a = memref.load %m[] : memref<f32>
  %b = memref.load %m[] : memref<f32>
  memref.copy %other, %m : memref<f32> to memref<f32>
  %c = memref.load %m[] : memref<f32>
  %x = memref.alloc() : memref<f32>
  %y = memref.alloc() : memref<f32>
  return %a, %b, %c, %x, %y : f32, f32, f32, memref<f32>, memref<f32>
}
