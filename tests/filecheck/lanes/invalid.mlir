// RUN: odsgen opt %s --target xe --split-input-file --verify-diagnostics --distribute-lanes

func.func @shapes(%t: !xegpu.tensor_desc<8x16xf16>, %v: vector<7xf16>) {
  // expected-error @+1 {{the whole block, vector<8x16xf16>, or the fragment of one of 16 lanes, vector<8xf16>}}
  %a = xegpu.load_nd %t : !xegpu.tensor_desc<8x16xf16> -> vector<16x8xf16>
  // expected-error @+1 {{vector<8xf16>; it is vector<8xf32>}}
  %b = xegpu.load_nd %t : !xegpu.tensor_desc<8x16xf16> -> vector<8xf32>
  // expected-error @+1 {{vector<8xf16>; it is vector<7xf16>}}
  xegpu.store_nd %v, %t : vector<7xf16>, !xegpu.tensor_desc<8x16xf16>
  // expected-error @+1 {{one offset for each dimension}}
  xegpu.prefetch_nd %t[1] : !xegpu.tensor_desc<8x16xf16>
  return
}

// -----

func.func @subgroup_size(%t: !xegpu.tensor_desc<8x16xf16>, %a: vector<4xf16>, %b: vector<16xf16>) {
  // expected-error @+1 {{vector<8xf16>; it is vector<4xf16>}}
  %v = xegpu.load_nd %t : !xegpu.tensor_desc<8x16xf16> -> vector<4xf16>
  // expected-error @+1 {{holds vector<8xf16> of `lhs`}}
  %c = xegpu.dpas %a, %b : vector<4xf16>, vector<16xf16> -> vector<8xf32>
  return
}

// -----

// expected-error @+1 {{cannot deal out a block of [8, 8]}}
func.func private @layout(!xegpu.tensor_desc<8x8xf32, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>>)

// -----

func.func @varying(%m: memref<8x16xf16>, %t: !xegpu.tensor_desc<8x16xf16>, %i: !xegpu.tensor_desc<16xi32>) {
  %lane = gpu.lane_id
  // expected-error @+1 {{all lanes must share one !xegpu.tensor_desc<8x16xf16>}}
  %a = xegpu.create_nd_tdesc %m[%lane, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  // expected-error @+1 {{all lanes must share}}
  %b = xegpu.update_nd_offset %t, [0, %lane] : !xegpu.tensor_desc<8x16xf16>
  // expected-note @+1 {{each lane gets its own result}}
  %own = xegpu.load_nd %i[0] : !xegpu.tensor_desc<16xi32> -> vector<1xi32>
  %x = vector.extract %own[0] : i32 from vector<1xi32>
  %row = arith.index_cast %x : i32 to index
  // expected-error @+1 {{needs `offsets` to be the same in all lanes}}
  xegpu.prefetch_nd %t[%row, 0] : !xegpu.tensor_desc<8x16xf16>
  return
}

// -----

!plain = !xegpu.tensor_desc<8x16xf32>
!square = !xegpu.tensor_desc<8x16xf32, #xegpu.layout<lane_layout = [4, 4], lane_data = [1, 1]>>
func.func private @elsewhere(vector<8x16xf32>)
func.func @cannot_be_distributed(%t: !plain, %s: !square, %odd: !xegpu.tensor_desc<3x5xf32>) -> f32 {
  // expected-note @+1 {{xegpu.load_nd deals it out}}
  %v = xegpu.load_nd %t : !plain -> vector<8x16xf32>
  // expected-error @+1 {{it needs the whole vector<8x16xf32>}}
  %x = vector.extract %v[0, 0] : f32 from vector<8x16xf32>
  // expected-error @+1 {{it needs the whole}}
  call @elsewhere(%v) : (vector<8x16xf32>) -> ()
  xegpu.store_nd %v, %s : vector<8x16xf32>, !square
  // expected-error @+1 {{a block of 3x5 cannot be dealt out to 16 lanes}}
  %w = xegpu.load_nd %odd : !xegpu.tensor_desc<3x5xf32> -> vector<3x5xf32>
  return %x : f32
}

// -----

func.func @bytes_and_words(%b: !xegpu.tensor_desc<8x32xi8>, %w: !xegpu.tensor_desc<8x32xi32>) {
  %v = xegpu.load_nd %b : !xegpu.tensor_desc<8x32xi8> -> vector<8x32xi8>
  // expected-error @+1 {{dealt out to the lanes in two ways}}
  %x = arith.extsi %v : vector<8x32xi8> to vector<8x32xi32>
  xegpu.store_nd %x, %w : vector<8x32xi32>, !xegpu.tensor_desc<8x32xi32>
  return
}

// -----

func.func @ignored_layout(%t: !xegpu.tensor_desc<8x16xf32>) {
  // expected-error @+1 {{a layout that the hardware lacks}}
  %v = xegpu.load_nd %t <{layout = #xegpu.layout<lane_layout = [2, 8]>}> : !xegpu.tensor_desc<8x16xf32> -> vector<8xf32>
  xegpu.store_nd %v, %t <{layout = #xegpu.layout<lane_layout = [1, 16]>}> : vector<8xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}
