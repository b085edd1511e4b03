// RUN: odsgen opt %s --defs %S/k.ods --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @below {{k.yield expects parent op k.scope or k.island, not func.func}}
  k.yield
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.scope: it must yield its results}}
  %r = k.scope : () -> i32 { k.yield }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.scope needs regions of one block, not 2}}
  k.scope : () -> () { k.yield
  ^b: k.yield }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{'k.yield' op must be the last operation in the parent block}}
  k.scope : () -> () { k.yield
  k.yield }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{'k.scope' op has an empty block: expect at least a terminator}}
  k.scope : () -> () { }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.scope needs its region `body` to end with k.yield, not k.opaque}}
  // expected-error @below {{block with no terminator, has 'k.opaque' as its last op}}
  k.scope : () -> () { %x = k.opaque : () -> i32 }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{'k.yield' op using value defined outside the region}}
  // expected-note @below {{required by region isolation constraints}}
  %r = k.island %a : (i32) -> i32 { ^b(%y: i32): k.yield %a : i32 }
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.island needs `y` to be i32, not i64}}
  %r = k.island %a : (i32) -> i32 { ^b(%y: i64): k.yield  }
  return
}

// -----

// expected-note @below {{see existing symbol definition here}}
k.library @l { k.global @a : i32
 // expected-error @below {{redefinition of symbol named 'a'}}
 k.global @a : i32 }

// -----

func.func @f() {
  // expected-error @below {{'k.global' op symbol's parent must have the SymbolTable trait}}
  k.global @a : i32
  return
}

// -----

k.global @a : i32
func.func @f() {
  // expected-error @below {{k.get names @b, which is not defined}}
  %x = k.get @b : i32
  return
}

// -----

k.global @a : i32
func.func @f() {
  // expected-error @below {{k.get needs `result` to be i32, not i64}}
  %x = k.get @a : i64
  return
}

// -----

func.func @f() {
  // expected-error @below {{k.get needs @f to be a k.global, not a func.func}}
  %x = k.get @f : i64
  return
}

// -----

k.library @l { k.global @a : i32 }
func.func @f() {
  // expected-error @below {{k.get needs `result` to be i32, not i64}}
  %x = k.get @l::@a : i64
  return
}

// -----

// expected-error @below {{block with no terminator, has 'k.opaque' as its last op}}
k.plain : () -> () { %x = k.opaque : () -> i32 }

// -----

func.func @f(%a: vector<4xi32>, %b: vector<2xi32>) {
  // expected-error @below {{k.map is elementwise, so it needs one shape, not vector<4xi32>, vector<2xi32>, vector<4xi32>}}
  %x = k.map %a, %b : (vector<4xi32>, vector<2xi32>) -> vector<4xi32>
  return
}

// -----

func.func @f(%a: vector<4xi32>, %b: tensor<4xi32>) {
  // expected-error @below {{k.map is elementwise, so it needs one shape, not vector<4xi32>, tensor<4xi32>, vector<4xi32>}}
  %x = k.map %a, %b : (vector<4xi32>, tensor<4xi32>) -> vector<4xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.seg needs `operandSegmentSizes = array<i32: ...>` to divide its 2 operands among a..., b?, c...}}
  k.seg %a, %a : (i32, i32) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.seg needs `operandSegmentSizes = array<i32: ...>` to divide its 2 operands among a..., b?, c...}}
  "k.seg"(%a, %a) <{operandSegmentSizes = array<i32: 0, 2, 0>}> : (i32, i32) -> ()
  return
}

// -----

// expected-error @below {{k.e4 needs `n` to be an attribute of type i32, not 1 : i64}}
k.e4 {n = 1} : () -> ()

// -----

// expected-error @below {{k.e4 requires the attribute `n`, an attribute of type i32}}
k.e4 : () -> ()

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expected a case of Mode (fast, slow), found `slo`; did you mean `slow`?}}
  %x = k.opts %a mode slo
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{the 'mode' clause can appear at most once}}
  %x = k.opts %a mode slow mode fast
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expected the parameter `rows`}}
  %x = k.opts %a s <columns = 3>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expected a type of !k.tile for `t`, found i32}}
  %x = k.opts %a t i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expected a case of Access (read, write, none), found `exec`}}
  %x = k.opts %a access <exec>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.opts needs `mode` to be a case of Mode (fast, slow), not 7 : i32}}
  %x = k.opts %a {mode = 7 : i32}
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.opts needs `access` to be a case of Access (read, write, none), not 1 : i32}}
  %x = k.opts %a {mdoe = 1 : i32, access = 1 : i32}
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operation defines 1 result but was provided 2 to bind}}
  %x, %y = k.opts %a
  return
}

// -----

func.func @f(%a: i64) {
  // expected-error @below {{k.opts needs `a` to be i32, not i64}}
  %x = k.opts %a
  return
}

// -----

func.func @f(%a: i64, %b: i32) {
  // expected-error @below {{k.add needs `b` to be i64, as `a` is, not i32}}
  %x = k.add %a, %b : i64
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{k.add needs `a` to be Int, not f32}}
  %x = k.add %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{custom op 'k.ad' is unknown; did you mean `k.add`?}}
  %x = k.ad %a, %a : i32
  return
}

// -----

// expected-error @below {{!k.tile: a tile has two dimensions, not 1}}
func.func private @f(!k.tile<4xf32>)

// -----

// expected-error @below {{unknown type '!k.tiel'; did you mean `k.tile`?}}
func.func private @f(!k.tiel<4xf32>)

// -----

// expected-error @below {{expected ')'}}
func.func private @f(!k.token<4>)

// -----

// expected-error @below {{expected '<'}}
func.func private @f(!k.tile)

// -----

// expected-error @below {{1.5 is not a value of i64}}
func.func private @f() attributes {a = #k.stride<rows = 1.5>}

// -----

// expected-error @below {{99999999999999999999999 is not a value of i64}}
func.func private @f() attributes {a = #k.stride<rows = 99999999999999999999999>}

// -----

// expected-error @below {{`rows` is given twice}}
func.func private @f() attributes {a = #k.stride<rows = 1, rows = 2>}

// -----

// expected-error @below {{expected a case of Access (read, write, none), found `>`}}
func.func private @f() attributes {a = #k.access<>}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.add needs 2 operands, not 1}}
  "k.add"(%a) : (i32) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.add needs 0 regions, not 1}}
  "k.add"(%a, %a) ({}) : (i32, i32) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.add has no attribute `x`}}
  "k.add"(%a, %a) <{x = 1}> : (i32, i32) -> i32
  return
}

// -----

// expected-error @below {{k.constant needs `value` to be Int, not f32}}
%c = k.constant 1.0 : f32

// -----

// expected-error @below {{k.constant needs `result` to be i8, as `value` is, not i32}}
%c = "k.constant"() <{value = 1 : i8}> : () -> i32

// -----

// expected-error @below {{k.constant needs `value` to be a number or dense elements, not "a"}}
%c = "k.constant"() <{value = "a"}> : () -> i32

// -----

func.func @f(%m: memref<4xf32>, %a: i32) {
  // expected-error @below {{k.store needs `v` to be f32, not i32}}
  k.store %a, %m : (i32, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{k.store needs `m` to be MemRef, not i32}}
  k.store %a, %a : (i32, i32) -> ()
  return
}

// -----

// expected-error @below {{k.global needs the visibility "public", "private" or "nested", not "secret"}}
k.global @a : i32 {sym_visibility = "secret"}
