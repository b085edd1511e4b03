// RUN: odsgen opt %s --defs %S/own_ops.ods --lower-z | mlir-opt | odsgen run - --entry f --arg 3 --arg true --arg 2.5 | FileCheck %s

// With y = (2 * 3)^2 + 1, (y^2 + y^2 + 3) mod 7 is 4.
// CHECK: "results": [4, -2.5]
!M = !z.mod<7>
"z.func"() <{sym_name = "g", function_type = (!M, !z.cx) -> (!M, !z.cx)}> ({ ^bb0(%x: !M, %c: !z.cx):
  "z.jump"(%x, %c)[^b] : (!M, !z.cx) -> ()
^b(%y: !M, %d: !z.cx):
  %two = "z.constant"() <{value = 2}> : () -> !M
  %m = "z.mul"(%two, %y) : (!M, !M) -> !M
  %s = "z.square"(%m) : (!M) -> !M
  %i = "z.inc"(%s) : (!M) -> !M
  %p = "z.pow"(%i) <{n = 2}> : (!M) -> !M
  %t = "z.sum"(%p, %p, %x) : (!M, !M, !M) -> !M
  "z.return"(%t, %d) : (!M, !z.cx) -> ()
}) : () -> ()
func.func @f(%x: !M, %b: i1, %a: f32) -> (i64, f32) {
  %c = "z.cx"(%a, %a) : (f32, f32) -> !z.cx
  %r:2 = "z.call"(%x, %c) <{callee = @g}> : (!M, !z.cx) -> (!M, !z.cx)
  %w = "z.when"(%b, %r#1) ({ ^bb0(%y: !z.cx):
     %e = "z.re"(%y) : (!z.cx) -> f32
     %n = arith.negf %e : f32
     %z = "z.cx"(%n, %e) : (f32, f32) -> !z.cx
     "z.yield"(%z) : (!z.cx) -> () }) : (i1, !z.cx) -> !z.cx
  %o = "z.out"(%r#0) : (!M) -> i64
  %q = "z.re"(%w) : (!z.cx) -> f32
  return %o, %q : i64, f32
}
