// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @+1 {{needs 2 indices, not 1}}
  %r = vector.load %m[%i] : memref<4x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @+1 {{does not hold vector<4xi32>}}
  %r = vector.load %m[%i] : memref<8xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @+1 {{has more dimensions than}}
  %r = vector.load %m[%i] : memref<8xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @+1 {{power of two}}
  %r = vector.load %m[%i] {alignment = 3} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{must be 1}}
  vector.store %v, %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %k: vector<8xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{`mask` to be vector<4xi1>}}
  vector.maskedstore %m[%i], %k, %v : memref<8xf32>, vector<8xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf64>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{differ in their elements' type}}
  vector.compressstore %m[%i], %k, %v : memref<8xf64>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %x: vector<2xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{differ in their shape}}
  vector.scatter %m[%i] [%x], %k, %v : memref<8xf32>, vector<2xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{needs 2 bounds}}
  %r = vector.create_mask %i : vector<2x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{do not lie within}}
  %r = vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{in full or not at all}}
  %r = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all must be}}
  %r = vector.constant_mask [0, 2] : vector<4x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{not vector<4xi32>}}
  %r = vector.step : vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{cannot be broadcast}}
  %r = vector.broadcast %v : vector<3xf32> to vector<3x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot be broadcast}}
  %r = vector.broadcast %v : vector<4xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{lies outside}}
  %r = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{more dimensions}}
  %r = vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%f: f32, %v: vector<2x4xf32>) {
  // expected-error @+1 {{to be vector<4xf32>}}
  %r = vector.insert %f, %v[0] : f32 into vector<2x4xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{2}}
  %r = vector.from_elements %f : vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{-1..7}}
  %r = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>, %w: vector<2x3xf32>) {
  // expected-error @+1 {{only in their first dimension}}
  %r = vector.shuffle %v, %w [0] : vector<2x4xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{number of elements}}
  %r = vector.shape_cast %v : vector<4xf32> to vector<2x[2]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{differ in their size}}
  %r = vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{is no order}}
  %r = vector.transpose %v, [1, 1] : vector<2x2xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{vector.deinterleave}}
  %r:2 = vector.deinterleave %v : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{has no slice}}
  %r = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error @+1 {{every stride must be 1}}
  %r = vector.insert_strided_slice %w, %v {offsets = [0], strides = [2]} : vector<2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{no multiple}}
  %r = vector.scalable.extract %v[1] : vector<2xf32> from vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{`xor` cannot combine values of f32}}
  %r = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @+1 {{reduces one dimension}}
  %r = vector.reduction <add>, %v : vector<2x4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @+1 {{not vector<4xi32>}}
  %r = vector.fma %v, %v, %v : vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{needs 2 indices, not 1}}
  vector.transfer_read %m[%i], %p : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{must be another dimension, or 0}}
  vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i + j)>} : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{must be another dimension, or 0}}
  vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i, i)>} : memref<?x?xf32>, vector<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{must take 2 dimensions to 1}}
  vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i) -> (i)>} : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{needs a `permutation_map`}}
  vector.transfer_read %m[%i, %i], %p : memref<?x?xf32>, vector<2x2x2xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{`in_bounds` needs 1 items, not 2}}
  vector.transfer_read %m[%i, %i], %p {in_bounds = [true, true]} : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32, %k: vector<4xi1>) {
  // expected-error @+1 {{vector<2xi1>}}
  vector.transfer_read %m[%i, %i], %p, %k : memref<?x?xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{expected a ranked memref or tensor}}
  vector.transfer_read %m[%i, %i], %p : f32, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{a write cannot broadcast}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (0)>} : vector<4xf32>, memref<?x?xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{needs 3 indexing maps}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>], iterator_types = ["parallel", "reduction"]} %a, %a, %v : vector<4x2xf32>, vector<4x2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{do not fit the shapes}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %a, %v : vector<4x2xf32>, vector<4x2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{needs a reduction}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "parallel"]} %a, %a, %v : vector<4x2xf32>, vector<4x2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{an iterator is}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "window"]} %a, %a, %v : vector<4x2xf32>, vector<4x2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%p: f32, %v: vector<4xf32>) {
  // expected-error @+1 {{`xor` cannot combine}}
  vector.outerproduct %v, %p, %v {kind = #vector.kind<xor>} : vector<4xf32>, f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{to be vector<2xf32>}}
  vector.multi_reduction <add>, %a, %v [0] : vector<4x2xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{without dimension 0}}
  vector.scan <add>, %a, %v {inclusive = true, reduction_dim = 0} : vector<4x2xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{arith.negf cannot be masked}}
  vector.mask %k { arith.negf %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %a: vector<4x2xf32>) {
  // expected-error @+1 {{needs a mask of vector<4x2xi1>}}
  vector.mask %k { vector.multi_reduction <add>, %a, %v [1] : vector<4x2xf32> to vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%p: f32, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{takes no passthru}}
  vector.mask %k, %p { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{masks one op, not 2}}
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%m: memref<?x?xf32>) {
  // expected-error @+1 {{needs a static shape}}
  vector.type_cast %m : memref<?x?xf32> to memref<vector<4x4xf32>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{no value and no punctuation}}
  vector.print str "a" punctuation <comma>
  return
}
