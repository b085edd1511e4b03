func.func private @outside(memref<4xf32> {llvm.noalias}, i8) -> (i32, memref<4xf32>) attributes {llvm.emit_c_interface}
func.func private @bare(memref<2x2xf32>) -> memref<2x2xf32> attributes {llvm.bareptr}
func.func nested @"odd name"(%a: i32 {my.note = 1}) -> (i32 {llvm.noundef}) attributes {no_inline} {
  return %a : i32
}

func.func @pick() -> ((i32) -> i32) {
  %f = constant @"odd name" : (i32) -> i32
  return %f : (i32) -> i32
}

func.func @calls(%m: memref<4xf32>, %b: i8, %s: memref<2x2xf32>) -> (i32, memref<2x2xf32>) attributes {llvm.emit_c_interface} {
  %r:2 = call @outside(%m, %b) {no_inline} : (memref<4xf32>, i8) -> (i32, memref<4xf32>)
  %f = call @pick() : () -> ((i32) -> i32)
  %n = call_indirect %f(%r#0) : (i32) -> i32
  %t = call @bare(%s) : (memref<2x2xf32>) -> memref<2x2xf32>
  return %n, %t : i32, memref<2x2xf32>
}
