// RUN: odsgen opt %s --defs %S/graph.ods --split-input-file --verify-diagnostics --canonicalize --cse | odsgen opt --defs %S/graph.ods --split-input-file | FileCheck %s

// Rules apply along a cycle, and to what is defined later.
// CHECK:      g.net {
// CHECK-NEXT:   %q = g.delay %n
// CHECK-NEXT:   %n = g.shift %q by 3
// CHECK-NEXT:   g.probe %q, %q
// CHECK-NEXT: }
g.net {
  %q = g.delay %n
  %again = g.delay %n
  %b = g.invert %a
  %a = g.invert %q
  %c = arith.addi %b, %zero : i32
  %m = g.shift %c by 1
  %n = g.shift %m by 2
  %zero = arith.constant 0 : i32
  g.probe %q, %again
}

// They do not go round one.
// CHECK:      g.net {
// CHECK-NEXT:   %[[B:.*]] = g.shift %[[B]] by 3
// CHECK-NEXT:   %own = g.shift %own by 0
// CHECK-NEXT:   %y = g.shift %y by 0
// CHECK-NEXT:   %i = g.invert %[[J:.*]]
// CHECK-NEXT:   %[[J]] = g.invert %i
// CHECK-NEXT:   g.probe %[[B]], %own, %y, %i
g.net {
  %a = g.shift %b by 1
  %b = g.shift %a by 2
  %own = g.shift %own by 0
  %x = g.shift %y by 0
  %y = g.shift %x by 0
  %i = g.invert %j
  %j = g.invert %i
  g.probe %b, %own, %x, %i
}

// A cycle that nothing else uses is dead.
// CHECK:      g.net {
// CHECK-NEXT: }
g.net {
  %q = g.delay %n
  %n = arith.addi %q, %q : i32
}

// -----
// expected-error @+1 {{needs regions of one block, not 2}}
g.net {
  cf.br ^next
^next:
  cf.br ^next
}

// A region inside a graph region is not one.
g.net {
  %r = scf.execute_region -> i32 {
    // expected-error @+1 {{does not dominate this use}}
    %q = g.delay %n
    // expected-note @+1 {{defined here}}
    %n = g.delay %r
    scf.yield %q : i32
  }
}
