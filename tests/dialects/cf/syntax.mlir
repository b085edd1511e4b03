func.func @branches(%c: i1, %n: i32, %i: index, %m: memref<?xf32>, %u: ui8) -> index {
  cf.assert %c, "a \22quoted\22 message, caf\C3\A9"
  cf.switch %n : i32, [default: ^a(%i, %m : index, memref<?xf32>), 4: ^a(%i, %m : index, memref<?xf32>), -1: ^b]
^a(%j: index, %k: memref<?xf32>):
  cf.cond_br %c weights([1, 20]), ^a(%j, %k : index, memref<?xf32>), ^b {note}
^b:
  cf.switch %n : i32, [default: ^c]
^c:
  cf.switch %u : ui8, [default: ^d, 200: ^e(%i : index)]
^d:
  cf.br ^e(%i : index)
^e(%r: index):
  return %r : index
}
