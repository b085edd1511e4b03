// RUN: odsgen compile %s --target x86_64 --emit llvm -O0 | FileCheck %s
// RUN: mlir-translate %s --mlir-to-llvmir | FileCheck %s

// CHECK: @text = internal unnamed_addr constant [3 x i8] c"hi\00", section "a"
llvm.mlir.global internal unnamed_addr constant @text("hi\00") {section = "a"}
// CHECK: @bytes = private constant [2 x i8] c"\FF\00"
llvm.mlir.global private constant @bytes("\FF\00")
// CHECK: @own = hidden thread_local global i32 7, align 16
llvm.mlir.global external hidden thread_local @own(7 : i32) {alignment = 16} : i32
// CHECK: @theirs = external addrspace(1) global float
llvm.mlir.global external @theirs() {addr_space = 1 : i32} : f32
// CHECK: @grid = weak global [2 x [2 x i16]] {{\[}}[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 4]]
llvm.mlir.global weak @grid(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>

// CHECK: @record = global { ptr, [2 x i32] } { ptr @text, [2 x i32] [i32 0, i32 5] }
llvm.mlir.global external @record() : !llvm.struct<(ptr, array<2 x i32>)> {
  %blank = llvm.mlir.zero : !llvm.struct<(ptr, array<2 x i32>)>
  %address = llvm.mlir.addressof @text : !llvm.ptr
  %five = llvm.mlir.constant(5 : i32) : i32
  %a = llvm.insertvalue %address, %blank[0] : !llvm.struct<(ptr, array<2 x i32>)>
  %b = llvm.insertvalue %five, %a[1, 1] : !llvm.struct<(ptr, array<2 x i32>)>
  llvm.return %b : !llvm.struct<(ptr, array<2 x i32>)>
}

// CHECK: declare extern_weak hidden i32 @print(ptr, ...) unnamed_addr
llvm.func extern_weak hidden unnamed_addr @print(!llvm.ptr, ...) -> i32 attributes {passthrough = ["nounwind"]}

// CHECK: declare fastcc void @quick()
llvm.func fastcc @quick()

// CHECK: define void @f(ptr noalias %
llvm.func @f(%p: !llvm.ptr {llvm.noalias}, %n: i32, %c: i1) attributes {no_inline} {
  // CHECK: tail call i32 (ptr, ...) @print(ptr noundef %{{.*}}, i32 %
  %r = llvm.call tail @print(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
  // CHECK: call fastcc void @quick()
  llvm.call fastcc @quick() : () -> ()
  // CHECK: call void %{{.*}}(i32 %
  llvm.call %p(%n) : !llvm.ptr, (i32) -> ()
  // CHECK: @llvm.stacksave.p0()
  %top = llvm.intr.stacksave : !llvm.ptr
  // CHECK: alloca double, i32 %{{.*}}, align 32
  %q = llvm.alloca %n x f64 {alignment = 32} : (i32) -> !llvm.ptr
  // CHECK: @llvm.memcpy.p0.p0.i32({{.*}}, i1 false)
  "llvm.intr.memcpy"(%q, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.intr.stackrestore %top : !llvm.ptr
  // CHECK: load atomic i32, ptr %{{.*}} acquire, align 4, !invariant.load
  %x = llvm.load %p atomic acquire invariant {alignment = 4} : !llvm.ptr -> i32
  // CHECK: store volatile i32 %{{.*}}, !nontemporal
  llvm.store volatile %x, %p {nontemporal} : i32, !llvm.ptr
  %y = llvm.call_intrinsic "llvm.ctpop"(%x) : (i32) -> i32
  // CHECK: switch i32 %{{.*}} [
  // CHECK-NEXT: i32 -1, label
  llvm.switch %n : i32, ^a(%n : i32) [-1: ^a(%y : i32), 2: ^b] {branch_weights = array<i32: 1, 2, 3>}
^a(%z: i32):
  // CHECK: br i1 %{{.*}}, !prof
  llvm.cond_br %c weights([1, 9]), ^b, ^c
^b:
  llvm.intr.trap
  llvm.unreachable
^c:
  llvm.return
}
