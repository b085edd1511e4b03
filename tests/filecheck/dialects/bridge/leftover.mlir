// RUN: odsgen opt %s --target i686 --convert-to-llvm --reconcile-unrealized-casts --verify-diagnostics
// RUN: odsgen compile %s --target x86_64 --emit mlir | FileCheck %s --implicit-check-not cast

// Only the cast that is at fault is reported, not those that it strands.
// CHECK: llvm.return %x : i64
func.func @f(%x: index) -> i64 {
  // expected-error @+1 {{a cast from (index) to (i64)}}
  %r = builtin.unrealized_conversion_cast %x : index to i64
  return %r : i64
}
