// RUN: odsgen opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not dead
// RUN: mlir-opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not dead

// CHECK: func.func @root
func.func @root() attributes {deep = [{key = @in_attribute}]} {
  call @called() : () -> ()
  "other.op"() {to = @table::@reached} : () -> ()
  return
}
// CHECK: func.func private @called
func.func private @called() {
  %m = memref.get_global @data : memref<i32>
  return
}
// CHECK: memref.global "private" @data
memref.global "private" @data : memref<i32>
memref.global "private" @dead_data : memref<i32>
// CHECK: func.func private @in_attribute
func.func private @in_attribute()
func.func private @dead_ping() { call @dead_pong() : () -> () return }
func.func private @dead_pong() { call @dead_ping() : () -> () return }
// CHECK: module @table
module @table attributes {sym_visibility = "private"} {
  // CHECK: func.func nested @reached
  func.func nested @reached()
  func.func nested @dead_nested()
}
module @dead_table attributes {sym_visibility = "private"} {
  func.func @dead_public() { return }
}
