#map = affine_map<(d0) -> (d0)>
!buffer = memref<?xf32, #map>
module @kernels attributes {t.z, t.a = [1, 2.5 : f32, "caf\C3\A9"]} {
  func.func private @pair(i32) -> (i32, i32)
  func.func @sum(%xs: !buffer, %n: index, %flag: i1) -> f32 {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %none = arith.constant 0.0 : f32
    %lanes = arith.constant dense<[1, -2]> : vector<2xi8>
    %total = scf.for %i = %zero to %n step %one iter_args(%sum = %none) -> (f32) {
      %x_1 = memref.load %xs[%i] : !buffer
      %total = arith.addf %sum, %x_1 : f32
      scf.yield %total : f32
    }
    %k = arith.index_cast %n : index to i32
    %r:2 = call @pair(%k) : (i32) -> (i32, i32)
    cf.cond_br %flag, ^left(%r#1 : i32), ^done
  ^left(%w: i32):
    "t.use"(%w) <{p = array<i32: 1>}> {q = strided<[2], offset: ?>} : (i32) -> ()
    cf.br ^done
  ^done:
    return %total : f32 loc(#later)
  }
}
#later = loc("other.c":1:2)
