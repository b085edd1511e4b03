// RUN: odsgen opt %s --convert-to-llvm --split-input-file --verify-diagnostics

%c = arith.constant true
// expected-error @below {{it branches, so it must be inside a function}}
scf.if %c {
}
