// RUN: odsgen opt %s --defs %S/bridged.ods --target x86_64 --convert-to-llvm --split-input-file --verify-diagnostics

func.func @mixed(%x: index, %y: i64) {
  // expected-error @+1 {{but not a mix}}
  %a = bridged.rotate %x, %y, %x : (index, i64, index) -> index
  return
}

// -----

func.func @ragged(%a: vector<2x2xui8>, %b: vector<3x2xui8>) {
  // expected-error @+1 {{the same leading dimensions}}
  %s, %o = bridged.carry %a, %b : (vector<2x2xui8>, vector<3x2xui8>) -> (vector<2x2xui8>, vector<2x2xi1>)
  return
}

// -----

func.func @raw_takes_only_llvm_types(%v: vector<2xindex>) {
  // expected-error @+1 {{no overload for (vector<2xindex>)}}
  %r = bridged.intr.rows %v : (vector<2xindex>) -> vector<2xindex>
  return
}

// -----

func.func @all_in_one_run(%x: i32, %v: vector<99999x4xi32>) {
  // expected-error @+1 {{lowering does not end: it goes round bridged.}}
  %a = bridged.ping %x : (i32) -> i32
  // expected-error @+1 {{bridged.stuck has no lowering to LLVM}}
  %b = bridged.stuck %x : (i32) -> i32
  // expected-error @+2 {{bridged.stuck has no lowering to LLVM}}
  // expected-note @+1 {{bridged.via_stuck lowers to it}}
  %c = bridged.via_stuck %x : (i32) -> i32
  // expected-error @+1 {{would unroll into more than}}
  %d = arith.addi %v, %v : vector<99999x4xi32>
  // expected-error @+1 {{would unroll into more than}}
  %e = vector.broadcast %x : i32 to vector<99999x4xi32>
  return
}
