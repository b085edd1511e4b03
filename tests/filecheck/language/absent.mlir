// What is absent leaves its place to what comes next, and is read back as absent.
// RUN: odsgen opt %s --defs %S/absent.ods --allow-unregistered-dialect | odsgen opt --defs %S/absent.ods --allow-unregistered-dialect --mlir-print-op-generic | FileCheck %s

// CHECK: (!a.listed<1>, !a.kept< empty>, !a.keyed< end>) -> ()
func.func private @types(!a.listed<1>, !a.kept<empty>, !a.keyed<end>)

func.func @ops(%x: i32) {
  // CHECK: "a.number"() {x.mark} :
  "a.number"() {x.mark} : () -> ()
  // CHECK-NEXT: "a.text"() :
  "a.text"() : () -> ()
  // CHECK-NEXT: "x.next"() :
  "x.next"() : () -> ()
  // CHECK-NEXT: "a.sizes"() <{items = array<i32>}> :
  "a.sizes"() <{items = array<i32>}> : () -> ()
  // CHECK-NEXT: "a.nested"() <{y = 2 : i32}> :
  "a.nested"() <{y = 2 : i32}> : () -> ()
  // CHECK-NEXT: "a.clause"() <{x = 1 : i32}> :
  "a.clause"() <{x = 1 : i32}> : () -> ()
  // CHECK-NEXT: "a.source"() : () -> i8
  %0 = "a.source"() : () -> i8
  // CHECK-NEXT: "a.two"(%x, %x) <{operandSegmentSizes = array<i32: 2, 0>}> :
  "a.two"(%x, %x) <{operandSegmentSizes = array<i32: 2, 0>}> : (i32, i32) -> ()
  // CHECK-NEXT: "a.leave"() :
  "a.leave"() : () -> ()
^bb1:
  return
}
