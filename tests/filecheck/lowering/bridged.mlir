// RUN: odsgen opt %s --defs %S/bridged.ods --target i686 --lower-to-raw | odsgen opt - --defs %S/bridged.ods | FileCheck %s --check-prefix RAW
// RUN: odsgen opt %s --defs %S/bridged.ods --target x86_64 --lower-to-raw --canonicalize | FileCheck %s --check-prefix FOLDED
// RUN: odsgen compile %s --defs %S/bridged.ods --target x86_64 --emit mlir | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix IR
// RUN: odsgen compile %s --defs %S/bridged.ods --target aarch64 | FileCheck %s --check-prefix NEON
// RUN: odsgen run %s --defs %S/bridged.ods --entry own_type --arg 257 | FileCheck %s --check-prefix OWN
// RUN: odsgen run %s --defs %S/bridged.ods --entry rows --arg '[[[1,-1]],[[0,255]]]' --target i686 | FileCheck %s --check-prefix ROWS
// RUN: odsgen run %s --defs %S/bridged.ods --entry carry --arg '[[1,200],[128,0]]' | FileCheck %s --check-prefix CARRY
// RUN: odsgen run %s --defs %S/bridged.ods --entry halve --arg '[-1,0,1,2,3,4,5,6]' --arg '[-3,1,1,1,1,1,1,1]' | FileCheck %s --check-prefix HALF
// RUN: odsgen run %s --defs %S/bridged.ods --entry halve --arg '[-1,0,1,2,3,4,5,6]' --arg '[-3,1,1,1,1,1,1,1]' --target aarch64 | FileCheck %s --check-prefix HALF

// OWN: "results": [513]
// RAW-LABEL: @own_type
// RAW: bridged.open
// RAW: bridged.intr.swap %{{.*}} : (i16) -> i16
func.func @own_type(%x: i16) -> i16 {
  %h = bridged.open %x : (i16) -> !bridged.handle<16>
  %s = bridged.swap %h : (!bridged.handle<16>) -> !bridged.handle<16>
  %r = bridged.close %s : (!bridged.handle<16>) -> i16
  return %r : i16
}

// ROWS: "results": {{\[+}}31, 0]], {{\[+}}32, 24]]]]
// RAW-LABEL: @rows
// RAW-COUNT-2: bridged.intr.rows %{{.*}} : (vector<2xi32>) -> vector<2xi32>
func.func @rows(%v: vector<2x1x2xindex>) -> vector<2x1x2xindex> {
  %r = bridged.rows %v : (vector<2x1x2xindex>) -> vector<2x1x2xindex>
  return %r : vector<2x1x2xindex>
}

// CARRY: "results": {{\[+}}2, 144], [0, 0]], {{\[+}}false, true], [true, false]]]
// IR: call { <2 x i8>, <2 x i1> } @llvm.uadd.with.overflow.v2i8
func.func @carry(%v: vector<2x2xui8>) -> (vector<2x2xui8>, vector<2x2xi1>) {
  %s, %o = bridged.carry %v, %v : (vector<2x2xui8>, vector<2x2xui8>) -> (vector<2x2xui8>, vector<2x2xi1>)
  return %s, %o : vector<2x2xui8>, vector<2x2xi1>
}

// No cast is made between the two, nor for a type that is LLVM's already.
// RAW-LABEL: @dual
// RAW-NOT: intr
// RAW: %[[A:.*]] = bridged.rotate %{{.*}} : (i32, i32, i32) -> i32
// RAW-NEXT: bridged.rotate %[[A]], %[[A]], %[[A]] : (i32, i32, i32) -> i32
// RAW-NEXT: i32 to index
// RAW-NEXT: bridged.rotate %y, %y, %y : (i64, i64, i64) -> i64
func.func @dual(%x: index, %y: i64) -> (index, i64) {
  %a = bridged.rotate %x, %x, %x : (index, index, index) -> index
  %b = bridged.rotate %a, %a, %a : (index, index, index) -> index
  %c = bridged.rotate %y, %y, %y : (i64, i64, i64) -> i64
  return %b, %c : index, i64
}

// HALF: "results": {{\[+}}-2, 0, 1, 1, 2, 2, 3, 3]]
// NEON: uhadd
func.func @halve(%a: vector<8xi8>, %b: vector<8xi8>) -> vector<8xi8> {
  %r = bridged.halve %a, %b : (vector<8xi8>, vector<8xi8>) -> vector<8xi8>
  return %r : vector<8xi8>
}

// FOLDED-LABEL: @behind_a_cast
// FOLDED-NEXT: arith.constant true
// FOLDED-NEXT: return
func.func @behind_a_cast() -> i1 {
  %limit = arith.constant 64 : index
  %n = bridged.lane : () -> index
  %r = arith.cmpi ult, %n, %limit : index
  return %r : i1
}

// IR: fsub float -0.0
// IR: fneg double
func.func @users_rule(%a: f32, %b: f64) -> (f32, f64) {
  %x = arith.negf %a : f32
  %y = arith.negf %b : f64
  return %x, %y : f32, f64
}
