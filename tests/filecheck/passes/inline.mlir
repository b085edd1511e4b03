// RUN: odsgen opt %s --defs %S/own.ods --split-input-file --inline --verify-diagnostics | FileCheck %s

// Any call may go to any function, and what is left unused goes.
// CHECK-NOT: private
// CHECK-LABEL: func.func @mixed
// CHECK-NEXT: %[[A:.*]] = own.twice %x
// CHECK-NEXT: %[[B:.*]] = llvm.mul %[[A]], %[[A]]
// CHECK-NEXT: return %[[B]]
llvm.func @square(%x: i32) -> i32 attributes {sym_visibility = "private"} {
  %y = llvm.mul %x, %x : i32
  llvm.return %y : i32
}
own.func "private" @inner : (i32) -> i32 {
^bb0(%x: i32):
  %y = own.twice %x
  %z = llvm.call @square(%y) : (i32) -> i32
  own.yield %z : i32
}
func.func private @outer(%x: i32) -> i32 {
  %y = own.call @inner(%x) : (i32) -> i32
  return %y : i32
}
func.func @mixed(%x: i32) -> i32 {
  %y = call @outer(%x) : (i32) -> i32
  return %y : i32
}

// -----

// CHECK-LABEL: func.func @several_blocks
// CHECK: own.if_zero %x
// CHECK: own.stop
// CHECK: own.goto ^[[REST:.*]](%x : i32)
// CHECK: own.goto ^[[REST]](%{{.*}} : i32)
// CHECK: ^[[REST]](%[[R:.*]]: i32)
// CHECK: own.times
// CHECK: own.call @blocks(%[[R]])
func.func @several_blocks(%x: i32, %n: index) {
  %y = own.call @blocks(%x) : (i32) -> i32
  own.times %n {
  ^bb0(%i: index):
    %z = own.call @blocks(%y) : (i32) -> i32
  }
  return
}
own.func "private" @blocks : (i32) -> i32 {
^bb0(%x: i32):
  %y = own.twice %x
  own.if_zero %x, ^stop, ^test
^stop:
  own.stop
^test:
  own.if_zero %y, ^same, ^other
^same:
  own.yield %x : i32
^other:
  own.yield %y : i32
}

// -----

// CHECK-LABEL: func.func @casts
// CHECK-NEXT: %[[A:.*]] = own.cast %x : tensor<2xf32> to tensor<*xf32>
// CHECK-NEXT: own.cast %[[A]] : tensor<*xf32> to tensor<?xf32>
// CHECK-NEXT: own.call @any(%n)
func.func @casts(%x: tensor<2xf32>, %n: i32) -> tensor<?xf32> {
  %y = own.call @any(%x) : (tensor<2xf32>) -> tensor<?xf32>
  %z = own.call @any(%n) : (i32) -> tensor<*xf32>
  return %y : tensor<?xf32>
}
func.func private @any(%x: tensor<*xf32>) -> tensor<*xf32> { return %x : tensor<*xf32> }

// -----

// CHECK-LABEL: func.func @indirect
// CHECK-NEXT: %[[A:.*]] = own.twice %x
// CHECK-NEXT: %[[B:.*]] = arith.addi %[[A]], %x
// CHECK-NEXT: return %[[B]]
// CHECK-NOT: private
func.func @indirect(%x: i32) -> i32 {
  %f = constant @double : (i32) -> i32
  %y = call @with(%f, %x) : ((i32) -> i32, i32) -> i32
  %add = own.lambda : (i32) -> i32 {
  ^bb0(%a: i32):
    %sum = arith.addi %a, %x : i32
    own.yield %sum : i32
  }
  %z = own.apply %add(%y) : (i32) -> i32
  return %z : i32
}
func.func private @with(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  return %y : i32
}
func.func private @double(%x: i32) -> i32 {
  %y = own.twice %x
  return %y : i32
}

// -----

// CHECK-LABEL: func.func @left_alone
// CHECK-COUNT-11: call @
// CHECK-NEXT: return
func.func @left_alone(%p: !llvm.ptr) {
  call @itself() : () -> ()
  call @ping() : () -> ()
  call @marked() : () -> ()
  call @plain() {no_inline} : () -> ()
  call @declared() : () -> ()
  call @weak() : () -> ()
  call @streaming() : () -> ()
  llvm.call @copies(%p) : (!llvm.ptr) -> ()
  %x = own.call @needs_parent() : () -> i32
  own.call @vague() : () -> ()
  own.call @inner::@names_neighbour() : () -> ()
  own.call @inner::@names_nothing() : () -> ()
  return
}
func.func private @itself() { call @itself() : () -> () return }
func.func private @ping() { call @pong() : () -> () return }
func.func private @pong() { call @ping() : () -> () return }
func.func private @marked() attributes {no_inline} { return }
func.func private @plain() { return }
func.func private @declared()
func.func @weak() attributes {llvm.linkage = #llvm.linkage<weak>} { return }
func.func private @streaming() attributes {arm_streaming} { return }
llvm.func @copies(%p: !llvm.ptr {llvm.byval = i32}) { llvm.return }
own.func @needs_parent : () -> i32 {
  %x = own.parameter
  own.yield %x : i32
}
own.func @vague : () -> () {
  // expected-warning @+1 {{own.vague is neither ReturnLike nor NoReturn}}
  own.vague
}
module @inner {
  func.func private @declared()
  func.func nested @names_neighbour() { call @declared() : () -> () return }
  func.func nested @names_nothing() { return }
}

// -----

// CHECK-LABEL: func.func @stack
// CHECK-NEXT: memref.alloca() : memref<4xi32>
// CHECK-NEXT: memref.alloca(%n)
// CHECK: own.times
// CHECK-NOT: alloca
// CHECK: call @sized
func.func @stack(%n: index) {
  call @sized(%n) : (index) -> ()
  own.times %n {
  ^bb0(%i: index):
    func.call @fixed() : () -> ()
    func.call @sized(%n) : (index) -> ()
  }
  return
}
func.func private @fixed() {
  %m = memref.alloca() : memref<4xi32>
  own.call @use(%m) : (memref<4xi32>) -> ()
  return
}
func.func private @sized(%n: index) {
  %m = memref.alloca(%n) : memref<?xi32>
  own.call @use(%m) : (memref<?xi32>) -> ()
  return
}
func.func private @use(memref<?xi32>)

// -----

// CHECK-LABEL: func.func @cycle
// CHECK: %[[A:.*]] = func.call @same(%[[A]])
// CHECK-NEXT: }
func.func @cycle() {
  own.graph {
    %a = func.call @same(%b) : (i32) -> i32
    %b = func.call @same(%a) : (i32) -> i32
  }
  return
}
func.func private @same(%x: i32) -> i32 { return %x : i32 }

// -----

// A terminator with a `verify` of its own does not hold its function back.
// CHECK-LABEL: func.func @branches
// CHECK-NOT: call
// CHECK: cf.cond_br
func.func @branches(%p: i1, %x: i32) -> i32 {
  %y = call @square_unless(%p, %x) : (i1, i32) -> i32
  return %y : i32
}
func.func private @square_unless(%p: i1, %x: i32) -> i32 {
  cf.cond_br %p weights([1, 9]), ^same, ^square
^same:
  return %x : i32
^square:
  %y = arith.muli %x, %x : i32
  return %y : i32
}
