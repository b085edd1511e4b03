// RUN: odsgen opt %s --target xe --cse | FileCheck %s

// CHECK: %first = xegpu.load_nd
// CHECK-NEXT: xegpu.store_nd
// CHECK-NEXT: %after = xegpu.load_nd
// CHECK-NEXT: xegpu.prefetch_nd
// CHECK-NEXT: return %first, %first, %after
!block = !xegpu.tensor_desc<8x16xf16>
func.func @f(%t: !block, %v: vector<8xf16>) -> (vector<8xf16>, vector<8xf16>, vector<8xf16>) {
  %unused = xegpu.load_nd %t[8, 0] : !block -> vector<8xf16>
  %first = xegpu.load_nd %t[0, 0] : !block -> vector<8xf16>
  %again = xegpu.load_nd %t[0, 0] : !block -> vector<8xf16>
  xegpu.store_nd %v, %t[0, 0] : vector<8xf16>, !block
  %after = xegpu.load_nd %t[0, 0] : !block -> vector<8xf16>
  xegpu.prefetch_nd %t[0, 0] : !block
  return %first, %again, %after : vector<8xf16>, vector<8xf16>, vector<8xf16>
}
