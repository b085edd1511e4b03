// Kernels for test_buffers.py.

memref.global "private" constant @squares : memref<2x3xi32> = dense<[[0, 1, 4], [9, 16, 25]]>
memref.global "private" @calls : memref<index> = dense<40>
memref.global @blank : memref<2xf64> = uninitialized {alignment = 64}

// `from[1::2, column]`, into new memory.
func.func @odd_rows(%from: memref<?x?xf32>, %column: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %rows = memref.dim %from, %c0 : memref<?x?xf32>
  %n = arith.divui %rows, %c2 : index
  %view = memref.subview %from[1, %column] [%n, 1] [2, 1] : memref<?x?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %to = memref.alloc(%n) {alignment = 256} : memref<?xf32>
  memref.copy %view, %to : memref<?xf32, strided<[?], offset: ?>> to memref<?xf32>
  return %to : memref<?xf32>
}

// `from[i:i + 2, ::-1][1, 1:3]`, as a view.
func.func @view_of_view(%from: memref<?x4xi16>, %i: index) -> memref<2xi16, strided<[-1], offset: ?>> {
  %a = memref.subview %from[%i, 3] [2, 4] [1, -1] : memref<?x4xi16> to memref<2x4xi16, strided<[4, -1], offset: ?>>
  %b = memref.subview %a[1, 1] [1, 2] [1, 1] : memref<2x4xi16, strided<[4, -1], offset: ?>> to memref<2xi16, strided<[-1], offset: ?>>
  return %b : memref<2xi16, strided<[-1], offset: ?>>
}

func.func @copy_any(%from: memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>>, %to: memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>>) {
  memref.copy %from, %to : memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>> to memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>>
  return
}

// `m[0] = m[2]`, by way of the stack and the heap.
func.func @copy_row(%m: memref<3x2xindex>) {
  %first = memref.subview %m[0, 0] [1, 2] [1, 1] : memref<3x2xindex> to memref<2xindex, strided<[1]>>
  %last = memref.subview %m[2, 0] [1, 2] [1, 1] : memref<3x2xindex> to memref<2xindex, strided<[1], offset: 4>>
  %stack = memref.alloca() : memref<2xindex>
  %heap = memref.alloc() : memref<2xindex>
  memref.copy %last, %stack : memref<2xindex, strided<[1], offset: 4>> to memref<2xindex>
  memref.copy %stack, %heap : memref<2xindex> to memref<2xindex>
  memref.copy %heap, %first : memref<2xindex> to memref<2xindex, strided<[1]>>
  memref.dealloc %heap : memref<2xindex>
  return
}

func.func @size(%m: memref<?x3x?xf32>, %dimension: index) -> index {
  %open = memref.cast %m : memref<?x3x?xf32> to memref<?x?x?xf32>
  %n = memref.dim %open, %dimension : memref<?x?x?xf32>
  return %n : index
}

func.func @swap_lanes(%m: memref<?xvector<8xf32>>, %cell: memref<vector<8xf32>>) {
  %c1 = arith.constant 1 : index
  %old = memref.load %m[%c1] : memref<?xvector<8xf32>>
  %new = memref.load %cell[] : memref<vector<8xf32>>
  memref.store %new, %m[%c1] : memref<?xvector<8xf32>>
  memref.store %old, %cell[] : memref<vector<8xf32>>
  return
}

func.func @count(%i: index, %j: index) -> (i32, index, memref<2x3xi32>) {
  %c1 = arith.constant 1 : index
  %squares = memref.get_global @squares : memref<2x3xi32>
  %calls = memref.get_global @calls : memref<index>
  %square = memref.load %squares[%i, %j] : memref<2x3xi32>
  %before = memref.load %calls[] : memref<index>
  %after = arith.addi %before, %c1 : index
  memref.store %after, %calls[] : memref<index>
  return %square, %after, %squares : i32, index, memref<2x3xi32>
}

func.func @misalignments(%n: index) -> (index, index, index) {
  %c31 = arith.constant 31 : index
  %c63 = arith.constant 63 : index
  %global = memref.get_global @blank : memref<2xf64>
  %stack = memref.alloca(%n) {alignment = 64} : memref<?xi8>
  %heap = memref.alloc(%n) : memref<?xvector<8xf32>>
  %a = memref.extract_aligned_pointer_as_index %global : memref<2xf64> -> index
  %b = memref.extract_aligned_pointer_as_index %stack : memref<?xi8> -> index
  %c = memref.extract_aligned_pointer_as_index %heap : memref<?xvector<8xf32>> -> index
  %x = arith.andi %a, %c63 : index
  %y = arith.andi %b, %c63 : index
  %z = arith.andi %c, %c31 : index
  memref.dealloc %heap : memref<?xvector<8xf32>>
  return %x, %y, %z : index, index, index
}

// `m.T`, as a view.
func.func @transposed(%m: memref<?x?xf32>) -> memref<?x?xf32, strided<[?, ?], offset: ?>> {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x?xf32> -> memref<f32>, index, index, index, index, index
  %t = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1, %sizes#0], strides: [%strides#1, %strides#0] : memref<f32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  return %t : memref<?x?xf32, strided<[?, ?], offset: ?>>
}

func.func @in_another_space(%x: i64) -> i64 {
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<3xi64, 1>
  memref.store %x, %m[%c2] : memref<3xi64, 1>
  %y = memref.load %m[%c2] : memref<3xi64, 1>
  memref.dealloc %m : memref<3xi64, 1> // Stock MLIR cannot lower this line.
  return %y : i64
}

// Many turns fit a 32-bit process only if each frees its memory.
func.func @churn(%turns: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %sum = scf.for %i = %c0 to %turns step %c1 iter_args(%s = %zero) -> i8 {
    %m = memref.alloc() : memref<200000000xi8>
    %byte = arith.index_cast %i : index to i8
    memref.store %byte, %m[%i] : memref<200000000xi8>
    %back = memref.load %m[%i] : memref<200000000xi8>
    memref.dealloc %m : memref<200000000xi8>
    %next = arith.addi %s, %back : i8
    scf.yield %next : i8
  }
  return %sum : i8
}
