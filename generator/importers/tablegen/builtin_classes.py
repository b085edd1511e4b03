"""MLIR's C++ classes of builtin types and attributes: how to test for each, and what each makes."""

from __future__ import annotations

import re
from collections.abc import Sequence

from odsgen.generator.importers.tablegen.terms import (
    TRUE,
    Atom,
    List,
    Member,
    Term,
    all_of,
    any_of,
    atom,
    call,
    isa,
    negated,
    number_of,
)

_SETS = {
    "Type": "Any",
    "IndexType": "index",
    "NoneType": "none",
    "FloatType": "Float",
    "ComplexType": "Complex",
    "FunctionType": "Function",
    "VectorType": "Vector",
    "TensorType": "Tensor",
    "MemRefType": "MemRef",
    "ShapedType": "Shaped",
    "TupleType": "Tuple",
}
KINDS = {
    "Attribute": "Attribute",
    "AffineMapAttr": "affine_map",
    "ArrayAttr": "list(Attribute)",
    "BoolAttr": "bool",
    "DenseBoolArrayAttr": "array(i1)",
    **{f"DenseI{n}ArrayAttr": f"array(i{n})" for n in (8, 16, 32, 64)},
    **{f"DenseF{n}ArrayAttr": f"array(f{n})" for n in (32, 64)},
    **dict.fromkeys(["ElementsAttr", "DenseElementsAttr"], "elements"),
    **dict.fromkeys(["DenseIntElementsAttr", "DenseFPElementsAttr"], "elements"),
    "DictionaryAttr": "dictionary",
    "FlatSymbolRefAttr": "flat_symbol",
    "FloatAttr": "any_float",
    "IntegerAttr": "any_integer",
    "IntegerSetAttr": "affine_set",
    "StringAttr": "string",
    "SymbolRefAttr": "symbol",
    "TypeAttr": "Type",
    "TypedAttr": "typed",
    "UnitAttr": "unit",
}
_SIGNS = {
    "Signless": ("Int", "i"),
    "Signed": ("Signed", "si"),
    "Unsigned": ("Unsigned", "ui"),
}


def _scalar(name: str) -> str | None:
    """The type that a class without parameters, or a getter of `Builder`, stands for."""
    name = name.removeprefix("get").removesuffix("Type")
    if found := re.fullmatch(r"(?:Float|F)(\d+(?:E\w+)?)|(I\d+)", name):
        return f"f{found[1]}" if found[1] else name.lower()
    named = {"BFloat16": "bf16", "BF16": "bf16", "FloatTF32": "tf32", "TF32": "tf32"}
    return (named | {"Index": "index", "None": "none"}).get(name)


def instance(type: Term, name: str) -> Term | None:
    """`isa<name>(type)`, for a builtin class or trait."""
    if known := _SETS.get(name) or _scalar(name):
        return TRUE if known == "Any" else isa(type, known)
    vector, tensor, unranked = (isa(type, s) for s in ("Vector", "Tensor", "Unranked"))
    unranked_memref = all_of([unranked, negated(tensor)])
    return {
        "IntegerType": _integer(type),
        "FixedVectorType": all_of([vector, negated(Member(type, "scalable"))]),
        "ScalableVectorType": all_of([vector, Member(type, "scalable")]),
        "RankedTensorType": all_of([tensor, negated(unranked)]),
        "UnrankedTensorType": all_of([tensor, unranked]),
        "UnrankedMemRefType": unranked_memref,
        "BaseMemRefType": any_of([isa(type, "MemRef"), unranked_memref]),
        "ValueSemantics": any_of([vector, tensor]),
    }.get(name)


def _integer(type: Term, sign: str = "", width: str = "") -> Term:
    signs = [_SIGNS[sign]] if sign else _SIGNS.values()
    return any_of(
        isa(type, prefix + width if width else name) for name, prefix in signs
    )


def type_test(type: Term, name: str, width: str) -> Term | None:
    """`isSignlessInteger(8)`, `isIntOrIndexOrFloat()`, `isF32()` and their like."""
    found = re.fullmatch(
        r"is(Signless|Signed|Unsigned|)Int(?:eger)?(OrIndex)?(OrFloat)?", name
    )
    if found is None:
        scalar = _scalar(name[2:]) if name.startswith("is") else None
        return isa(type, scalar) if scalar else None
    others = [isa(type, "index")] if found[2] else []
    others += [isa(type, "Float")] if found[3] else []
    return any_of([_integer(type, found[1], width), *others])


def built(name: str, given: Sequence[Term]) -> Term | None:
    """The builtin type that a class's `get`, or a getter of `Builder`, makes."""
    match name.removeprefix("get"), given:
        case _, [] if scalar := _scalar(name):
            return atom(scalar)
        case "IntegerType", [width]:
            return atom(f"i{width}") if number_of(width) else call("int", width)
        case "IntegerType", [width, Atom("true" | "false" as signed)]:
            return atom(f"{'si' if signed == 'true' else 'ui'}{width}")
        case "ComplexType", [element]:
            return _container("complex", None, element)
        case "VectorType" | "MemRefType" | "RankedTensorType", [shape, element]:
            word = re.sub("Ranked|Type", "", name).lower()
            return _container(word, shape, element)
        case "RankedTensorType", [shape, element, encoding]:
            return call("tensor", shape, element, encoding)
        case "TupleType", [items]:
            return call("tuple", items)
        case "VectorType", [shape, element, scalable]:
            return call("vector", shape, element, scalable)
    return None


def _container(word: str, shape: Term | None, element: Term) -> Term:
    sizes = [*map(number_of, shape.items)] if isinstance(shape, List) else []
    if isinstance(element, Atom) and all(sizes) and isinstance(shape, List | None):
        return atom(f"{word}<{''.join(f'{size}x' for size in sizes)}{element}>")
    return call(word, *filter(None, [shape, element]))
