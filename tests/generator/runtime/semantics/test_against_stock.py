"""What each op means, against the machine code that stock MLIR and LLVM make of it."""

import ctypes
import itertools
import math
import re
from random import Random

import pytest

from odsgen.compiler.proofs.samples import draw
from odsgen.dialects.pipeline import parse
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.rewriting.interpreter import evaluate
from odsgen.generator.runtime.semantics import floats
from odsgen.generator.runtime.semantics.lanes import lane_types
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float
from tests.support import stock
from tests.support.commands import tool

SAMPLES = 24
INTS = ["i1", "i8", "i13", "i64"]
FLOATS = ["f16", "f32", "f64"]
V, W, M = "vector<4xi8>", "vector<2x3xi16>", "vector<4xf32>"


def uniform(names, arity, kinds):
    for name, kind in itertools.product(names.split(), kinds):
        yield f"{name} {', '.join('%' + 'abc'[n] for n in range(arity))} : {kind}", [
            kind
        ] * arity


def casts(names, pairs):
    for name, (a, b) in itertools.product(names.split(), pairs):
        yield f"{name} %a : {a} to {b}", [a]


def words(text):
    return text.split()


def prefixed(prefix, names):
    return " ".join(prefix + name for name in names.split())


def calls(names, arity, kind, result=None, attributes=""):
    operands = ", ".join("%" + "abc"[n] for n in range(arity))
    for name in names.split():
        signature = f"({', '.join([kind] * arity)}) -> {result or kind}"
        yield f'"llvm.intr.{name}"({operands}) {attributes} : {signature}', [
            kind
        ] * arity


INT_OPS = "addi subi muli divsi divui remsi remui andi ori xori shli shrsi shrui"
DERIVED = "maxsi minsi maxui minui ceildivsi floordivsi ceildivui"
INDEX = (
    "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu"
)
OPS = [
    *uniform(prefixed("arith.", INT_OPS), 2, INTS),
    *uniform(prefixed("arith.", DERIVED), 2, INTS[1:]),
    *uniform("arith.mulsi_extended arith.mului_extended", 2, INTS),
    ("arith.addui_extended %a, %b : i8, i1", ["i8"] * 2),
    *uniform(prefixed("math.", "absi ctlz cttz ctpop"), 1, INTS),
    *(
        (f"index.{n} %a, %b", ["index"] * 2)
        for n in f"{INDEX} and or xor shl shrs shru".split()
    ),
    *(
        (f"arith.cmpi {p}, %a, %b : i8", ["i8"] * 2)
        for p in words("eq ne slt sle sgt sge ult ule ugt uge")
    ),
    *(
        (f"arith.cmpf {p}, %a, %b : f16", ["f16"] * 2)
        for p in words(
            "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
        )
    ),
    ("arith.select %a, %b, %c : i13", ["i1", "i13", "i13"]),
    *casts("arith.extsi arith.extui", [("i1", "i8"), ("i13", "i64")]),
    *casts("arith.trunci", [("i64", "i13"), ("i8", "i1")]),
    *casts("arith.index_cast arith.index_castui", [("i8", "index"), ("index", "i13")]),
    *uniform(
        prefixed("arith.", "addf subf mulf divf remf maximumf minimumf"), 2, FLOATS
    ),
    *uniform("arith.maxnumf arith.minnumf math.copysign", 2, FLOATS),
    *uniform("arith.addf arith.mulf arith.divf", 2, ["f128", "f80"]),
    *uniform("arith.negf", 1, FLOATS),
    *uniform(
        prefixed("math.", "absf sqrt floor ceil trunc round roundeven"), 1, FLOATS
    ),
    *uniform(prefixed("math.", "isnan isfinite"), 1, FLOATS),
    *uniform("math.fma", 3, FLOATS[1:]),
    *casts("arith.extf", [("f16", "f32"), ("bf16", "f32"), ("f32", "f64")]),
    *casts("arith.truncf", [("f32", "f16"), ("f64", "f32"), ("f64", "f16")]),
    *casts(
        "arith.sitofp arith.uitofp", itertools.product(["i1", "i13", "i64"], FLOATS)
    ),
    *casts("arith.fptosi arith.fptoui", itertools.product(FLOATS, ["i8", "i64"])),
    *casts("arith.bitcast", [("f32", "i32"), ("i16", "f16")]),
    *casts("vector.bitcast", [(V, "vector<1xi32>"), (M, "vector<8xi16>")]),
    *casts("vector.shape_cast", [(W, "vector<3x2xi16>")]),
    *casts(
        "vector.broadcast", [("i8", V), ("vector<2x1xi16>", W), ("vector<3xi16>", W)]
    ),
    (f"vector.shuffle %a, %b [7, 0, -1, 4, 2] : {V}, {V}", [V, V]),
    (f"vector.shuffle %a, %b [3, 0] : {W}, {W}", [W, W]),
    (f"vector.transpose %a, [1, 0] : {W} to vector<3x2xi16>", [W]),
    (f"vector.interleave %a, %b : {W} -> vector<2x6xi16>", [W, W]),
    (f"vector.deinterleave %a : {V} -> vector<2xi8>", [V]),
    (f"vector.extract %a[1] : vector<3xi16> from {W}", [W]),
    (f"vector.extract %a[%b] : i8 from {V}", [V, "index"]),
    (f"vector.insert %a, %b[1, %c] : i16 into {W}", ["i16", W, "index"]),
    ("vector.from_elements %a, %b, %c : vector<3xi8>", ["i8"] * 3),
    (f"vector.to_elements %a : {V}", [V]),
    (
        "vector.extract_strided_slice %a {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]}"
        f" : {W} to vector<1x2xi16>",
        [W],
    ),
    (
        "vector.insert_strided_slice %a, %b {offsets = [1, 1], strides = [1]}"
        f" : vector<2xi16> into {W}",
        ["vector<2xi16>", W],
    ),
    ("vector.step : vector<4xindex>", []),
    ("vector.constant_mask [1, 2] : vector<2x3xi1>", []),
    *(
        (f"vector.reduction <{kind}>, %a, %b : {V} into i8", [V, "i8"])
        for kind in words("add mul minui minsi maxui maxsi and or xor")
    ),
    *(
        (f"vector.reduction <{kind}>, %a : {M} into f32", [M])
        for kind in words("add mul minimumf maximumf")
    ),
    *uniform(
        prefixed("llvm.", "add sub mul sdiv udiv srem urem and or xor shl ashr lshr"),
        2,
        ["i8"],
    ),
    *uniform(prefixed("llvm.", "fadd fsub fmul fdiv frem"), 2, ["f32"]),
    *calls("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat", 2, "i8"),
    *calls("fabs sqrt ceil floor trunc round roundeven", 1, "f32"),
    *calls("maximum minimum copysign", 2, "f32"),
    *calls(
        prefixed("vector.reduce.", "add mul and or xor smax smin umax umin"), 1, V, "i8"
    ),
    *(
        case
        for bits in (3, *(1 << n for n in range(2, 10)))
        for case in calls("is.fpclass", 1, "f16", "i1", f"<{{bit = {bits} : i32}}>")
    ),
    (f"llvm.shufflevector %a, %b [5, 1, 1] : {V}", [V, V]),
    (f"llvm.insertelement %b, %a[%c : i8] : {V}", [V, "i8", "i8"]),
]


def op_of(text, kinds):
    arguments = ", ".join(
        f"%{name}: {kind}" for name, kind in zip("abc", kinds, strict=False)
    )
    module = parse(f"func.func @f({arguments}) {{\n  {text}\n  return\n}}")
    return module.body.block.first_op.body.block.first_op


def kernel(number, text, op):
    """Each lane has 16 bytes: first those of the operands, and then those of the results."""
    lines, slots = [], itertools.count()

    def lanes(kind):
        """The address, the position and the stored type of each."""
        for at in itertools.product(*map(range, types.shape(kind))):
            n = next(slots)
            lines.append(
                f"%p{n} = llvm.getelementptr %p[{n}] : (!llvm.ptr) -> !llvm.ptr, i128"
            )
            yield n, list(at), types.elem(kind)

    for name, kind in zip("abc", op.operand_types, strict=False):
        loaded = []
        for n, _, lane in lanes(kind):
            stored = "i64" if lane == types.INDEX else lane
            lines.append(
                f"%l{n} = llvm.load %p{n} {{alignment = 1}} : !llvm.ptr -> {stored}"
            )
            lines.append(
                f"%v{n} = builtin.unrealized_conversion_cast %l{n} : {stored} to {lane}"
            )
            loaded.append(f"%v{n}")
        if types.elem(kind) is kind:
            lines.append(
                f"%{name} = builtin.unrealized_conversion_cast {loaded[0]} : {kind} to {kind}"
            )
        else:
            lines.append(f"%{name} = vector.from_elements {', '.join(loaded)} : {kind}")
    lines.append(f"%r:{len(op.results)} = {text}")
    for index, kind in enumerate(op.result_types):
        for n, at, lane in lanes(kind):
            value, stored = f"%r#{index}", "i64" if lane == types.INDEX else lane
            if at:
                lines.append(f"%v{n} = vector.extract {value}{at} : {lane} from {kind}")
                value = f"%v{n}"
            lines.append(
                f"%s{n} = builtin.unrealized_conversion_cast {value} : {lane} to {stored}"
            )
            lines.append(
                f"llvm.store %s{n}, %p{n} {{alignment = 1}} : {stored}, !llvm.ptr"
            )
    return (
        f"func.func @f{number}(%p: !llvm.ptr) {{\n" + "\n".join(lines) + "\nreturn\n}"
    )


@pytest.fixture(scope="module")
def compiled():
    ops = [op_of(*case) for case in OPS]
    kernels = [kernel(n, OPS[n][0], op) for n, op in enumerate(ops)]
    # Only these need `--arith-expand`, which would lose the sign of a `minimumf`'s zero.
    divisions = [each for each in kernels if re.search("arith.(ceil|floor)div", each)]
    expanded = tool("mlir-opt", "--arith-expand", input="\n".join(divisions)).output
    others = [each for each in kernels if each not in divisions]
    text = "\n".join([*expanded.strip().splitlines()[1:-1], *others])
    return ops, stock._load(
        text, optimize=False, cpu="generic", passes=stock._to_llvm(False)
    )


def number(random, kind):
    width = types.bits(kind)
    bits = draw(random, "", width) % (1 << width)
    if width == 80:  # The leading bit follows from the exponent.
        bits = bits & ~(1 << 63) | bool(bits >> 64 & 0x7FFF) << 63
    if kind in Float and floats.is_same(floats.decode(bits, kind), math.nan):
        return floats.encode(math.nan, kind)  # Libraries differ on signalling ones.
    return bits


def test_each_meaning_gives_the_bits_of_the_machine(compiled):
    ops, library = compiled
    random, faults = Random(1), []
    for at, op in enumerate(ops):
        compared = 0
        for _ in range(SAMPLES):
            inputs = [
                [number(random, t) for t in lane_types(k)] for k in op.operand_types
            ]
            if (results := evaluate(op, inputs)) is None:
                continue
            flat = list(itertools.chain(*inputs))
            if op.name == "index.ceildivs" and flat[0] == 1 << 63:
                continue  # Stock's lowering negates it.
            kinds = [lane for kind in op.result_types for lane in lane_types(kind)]
            data = b"".join(n.to_bytes(16, "little") for n in flat + [0] * len(kinds))
            memory = ctypes.create_string_buffer(data, len(data))
            library[f"f{at}"](memory)
            for n, (kind, wanted) in enumerate(
                zip(kinds, itertools.chain(*results), strict=True)
            ):
                found = int.from_bytes(
                    memory.raw[16 * (len(flat) + n) :][:16], "little"
                )
                found %= 1 << types.bits(kind)
                compared += wanted is not None
                if wanted not in (None, found) and not are_alike(
                    op, kind, wanted, found
                ):
                    faults.append(
                        f"{OPS[at][0]} on {inputs}: {wanted:#x}, not {found:#x}"
                    )
        assert compared, OPS[at][0]
    assert not faults, "\n".join(faults[:20])


def are_alike(op, kind, wanted, found):
    """NaNs are, and so are the zeros where the op may give either."""
    if kind not in Float:
        return False
    a, b = (floats.decode(bits, kind) for bits in (wanted, found))
    return (a != a and b != b) or (a == b and op.name.endswith("numf"))


def fits(number, is_signed):
    return number in (range(-8, 8) if is_signed else range(16))


def signed(bits):
    return bits - 16 * (bits > 7)


POISON, UNDEFINED = [[None]], None
FLAGS = {
    "arith.addi %a, %b overflow<nsw>": lambda a, b: not fits(
        signed(a) + signed(b), True
    ),
    "arith.addi %a, %b overflow<nuw>": lambda a, b: not fits(a + b, False),
    "arith.subi %a, %b overflow<nsw>": lambda a, b: not fits(
        signed(a) - signed(b), True
    ),
    "arith.subi %a, %b overflow<nuw>": lambda a, b: a < b,
    "arith.muli %a, %b overflow<nsw>": lambda a, b: not fits(
        signed(a) * signed(b), True
    ),
    "arith.muli %a, %b overflow<nuw>": lambda a, b: not fits(a * b, False),
    "arith.shli %a, %b": lambda a, b: b > 3,
    "arith.shli %a, %b overflow<nsw>": lambda a, b: b > 3
    or not fits(signed(a) << b, True),
    "arith.shli %a, %b overflow<nuw>": lambda a, b: b > 3 or not fits(a << b, False),
    "arith.shrui %a, %b exact": lambda a, b: b > 3 or a % 2**b,
    "arith.shrsi %a, %b exact": lambda a, b: b > 3 or a % 2**b,
    "arith.divui %a, %b exact": lambda a, b: a % b if b else None,
    "arith.divsi %a, %b exact": lambda a, b: (
        signed(a) % signed(b) if b and (a, b) != (8, 15) else None
    ),
    "arith.remsi %a, %b": lambda a, b: False if b and (a, b) != (8, 15) else None,
    "llvm.or disjoint %a, %b": lambda a, b: a & b,
}


@pytest.mark.parametrize("text", FLAGS)
def test_poison_and_undefined_behaviour_are_where_the_language_reference_says(text):
    """The function is None where the op is undefined, and true where it is poison."""
    op = op_of(f"{text} : i4", ["i4", "i4"])
    for a, b in itertools.product(range(16), repeat=2):
        wanted, found = FLAGS[text](a, b), evaluate(op, [[a], [b]])
        assert (found is UNDEFINED, found == POISON) == (
            wanted is None,
            bool(wanted),
        ), (a, b)


@pytest.mark.parametrize(
    ("text", "number", "is_poison"),
    [
        ("arith.fptosi %a : f32 to i8", -128.9, False),
        ("arith.fptosi %a : f32 to i8", -129.0, True),
        ("arith.fptosi %a : f32 to i8", 128.0, True),
        ("arith.fptoui %a : f32 to i8", -0.9, False),
        ("arith.fptoui %a : f32 to i8", 255.9, False),
        ("arith.fptoui %a : f32 to i8", -1.0, True),
        ("arith.fptoui %a : f32 to i8", math.nan, True),
        ("arith.fptosi %a : f32 to i256", -math.inf, True),
        ("arith.mulf %a, %a fastmath<ninf> : f32", 1e30, True),
        ("arith.mulf %a, %a fastmath<nnan> : f32", 1e30, False),
        ("arith.subf %a, %a fastmath<nnan> : f32", math.inf, True),
        ("arith.cmpf uno, %a, %a fastmath<nnan> : f32", math.nan, True),
    ],
)
def test_poison_of_floats(text, number, is_poison):
    op = op_of(text, ["f32"])
    bits = float_to_bits(number, op.operands[0].type)
    assert (evaluate(op, [[bits]] * len(op.operands)) == POISON) == is_poison
