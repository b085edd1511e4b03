// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%a: f32) {
  // expected-error @+1 {{needs `lhs` to be Int | index, or a vector or tensor of that, not f32}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{i8 is no wider than i32}}
  %0 = arith.extsi %a : i32 to i8
  return
}

// -----

func.func @f(%a: vector<4xi8>) {
  // expected-error @+1 {{one shape}}
  %0 = arith.extui %a : vector<4xi8> to vector<2xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{exactly one of i32 and i64 must be of index}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

// expected-error @+1 {{must be signless}}
%0 = arith.constant 1 : ui8

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{did you mean `slt`?}}
  %0 = arith.cmpi sltt, %a, %a : i32
  return
}
