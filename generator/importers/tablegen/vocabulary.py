"""MLIR's C++ names for what `.ods` can say about types, attributes and lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from odsgen.generator.importers.tablegen.items import KEYWORDS
from odsgen.generator.importers.tablegen.terms import (
    FALSE,
    TRUE,
    Term,
    all_of,
    any_of,
    atom,
    call,
    each,
    isa,
    listed,
    member,
    negated,
    number_of,
    operation,
    quoted,
)

Sorted = tuple[Term, str]

DYNAMIC = atom("dynamic")
CONSTANTS = {
    "true": (TRUE, "bool"),
    "false": (FALSE, "bool"),
    "ShapedType::kDynamic": (DYNAMIC, "int"),
}
# In `.ods`, an attribute's name already stands for its value.
READERS = {"getValue", "getInt", "getSInt", "getUInt", "getSExtValue", "getZExtValue"}
READERS |= {"asArrayRef", "strref"}
INTEGERS = {
    **{f"int{width}_t": f"i{width}" for width in (8, 16, 32, 64)},
    **{f"uint{width}_t": f"ui{width}" for width in (8, 16, 32, 64)},
    **{"int": "i32", "unsigned": "ui32", "unsigned int": "ui32", "size_t": "ui64"},
}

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
_SIGNS = {
    "Signless": ("Int", "i"),
    "Signed": ("Signed", "si"),
    "Unsigned": ("Unsigned", "ui"),
}
_LLVM_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")


def sort_of(cpp_type: str) -> str:
    if element := re.fullmatch(r"ArrayRef<(.*)>", cpp_type):
        return f"{sort_of(element[1])}s"
    if cpp_type in INTEGERS:
        return "int"
    known = {"bool": "bool", "StringRef": "string"}
    return known.get(cpp_type, "type" if cpp_type.endswith("Type") else "attr")


def case_of(enum: str, case: str) -> Term:
    return member(atom(enum), case_text(case))


def case_text(case: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", case, re.ASCII) and case not in KEYWORDS
    return case if is_plain else quoted(case)


def compared(mark: str, left: Term, right: Term) -> Term:
    first, second = number_of(left), number_of(right)
    if first is None or second is None:
        return operation(mark, left, right)
    holds = (first == second and "=" in mark) or (
        first < second if "<" in mark else first > second
    )
    return TRUE if holds else FALSE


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
    return {
        "IntegerType": _integer(type),
        "FixedVectorType": all_of([vector, negated(member(type, "scalable"))]),
        "ScalableVectorType": all_of([vector, member(type, "scalable")]),
        "RankedTensorType": all_of([tensor, negated(unranked)]),
        "UnrankedTensorType": all_of([tensor, unranked]),
        "UnrankedMemRefType": all_of([unranked, negated(tensor)]),
        "BaseMemRefType": any_of(
            [isa(type, "MemRef"), all_of([unranked, negated(tensor)])]
        ),
        "ValueSemantics": any_of([vector, tensor]),
    }.get(name)


def _integer(type: Term, sign: str = "", width: str = "") -> Term:
    signs = [_SIGNS[sign]] if sign else _SIGNS.values()
    return any_of(
        isa(type, prefix + width if width else name) for name, prefix in signs
    )


def _type_test(type: Term, name: str, width: str) -> Term | None:
    """`isSignlessInteger(8)`, `isIntOrIndexOrFloat()`, `isF32()` and their like."""
    found = re.fullmatch(
        r"is(Signless|Signed|Unsigned|)Int(?:eger)?(OrIndex)?(OrFloat)?", name
    )
    if found is None:
        scalar = _scalar(name[2:]) if name.startswith("is") else None
        return isa(type, scalar) if scalar else None
    others = [isa(type, "index")] * bool(found[2]) + [isa(type, "Float")] * bool(
        found[3]
    )
    return any_of([_integer(type, found[1], width), *others])


def _every(items: Term, test: Callable[[Term], Term]) -> Term:
    return each("all", atom("each_d"), items, test(atom("each_d")))


def _of_type(type: Term) -> dict[str, Sorted]:
    ranked = negated(isa(type, "Unranked"))
    static = _every(member(type, "shape"), lambda size: operation("!=", size, DYNAMIC))
    return {
        "getElementType": (member(type, "elem"), "type"),
        "getRank": (member(type, "rank"), "int"),
        "getShape": (member(type, "shape"), "ints"),
        "getNumElements": (member(type, "lanes"), "int"),
        "getWidth": (member(type, "bits"), "int"),
        "getIntOrFloatBitWidth": (member(type, "bits"), "int"),
        "getElementTypeBitWidth": (member(member(type, "elem"), "bits"), "int"),
        "getScalableDims": (member(type, "scalable_dims"), "bools"),
        "getMemorySpaceAsInt": (member(type, "space"), "int"),
        "getInputs": (member(type, "inputs"), "types"),
        "getResults": (member(type, "outputs"), "types"),
        "isScalable": (member(type, "scalable"), "bool"),
        "allDimsScalable": (_every(member(type, "scalable_dims"), lambda d: d), "bool"),
        "hasRank": (ranked, "bool"),
        "hasStaticShape": (all_of([ranked, static]), "bool"),
    }


def _of_number(number: Term) -> dict[str, Sorted]:
    zero, one = atom(0), atom(1)
    single_bit = operation("==", call("popcount", number), one)
    return {
        "isNegative": (operation("<", number, zero), "bool"),
        "isNonNegative": (operation(">=", number, zero), "bool"),
        "isStrictlyPositive": (operation(">", number, zero), "bool"),
        "isZero": (operation("==", number, zero), "bool"),
        "isPowerOf2": (all_of([operation(">", number, zero), single_bit]), "bool"),
    }


def _of_list(items: Term, item_sort: str) -> dict[str, Sorted]:
    size = call("len", items)
    last = Term("item", "", (items, operation("-", size, atom(1))))
    return {
        "size": (size, "int"),
        "empty": (operation("==", size, atom(0)), "bool"),
        "front": (Term("item", "", (items, atom(0))), item_sort),
        "back": (last, item_sort),
        "drop_front": (call("drop", items, atom(1)), f"{item_sort}s"),
        "drop_back": (call("take", items, atom(-1)), f"{item_sort}s"),
    }


def method(sort: str, name: str, owner: Term, given: Sequence[Term]) -> Sorted | None:
    if sort == "type":
        return _type_method(name, owner, given)
    if given:
        return None
    if name in ("getType", "getTypes") and sort in ("value", "values", "attr"):
        if sort == "values":
            return call("types", owner), "types"
        return member(owner, "type"), "type"
    if sort in ("int", "attr") and name in _of_number(owner):
        return _of_number(owner)[name]
    if sort in ("attr", "string") or sort.endswith("s"):
        return _of_list(owner, sort.removesuffix("s")).get(name)
    return None


def _type_method(name: str, type: Term, given: Sequence[Term]) -> Sorted | None:
    width = "".join(map(str, given))
    if (width.isdigit() or not given) and (test := _type_test(type, name, width)):
        return test, "bool"
    match name, given:
        case _, []:
            return _of_type(type).get(name)
        case "getDimSize", [at]:
            return Term("item", "", (member(type, "shape"), at)), "int"
        case ("clone", [element]) | ("cloneWith", [Term("list", _, ()), element]):
            return _with_element(type, element), "type"
        case "setElementType", [element]:
            return _with_element(type, element), "type"
        case "setDim", [at, size]:
            shape = _spliced(member(type, "shape"), at, [size])
            return (
                call(
                    "vector", shape, member(type, "elem"), member(type, "scalable_dims")
                ),
                "type",
            )
        case "dropDim", [at]:
            shape, scalable = (
                _spliced(member(type, n), at, []) for n in ("shape", "scalable_dims")
            )
            return call("vector", shape, member(type, "elem"), scalable), "type"
        case "scaleElementBitwidth", [Term(text="2")]:
            return call("widen", type), "type"
        case "scaleElementBitwidth", [Term(text="4")]:
            return call("widen", call("widen", type)), "type"
    return None


def _spliced(items: Term, at: Term, new: Sequence[Term]) -> Term:
    """The list, with its item at that index replaced by those."""
    is_first = at == atom(0)
    after = call("drop", items, atom(1) if is_first else operation("+", at, atom(1)))
    parts = [
        *[call("take", items, at)] * (not is_first),
        *[listed(new)] * bool(new),
        after,
    ]
    return operation("+", *parts) if len(parts) > 1 else after


def _with_element(type: Term, element: Term) -> Term:
    return (
        call("mask", type) if element.text == "i1" else call("with_elem", type, element)
    )


def _is_flat_vector(type: Term) -> Term:
    return all_of([isa(type, "Vector"), operation("==", member(type, "rank"), atom(1))])


def function(name: str, given: Sequence[Sorted]) -> Sorted | None:
    match name.removeprefix("LLVM::"), given:
        case "getElementTypeOrSelf", [(subject, "type" | "value" | "attr" as sort)]:
            type = subject if sort == "type" else member(subject, "type")
            return member(type, "elem"), "type"
        case "getI1SameShape" | "getUnaryOpResultType", [(type, "type")]:
            return call("mask", type), "type"
        case "is_contained", [(Term("list", _, choices), _), (item, _)]:
            return any_of(operation("==", item, choice) for choice in choices), "bool"
        case "is_contained", [(items, _), (item, _)]:
            return call("contains", items, item), "bool"
        case "SmallVector", [(count, "int"), (type, "type")]:
            return call("repeat", type, count), "types"
        case "isPowerOf2_32" | "isPowerOf2_64", [(number, "int" | "attr")]:
            return _of_number(number)["isPowerOf2"]
        case "isCompatibleType", [(type, "type")]:
            return isa(type, "LLVMType"), "bool"
        case "isCompatibleOuterType", [(type, "type")]:
            return any_of([isa(type, "LLVMType"), _is_flat_vector(type)]), "bool"
        case "isCompatibleFloatingPointType", [(type, "type")]:
            return any_of(isa(type, name) for name in _LLVM_FLOATS), "bool"
        case "isCompatibleVectorType", [(type, "type")]:
            return _is_flat_vector(type), "bool"
        case "isScalableVectorType", [(type, "type")]:
            return member(type, "scalable"), "bool"
    return None


def built(name: str, given: Sequence[Term]) -> Term | None:
    """The builtin type that a class's `get`, or a getter of `Builder`, makes."""
    match name.removeprefix("get"), given:
        case _, [] if scalar := _scalar(name):
            return atom(scalar)
        case "IntegerType", [width]:
            return atom(f"i{width}") if number_of(width) else call("int", width)
        case "IntegerType", [width, Term(text="true" | "false" as signed)]:
            return atom(f"{'si' if signed == 'true' else 'ui'}{width}")
        case "ComplexType", [element]:
            return _container("complex", None, element)
        case "VectorType" | "MemRefType" | "RankedTensorType", [shape, element]:
            word = re.sub("Ranked|Type", "", name).lower()
            return _container(word, shape, element)
        case "VectorType", [shape, element, scalable]:
            return call("vector", shape, element, scalable)
    return None


def _container(word: str, shape: Term | None, element: Term) -> Term:
    sizes = [*map(number_of, shape.parts)] if shape else []
    if element.form == "atom" and all(sizes) and (not shape or shape.form == "list"):
        return atom(f"{word}<{''.join(f'{size}x' for size in sizes)}{element}>")
    return call(word, *filter(None, [shape, element]))
