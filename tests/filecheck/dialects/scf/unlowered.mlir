// RUN: odsgen opt %s --convert-to-llvm --split-input-file --verify-diagnostics

%c = arith.constant true
// expected-error @below {{it branches, but a region of builtin.module has only one block}}
scf.if %c {
}
