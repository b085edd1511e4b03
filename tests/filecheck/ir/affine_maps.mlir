// RUN: odsgen opt %s | FileCheck %s
// RUN: mlir-opt %s --mlir-print-local-scope | FileCheck %s

// CHECK: (d0, d1)[s0] -> (d0 + 1, d0 - d1 * 3 - 2, (d0 + s0) floordiv 2, -d0, d0 * 4 + d1 mod 3, (d0 mod 4) * 2, d0 - d1, 7)
// CHECK-SAME: affine_map<() -> ()>
func.func private @f() attributes {
  a = affine_map<(i, j)[n] -> (i + 1, i - j * 3 - 2, (i + n) floordiv 2, -i, i * 4 + j mod 3, (i mod 4) * 2, i - j, 7)>,
  b = affine_map<() -> ()>
}
