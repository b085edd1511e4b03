// We print what stock MLIR prints, and each reads the other's generic form.
// RUN: odsgen opt %s | FileCheck %s
// RUN: mlir-opt %s | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | odsgen opt - --target xe | FileCheck %s

// CHECK: func.func @f(%{{[a-z0-9]+}}: memref<?x?xf16>, %{{[a-z0-9]+}}: ui64, %{{[a-z0-9]+}}: index, %{{[a-z0-9]+}}: !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2 : i64, boundary_check = false>, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1], order = [1, 0]>>, %{{[a-z0-9]+}}: !xegpu.tensor_desc<16x16xf16>, %{{[a-z0-9]+}}: !xegpu.tensor_desc<16x8xf32>) {
// CHECK: %{{[a-z0-9]+}} = xegpu.create_nd_tdesc %{{[a-z0-9]+}}{{\[}}%{{[a-z0-9]+}}, 0], shape : {{\[}}%{{[a-z0-9]+}}, 16], strides : [16, 1] : memref<?x?xf16> -> !xegpu.tensor_desc<8x16xf16>
// CHECK: %{{[a-z0-9]+}} = xegpu.create_nd_tdesc %{{[a-z0-9]+}}, shape : {{\[}}%{{[a-z0-9]+}}, 16], strides : [16, 1] : ui64 -> !xegpu.tensor_desc<8x16xf16>
// CHECK: %{{[a-z0-9]+}} = xegpu.create_nd_tdesc %{{[a-z0-9]+}} : memref<?x?xf16> -> !xegpu.tensor_desc<8x16xf16>
// CHECK: %{{[a-z0-9]+}} = xegpu.load_nd %{{[a-z0-9]+}} <{l1_hint = #xegpu.cache_hint<cached>}> : !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2 : i64, boundary_check = false>, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1], order = [1, 0]>> -> vector<2x8x16xf16>
// CHECK: %{{[a-z0-9]+}} = xegpu.load_nd %{{[a-z0-9]+}}[0, %{{[a-z0-9]+}}] <{packed}> : !xegpu.tensor_desc<16x16xf16> -> vector<8x16x2xf16>
// CHECK: %{{[a-z0-9]+}} = xegpu.load_nd %{{[a-z0-9]+}}[0, %{{[a-z0-9]+}}] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xf32> -> vector<8x16xf32>
// CHECK: %{{[a-z0-9]+}} = xegpu.update_nd_offset %{{[a-z0-9]+}}, [1, %{{[a-z0-9]+}}] : !xegpu.tensor_desc<8x16xf16>
// CHECK: xegpu.prefetch_nd %{{[a-z0-9]+}}  : !xegpu.tensor_desc<8x16xf16>
// CHECK: %{{[a-z0-9]+}} = gpu.lane_id upper_bound 16
// CHECK: func.func private @g(!xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space =  slm>>)

func.func @f(%m: memref<?x?xf16>, %p: ui64, %i: index, %a: !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2, boundary_check = false>, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1], order=[1,0]>>, %b: !xegpu.tensor_desc<16x16xf16, #xegpu.block_tdesc_attr<array_length = 1 : i64>>, %c: !xegpu.tensor_desc<16x8xf32>) {
  %t = xegpu.create_nd_tdesc %m[%i, 0], shape: [%i, 16], strides: [16, 1] : memref<?x?xf16> -> !xegpu.tensor_desc<8x16xf16>
  %u = xegpu.create_nd_tdesc %p, shape: [%i, 16], strides: [16, 1] : ui64 -> !xegpu.tensor_desc<8x16xf16>
  %w = xegpu.create_nd_tdesc %m : memref<?x?xf16> -> !xegpu.tensor_desc<8x16xf16>
  %v = xegpu.load_nd %a <{l1_hint = #xegpu.cache_hint<cached>}> : !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2, boundary_check = false>, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1], order=[1,0]>> -> vector<2x8x16xf16>
  %x = xegpu.load_nd %b[0, %i] {packed} : !xegpu.tensor_desc<16x16xf16> -> vector<8x16x2xf16>
  %y = xegpu.load_nd %c[0, %i] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<16x8xf32> -> vector<8x16xf32>
  %z = xegpu.update_nd_offset %t, [1, %i] : !xegpu.tensor_desc<8x16xf16>
  xegpu.prefetch_nd %t : !xegpu.tensor_desc<8x16xf16>
  %l = gpu.lane_id upper_bound 16
  return
}
func.func private @g(!xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>>)
