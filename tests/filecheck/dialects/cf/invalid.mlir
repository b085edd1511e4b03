// RUN: odsgen opt %s --split-input-file --verify-diagnostics

func.func @f(%n: i32) {
  // expected-error @below {{passes (i32) to `dest`, a block that takes (i64)}}
  cf.br ^a(%n : i32)
^a(%x: i64):
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error @below {{i1}}
  cf.cond_br %n, ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{one weight for each of its 2 blocks}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%n: i32) {
  // expected-error @below {{passes () to `caseDestinations`}}
  cf.switch %n : i32, [default: ^a(%n : i32), 1: ^a]
^a(%x: i32):
  return
}

// -----

// Stock MLIR takes this, and LLVM then refuses it.
func.func @f(%n: i8) {
  // expected-error @below {{the case -1 is there twice}}
  cf.switch %n : i8, [default: ^a, 255: ^a, -1: ^a]
^a:
  return
}

// -----

// Stock MLIR takes this, and cuts the number short.
func.func @f(%n: i8) {
  // expected-error @below {{300 is not a value of i8}}
  cf.switch %n : i8, [default: ^a, 300: ^a]
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{cannot both be 0}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}
