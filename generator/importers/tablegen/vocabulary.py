"""MLIR's C++ names for what `.ods` can say about types, attributes and lists."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence

from odsgen.generator.importers.tablegen.builtin_classes import type_test
from odsgen.generator.importers.tablegen.items import KEYWORDS
from odsgen.generator.importers.tablegen.terms import (
    FALSE,
    TRUE,
    Atom,
    Comprehension,
    List,
    Member,
    Subscript,
    Term,
    all_of,
    any_of,
    atom,
    call,
    infix,
    isa,
    negated,
    number_of,
    quoted,
)
from odsgen.generator.runtime.types.type_sets import LLVM_FLOATS

TermWithSort = tuple[Term, str]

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

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def sort_of(cpp_type: str) -> str:
    if element := re.fullmatch(r"ArrayRef<(.*)>", cpp_type):
        return f"{sort_of(element[1])}s"
    if cpp_type in INTEGERS:
        return "int"
    known = {"bool": "bool", "StringRef": "string"}
    return known.get(cpp_type, "type" if cpp_type.endswith("Type") else "attr")


def case_of(enum: str, case: str) -> Term:
    return Member(atom(enum), case_text(case))


def case_text(case: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", case, re.ASCII) and case not in KEYWORDS
    return case if is_plain else quoted(case)


def compared(mark: str, left: Term, right: Term) -> Term:
    first, second = number_of(left), number_of(right)
    if first is None or second is None:
        return infix(mark, left, right)
    return TRUE if _ORDERS[mark](first, second) else FALSE


def _every(items: Term, test: Callable[[Term], Term]) -> Term:
    return Comprehension("all", atom("each_d"), items, test(atom("each_d")))


def _of_type(type: Term) -> dict[str, TermWithSort]:
    ranked = negated(isa(type, "Unranked"))
    static = _every(Member(type, "shape"), lambda size: infix("!=", size, DYNAMIC))
    return {
        "getElementType": (Member(type, "elem"), "type"),
        "getRank": (Member(type, "rank"), "int"),
        "getShape": (Member(type, "shape"), "ints"),
        "getNumElements": (Member(type, "lanes"), "int"),
        "getWidth": (Member(type, "bits"), "int"),
        "getIntOrFloatBitWidth": (Member(type, "bits"), "int"),
        "getElementTypeBitWidth": (Member(Member(type, "elem"), "bits"), "int"),
        "getScalableDims": (Member(type, "scalable_dims"), "bools"),
        "getMemorySpaceAsInt": (Member(type, "space"), "int"),
        "getInputs": (Member(type, "inputs"), "types"),
        "getResults": (Member(type, "outputs"), "types"),
        "getTypes": (Member(type, "types"), "types"),
        "getEncoding": (Member(type, "encoding"), "attr"),
        "isScalable": (Member(type, "scalable"), "bool"),
        "allDimsScalable": (_every(Member(type, "scalable_dims"), lambda d: d), "bool"),
        "hasRank": (ranked, "bool"),
        "hasStaticShape": (all_of([ranked, static]), "bool"),
    }


def _of_number(number: Term) -> dict[str, TermWithSort]:
    zero, one = atom(0), atom(1)
    single_bit = infix("==", call("popcount", number), one)
    return {
        "isNegative": (infix("<", number, zero), "bool"),
        "isNonNegative": (infix(">=", number, zero), "bool"),
        "isStrictlyPositive": (infix(">", number, zero), "bool"),
        "isZero": (infix("==", number, zero), "bool"),
        "isPowerOf2": (all_of([infix(">", number, zero), single_bit]), "bool"),
    }


def _of_list(items: Term, item_sort: str) -> dict[str, TermWithSort]:
    size = call("len", items)
    last = Subscript(items, infix("-", size, atom(1)))
    return {
        "size": (size, "int"),
        "empty": (infix("==", size, atom(0)), "bool"),
        "front": (Subscript(items, atom(0)), item_sort),
        "back": (last, item_sort),
        "drop_front": (call("drop", items, atom(1)), f"{item_sort}s"),
        "drop_back": (call("take", items, atom(-1)), f"{item_sort}s"),
    }


def method(
    sort: str, name: str, owner: Term, given: Sequence[Term]
) -> TermWithSort | None:
    if sort == "type":
        return _type_method(name, owner, given)
    if given:
        return None
    if name in ("getType", "getTypes") and sort in ("value", "values", "attr"):
        if sort == "values":
            return call("types", owner), "types"
        return Member(owner, "type"), "type"
    if sort in ("int", "attr") and name in _of_number(owner):
        return _of_number(owner)[name]
    if sort in ("attr", "string") or sort.endswith("s"):
        return _of_list(owner, sort.removesuffix("s")).get(name)
    return None


def _type_method(name: str, type: Term, given: Sequence[Term]) -> TermWithSort | None:
    width = "".join(map(str, given))
    if (width.isdigit() or not given) and (test := type_test(type, name, width)):
        return test, "bool"
    shape: Term = Member(type, "shape")
    elem = Member(type, "elem")
    scalable: Term = Member(type, "scalable_dims")
    match name, given:
        case _, []:
            return _of_type(type).get(name)
        case "getDimSize", [at]:
            return Subscript(shape, at), "int"
        case "clone" | "setElementType", [element]:
            return _with_element(type, element), "type"
        case "cloneWith", [List(()), element]:
            return _with_element(type, element), "type"
        case "setDim", [at, size]:
            return call("vector", _spliced(shape, at, [size]), elem, scalable), "type"
        case "dropDim", [at]:
            shape, scalable = _spliced(shape, at, []), _spliced(scalable, at, [])
            return call("vector", shape, elem, scalable), "type"
        case "scaleElementBitwidth", [Atom("2")]:
            return call("widen", type), "type"
        case "scaleElementBitwidth", [Atom("4")]:
            return call("widen", call("widen", type)), "type"
    return None


def _spliced(items: Term, at: Term, new: Sequence[Term]) -> Term:
    """The list, with its item at that index replaced by those."""
    is_first = at == atom(0)
    after = call("drop", items, atom(1) if is_first else infix("+", at, atom(1)))
    parts = [] if is_first else [call("take", items, at)]
    parts += [List(tuple(new)), after] if new else [after]
    return infix("+", *parts) if len(parts) > 1 else after


def _with_element(type: Term, element: Term) -> Term:
    is_mask = element == atom("i1")
    return call("mask", type) if is_mask else call("with_elem", type, element)


def _is_flat_vector(type: Term) -> Term:
    return all_of([isa(type, "Vector"), infix("==", Member(type, "rank"), atom(1))])


def function(name: str, given: Sequence[TermWithSort]) -> TermWithSort | None:
    match name.removeprefix("LLVM::"), given:
        case "getElementTypeOrSelf", [(subject, "type" | "value" | "attr" as sort)]:
            type = subject if sort == "type" else Member(subject, "type")
            return Member(type, "elem"), "type"
        case "getFlattenedTypes", [(type, "type")]:
            return call("leaves", type), "types"
        case "getI1SameShape" | "getUnaryOpResultType", [(type, "type")]:
            return call("mask", type), "type"
        case "is_contained", [(List(choices), _), (item, _)]:
            return any_of(infix("==", item, choice) for choice in choices), "bool"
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
            return any_of(isa(type, name) for name in LLVM_FLOATS), "bool"
        case "isCompatibleVectorType", [(type, "type")]:
            return _is_flat_vector(type), "bool"
        case "isScalableVectorType", [(type, "type")]:
            return Member(type, "scalable"), "bool"
    return None
