func.func @f(%x: i32) -> i32 {
  %w = kept.wrap %x : (i32) -> !kept.word<32>
  %y = kept.unwrap %w : (!kept.word<32>) -> i32
  %n = "kept.count"(%y) : (i32) -> i32
  %s = kept.square %n : (i32) -> i32
  %same = kept.scale %s by 1 : i32
  %six = arith.constant 6 : i32
  %nine = arith.constant 9 : i32
  %three = kept.common %six, %nine : (i32, i32) -> i32
  %none = arith.remui %nine, %three : i32
  %total = kept.sum %none, %same : (i32, i32) -> i32
  %r = kept.scale %total by 3 round down {checks = #kept.checks<range, sign>, step = #kept.stride<rows = 2>} : i32
  return %r : i32
}
