// RUN: odsgen opt %s | FileCheck %s
// RUN: mlir-opt %s | FileCheck %s
// RUN: odsgen opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | odsgen opt - | FileCheck %s

func.func @all(%f: f32, %v: vector<4xf32>, %x: vector<4xi32>, %t: tensor<?xf16>) {
  // CHECK: math.absf %{{.+}} : f32
  %absf = math.absf %f : f32
  // CHECK: math.floor %{{.+}} : f32
  %floor = math.floor %f : f32
  // CHECK: math.ceil %{{.+}} : f32
  %ceil = math.ceil %f : f32
  // CHECK: math.trunc %{{.+}} : f32
  %trunc = math.trunc %f : f32
  // CHECK: math.round %{{.+}} : f32
  %round = math.round %f : f32
  // CHECK: math.roundeven %{{.+}} : f32
  %roundeven = math.roundeven %f : f32
  // CHECK: math.sqrt %{{.+}} : f32
  %sqrt = math.sqrt %f : f32
  // CHECK: math.rsqrt %{{.+}} : f32
  %rsqrt = math.rsqrt %f : f32
  // CHECK: math.exp %{{.+}} : f32
  %exp = math.exp %f : f32
  // CHECK: math.exp2 %{{.+}} : f32
  %exp2 = math.exp2 %f : f32
  // CHECK: math.expm1 %{{.+}} : f32
  %expm1 = math.expm1 %f : f32
  // CHECK: math.log %{{.+}} : f32
  %log = math.log %f : f32
  // CHECK: math.log2 %{{.+}} : f32
  %log2 = math.log2 %f : f32
  // CHECK: math.log10 %{{.+}} : f32
  %log10 = math.log10 %f : f32
  // CHECK: math.log1p %{{.+}} : f32
  %log1p = math.log1p %f : f32
  // CHECK: math.sin %{{.+}} : f32
  %sin = math.sin %f : f32
  // CHECK: math.cos %{{.+}} : f32
  %cos = math.cos %f : f32
  // CHECK: math.tan %{{.+}} : f32
  %tan = math.tan %f : f32
  // CHECK: math.asin %{{.+}} : f32
  %asin = math.asin %f : f32
  // CHECK: math.acos %{{.+}} : f32
  %acos = math.acos %f : f32
  // CHECK: math.atan %{{.+}} : f32
  %atan = math.atan %f : f32
  // CHECK: math.sinh %{{.+}} : f32
  %sinh = math.sinh %f : f32
  // CHECK: math.cosh %{{.+}} : f32
  %cosh = math.cosh %f : f32
  // CHECK: math.tanh %{{.+}} : f32
  %tanh = math.tanh %f : f32
  // CHECK: math.acosh %{{.+}} : f32
  %acosh = math.acosh %f : f32
  // CHECK: math.asinh %{{.+}} : f32
  %asinh = math.asinh %f : f32
  // CHECK: math.atanh %{{.+}} : f32
  %atanh = math.atanh %f : f32
  // CHECK: math.cbrt %{{.+}} : f32
  %cbrt = math.cbrt %f : f32
  // CHECK: math.erf %{{.+}} : f32
  %erf = math.erf %f : f32
  // CHECK: math.erfc %{{.+}} : f32
  %erfc = math.erfc %f : f32
  // CHECK: math.absi %{{.+}} : vector<4xi32>
  %absi = math.absi %x : vector<4xi32>
  // CHECK: math.ctlz %{{.+}} : vector<4xi32>
  %ctlz = math.ctlz %x : vector<4xi32>
  // CHECK: math.cttz %{{.+}} : vector<4xi32>
  %cttz = math.cttz %x : vector<4xi32>
  // CHECK: math.ctpop %{{.+}} : vector<4xi32>
  %ctpop = math.ctpop %x : vector<4xi32>
  // CHECK: math.copysign %{{.+}}, %{{.+}} fastmath<fast> : vector<4xf32>
  %copysign = math.copysign %v, %v fastmath<fast> : vector<4xf32>
  // CHECK: math.powf %{{.+}}, %{{.+}} fastmath<fast> : vector<4xf32>
  %powf = math.powf %v, %v fastmath<fast> : vector<4xf32>
  // CHECK: math.atan2 %{{.+}}, %{{.+}} fastmath<fast> : vector<4xf32>
  %atan2 = math.atan2 %v, %v fastmath<fast> : vector<4xf32>
  // CHECK: math.isnan %{{.+}} : vector<4xf32>
  %isnan = math.isnan %v : vector<4xf32>
  // CHECK: math.isinf %{{.+}} : vector<4xf32>
  %isinf = math.isinf %v : vector<4xf32>
  // CHECK: math.isfinite %{{.+}} : vector<4xf32>
  %isfinite = math.isfinite %v : vector<4xf32>
  // CHECK: math.isnormal %{{.+}} : vector<4xf32>
  %isnormal = math.isnormal %v : vector<4xf32>
  // CHECK: math.ipowi %{{.+}}, %{{.+}} : vector<4xi32>
  %ipowi = math.ipowi %x, %x : vector<4xi32>
  // CHECK: math.fpowi %{{.+}}, %{{.+}} : vector<4xf32>, vector<4xi32>
  %fpowi = math.fpowi %v, %x : vector<4xf32>, vector<4xi32>
  // CHECK: math.fma %{{.+}}, %{{.+}}, %{{.+}} fastmath<contract> : tensor<?xf16>
  %fma = math.fma %t, %t, %t fastmath<contract> : tensor<?xf16>
  // CHECK: math.clampf %{{.+}} to [%{{.+}}, %{{.+}}] : f32
  %clampf = math.clampf %f to [%f, %f] : f32
  // CHECK: math.sincos %{{.+}} : f32
  %sincos:2 = math.sincos %f : f32
  return
}
