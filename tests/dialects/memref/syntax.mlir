memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64}
memref.global @blank : memref<2x3xi32> = uninitialized
memref.global "private" @elsewhere : memref<f32>
memref.global "public" @one : memref<index> = dense<7>
memref.global "private" @"odd name" : memref<2x2xui8, 3> = dense<200>
memref.global "private" @pairs : memref<2xcomplex<f32>> = dense<[(1.0, 2.0), (3.0, 4.0)]>
memref.global "private" @pair : memref<complex<f64>> = dense<(1.0, 2.0)>
memref.global "private" @flags : memref<3xi1> = dense<[true, false, true]>
memref.global "private" @none : memref<0xf32> = dense<>

func.func @accesses(%m: memref<?x4xf32>, %i: index, %far: memref<?xvector<2x4xi8>, 1>) -> index {
  %heap = memref.alloc(%i) {alignment = 32} : memref<?x4xf32>
  %stack = memref.alloca() : memref<vector<4xf32>>
  %spaced = memref.alloc(%i, %i) : memref<?x2x?xindex, 1>
  %v = memref.load %m[%i, %i] {nontemporal = true, alignment = 4} : memref<?x4xf32>
  memref.store %v, %heap[%i, %i] {note} : memref<?x4xf32>
  %w = memref.load %far[%i] : memref<?xvector<2x4xi8>, 1>
  %lanes = memref.load %stack[] : memref<vector<4xf32>>
  %d = memref.dim {note} %m, %i : memref<?x4xf32>
  %r = memref.rank %m : memref<?x4xf32>
  memref.copy %m, %heap : memref<?x4xf32> to memref<?x4xf32>
  %g = memref.get_global @table : memref<2xf32>
  %h = memref.get_global @"odd name" : memref<2x2xui8, 3>
  memref.dealloc %heap : memref<?x4xf32>
  memref.dealloc %spaced : memref<?x2x?xindex, 1>
  return %d : index
}

func.func @views(%m: memref<?x4xf32>, %i: index) -> index {
  %row = memref.subview %m[%i, 1] [1, 2] [1, %i] : memref<?x4xf32> to memref<2xf32, strided<[?], offset: ?>>
  %one = memref.subview %m[2, 1] [1, 1] [1, 1] : memref<?x4xf32> to memref<f32, strided<[], offset: 9>>
  %top = memref.subview %m[0, 0] [%i, 4] [1, 1] : memref<?x4xf32> to memref<?x4xf32>
  %back = memref.subview %m[0, 3] [%i, 4] [1, -1] : memref<?x4xf32> to memref<?x4xf32, strided<[4, -1], offset: 3>>
  memref.copy %back, %top : memref<?x4xf32, strided<[4, -1], offset: 3>> to memref<?x4xf32>
  %open = memref.cast %m : memref<?x4xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %flat = memref.reinterpret_cast %m to offset: [2], sizes: [%i], strides: [1] : memref<?x4xf32> to memref<?xf32, strided<[1], offset: 2>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %sure = memref.assume_alignment %m, 16 : memref<?x4xf32>
  %address = memref.extract_aligned_pointer_as_index %sure : memref<?x4xf32> -> index
  return %address : index
}
