"""The instructions whose costs LLVM is asked for, in its IR."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations, product

from odsgen.generator.importers.intrinsics.llvm_types import Type

_INTEGERS = ("i8", "i16", "i32", "i64")
_FLOATS = ("f16", "f32", "f64")
_BOTH = (*_INTEGERS, *_FLOATS)


def _llvm(names: str, group: str = "") -> str:
    return " ".join(f"llvm.{group}{name}" for name in names.split())


def _reductions(names: str) -> str:
    return _llvm(names, "vector.reduce.")


def _by(operand: str, names: str) -> str:
    """With that kind of second operand, as in `mul/power`."""
    return " ".join(f"{name}/{operand}" for name in names.split())


_UNARY, _BINARY = "call T @$(T %a)", "call T @$(T %a, T %b)"
_TERNARY = "call T @$(T %a, T %b, T %c)"
# Element types, names, and the instruction, in which `$` is the name.
_INSTRUCTIONS = (
    (_INTEGERS, "add sub mul and or xor shl lshr ashr", "$ T %a, %b"),
    (_INTEGERS, "sdiv udiv srem urem", "$ T %a, %b"),
    (_INTEGERS, _by("power", "mul sdiv udiv srem urem"), "$ T %a, SPLAT(4)"),
    (_INTEGERS, _by("constant", "mul sdiv udiv srem urem"), "$ T %a, SPLAT(7)"),
    (_INTEGERS, _by("constant", "shl lshr ashr"), "$ T %a, SPLAT(3)"),
    (_FLOATS, "fadd fsub fmul fdiv frem", "$ T %a, %b"),
    (_FLOATS, "fneg", "$ T %a"),
    (_INTEGERS, "icmp", "$ sgt T %a, %b"),
    (_FLOATS, "fcmp", "$ ogt T %a, %b"),
    (_BOTH, "select", "$ M %m, T %a, T %b"),
    (_BOTH, "load", "$ T, ptr %q, align 8"),
    (_BOTH, "store", "$ T %a, ptr %q, align 8"),
    (_INTEGERS, _llvm("smax smin umax umin"), _BINARY),
    (_INTEGERS, _llvm("sadd.sat ssub.sat uadd.sat usub.sat"), _BINARY),
    (_INTEGERS, _llvm("ctpop bitreverse"), _UNARY),
    (_INTEGERS[1:], _llvm("bswap"), _UNARY),
    (_INTEGERS, _llvm("abs ctlz cttz"), "call T @$(T %a, i1 false)"),
    (_INTEGERS, _llvm("fshl fshr"), _TERNARY),
    (_FLOATS, _llvm("fabs sqrt floor ceil trunc round roundeven rint"), _UNARY),
    (_FLOATS, _llvm("exp exp2 log log2 sin cos"), _UNARY),
    (_FLOATS, _llvm("maxnum minnum maximum minimum copysign pow"), _BINARY),
    (_FLOATS, _llvm("fma fmuladd"), _TERNARY),
    (_BOTH, "extractelement", "$ T %a, i32 1"),
    (_BOTH, "insertelement", "$ T %a, E %e, i32 1"),
    (_BOTH, "shufflevector/splat", "$ T %a, T poison, I zeroinitializer"),
    (_BOTH, "shufflevector", "$ T %a, T %b, I MIXED"),
    (_INTEGERS, _reductions("add mul and or xor"), "call E @$(T %a)"),
    (_INTEGERS, _reductions("smax smin umax umin"), "call E @$(T %a)"),
    (_FLOATS, _reductions("fmax fmin fmaximum fminimum"), "call E @$(T %a)"),
    (_FLOATS, _reductions("fadd fmul"), "call E @$(E %e, T %a)"),
    (_BOTH, "llvm.masked.load", "call T @$(ptr align 8 %q, M %m, T %a)"),
    (_BOTH, "llvm.masked.store", "call void @$(T %a, ptr align 8 %q, M %m)"),
    (_BOTH, "llvm.masked.gather", "call T @$(P align 8 %p, M %m, T %a)"),
    (_BOTH, "llvm.masked.scatter", "call void @$(T %a, P align 8 %p, M %m)"),
)


def patterns() -> Iterator[tuple[str, str, str, str]]:
    """A name, an element type, a cast's resulting one, and the instruction.

    In the instruction, T and R are those types in the shape at hand, E is the element
    type, M the mask and P the pointers.
    """
    for elements, names, text in _INSTRUCTIONS:
        for name, element in product(names.split(), elements):
            yield name, element, element, text.replace("$", name.partition("/")[0])
    casts = [
        *product(("sitofp", "uitofp"), _INTEGERS, _FLOATS),
        *product(("fptosi", "fptoui"), _FLOATS, _INTEGERS),
    ]
    for kinds, wider, narrower in (
        (("i1", *_INTEGERS), ("sext", "zext"), ("trunc",)),
        (_FLOATS, ("fpext",), ("fptrunc",)),
    ):
        for source, result in permutations(kinds, 2):
            widens = kinds.index(source) < kinds.index(result)
            casts += product(wider if widens else narrower, [source], [result])
    for name, source, result in casts:
        yield name, source, result, f"{name} T %a to R"


def in_shape(
    text: str, source: str, result: str, kind: str, lanes: int
) -> tuple[str, str] | None:
    """The instruction, and the parameters that it reads; None if it has no such shape."""
    is_scalar = lanes == 1 and not kind
    needs_vector = re.search("element|shuffle|reduce|masked", text)
    if (is_scalar and needs_vector) or (kind and "MIXED" in text):
        return None

    def shaped(element: str) -> str:
        return Type(element, 0 if is_scalar else lanes, bool(kind)).llvm

    def spell(text: str) -> str:
        return re.sub(r"\b[A-Z]+\b", lambda word: words[word[0]], text)

    mixed = ", ".join(
        f"i32 {(lane * 5 + 1) % lanes + lane % 3 % 2 * lanes}" for lane in range(lanes)
    )
    words = {
        "T": shaped(source),
        "R": shaped(result),
        "E": Type(source).llvm,
        "M": shaped("i1"),
        "P": shaped("p0"),
        "I": shaped("i32"),
        "MIXED": f"<{mixed}>",
    }
    text = re.sub(r"SPLAT\((\d+)\)", r"\1" if is_scalar else r"splat (E \1)", text)
    return spell(text), spell("T %a, T %b, T %c, E %e, M %m, ptr %q, P %p")
