// RUN: odsgen opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @round_trips
// CHECK-NEXT: return %v, %v, %v, %f, %f, %g, %g :
func.func @round_trips(%v: vector<2x4xf32>, %f: f32, %g: f32, %i: index)
    -> (vector<2x4xf32>, vector<2x4xf32>, vector<2x4xf32>, f32, f32, f32, f32) {
  %flat = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>
  %0 = vector.shape_cast %flat : vector<8xf32> to vector<2x4xf32>
  %bytes = vector.bitcast %v : vector<2x4xf32> to vector<2x16xi8>
  %1 = vector.bitcast %bytes : vector<2x16xi8> to vector<2x4xf32>
  %turned = vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %2 = vector.transpose %turned, [1, 0] : vector<4x2xf32> to vector<2x4xf32>
  %inserted = vector.insert %f, %v[1, %i] : f32 into vector<2x4xf32>
  %3 = vector.extract %inserted[1, %i] : f32 from vector<2x4xf32>
  %row = vector.broadcast %f : f32 to vector<4xf32>
  %rows = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
  %4 = vector.extract %rows[1, %i] : f32 from vector<2x4xf32>
  %pair = vector.from_elements %f, %g : vector<2xf32>
  %5 = vector.extract %pair[1] : f32 from vector<2xf32>
  %6:2 = vector.to_elements %pair : vector<2xf32>
  return %0, %1, %2, %3, %4, %5, %6#1
    : vector<2x4xf32>, vector<2x4xf32>, vector<2x4xf32>, f32, f32, f32, f32
}

// CHECK-LABEL: @another_position
// CHECK-NEXT: vector.insert
// CHECK-NEXT: vector.extract
func.func @another_position(%v: vector<4xf32>, %f: f32, %i: index, %j: index) -> f32 {
  %inserted = vector.insert %f, %v[%i] : f32 into vector<4xf32>
  %0 = vector.extract %inserted[%j] : f32 from vector<4xf32>
  return %0 : f32
}

// CHECK-LABEL: @two_turns
// CHECK-NEXT: vector.transpose %v, [1, 0, 2]
// CHECK-NEXT: return
func.func @two_turns(%v: vector<2x3x4xi8>) -> vector<3x2x4xi8> {
  %0 = vector.transpose %v, [1, 2, 0] : vector<2x3x4xi8> to vector<3x4x2xi8>
  %1 = vector.transpose %0, [0, 2, 1] : vector<3x4x2xi8> to vector<3x2x4xi8>
  return %1 : vector<3x2x4xi8>
}

// CHECK-LABEL: @constants
// CHECK-DAG: arith.constant dense<7> : vector<2x[4]xi8>
// CHECK-DAG: arith.constant dense<[7, 9]> : vector<2xi8>
// CHECK-DAG: arith.constant dense<false> : vector<[4]xi1>
// CHECK-DAG: vector.constant_mask [2, 3] : vector<2x4xi1>
// CHECK-DAG: vector.create_mask %{{.+}} : vector<[2]xi1>
func.func @constants()
    -> (vector<2x[4]xi8>, vector<2xi8>, vector<[4]xi1>, vector<2x4xi1>, vector<[2]xi1>) {
  %c7 = arith.constant 7 : i8
  %c9 = arith.constant 9 : i8
  %c3 = arith.constant 3 : index
  %below = arith.constant -1 : index
  %0 = vector.broadcast %c7 : i8 to vector<2x[4]xi8>
  %1 = vector.from_elements %c7, %c9 : vector<2xi8>
  %2 = vector.create_mask %below : vector<[4]xi1>
  %3 = vector.create_mask %c3, %c3 : vector<2x4xi1>
  %4 = vector.create_mask %c3 : vector<[2]xi1>
  return %0, %1, %2, %3, %4
    : vector<2x[4]xi8>, vector<2xi8>, vector<[4]xi1>, vector<2x4xi1>, vector<[2]xi1>
}

// CHECK-LABEL: @effects
// CHECK-NEXT: %[[LOADED:.+]] = vector.load %m[%i, %i]
// CHECK-NEXT: vector.store %v, %m[%i, %i]
// CHECK-NEXT: %[[LANE:.+]] = vector.extract %v[0]
// CHECK-NEXT: memref.store %[[LANE]], %m[%i, %i]
// CHECK-NEXT: vector.scatter
// CHECK-NEXT: return %[[LOADED]], %v
func.func @effects(%m: memref<?x?xi8>, %i: index, %v: vector<4xi8>, %k: vector<4xi1>)
    -> (vector<4xi8>, vector<4xi8>) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %unused = vector.gather %m[%i, %i] [%v], %k, %v
    : memref<?x?xi8>, vector<4xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %0 = vector.maskedload %m[%i, %i], %all, %v
    : memref<?x?xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %1 = vector.maskedload %m[%i, %i], %none, %v
    : memref<?x?xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  vector.maskedstore %m[%i, %i], %all, %v
    : memref<?x?xi8>, vector<4xi1>, vector<4xi8>
  %first = vector.constant_mask [1] : vector<4xi1>
  vector.maskedstore %m[%i, %i], %first, %v
    : memref<?x?xi8>, vector<4xi1>, vector<4xi8>
  vector.scatter %m[%i, %i] [%v], %k, %v
    : memref<?x?xi8>, vector<4xi8>, vector<4xi1>, vector<4xi8>
  return %0, %1 : vector<4xi8>, vector<4xi8>
}
