// RUN: odsgen opt %s --defs %S/k.ods --canonicalize --cse | FileCheck %s
// RUN: odsgen opt %s --defs %S/k.ods --mlir-print-op-generic | odsgen opt --defs %S/k.ods --canonicalize --cse | FileCheck %s

k.library @l { k.global @a : i32 }
k.library @empty {}
func.func @effects(%m: memref<4xi32>, %v: i32) -> (i32, i32, i32, i32, i32) {
  %a = k.load %m : (memref<4xi32>) -> i32
  %b = k.load %m : (memref<4xi32>) -> i32
  k.store %v, %m : (i32, memref<4xi32>) -> ()
  %c = k.load %m : (memref<4xi32>) -> i32
  %unused = k.load %m : (memref<4xi32>) -> i32
  %o = k.opaque : () -> i32
  %d = k.load %m : (memref<4xi32>) -> i32
  %n = k.alloc : () -> memref<4xi32>
  %n1 = k.alloc : () -> memref<4xi32>
  %n2 = k.alloc : () -> memref<4xi32>
  k.free %n1 : (memref<4xi32>) -> ()
  k.free %n2 : (memref<4xi32>) -> ()
  %q = k.maybe %m : (memref<4xi32>) -> i32
  %r = k.maybe %m {volatile} : (memref<4xi32>) -> i32
  k.scope : () -> () { %x = k.load %m : (memref<4xi32>) -> i32
    k.yield }
  k.scope : () -> () { k.store %v, %m : (i32, memref<4xi32>) -> ()
    k.yield }
  %g = k.get @l::@a : i32
  return %a, %b, %c, %d, %g : i32, i32, i32, i32, i32
}
func.func @folds(%v: i32, %w: i32) -> (i32, i32, i32, i32, i32, i32, i8, i32, i32, i32, i32, i32, i32, i32, i32, i32) {
  %z = k.constant 0 : i32
  %az = arith.constant 0 : i32
  %a = k.add %z, %v : i32
  %n = k.neg %v : (i32) -> i32
  %b = k.neg %n : (i32) -> i32
  %p = k.abs %v : (i32) -> i32
  %c = k.abs %p : (i32) -> i32
  %d = k.both %v, %v : (i32, i32) -> i32
  %e = k.div %z, %az : (i32, i32) -> i32
  %n1 = k.noisy %v : (i32) -> i32
  %f = k.noisy %n1 : (i32) -> i32
  %big = arith.constant 100 : i8
  %g = k.add %big, %big : i8
  %h = k.opts %v x 1.0
  %i0 = k.opts %v mode slow
  %i = k.opts %i0 x 2.5 mode slow
  %j = arith.subi %z, %v : i32
  %k, %l = k.two %n : (i32) -> (i32, i32)
  %s = k.sum %v, %w : (i32, i32) -> i32
  %t = k.sum %s, %w : (i32, i32) -> i32
  %u = k.sum %w : (i32) -> i32
  %x = k.add %v, %w : i32
  %y = k.add %w, %v : i32
  %full = k.opts %v t !k.tile<4x?xf32> s <columns = 1, rows = 2> access <write, read> {note}
  return %a, %b, %c, %d, %e, %f, %g, %h, %i, %j, %k, %l, %t, %x, %y, %full : i32, i32, i32, i32, i32, i32, i8, i32, i32, i32, i32, i32, i32, i32, i32, i32
}
func.func @seg(%a: i32, %f: f32) {
  %r:2 = k.seg %a, %f {operandSegmentSizes = array<i32: 1, 1, 0>, resultSegmentSizes = array<i32: 2, 0>} : (i32, f32) -> (i32, i32)
  k.bag : () -> () {}
  k.plain : () -> () {}
  return
}

// CHECK: k.library @l {
// CHECK-NEXT:   k.global @a : i32
// CHECK-NEXT: }
// CHECK-NEXT: k.library @empty {
// CHECK-NEXT: }
// CHECK-NEXT: func.func @effects(%m: memref<4xi32>, %v: i32) -> (i32, i32, i32, i32, i32) {
// CHECK-NEXT:   %a = k.load %m : (memref<4xi32>) -> i32
// CHECK-NEXT:   k.store %v, %m : (i32, memref<4xi32>) -> ()
// CHECK-NEXT:   %c = k.load %m : (memref<4xi32>) -> i32
// CHECK-NEXT:   %o = k.opaque : () -> i32
// CHECK-NEXT:   %d = k.load %m : (memref<4xi32>) -> i32
// CHECK-NEXT:   %n1 = k.alloc : () -> memref<4xi32>
// CHECK-NEXT:   %n2 = k.alloc : () -> memref<4xi32>
// CHECK-NEXT:   k.free %n1 : (memref<4xi32>) -> ()
// CHECK-NEXT:   k.free %n2 : (memref<4xi32>) -> ()
// CHECK-NEXT:   %r = k.maybe %m {volatile} : (memref<4xi32>) -> i32
// CHECK-NEXT:   k.scope : () -> () {
// CHECK-NEXT:     k.store %v, %m : (i32, memref<4xi32>) -> ()
// CHECK-NEXT:     k.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   %g = k.get @l::@a : i32
// CHECK-NEXT:   return %a, %a, %c, %d, %g : i32, i32, i32, i32, i32
// CHECK-NEXT: }
// CHECK-NEXT: func.func @folds(%v: i32, %w: i32) -> (i32, i32, i32, i32, i32, i32, i8, i32, i32, i32, i32, i32, i32, i32, i32, i32) {
// CHECK-NEXT:   %z = k.constant 0 : i32
// CHECK-NEXT:   %az = arith.constant 0 : i32
// CHECK-NEXT:   %0 = k.constant -56 : i8
// CHECK-NEXT:   %p = k.abs %v : (i32) -> i32
// CHECK-NEXT:   %e = k.div %z, %az : (i32, i32) -> i32
// CHECK-NEXT:   %n1 = k.noisy %v : (i32) -> i32
// CHECK-NEXT:   %i = k.opts %v access <read, write> x 2.500000e+00
// CHECK-NEXT:   %j = k.neg %v : (i32) -> i32
// CHECK-NEXT:   %t = k.sum %v, %w, %w : (i32, i32, i32) -> i32
// CHECK-NEXT:   %x = k.add %v, %w : i32
// CHECK-NEXT:   %full = k.opts %v access <read, write> s <rows = 2> t !k.tile<4x?xf32> {note}
// CHECK-NEXT:   return %v, %v, %p, %v, %e, %v, %0, %v, %i, %j, %v, %p, %t, %x, %x, %full : i32, i32, i32, i32, i32, i32, i8, i32, i32, i32, i32, i32, i32, i32, i32, i32
// CHECK-NEXT: }
// CHECK-NEXT: func.func @seg(%a: i32, %f: f32) {
// CHECK-NEXT:   %r:2 = k.seg %a, %f {operandSegmentSizes = array<i32: 1, 1, 0>, resultSegmentSizes = array<i32: 2, 0>} : (i32, f32) -> (i32, i32)
// CHECK-NEXT:   k.bag : () -> () {
// CHECK-NEXT:   }
// CHECK-NEXT:   k.plain : () -> () {
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
