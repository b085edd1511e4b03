// RUN: odsgen opt %s | FileCheck %s
// RUN: mlir-opt %s | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | odsgen opt - | FileCheck %s
// RUN: odsgen compile %s --target x86_64 --emit mlir | mlir-opt | odsgen compile - --target x86_64 --emit asm
// RUN: odsgen compile %s --target x86_64 --emit mlir | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix LLVM
// RUN: odsgen compile %s --target x86_64 -O0 --emit llvm | FileCheck %s --check-prefix LLVM
// RUN: odsgen compile %s --target i686 --emit asm

// Unless the op says more, an access has only the alignment of an element.
// LLVM: load <4 x float>, ptr %{{.+}}, align 4
// LLVM: load <4 x float>, ptr %{{.+}}, align 16, !nontemporal
// LLVM: @llvm.masked.load.v4f32.p0(ptr align 4
// LLVM: @llvm.masked.gather.v4f32.v4p0(<4 x ptr> align 4
// LLVM: store <4 x float> %{{.+}}, align 4
// LLVM: @llvm.masked.store.v4f32.p0({{.+}}, ptr align 8
func.func @memory(%m: memref<4x8xf32>, %i: index, %k: vector<4xi1>, %x: vector<4xi32>) {
  // CHECK: vector.load %{{.+}}[%{{.+}}, %{{.+}}] : memref<4x8xf32>, vector<4xf32>
  %0 = vector.load %m[%i, %i] : memref<4x8xf32>, vector<4xf32>
  // CHECK: vector.load %{{.+}}[%{{.+}}, %{{.+}}] {alignment = 16 : i64, nontemporal = true} : memref<4x8xf32>, vector<4xf32>
  %1 = vector.load %m[%i, %i] {alignment = 16 : i64, nontemporal = true} : memref<4x8xf32>, vector<4xf32>
  // CHECK: vector.maskedload %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}}, %{{.+}} : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %2 = vector.maskedload %m[%i, %i], %k, %0 : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.gather %{{.+}}[%{{.+}}, %{{.+}}] [%{{.+}}], %{{.+}}, %{{.+}} : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %3 = vector.gather %m[%i, %i] [%x], %k, %1 : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.expandload %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}}, %{{.+}} : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %4 = vector.expandload %m[%i, %i], %k, %2 : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.store %{{.+}}, %{{.+}}[%{{.+}}, %{{.+}}] : memref<4x8xf32>, vector<4xf32>
  vector.store %0, %m[%i, %i] : memref<4x8xf32>, vector<4xf32>
  // CHECK: vector.maskedstore %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}}, %{{.+}} {alignment = 8 : i64} : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %m[%i, %i], %k, %3 {alignment = 8 : i64} : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  // CHECK: vector.scatter %{{.+}}[%{{.+}}, %{{.+}}] [%{{.+}}], %{{.+}}, %{{.+}} : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  vector.scatter %m[%i, %i] [%x], %k, %4 : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  // CHECK: vector.compressstore %{{.+}}[%{{.+}}, %{{.+}}], %{{.+}}, %{{.+}} : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%i, %i], %k, %4 : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  return
}

// LLVM: call nnan nsz float @llvm.vector.reduce.fmax
func.func @values(%f: f32, %v: vector<4xf32>, %i: index)
    -> (i16, vector<2x4xi1>, vector<2x4xi1>, vector<4xindex>) {
  // CHECK: vector.broadcast %{{.+}} : f32 to vector<f32>
  %0 = vector.broadcast %f : f32 to vector<f32>
  // CHECK: vector.extract %{{.+}}[] : f32 from vector<f32>
  %1 = vector.extract %0[] : f32 from vector<f32>
  // CHECK: vector.broadcast %{{.+}} : vector<4xf32> to vector<2x4xf32>
  %2 = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  // CHECK: vector.insert %{{.+}}, %{{.+}} [1, %{{.+}}] : f32 into vector<2x4xf32>
  %3 = vector.insert %1, %2 [1, %i] : f32 into vector<2x4xf32>
  // CHECK: vector.fma %{{.+}}, %{{.+}}, %{{.+}} : vector<2x4xf32>
  %4 = vector.fma %2, %3, %3 : vector<2x4xf32>
  // CHECK: vector.transpose %{{.+}}, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %5 = vector.transpose %4, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  // CHECK: vector.shape_cast %{{.+}} : vector<4x2xf32> to vector<8xf32>
  %6 = vector.shape_cast %5 : vector<4x2xf32> to vector<8xf32>
  // CHECK: vector.shuffle %{{.+}}, %{{.+}} [0, -1, 11, 3] : vector<8xf32>, vector<4xf32>
  %7 = vector.shuffle %6, %v [0, -1, 11, 3] : vector<8xf32>, vector<4xf32>
  // CHECK: vector.interleave %{{.+}}, %{{.+}} : vector<4xf32> -> vector<8xf32>
  %8 = vector.interleave %7, %v : vector<4xf32> -> vector<8xf32>
  // CHECK: vector.deinterleave %{{.+}} : vector<8xf32> -> vector<4xf32>
  %9:2 = vector.deinterleave %8 : vector<8xf32> -> vector<4xf32>
  // CHECK: vector.extract_strided_slice %{{.+}} {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %10 = vector.extract_strided_slice %9#0 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  // CHECK: vector.insert_strided_slice %{{.+}}, %{{.+}} {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  %11 = vector.insert_strided_slice %10, %9#1 {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  // CHECK: vector.reduction <maxnumf>, %{{.+}}, %{{.+}} fastmath<nnan,nsz> : vector<4xf32> into f32
  %12 = vector.reduction <maxnumf>, %11, %f fastmath<nnan,nsz> : vector<4xf32> into f32
  // CHECK: vector.from_elements %{{.+}}, %{{.+}} : vector<2xf32>
  %13 = vector.from_elements %12, %f : vector<2xf32>
  // CHECK: vector.bitcast %{{.+}} : vector<2xf32> to vector<4xi16>
  %14 = vector.bitcast %13 : vector<2xf32> to vector<4xi16>
  // CHECK: vector.to_elements %{{.+}} : vector<4xi16>
  %15:4 = vector.to_elements %14 : vector<4xi16>
  // CHECK: vector.reduction <and>, %{{.+}}, %{{.+}} : vector<4xi16> into i16
  %16 = vector.reduction <and>, %14, %15#2 : vector<4xi16> into i16
  // CHECK: vector.create_mask %{{.+}}, %{{.+}} : vector<2x4xi1>
  %17 = vector.create_mask %i, %i : vector<2x4xi1>
  // CHECK: vector.constant_mask [1, 3] : vector<2x4xi1>
  %18 = vector.constant_mask [1, 3] : vector<2x4xi1>
  // CHECK: vector.step : vector<4xindex>
  %19 = vector.step : vector<4xindex>
  return %16, %17, %18, %19 : i16, vector<2x4xi1>, vector<2x4xi1>, vector<4xindex>
}
