// Kernels for test_control.py.

// The sum of the counter's values, and how many they are.
func.func @signed_loop(%from: i8, %to: i8, %step: i8) -> (i32, index) {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %from to %to step %step iter_args(%sum = %zero, %n = %c0) -> (i32, index) : i8 {
    %wide = arith.extsi %i : i8 to i32
    %a = arith.addi %sum, %wide : i32
    %b = arith.addi %n, %c1 : index
    scf.yield %a, %b : i32, index
  }
  return %r#0, %r#1 : i32, index
}

func.func @unsigned_loop(%from: i8, %to: i8, %step: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %r = scf.for unsigned %i = %from to %to step %step iter_args(%sum = %zero) -> i32 : i8 {
    %wide = arith.extui %i : i8 to i32
    %a = arith.addi %sum, %wide : i32
    scf.yield %a : i32
  }
  return %r : i32
}

// The two change places in each turn.
func.func @swap(%n: index, %a: memref<?xi32>, %b: memref<?xi32>) -> (memref<?xi32>, memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (memref<?xi32>, memref<?xi32>) {
    scf.yield %y, %x : memref<?xi32>, memref<?xi32>
  }
  return %r#0, %r#1 : memref<?xi32>, memref<?xi32>
}

// The condition passes on other values than the loop carries.
func.func @gcd(%a: index, %b: index) -> index {
  %c0 = arith.constant 0 : index
  %r:3 = scf.while (%x = %a, %y = %b) : (index, index) -> (i1, index, index) {
    %more = arith.cmpi ne, %y, %c0 : index
    scf.condition(%more) %more, %y, %x : i1, index, index
  } do {
  ^body(%unused: i1, %y: index, %x: index):
    %rest = arith.remui %x, %y : index
    scf.yield %y, %rest : index, index
  }
  return %r#2 : index
}

func.func @by_index(%i: index, %c: i1) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %r = scf.index_switch %i -> i32
  case -1 {
    %inner = scf.execute_region -> i32 {
      cf.cond_br %c, ^early, ^late(%c2 : i32)
    ^early:
      scf.yield %c1 : i32
    ^late(%x: i32):
      scf.yield %x : i32
    }
    scf.yield %inner : i32
  }
  case 4294967301 {
    scf.yield %c3 : i32
  }
  default {
    scf.yield %c4 : i32
  }
  return %r : i32
}

// Three edges lead into one block.
func.func @by_value(%n: i16, %a: index, %b: index, %c: index) -> index {
  cf.switch %n : i16, [default: ^out(%a : index), 65535: ^out(%b : index), 7: ^out(%c : index), 8: ^zero]
^zero:
  %c0 = arith.constant 0 : index
  return %c0 : index
^out(%r: index):
  return %r : index
}

// A loop of blocks around a region, with a use that the text puts before its definition.
func.func @triangle(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^turn(%n, %c0 : index, index)
^out:
  return %sum : index
^turn(%left: index, %before: index):
  %more = arith.cmpi sgt, %left, %c0 : index
  %sum = scf.if %more -> index {
    %next = arith.addi %before, %left : index
    scf.yield %next : index
  } else {
    scf.yield %before : index
  }
  %fewer = arith.subi %left, %c1 : index
  cf.cond_br %more, ^turn(%fewer, %sum : index, index), ^out
}

func.func @checked(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_positive = arith.cmpi sgt, %n, %zero : i32
  cf.assert %is_positive, "n must be positive, caf\C3\A9"
  cf.assert %is_positive, "n must be positive, caf\C3\A9"
  return %n : i32
}

// All its turns together would overflow the stack.
func.func @scratch(%turns: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %turns step %c1 iter_args(%last = %c0) -> index {
    %m = memref.alloca() : memref<1000xindex>
    memref.store %i, %m[%c1] : memref<1000xindex>
    %back = memref.load %m[%c1] : memref<1000xindex>
    scf.yield %back : index
  }
  return %r : index
}

// What the turn before the last stored, in a buffer of its own.
func.func @previous(%turns: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloca() : memref<index>
  cf.br ^turn(%c0, %first : index, memref<index>)
^turn(%i: index, %before: memref<index>):
  %m = memref.alloca() : memref<index>
  memref.store %i, %m[] : memref<index>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi slt, %next, %turns : index
  cf.cond_br %more, ^turn(%next, %m : index, memref<index>), ^out
^out:
  %r = memref.load %before[] : memref<index>
  return %r : index
}
