func.func @loops(%i: index, %c: i1, %n: i32, %v: f32) -> f32 {
  %r:2 = scf.for unsigned %j = %n to %n step %n iter_args(%x = %v, %y = %i) -> (f32, index) : i32 {
    scf.yield %x, %y : f32, index
  } {note}
  %s = scf.for %j = %i to %i step %i iter_args(%x = %r#0) -> f32 {
    scf.for %k = %n to %n step %n : i32 {
    }
    scf.yield %x : f32
  }
  %w:2 = scf.while (%x = %v) : (f32) -> (f32, i32) {
    scf.condition(%c) %x, %n : f32, i32
  } do {
  ^body(%y: f32, %z: i32):
    scf.yield %y : f32
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return %s : f32
}

func.func @choices(%i: index, %c: i1, %v: f32) -> f32 {
  scf.if %c {
  }
  scf.if %c {
  } else {
  }
  %q = scf.if %c -> f32 {
    scf.yield %v : f32
  } else {
    scf.yield %v : f32
  } {note}
  %z:2 = scf.index_switch %i {note} -> f32, index
  case 2 {
    scf.yield %v, %i : f32, index
  }
  case -5 {
    scf.yield %q, %i : f32, index
  }
  default {
    scf.yield %v, %i : f32, index
  }
  scf.index_switch %i
  default {
  }
  %e = scf.execute_region -> f32 no_inline {
    cf.cond_br %c, ^a(%i : index), ^b
  ^a(%k: index):
    scf.yield %v : f32
  ^b:
    scf.yield %z#0 : f32
  }
  scf.execute_region {
    scf.yield
  }
  return %e : f32
}
