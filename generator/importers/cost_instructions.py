"""The instructions whose costs LLVM is asked for, in its IR."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product

_INTEGERS = ("i8", "i16", "i32", "i64")
_FLOATS = ("f16", "f32", "f64")
_SPELLINGS = {"f16": "half", "f32": "float", "f64": "double"}


def patterns() -> Iterator[tuple[str, str, str, str]]:
    """A name, an element type, a cast's resulting one, and the instruction.

    In the instruction, T and R are those types in the shape at hand, E is the element
    type, M the mask and P the pointers.
    """

    def each(
        elements: Sequence[str], names: str, text: str
    ) -> Iterator[tuple[str, str, str, str]]:
        for name, element in product(names.split(), elements):
            yield name, element, element, text.replace("$", name.partition("/")[0])

    unary, binary = "call T @$(T %a)", "call T @$(T %a, T %b)"
    both = (*_INTEGERS, *_FLOATS)
    yield from each(_INTEGERS, "add sub mul and or xor shl lshr ashr", "$ T %a, %b")
    yield from each(_INTEGERS, "sdiv udiv srem urem", "$ T %a, %b")
    for kind, value in (("power", 4), ("constant", 7)):
        names = " ".join(
            f"{name}/{kind}" for name in ("mul", "sdiv", "udiv", "srem", "urem")
        )
        yield from each(_INTEGERS, names, f"$ T %a, SPLAT({value})")
    yield from each(
        _INTEGERS, "shl/constant lshr/constant ashr/constant", "$ T %a, SPLAT(3)"
    )
    yield from each(_FLOATS, "fadd fsub fmul fdiv frem", "$ T %a, %b")
    yield from each(_FLOATS, "fneg", "$ T %a")
    yield from each(_INTEGERS, "icmp", "$ sgt T %a, %b")
    yield from each(_FLOATS, "fcmp", "$ ogt T %a, %b")
    yield from each(both, "select", "$ M %m, T %a, T %b")
    yield from each(both, "load", "$ T, ptr %q, align 8")
    yield from each(both, "store", "$ T %a, ptr %q, align 8")
    yield from each(
        _INTEGERS,
        _llvm("smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat"),
        binary,
    )
    yield from each(_INTEGERS, _llvm("ctpop bitreverse"), unary)
    yield from each(_INTEGERS[1:], _llvm("bswap"), unary)
    yield from each(_INTEGERS, _llvm("abs ctlz cttz"), "call T @$(T %a, i1 false)")
    yield from each(_INTEGERS, _llvm("fshl fshr"), "call T @$(T %a, T %b, T %c)")
    yield from each(
        _FLOATS, _llvm("fabs sqrt floor ceil trunc round roundeven rint"), unary
    )
    yield from each(_FLOATS, _llvm("exp exp2 log log2 sin cos"), unary)
    yield from each(
        _FLOATS, _llvm("maxnum minnum maximum minimum copysign pow"), binary
    )
    yield from each(_FLOATS, _llvm("fma fmuladd"), "call T @$(T %a, T %b, T %c)")

    yield from each(both, "extractelement", "$ T %a, i32 1")
    yield from each(both, "insertelement", "$ T %a, E %e, i32 1")
    yield from each(both, "shufflevector/splat", "$ T %a, T poison, I zeroinitializer")
    yield from each(both, "shufflevector", "$ T %a, T %b, I MIXED")
    reduce = "call E @$(T %a)"
    yield from each(
        _INTEGERS,
        _llvm("add mul and or xor smax smin umax umin", "vector.reduce."),
        reduce,
    )
    yield from each(
        _FLOATS, _llvm("fmax fmin fmaximum fminimum", "vector.reduce."), reduce
    )
    yield from each(
        _FLOATS, _llvm("fadd fmul", "vector.reduce."), "call E @$(E %e, T %a)"
    )
    yield from each(both, "llvm.masked.load", "call T @$(ptr align 8 %q, M %m, T %a)")
    yield from each(
        both, "llvm.masked.store", "call void @$(T %a, ptr align 8 %q, M %m)"
    )
    yield from each(both, "llvm.masked.gather", "call T @$(P align 8 %p, M %m, T %a)")
    yield from each(
        both, "llvm.masked.scatter", "call void @$(T %a, P align 8 %p, M %m)"
    )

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
            casts += [
                (name, source, result) for name in (wider if widens else narrower)
            ]
    for name, source, result in casts:
        yield name, source, result, f"{name} T %a to R"


def _llvm(names: str, group: str = "") -> str:
    return " ".join(f"llvm.{group}{name}" for name in names.split())


def in_shape(
    text: str, source: str, result: str, kind: str, lanes: int
) -> tuple[str, str] | None:
    """The instruction, and the parameters that it reads; None if it has no such shape."""
    is_scalar = lanes == 1 and not kind
    if (is_scalar and re.search("element|shuffle|reduce|masked", text)) or (
        kind and "MIXED" in text
    ):
        return None

    def shaped(element: str) -> str:
        element = _SPELLINGS.get(element, element)
        return (
            element
            if is_scalar
            else f"<{'vscale x ' if kind else ''}{lanes} x {element}>"
        )

    def spell(text: str) -> str:
        return re.sub(r"\b[A-Z]+\b", lambda word: words[word[0]], text)

    mixed = ", ".join(
        f"i32 {(lane * 5 + 1) % lanes + lane % 3 % 2 * lanes}" for lane in range(lanes)
    )
    words = {
        "T": shaped(source),
        "R": shaped(result),
        "E": _SPELLINGS.get(source, source),
    }
    words |= {
        "M": shaped("i1"),
        "P": shaped("ptr"),
        "I": shaped("i32"),
        "MIXED": f"<{mixed}>",
    }
    text = re.sub(r"SPLAT\((\d+)\)", r"\1" if is_scalar else r"splat (E \1)", text)
    return spell(text), spell("T %a, T %b, T %c, E %e, M %m, ptr %q, P %p")
