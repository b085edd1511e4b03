// RUN: odsgen opt %s --convert-to-llvm | FileCheck %s

// CHECK: llvm.load %{{.*}} {alignment = 2 : i64, nontemporal} : !llvm.ptr -> f32
// CHECK: llvm.store %{{[^{]*}} : f32, !llvm.ptr
// CHECK: llvm.load %{{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<8xf32>
func.func @hints(%m: memref<f32>, %rows: memref<vector<8xf32>>) {
  %x = memref.load %m[] {nontemporal = true, alignment = 2} : memref<f32>
  memref.store %x, %m[] {nontemporal = false} : memref<f32>
  %row = memref.load %rows[] : memref<vector<8xf32>>
  return
}
