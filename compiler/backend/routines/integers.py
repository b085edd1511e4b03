"""Integer routines. None uses its own operation, which would be a call of itself."""

from __future__ import annotations

WIDTHS = {"si": 32, "di": 64, "ti": 128}
"""By GCC's names for types, which the routines' names are made of."""


def function(name: str, result: str, parameters: str, body: str) -> str:
    # RISC-V keeps every i32 sign-extended in its register.
    extension = "signext " * (result == "i32")
    return f"define {extension}{result} @{name}({parameters}) nounwind {{\nstart:{body}\n}}\n"


def shift(name: str, kind: str, mode: str) -> str:
    """LLVM calls it only from a function that is to be small."""
    word = f"i{WIDTHS[mode]}"
    body = f"""
  %by = zext i8 %n to {word}
  %r = {kind.replace("ashl", "shl")} {word} %a, %by
  ret {word} %r"""
    return function(name, word, f"{word} %a, i8 %n", body)


def multiply(name: str, mode: str) -> str:
    word = f"i{WIDTHS[mode]}"
    body = f"""
  br label %loop
loop:
  %total = phi {word} [0, %start], [%sum, %loop]
  %term = phi {word} [%a, %start], [%doubled, %loop]
  %rest = phi {word} [%b, %start], [%halved, %loop]
  %odd = trunc {word} %rest to i1
  %part = select i1 %odd, {word} %term, {word} 0
  %sum = add {word} %total, %part
  %doubled = shl {word} %term, 1
  %halved = lshr {word} %rest, 1
  %more = icmp ne {word} %halved, 0
  br i1 %more, label %loop, label %end
end:
  ret {word} %sum"""
    return function(name, word, f"{word} %a, {word} %b", body)


def divide(name: str, unsigned: str, kind: str, mode: str) -> str:
    word = f"i{WIDTHS[mode]}"
    quotient = f"@{name}.quotient"
    below_zero = "ult" if unsigned else "slt"
    body = f"""
  %by_zero = icmp eq {word} %b, 0
  br i1 %by_zero, label %trap, label %divide
trap:
  call void @llvm.trap()
  unreachable
divide:
  %a.negative = icmp {below_zero} {word} %a, 0
  %b.negative = icmp {below_zero} {word} %b, 0
  %negative = xor i1 %a.negative, %b.negative
  {negated_if("%a.size", "%a.negative", "%a", word)}
  {negated_if("%b.size", "%b.negative", "%b", word)}
  %size = call {word} {quotient}({word} %a.size, {word} %b.size)
  {negated_if("%div", "%negative", "%size", word)}
  %whole = mul {word} %div, %b
  %mod = sub {word} %a, %whole
  ret {word} %{kind}"""
    steps = _by_digits(quotient) if mode == "ti" else _by_bits(WIDTHS[mode])
    helper = f"define private {word} {quotient}({word} %a, {word} %b) nounwind {{\nstart:{steps}\n}}\n"
    return function(name, word, f"{word} %a, {word} %b", body) + helper


def negated_if(result: str, condition: str, value: str, word: str) -> str:
    return f"""{result}.minus = sub {word} 0, {value}
  {result} = select i1 {condition}, {word} {result}.minus, {word} {value}"""


def _by_bits(width: int) -> str:
    """For a CPU that cannot divide. The quotient moves in as the dividend moves out."""
    word = f"i{width}"
    return f"""
  br label %loop
loop:
  %count = phi i32 [{width}, %start], [%left, %loop]
  %rest = phi {word} [0, %start], [%reduced, %loop]
  %bits = phi {word} [%a, %start], [%marked, %loop]
  %raised = call {word} @llvm.fshl({word} %rest, {word} %bits, {word} 1)
  %fits = icmp uge {word} %raised, %b
  %taken = select i1 %fits, {word} %b, {word} 0
  %reduced = sub {word} %raised, %taken
  %moved = shl {word} %bits, 1
  %bit = zext i1 %fits to {word}
  %marked = or {word} %moved, %bit
  %left = sub i32 %count, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %end
end:
  ret {word} %marked"""


def _by_digits(itself: str) -> str:
    """128 bits, by the CPU's division of 64. Both are first shifted until `%d` fills its word."""
    return f"""
  %zeros = call i128 @llvm.ctlz(i128 %b, i1 true)
  %by = and i128 %zeros, 63
  %d = shl i128 %b, %by
  %is_short = icmp uge i128 %zeros, 64
  br i1 %is_short, label %short, label %long
long:
  %all = zext i128 %a to i192
  %all.by = zext i128 %by to i192
  %all.moved = shl i192 %all, %all.by
  %all.top = lshr i192 %all.moved, 64
  %head = trunc i192 %all.top to i128
  %tail = trunc i192 %all.moved to i128
  %next = and i128 %tail, {2**64 - 1}
  {digit("%one", "%head", "%next", "%d", 128, itself)}
  ret i128 %one
short:
  %b.low = trunc i128 %b to i64
  %a.low = trunc i128 %a to i64
  %a.top = lshr i128 %a, 64
  %a.high = trunc i128 %a.top to i64
  %is_small = icmp eq i64 %a.high, 0
  br i1 %is_small, label %small, label %large
small:
  %only = udiv i64 %a.low, %b.low
  %only.wide = zext i64 %only to i128
  ret i128 %only.wide
large:
  %high = udiv i64 %a.high, %b.low
  %rest = urem i64 %a.high, %b.low
  %places = trunc i128 %by to i64
  %d.low = trunc i128 %d to i64
  %first = call i64 @llvm.fshl(i64 %rest, i64 %a.low, i64 %places)
  %others = shl i64 %a.low, %places
  %second = lshr i64 %others, 32
  %third = and i64 %others, {2**32 - 1}
  {digit("%upper", "%first", "%second", "%d.low", 64)}
  {digit("%lower", "%upper.rest", "%third", "%d.low", 64)}
  %raised = shl i64 %upper, 32
  %low = or i64 %raised, %lower
  %low.wide = zext i64 %low to i128
  %high.wide = zext i64 %high to i128
  %high.moved = shl i128 %high.wide, 64
  %both = or i128 %high.moved, %low.wide
  ret i128 %both"""


def digit(q: str, rest: str, next: str, d: str, width: int, divider: str = "") -> str:
    """A step of long division, in digits of half the width. It defines `q` and `q.rest`.

    `rest` is less than `d`, whose top bit is set, so the guess is at most 2 too great.
    """
    word, wide, half = f"i{width}", f"i{2 * width}", width // 2
    guess = f"udiv {word} {rest}, {q}.top"
    if divider:
        guess = f"call {word} {divider}({word} {rest}, {word} {q}.top)"
    corrections = "".join(f"""
  {q}.over{n} = icmp slt {wide} {q}.left{n}, 0
  {q}.back{n} = select i1 {q}.over{n}, {wide} {q}.d, {wide} 0
  {q}.left{n + 1} = add {wide} {q}.left{n}, {q}.back{n}
  {q}.less{n} = sext i1 {q}.over{n} to {word}
  {q}{".try1" * (n == 0)} = add {word} {q}.try{n}, {q}.less{n}""" for n in range(2))
    return f"""{q}.top = lshr {word} {d}, {half}
  {q}.guess = {guess}
  {q}.try0 = call {word} @llvm.umin({word} {q}.guess, {word} {2**half - 1})
  {q}.d = zext {word} {d} to {wide}
  {q}.head = zext {word} {rest} to {wide}
  {q}.tail = zext {word} {next} to {wide}
  {q}.moved = shl {wide} {q}.head, {half}
  {q}.whole = or {wide} {q}.moved, {q}.tail
  {q}.times = zext {word} {q}.try0 to {wide}
  {q}.taken = mul {wide} {q}.times, {q}.d
  {q}.left0 = sub {wide} {q}.whole, {q}.taken{corrections}
  {q}.rest = trunc {wide} {q}.left2 to {word}"""
