// RUN: odsgen opt %s --target x86_64 --split-input-file --verify-diagnostics

// expected-error @below {{a function without a body cannot be `internal`}}
llvm.func internal @f()

// -----

// expected-error @below {{its value is no !llvm.array<3 x i32>}}
llvm.mlir.global @g(dense<1> : tensor<2xi32>) : !llvm.array<3 x i32>

// -----

llvm.mlir.global @g() : i32 {
  %0 = llvm.mlir.zero : i64
  // expected-error @below {{@g holds i32}}
  llvm.return %0 : i64
}

// -----

llvm.func @print(!llvm.ptr, ...)
llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{the call needs `vararg(!llvm.func<void (ptr, ...)>)`}}
  llvm.call @print(%p, %p) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{an atomic access needs an `alignment`}}
  %x = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{so large an index must be an operand}}
  %q = llvm.getelementptr %p[4294967295] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{needs the type of what is pointed to}}
  llvm.inline_asm "nop", "=*r" %p : (!llvm.ptr) -> ()
  llvm.return
}

// -----

module @inner { llvm.func @g() }
llvm.func @f() {
  // expected-error @+1 {{is in another module}}
  %address = llvm.mlir.addressof @inner::@g : !llvm.ptr
  llvm.return
}
