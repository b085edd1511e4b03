// RUN: odsgen opt %s | FileCheck %s
// RUN: odsgen opt %s | mlir-opt --mlir-print-op-generic | odsgen opt - | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | odsgen opt - | FileCheck %s

#m = [affine_map<(i,j,k)->(i,k)>,affine_map<(i,j,k)->(k,j)>,affine_map<(i,j,k)->(i,j)>]
func.func @f(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %mv: memref<?x?xvector<4xf32>>, %i: index, %p: f32, %k: vector<4xi1>, %a: vector<4x4xf32>, %v: vector<4xf32>, %s: memref<4x4xf32>, %z: vector<f32>) {
  // CHECK: vector.transfer_read %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}], %{{[^ ]+}}, %{{[^ ]+}} {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, x} : memref<?x?xf32>, vector<4xf32>
  %0 = vector.transfer_read %m[%i,%i], %p, %k {in_bounds=[true], x, permutation_map = affine_map<(a,b)->(a)>} : memref<?x?xf32>, vector<4xf32>
  // CHECK: vector.transfer_read %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}], %{{[^ ]+}} : memref<?x?xf32>, vector<f32>
  %1 = vector.transfer_read %m[%i,%i], %p : memref<?x?xf32>, vector<f32>
  // CHECK: vector.transfer_read %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}], %{{[^ ]+}} : memref<?x?xvector<4xf32>>, vector<2x4xf32>
  %2 = vector.transfer_read %mv[%i,%i], %v : memref<?x?xvector<4xf32>>, vector<2x4xf32>
  // CHECK: vector.transfer_write %{{[^ ]+}}, %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}], %{{[^ ]+}} : vector<4xf32>, tensor<?x?xf32>
  %3 = vector.transfer_write %v, %t[%i,%i], %k : vector<4xf32>, tensor<?x?xf32>
  // CHECK: vector.contract {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} {y} : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  %4 = vector.contract {indexing_maps = #m, iterator_types = ["parallel","parallel","reduction"]} %a, %a, %a {y} : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  // CHECK: vector.outerproduct %{{[^ ]+}}, %{{[^ ]+}} : vector<4xf32>, vector<4xf32>
  %5 = vector.outerproduct %v, %v : vector<4xf32>, vector<4xf32>
  // CHECK: vector.outerproduct %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} {kind = #vector.kind<mul>} : vector<4xf32>, f32
  %6 = vector.outerproduct %v, %p, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32
  // CHECK: vector.mask %{{[^ ]+}}, %{{[^ ]+}} { vector.transfer_read %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}], %{{[^ ]+}} : memref<?x?xf32>, vector<4xf32> } {z} : vector<4xi1> -> vector<4xf32>
  %7 = vector.mask %k, %v { vector.transfer_read %m[%i,%i], %p : memref<?x?xf32>, vector<4xf32> } {z} : vector<4xi1> -> vector<4xf32>
  // CHECK: vector.mask %{{[^ ]+}} { vector.transfer_write %{{[^ ]+}}, %{{[^ ]+}}[%{{[^ ]+}}, %{{[^ ]+}}] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  vector.mask %k { vector.transfer_write %v, %m[%i,%i] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  // CHECK: vector.mask %{{[^ ]+}} { vector.yield } : vector<4xi1>
  vector.mask %k { } : vector<4xi1>
  // CHECK: vector.mask %{{[^ ]+}} { vector.yield %{{[^ ]+}} : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %8 = vector.mask %k { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  // CHECK: vector.mask %{{[^ ]+}} { vector.reduction <add>, %{{[^ ]+}} : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %9 = vector.mask %k { %q = vector.reduction <add>, %v : vector<4xf32> into f32 vector.yield %q : f32 } : vector<4xi1> -> f32
  // CHECK: vector.multi_reduction <add>, %{{[^ ]+}}, %{{[^ ]+}} [0] : vector<4x4xf32> to vector<4xf32>
  %10 = vector.multi_reduction <add>, %a, %v [0] : vector<4x4xf32> to vector<4xf32>
  // CHECK: vector.scan <add>, %{{[^ ]+}}, %{{[^ ]+}} {inclusive = true, reduction_dim = 0 : i64} : vector<4xf32>, vector<f32>
  %11:2 = vector.scan <add>, %v, %z {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  // CHECK: vector.type_cast %{{[^ ]+}} : memref<4x4xf32> to memref<vector<4x4xf32>>
  %12 = vector.type_cast %s : memref<4x4xf32> to memref<vector<4x4xf32>>
  // CHECK: vector.print %{{[^ ]+}} : f32 punctuation <comma>
  vector.print %p : f32 punctuation <comma>
  // CHECK: vector.print str "a\0A"
  vector.print str "a\n"
  // CHECK: vector.print
  vector.print
  return
}
