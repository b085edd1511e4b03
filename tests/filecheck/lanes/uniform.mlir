// None of this is refused, and no pass moves a convergent op to where other lanes are.
// RUN: odsgen opt %s --defs %S/warp.ods --canonicalize --cse | FileCheck %s

func.func private @twice(%x: index) -> index {
  %y = arith.addi %x, %x : index
  return %y : index
}

func.func @calls_do_not_spoil_each_other(%n: index) -> (index, !warp.handle, !warp.handle) {
  %id = warp.thread : () -> index
  %a = call @twice(%id) : (index) -> index
  %b = call @twice(%n) : (index) -> index
  %h = warp.open %b : (index) -> !warp.handle
  %first = warp.first %id : (index) -> index
  %g = warp.open %first : (index) -> !warp.handle
  return %a, %h, %g : index, !warp.handle, !warp.handle
}

func.func @lanes_meet_again(%n: index, %u: i1, %m: memref<?xindex>) {
  %id = warp.thread : () -> index
  %c = arith.cmpi ult, %id, %n : index
  %r:2 = scf.for %i = %n to %n step %n iter_args(%own = %id, %shared = %n) -> (index, index) {
    scf.if %c {
      memref.store %id, %m[%id] : memref<?xindex>
    }
    scf.if %u {
      warp.sync : () -> ()
    }
    %x = memref.load %m[%shared] : memref<?xindex>
    %y = warp.spread %own, %x : (index, index) -> index
    scf.yield %y, %x : index, index
  }
  cf.br ^loop(%n : index)
^loop(%turn: index):
  warp.sync : () -> ()
  cf.cond_br %c, ^some, ^join(%turn : index)
^some:
  memref.store %id, %m[%id] : memref<?xindex>
  cf.br ^join(%turn : index)
^join(%same: index):
  %h = warp.open %same : (index) -> !warp.handle
  cf.cond_br %u, ^loop(%same : index), ^exit
^exit:
  return
}

// CHECK-LABEL: @stays
// CHECK: %[[ALL:.*]] = warp.vote %id
// CHECK-NOT: warp.vote
// CHECK: scf.if
// CHECK-NEXT: warp.vote %id
// CHECK-NEXT: warp.negate %[[ALL]]
func.func @stays(%n: index) -> (index, index) {
  %id = warp.thread : () -> index
  %c = arith.cmpi ult, %id, %n : index
  %all = warp.vote %id : (index) -> index
  %same = warp.vote %id : (index) -> index
  %r = scf.if %c -> index {
    %some = warp.vote %id : (index) -> index
    %late = warp.negate %all : (index) -> index
    %sum = arith.addi %some, %late : index
    scf.yield %sum : index
  } else {
    scf.yield %n : index
  }
  return %same, %r : index, index
}

// CHECK-LABEL: @rewritten_within_a_block
// CHECK-NEXT: warp.negate
// CHECK-NEXT: warp.vote
func.func @rewritten_within_a_block(%n: index) -> index {
  %v = warp.vote %n : (index) -> index
  %r = warp.negate %v : (index) -> index
  return %r : index
}

// A convergent intrinsic may stand under divergent control.
// CHECK-LABEL: @gpu
// CHECK-COUNT-2: nvvm.activemask
func.func @gpu(%n: i32) -> i32 {
  %id = nvvm.read.ptx.sreg.tid.x : i32
  %all = nvvm.activemask : () -> i32
  %c = arith.cmpi ult, %id, %n : i32
  %r = scf.if %c -> i32 {
    %some = nvvm.activemask : () -> i32
    scf.yield %some : i32
  } else {
    scf.yield %all : i32
  }
  return %r : i32
}
