"""Changes a module, in place, between our classes of the standard dialects and xDSL's.

Each op stays the same object, so it keeps its location, its names and its uses. An op, a
type or an attribute that the other side lacks keeps its class, which serves in both.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from operator import is_

import xdsl.context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr
from xdsl.ir import Attribute, Operation, ParametrizedAttribute
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import ModuleParser
from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.attributes.verbatim import Verbatim
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import block_arguments, op_name, walk
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.structural_traits import is_xdsls
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Source

# xDSL's dialects of these names are not ours: they are assembly languages.
_NAMESAKES = ("arm_neon", "riscv", "wasm", "x86")

_Convert = Callable[[Attribute], Attribute]


def use_xdsl_classes(module: Operation, context: Context) -> xdsl.context.Context:
    """Gives a context for xDSL's passes. Raises at each op that xDSL's class refuses."""
    theirs = xdsl.context.Context()
    for name, load in get_all_dialects().items():
        theirs.register_dialect(name, load)
    hidden = {*_NAMESAKES, *(dialect.name for dialect in context.dialects)}

    def to_theirs(ours: Attribute) -> Attribute:
        if is_xdsls(type(ours)) or _dialect(ours.name) in hidden:
            return ours
        found = Parser(theirs, attribute_text(ours)).parse_attribute()
        return found if _read(found, context) == ours else ours

    convert, changed = _at_any_depth(to_theirs), []
    for op in walk(module):
        _convert_types(op, convert)
        name = op_name(op)
        op_class = None if _dialect(name) in hidden else theirs.get_optional_op(name)
        if op_class and is_xdsls(op_class) and op_class is not type(op):
            _become_xdsls(op, op_class, convert)
            changed.append(op)
    if faults := [fault for op in changed if (fault := _refusal(op))]:
        raise Error(*faults)
    return theirs


def _become_xdsls(op: Operation, op_class: type[Operation], convert: _Convert) -> None:
    assert issubclass(op_class, IRDLOperation)
    wanted, own = op_class.get_irdl_definition(), definition_of(op)
    for name in op.properties.keys() - wanted.properties.keys():
        if name in wanted.attributes:
            op.attributes[name] = op.properties.pop(name)
        elif own and op.properties[name] == own.defaults.get(name):
            del op.properties[name]
    _convert_attributes(op, convert)
    op.__class__ = op_class
    # It fills in the defaults.
    op.__post_init__()  # type: ignore[no-untyped-call]


def _refusal(op: Operation) -> Diagnostic | None:
    assert isinstance(op, IRDLOperation)
    if lacking := op.properties.keys() - op.get_irdl_definition().properties.keys():
        cause = f"it has no `{min(lacking)}`"
    else:
        try:
            op.verify_()
            return None
        except Exception as fault:
            cause = " ".join(str(fault).split())
    return Diagnostic(
        f"xDSL's {op.name} cannot represent this op: {cause}", place_of(op)
    )


def use_own_classes(module: Operation, context: Context) -> None:
    """It refuses nothing: what our class does not accept is for the verifier to report."""

    def to_ours(found: Attribute) -> Attribute:
        is_theirs = is_xdsls(type(found)) and _dialect(found.name) not in _NAMESAKES
        ours = _read(found, context) if is_theirs else found
        return found if is_xdsls(type(ours)) or isinstance(ours, Verbatim) else ours

    convert = _at_any_depth(to_ours)
    for op in walk(module):
        _convert_types(op, convert)
        if not is_xdsls(type(op)) or _dialect(op.name) in _NAMESAKES:
            continue
        op_class = context.get_optional_op(op.name)
        if op_class and (own := getattr(op_class, "_definition", None)):
            _convert_attributes(op, convert)
            for name in own.properties.intersection(op.attributes):
                op.properties[name] = op.attributes.pop(name)
            op.properties = {**own.defaults, **op.properties}
            op.__class__ = op_class


def _dialect(name: str) -> str:
    return name.partition(".")[0]


def _read(attribute: Attribute, context: Context) -> Attribute:
    source = Source("<attribute>", attribute_text(attribute))
    return ModuleParser(source, context).parse_attribute()


def _convert_types(op: Operation, convert: _Convert) -> None:
    for value in (*op.results, *block_arguments(op)):
        set_type(value, convert(value.type))


def _convert_attributes(op: Operation, convert: _Convert) -> None:
    for named in op.properties, op.attributes:
        named.update({name: convert(value) for name, value in named.items()})


def _at_any_depth(convert: _Convert) -> _Convert:
    """Applies `convert` to what is not builtin. What the other side cannot read stays."""
    # By their text, since attributes that differ may be equal, as 0.0 and -0.0 are.
    known: dict[tuple[type, str], Attribute] = {}

    def within(found: Attribute) -> Attribute:
        with suppress(Exception):
            if type(found).__module__ != ArrayAttr.__module__:
                if (key := (type(found), attribute_text(found))) not in known:
                    known[key] = convert(found)
                return known[key]
            if isinstance(found, ArrayAttr) and (new := changed(found.data)):
                return ArrayAttr(new)
            if isinstance(found, DictionaryAttr) and (
                new := changed(found.data.values())
            ):
                return DictionaryAttr(dict(zip(found.data, new, strict=True)))
            if isinstance(found, ParametrizedAttribute) and (
                new := changed(found.parameters)
            ):
                return found.new(new)
        return found

    def changed(parts: Collection[Attribute]) -> list[Attribute] | None:
        new = list(map(within, parts))
        return None if all(map(is_, new, parts)) else new

    return within
