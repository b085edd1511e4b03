// Depot.td, imported. The syntax is what ODS documents for each directive.

// CHECK-LABEL: @accepted
func.func @accepted(%c: !depot.crate<4 of f32>, %d: index, %v: vector<4xf32>, %b: vector<2x2xi8>, %i: i32, %f: f32) {
  // CHECK-NEXT: = depot.take %c[9] : <4 of f32>
  %0 = "depot.take"(%c) <{at = 9, side = 0 : i32}> : (!depot.crate<4 of f32>) -> f32
  // CHECK-NEXT: = depot.take %c[0] from "far right" keep dry|cold : <4 of f32>
  %1 = depot.take %c[0] from "far right" keep #depot<care dry|cold> : !depot.crate<4 of f32>
  // CHECK-NEXT: arith.addf
  %2 = arith.addf %0, %1 : f32
  // CHECK-NEXT: depot.ship <text = "a">(%c, %c) on %d rush {lanes = 4 : i32, route = #depot<route[ 1, 2]>, to = @x} : !depot.crate<4 of f32>, !depot.crate<4 of f32>
  depot.ship <copies = 1, text = "a">(%c, %c) rush on %d {to = @x, route = #depot<route[1, 2]>, lanes = 4 : i32} : !depot.crate<4 of f32>, !depot.crate<4 of f32>
  // CHECK-NEXT: = depot.compare %v, %v : vector<4xf32>
  %3 = "depot.compare"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  // CHECK-NEXT: = "depot.stack"(%b) : (vector<2x2xi8>) -> vector<2x2xf32>
  %4 = "depot.stack"(%b) : (vector<2x2xi8>) -> vector<2x2xf32>
  // CHECK-NEXT: depot.pair[%i, %i] [%f, %f]
  "depot.pair"(%i, %i, %f, %f) : (i32, i32, f32, f32) -> ()
  // CHECK-NEXT: depot.go ^{{.*}}(%i : i32)
  depot.go ^next(%i : i32)
^next(%j: i32):
  return
}

// CHECK: depot.shift @night {
// CHECK-NEXT: }
"depot.shift"() <{sym_name = "night"}> ({ depot.done }) : () -> ()

// -----

func.func @f(%c: !depot.crate<4 of f32>) {
  // expected-error @+1 {{in 0..9, not 10}}
  %0 = depot.take %c[10] : <4 of f32>
  return
}

// -----

func.func @f(%c: !depot.crate<4 of f32>) {
  // expected-error @+1 {{`item` to be f32}}
  %0 = "depot.take"(%c) <{at = 0}> : (!depot.crate<4 of f32>) -> i32
  return
}

// -----

// expected-error @+1 {{i32 | f32}}
func.func private @f(!depot.crate<4 of i8>)

// -----

func.func @f(%c: !depot.crate<5 of f32>) {
  // expected-error @+1 {{slots <= 4}}
  depot.ship <text = "a">(%c) : !depot.crate<5 of f32>
  return
}

// -----

// expected-error @+1 {{power of two}}
depot.ship <text = "a">() {lanes = 3 : i32} :

// -----

// expected-error @+1 {{a symbol without `::`}}
depot.ship <text = "a">() {to = @a::@b} :

// -----

func.func @f(%b: vector<8xi8>) {
  // expected-error @+1 {{not vector<8xi8>}}
  %0 = "depot.stack"(%b) : (vector<8xi8>) -> vector<8xi8>
  return
}

// -----

func.func @f(%b: vector<4xi8>) {
  // expected-error @+1 {{the same shape}}
  %0 = "depot.stack"(%b) : (vector<4xi8>) -> vector<2xi8>
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{equally many operands}}
  depot.pair [%i, %i] []
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op depot.shift}}
  depot.done
}

// -----

// expected-error @+1 {{needs a block}}
"depot.shift"() <{sym_name = "night"}> ({}) : () -> ()
