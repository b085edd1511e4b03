"""Recipes for `arith` and `math`, with the guards that keep each op defined."""

from tests.support.random_programs.values import BOOL, random_number

_WRAPPING = ["addi", "subi", "muli", "andi", "ori", "xori"]
_EXTREMES = ["minsi", "maxsi", "minui", "maxui"]
_SIGNED_DIVISIONS = ["divsi", "remsi", "ceildivsi", "floordivsi"]
_UNSIGNED_DIVISIONS = ["divui", "remui", "ceildivui"]
_FLOAT_BINARY = ["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"]
_ROUNDINGS = ["ceil", "floor", "trunc", "round", "roundeven"]
_INTEGER_PREDICATES = [
    "eq",
    "ne",
    "slt",
    "sle",
    "sgt",
    "sge",
    "ult",
    "ule",
    "ugt",
    "uge",
]
_FLOAT_PREDICATES = ["false", "true", "ord", "uno"] + [
    order + test for order in "ou" for test in ("eq", "ne", "lt", "le", "gt", "ge")
]


def is_integer(type):
    return not type.is_float


def is_float(type):
    return type.is_float


def _operands(f, accepts):
    """Two of one type; now and then constants or the same value, for the folders."""
    if f.chance(0.1):
        type = f.random_type(accepts)
        return f.random_constant(type), f.random_constant(type)
    a = f.any_value(accepts)
    b = a if f.chance(0.06) else f.value(a.type, constant_rate=0.3)
    return (b, a) if f.chance(0.3) else (a, b)


def without_nan(f, value):
    """The sign and payload of a NaN are unspecified, so no bit of one may show."""
    return f.select(f.compare("ord", value, value), value, 3)


def without_negative_zero(f, value):
    return f.arith("addf", value, 0)


def small_whole(f, type, bits):
    """Floats so small and whole that sums and products of them are exact."""
    wide = f.value(type.of("i8"))
    return f.cast("sitofp", f.arith("shrsi", wide, 8 - bits), type.elem)


def combined(f, elem, first, *others):
    """A scalar that depends on all these and their order, by ops with no effect."""
    result = f.converted(first, elem)
    names = (
        ["subf", "addf", "mulf"] if is_float(result.type) else ["subi", "xori", "addi"]
    )
    for other in others:
        if other.type.elem == "index":
            result = f.arith("mulf" if is_float(result.type) else "muli", result, 7)
        result = f.arith(f.rng.choice(names), result, f.converted(other, elem))
    return result


def integer_binary(f):
    return f.arith(f.rng.choice(_WRAPPING + _EXTREMES), *_operands(f, is_integer))


def division(f):
    a, b = _operands(f, is_integer)
    # As a signed divisor, an i1 is zero or minus one.
    is_signed = a.type.bits > 1 and f.chance(0.6)
    name = f.rng.choice(_SIGNED_DIVISIONS if is_signed else _UNSIGNED_DIVISIONS)
    if f.chance(0.35):
        divisor = random_number(f.rng, a.type.elem, 0.6)
        return f.arith(name, a, 1 if divisor in (0, -1) else divisor)
    is_safe = f.compare("ne", b, 0)
    if is_signed:
        is_not_least = f.compare("ne", a, 1 << a.type.bits - 1)
        fits = f.arith("ori", is_not_least, f.compare("ne", b, -1))
        is_safe = f.arith("andi", is_safe, fits)
    return f.arith(name, a, f.select(is_safe, b, 1))


def shift(f):
    a, b = _operands(f, is_integer)
    bits = a.type.bits
    if bits == 1 or f.chance(0.4):
        amount = f.rng.choice([0, bits - 1, f.rng.randrange(bits)])
    else:
        amount = f.arith("remui", b, bits)
    return f.arith(f.rng.choice(["shli", "shrsi", "shrui"]), a, amount)


def without_overflow(f):
    a, b = _operands(f, lambda type: is_integer(type) and type.bits >= 8)
    half = a.type.bits // 2 - 1
    flags = f" overflow<{f.rng.choice(['nsw', 'nuw', 'nsw, nuw'])}>"
    name = f.rng.choice(["addi", "subi", "muli", "shli", "trunci"])
    a = f.arith("andi", a, (1 << half) - 1)
    if name == "trunci" and a.type.elem in ("i16", "i32", "i64"):
        return f.cast(name, a, f"i{half + 1}", flags)
    if name in ("shli", "trunci"):
        return f.arith("shli", a, f.rng.randint(0, half), flags)
    b = f.arith("andi", b, a if name == "subi" else (1 << half) - 1)
    return f.arith(name, a, b, flags)


def exact(f):
    a = f.any_value(lambda type: is_integer(type) and type.bits >= 8)
    zeros = f.rng.randint(0, 6)
    name = f.rng.choice(["divsi", "divui", "shrsi", "shrui"])
    by = 1 << zeros if name.startswith("div") else zeros
    return f.arith(name, f.arith("andi", a, -1 << zeros), by, " exact")


def extended(f):
    def stock_lowers(type):
        is_row_or_scalar = type.rank == 1 or not type.is_vector
        return is_integer(type) and type.elem != "index" and is_row_or_scalar

    a, b = _operands(f, stock_lowers)
    name = f.rng.choice(["addui_extended", "mulsi_extended", "mului_extended"])
    if name == "addui_extended":
        carry = a.type.of("i1")
        return f.do(f"arith.{name} {a}, {b} : {a.type}, {carry}", a.type, carry)
    return f.do(f"arith.{name} {a}, {b} : {a.type}", a.type, a.type)


def integer_unary(f):
    a = f.any_value(is_integer)
    # Stock MLIR lowers only the last of these on n-D vectors.
    name = (
        f.rng.choice(["absi", "ctlz", "cttz", "ctpop"]) if a.type.rank < 2 else "ctpop"
    )
    return f.op(f"math.{name} {a} : {a.type}", a.type)


def float_binary(f):
    name = f.rng.choice([*_FLOAT_BINARY, "minnumf", "maxnumf", "copysign"])
    a, b = _operands(f, is_float)
    if name == "copysign":
        return f.op(f"math.copysign {a}, {without_nan(f, b)} : {a.type}", a.type)
    result = f.arith(name, a, b)
    # Of two zeros, `minnumf` and `maxnumf` may give either.
    return result if name in _FLOAT_BINARY else without_negative_zero(f, result)


def float_unary(f):
    a = f.any_value(is_float)
    name = f.rng.choice(["negf", "absf", "sqrt", *_ROUNDINGS])
    dialect = "arith" if name == "negf" else "math"
    return f.op(f"{dialect}.{name} {a} : {a.type}", a.type)


def fused(f):
    # Without a half-precision instruction, LLVM rounds twice.
    a, b = _operands(f, lambda type: type.elem in ("f32", "f64"))
    return f.op(f"math.fma {a}, {b}, {f.value(a.type)} : {a.type}", a.type)


def comparison(f):
    a, b = _operands(f, lambda type: True)
    predicates = _FLOAT_PREDICATES if a.type.is_float else _INTEGER_PREDICATES
    return f.compare(f.rng.choice(predicates), a, b)


def selection(f):
    a, b = _operands(f, lambda type: True)
    return f.select(f.value(f.rng.choice([BOOL, a.type.of("i1")])), a, b)


def conversion(f):
    a = f.any_value()
    return f.converted(a, f.random_type(lambda type: type.elem != a.type.elem).elem)


def bitcast(f):
    a = f.any_value(lambda type: type.elem[1:] in ("16", "32", "64"))
    if a.type.is_float:
        return f.cast("bitcast", without_nan(f, a), f"i{a.type.bits}")
    return without_nan(f, f.cast("bitcast", a, f"f{a.type.bits}"))


RECIPES = {
    integer_binary: 10,
    division: 5,
    shift: 3,
    without_overflow: 2,
    exact: 1,
    extended: 2,
    integer_unary: 3,
    float_binary: 8,
    float_unary: 5,
    fused: 1,
    comparison: 4,
    selection: 3,
    conversion: 5,
    bitcast: 1,
}
