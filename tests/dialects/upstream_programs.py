"""Random functions of the `index` and `complex` dialects, and ways to damage them."""

import re

INDEX_OPS = ["add", "sub", "mul", "divs", "divu", "ceildivs", "ceildivu", "floordivs"]
INDEX_OPS += ["rems", "remu", "maxs", "maxu", "mins", "minu", "shl", "shrs", "shru"]
INDEX_OPS += ["and", "or", "xor"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
EDGES = [0, 1, -1, 2, 3, -7, 31, 32, 2**31 - 1, -(2**31), 2**31, 2**32, 2**32 + 5]
EDGES += [2**63 - 1, -(2**63), -(2**40)]
UNARY = ["conj", "cos", "exp", "expm1", "log", "log1p", "neg", "rsqrt", "sign", "sin"]
UNARY += ["sqrt", "tan", "tanh"]
FLAGS = ["", "", "", " fastmath<fast>", " fastmath<nnan,ninf>", " fastmath<none>"]
TYPES = ["i1", "i32", "si8", "index", "f32", "f64", "complex<f32>", "complex<i32>"]


def _function(arguments, lines, type):
    body = "\n  ".join([*lines, f"return %r : {type}"])
    return f"func.func @f({arguments}) -> {type} {{\n  {body}\n}}\n"


def index(random):
    pick = random.choice
    lines = [
        f"%{name} = index.constant {pick([*EDGES, *random.sample(range(-99, 99), 8)])}"
        for name in "ab"
    ]
    op, type, shape = pick(INDEX_OPS), "index", random.random()
    # MLIR 22 negates the dividend, so it gets the least integer's quotient wrong.
    if op == "ceildivs" and re.search(f"{2**31}|{2**63}", lines[0]):
        op = "floordivs"
    operands = pick(["%a, %b"] * 6 + ["%x, %b", "%a, %x", "%x, %x"])
    if shape < 0.55:
        lines.append(f"%r = index.{op} {operands}{pick(['', ' {note}'])}")
    elif shape < 0.65:
        lines += [f"%t = index.{op} %x, %a", f"%r = index.{op} %t, %b"]
    elif shape < 0.8:
        lines.append(f"%r = index.cmp {pick(PREDICATES)}({operands})")
        type = "i1"
    elif shape < 0.85:
        lines += ["%z = index.constant 0", "%w = index.sizeof", "%d = index.sub %x, %w"]
        # MLIR 22 also folds an ordering so, which is wrong if the difference wraps.
        lines.append(
            f"%r = index.cmp {pick(['eq', 'ne'])}({pick(['%d, %z', '%z, %d'])})"
        )
        type = "i1"
    elif shape < 0.92:
        type = pick(["i1", "i8", "i32", "i48", "i64", "ui32"])
        lines.append(f"%r = index.cast{pick('su')} %a : index to {type}")
    else:
        width = pick([1, 8, 32, 64, 128])
        number = pick([0, -1, -(2 ** (width - 1)), 2 ** (width - 1) - 1])
        lines.append(f"%n = arith.constant {number} : i{width}")
        lines.append(f"%r = index.cast{pick('su')} %n : i{width} to index")
    return _function("%x: index", lines, type)


def complex(random):
    pick = random.choice
    real = pick(["f16", "f32", "f64"])
    whole = f"complex<{real}>"
    parts = [pick(["0.0", "1.0", "-0.0", "2.5"]), pick(["0.0", "0.0", "-0.0", "-3.0"])]
    lines = [
        f"%c = complex.constant [{parts[0]} : {real}, {parts[1]} : {real}] : {whole}",
        f"%m = complex.create %p, %q : {whole}",
    ]

    def emit(result, op, *operands):
        flags = "" if op in ("create", "eq", "neq") else pick(FLAGS)
        lines.append(f"%{result} = complex.{op} {', '.join(operands)}{flags} : {whole}")

    any_value, type, shape = pick(["%z", "%c", "%m"]), whole, random.random()
    if shape < 0.25:
        inverses = [("neg", "neg"), ("conj", "conj"), ("exp", "log"), ("log", "exp")]
        first, second = pick([*inverses, random.sample(UNARY, 2), (pick(UNARY),) * 2])
        emit("t", first, any_value)
        emit("r", second, "%t")
    elif shape < 0.45:
        emit("t", "neg", any_value)
        emit(
            "r", pick(["re", "im", "re", "im", "abs", "angle"]), pick([any_value, "%t"])
        )
        type = real
    elif shape < 0.65:
        emit("r", pick(["add", "sub", "mul", "div", "pow", "atan2"]), any_value, "%c")
    elif shape < 0.8:
        emit("t", pick(["add", "sub"]), "%z", "%m")
        emit("r", pick(["add", "sub"]), *random.sample(["%t", "%m"], 2))
    elif shape < 0.86:
        emit("s", pick(["re", "re", "im"]), "%z")
        emit("t", "im", "%z")
        emit("r", "create", "%s", "%t")
    elif shape < 0.9:
        emit("r", pick(["eq", "neq"]), "%z", any_value)
        type = "i1"
    elif shape < 0.94:
        lines.append(f"%r = complex.powi %z, %n{pick(FLAGS)} : {whole}, i32")
    else:
        type = pick([whole, f"i{2 * int(real[1:])}"])
        lines.append(f"%r = complex.bitcast %z : {whole} to {type}")
    return _function(f"%z: {whole}, %p: {real}, %q: {real}, %n: i32", lines, type)


def damaged(text, random):
    """With one type, value or word changed or lost. It may be valid still."""
    pattern, others = random.choice(
        [
            (r"complex<\w+>|\b(index|[if]\d+)\b(?!\.)", TYPES),
            (r"%\w+(?! =|\w|:)", re.findall(r"%\w+", text)),
            (r"\b(eq|slt|ult|fast|to)\b", ["lt", ""]),
            (r", (%\w+|\d+|[-.\d]+ : f\d+)", [""]),
        ]
    )
    places = list(re.finditer(pattern, text)) or [re.search("return", text)]
    place = random.choice(places)
    return text[: place.start()] + random.choice(others) + text[place.end() :]
