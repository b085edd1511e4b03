// RUN: odsgen opt %s --defs %S/warp.ods --split-input-file --verify-diagnostics

func.func @data(%n: index) {
  // expected-note @+1 {{warp.thread differs from lane to lane}}
  %id = warp.thread : () -> index
  // expected-note @+1 {{arith.addi has an operand that differs}}
  %sum = arith.addi %id, %n : index
  // expected-error @+1 {{all lanes must share one !warp.handle}}
  %h = warp.open %sum : (index) -> !warp.handle
  // expected-error @+1 {{needs `from` to be the same in all lanes}}
  %r = warp.spread %n, %id : (index, index) -> index
  return
}

// -----

func.func @carried_round_a_loop(%n: index) {
  %id = warp.thread : () -> index
  %r = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    // expected-error @+1 {{all lanes must share}}
    %h = warp.open %x : (index) -> !warp.handle
    scf.yield %id : index
  }
  return
}

// -----

func.func @trip_count(%n: index) {
  %id = warp.thread : () -> index
  // expected-note @+1 {{different ways through this scf.for}}
  %r = scf.for %i = %n to %id step %n iter_args(%x = %n) -> index {
    // expected-error @+1 {{only some of them may reach it}}
    warp.sync : () -> ()
    %y = arith.addi %x, %n : index
    scf.yield %y : index
  }
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %r : (index) -> !warp.handle
  return
}

// -----

func.func @while(%n: index) {
  %id = warp.thread : () -> index
  scf.while : () -> () {
    // expected-error @+1 {{only some of them}}
    warp.sync : () -> ()
    %more = arith.cmpi ult, %id, %n : index
    scf.condition(%more)
  } do {
    scf.yield
  }
  scf.index_switch %id
  case 1 {
    // expected-error @+1 {{only some of them}}
    warp.sync : () -> ()
    scf.yield
  }
  default {
    scf.yield
  }
  warp.times %id : (index) -> () {
  ^bb0(%turn: index):
    // expected-error @+1 {{only some of them}}
    warp.sync : () -> ()
    warp.yield : () -> ()
  }
  return
}

// -----

func.func @chosen(%a: !warp.handle, %b: !warp.handle, %n: index) {
  %id = warp.thread : () -> index
  %c = arith.cmpi ult, %id, %n : index
  // expected-error @+1 {{all lanes must share}}
  %h = arith.select %c, %a, %b : !warp.handle
  // expected-error @+1 {{all lanes must share}}
  cf.cond_br %c, ^join(%a : !warp.handle), ^join(%b : !warp.handle)
^join(%either: !warp.handle):
  return
}

// -----

func.func @blocks(%n: index, %m: index) {
  %id = warp.thread : () -> index
  %c = arith.cmpi ult, %id, %n : index
  cf.cond_br %c, ^then, ^join(%n : index)
^then:
  // expected-error @+1 {{only some of them}}
  warp.sync : () -> ()
  cf.br ^join(%m : index)
^join(%x: index):
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %x : (index) -> !warp.handle
  return
}

// -----

func.func @leaves_a_loop_at_its_own_time(%n: index) {
  %id = warp.thread : () -> index
  cf.br ^loop(%n : index)
^loop(%i: index):
  %next = arith.addi %i, %n : index
  %more = arith.cmpi ult, %next, %id : index
  cf.cond_br %more, ^loop(%next : index), ^exit
^exit:
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %next : (index) -> !warp.handle
  return
}

// -----

func.func @returns_early(%n: index) {
  %id = warp.thread : () -> index
  %c = arith.cmpi ult, %id, %n : index
  cf.cond_br %c, ^out, ^rest
^out:
  return
^rest:
  // expected-error @+1 {{only some of them}}
  warp.sync : () -> ()
  return
}

// -----

func.func @memory(%m: memref<?xindex>) {
  %id = warp.thread : () -> index
  %x = memref.load %m[%id] : memref<?xindex>
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %x : (index) -> !warp.handle
  %own = memref.alloca() : memref<index>
  memref.store %id, %own[] : memref<index>
  %y = memref.load %own[] : memref<index>
  // expected-error @+1 {{all lanes must share}}
  %g = warp.open %y : (index) -> !warp.handle
  return
}

// -----

func.func private @opens(%x: index) {
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %x : (index) -> !warp.handle
  return
}

func.func private @syncs() {
  // expected-error @+1 {{only some of them}}
  warp.sync : () -> ()
  return
}

func.func private @recurs(%n: index, %c: i1) -> index {
  %r = scf.if %c -> index {
    %again = func.call @recurs(%n, %c) : (index, i1) -> index
    scf.yield %again : index
  } else {
    // expected-note @+1 {{warp.thread differs}}
    %id = warp.thread : () -> index
    scf.yield %id : index
  }
  return %r : index
}

func.func @calls(%n: index, %u: i1) {
  %id = call @recurs(%n, %u) : (index, i1) -> index
  // expected-note @+1 {{this call passes a value that differs}}
  call @opens(%id) : (index) -> ()
  %c = arith.cmpi ult, %id, %n : index
  %f = constant @syncs : () -> ()
  scf.if %c {
    // expected-note @+1 {{only some lanes make this call}}
    func.call_indirect %f() : () -> ()
  }
  return
}

// -----

func.func @an_op_of_xdsls() {
  %id = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  // expected-error @+1 {{all lanes must share}}
  %h = warp.open %id : (index) -> !warp.handle
  return
}

// -----

func.func private @put(%to: memref<index>, %x: index) {
  // expected-note @+1 {{each lane writes its own stack memory here}}
  memref.store %x, %to[] : memref<index>
  return
}

func.func private @outside(memref<index>, index)

func.func @stack_memory_by_other_names(%n: index, %u: i1, %m: memref<index>) {
  %id = warp.thread : () -> index
  %passed = memref.alloca() : memref<index>
  call @put(%passed, %id) : (memref<index>, index) -> ()
  %a = memref.load %passed[] : memref<index>
  // expected-error @+1 {{all lanes must share}}
  %ha = warp.open %a : (index) -> !warp.handle

  %alike = memref.alloca() : memref<index>
  call @put(%alike, %n) : (memref<index>, index) -> ()
  %b = memref.load %alike[] : memref<index>
  %hb = warp.open %b : (index) -> !warp.handle

  %given_away = memref.alloca() : memref<index>
  call @outside(%given_away, %id) : (memref<index>, index) -> ()
  %c = memref.load %given_away[] : memref<index>
  // expected-error @+1 {{all lanes must share}}
  %hc = warp.open %c : (index) -> !warp.handle

  %stored = memref.alloca() : memref<index>
  %cell = memref.alloca() : memref<memref<index>>
  memref.store %stored, %cell[] : memref<memref<index>>
  %loaded = memref.load %cell[] : memref<memref<index>>
  memref.store %id, %loaded[] : memref<index>
  %d = memref.load %stored[] : memref<index>
  // expected-error @+1 {{all lanes must share}}
  %hd = warp.open %d : (index) -> !warp.handle

  %carried = memref.alloca() : memref<index>
  %chosen = arith.select %u, %m, %carried : memref<index>
  %last = scf.for %i = %n to %n step %n iter_args(%x = %m) -> memref<index> {
    scf.yield %chosen : memref<index>
  }
  cf.br ^write(%last : memref<index>)
^write(%to: memref<index>):
  memref.store %id, %to[] : memref<index>
  %e = memref.load %carried[] : memref<index>
  // expected-error @+1 {{all lanes must share}}
  %he = warp.open %e : (index) -> !warp.handle
  return
}
