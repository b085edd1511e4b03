func.func @f(%x: i32) -> i32 {
  %w = kept.wrap %x : (i32) -> !kept.word<32>
  %y = kept.unwrap %w : (!kept.word<32>) -> i32
  %n = "kept.count"(%y) : (i32) -> i32
  %s = kept.square %n : (i32) -> i32
  %same = kept.scale %s by 1 : i32
  %r = kept.scale %same by 3 round down {checks = #kept.checks<range, sign>, step = #kept.stride<rows = 2>} : i32
  return %r : i32
}
