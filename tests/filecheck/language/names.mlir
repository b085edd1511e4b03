// RUN: odsgen opt %s --defs %S/names.ods --canonicalize | odsgen opt --defs %S/names.ods | FileCheck %s

func.func @f(%x: f32, %upper: !n.Word, %lower: !n.word, %odd: !n.a$b) -> f32 {
  // CHECK: n.relu %x
  %a = n.relu_ %x : (f32) -> f32
  // CHECK-NEXT: n.Relu %a
  %b = "n.all-sum"(%a) : (f32) -> f32
  // CHECK-NEXT: "n.all-sum"(%{{.*}}) : (f32) -> f32
  %c = "n.all-sum"(%b) : (f32) -> f32
  // CHECK-NEXT: n.a.b %upper "-"
  "n.a.b"(%upper) : (!n.Word) -> ()
  // CHECK-NEXT: n.a.b %upper a.b
  n.a.b %upper a.b
  // CHECK-NEXT: n.a_b %lower, %odd
  n.a_b %lower, %odd
  // CHECK-NEXT: n.2d$ : () -> ()
  n.2d$ : () -> ()
  // CHECK-NEXT: "n.in-turn"() ({
  "n.in-turn"() ({
    "n.the-end"() : () -> ()
  }) : () -> ()
  return %c : f32
}
