"""While a rule is being proven, these take the place of the runtime's functions.

Generated code reaches the runtime only through the module `ods`. Most of its functions work on
symbolic values as they are, or ask for a plain one. The rest are here, with those that ask about
the IR or the target, so that the runtime itself need know nothing of proofs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, partialmethod
from typing import Any

import numpy
from xdsl.dialects.builtin import f64
from xdsl.ir import Attribute, BlockArgument, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.proofs import symbolic
from odsgen.compiler.proofs.paths import PATH
from odsgen.compiler.proofs.symbolic import Flags, Held, Integer, Real, is_symbolic
from odsgen.generator.runtime import ods
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.rewriting.op_builder import OpBuilder
from odsgen.generator.runtime.semantics import floats
from odsgen.generator.runtime.semantics.terms import NoMeaning
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.modules import import_built_in
from odsgen.generator.runtime.types import type_functions as types

_Function = Callable[..., Any]
_TABLE: dict[tuple[Any, str], _Function] = {}

INPUTS: dict[SSAValue, str] = {}
"""The names of the values that the pattern at hand leaves open."""
BUILT: dict[Any, None] = {}
"""The classes of the ops that the rule at hand has tried to build."""


class Argument(BlockArgument):
    """An input that is no constant."""

    def __eq__(self, other: object) -> bool:
        return _are_one(self, other)

    __hash__ = BlockArgument.__hash__


class Varied(tuple[Any, ...]):
    """The lanes of a constant that is no splat."""


@contextmanager
def standing_in() -> Iterator[None]:
    """Each stand-in gets the real function as its first argument."""
    real = {(owner, name): getattr(owner, name) for owner, name in _TABLE}
    for (owner, name), function in _TABLE.items():
        bound = partial(function, real[owner, name])
        method = partialmethod(
            lambda *given, call=bound, **named: call(*given, **named)
        )
        setattr(owner, name, method if isinstance(owner, type) else bound)
    floats.ARITHMETIC.update(_ESTIMATES)
    try:
        yield
    finally:
        for (owner, name), function in real.items():
            setattr(owner, name, function)
        for name in _ESTIMATES:
            del floats.ARITHMETIC[name]


@contextmanager
def in_rule(is_inside: bool) -> Iterator[None]:
    path = PATH.get()
    outer, path.in_rule = path.in_rule, is_inside
    try:
        yield
    finally:
        path.in_rule = outer


def _stands_for(*names: str, owner: Any = ods) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        _TABLE.update({(owner, name): function for name in names})
        return function

    return register


# Numbers


def _if_symbolic(name: str, function: _Function) -> None:
    _TABLE[ods, name] = lambda real, *given, **named: (
        function if is_symbolic(given) else real
    )(*given, **named)


def _divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    is_whole = all(isinstance(each, int | Integer) for each in (left, right))
    return left // right if is_whole else Real.of(left) / right


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is int and base == 2 and isinstance(exponent, Integer):
        return 1 << exponent
    if isinstance(base, Integer) and isinstance(exponent, int) and exponent >= 0:
        return math.prod([base] * exponent)
    return ods.power(symbolic.plain(base), symbolic.plain(exponent))


def _read(is_signed: bool, value: Any, bits: Any = None) -> Any:
    if isinstance(value, Integer):
        return value.read(is_signed, symbolic.plain(bits))
    return (constants.signed if is_signed else constants.unsigned)(value, int(bits))


_ON_SYMBOLS: dict[str, _Function] = {
    "signed": partial(_read, True),
    "unsigned": partial(_read, False),
    "bit_and": partial(symbolic.bitwise, "and"),
    "bit_or": partial(symbolic.bitwise, "or"),
    "bit_xor": partial(symbolic.bitwise, "xor"),
    "trunc_div": lambda a, b: symbolic.truncated(a, b)[0],
    "trunc_rem": lambda a, b: symbolic.truncated(a, b)[1],
    "ceil_div": lambda a, b: -(-a // b),
    "divide": _divide,
    "power": _power,
    "to_float": Real.of,
    "is_nan": lambda value: value != value,
    "has_flags": lambda flags, wanted: flags is not None
    and (wanted if isinstance(flags, Flags) else symbolic.plain(wanted)) in flags,
}
for _name, _function in _ON_SYMBOLS.items():
    _if_symbolic(_name, _function)


def _estimate(function: _Function, *numbers: floats.Exact) -> floats.Exact:
    with numpy.errstate(all="ignore"):
        found = float(function(*map(float, numbers)))
    return floats.decode(floats.encode(found, f64), f64)


_APPROXIMATED = (
    "exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh pow atan2"
)
_ESTIMATES = {
    f"~{name}": partial(_estimate, getattr(numpy, name))
    for name in _APPROXIMATED.split()
}
"""Near enough to show that two approximations are of different functions."""


# Attributes and constants


@_stands_for("read", owner=Attr)
def _read_attribute(real: _Function, attr: Attr, attribute: Any) -> Any:
    if not isinstance(attribute, Held):
        return real(attr, attribute)
    if isinstance(attribute.data, Varied):
        raise Unknown("not a splat")
    return attribute.data


@_stands_for("check_kind", owner=Attr)
def _check_kind(real: _Function, attr: Attr, owner: str, attribute: Any) -> None:
    if not isinstance(attribute, Held):
        real(attr, owner, attribute)


@_stands_for("is_default", owner=Attr)
def _is_default(real: _Function, attr: Attr, attribute: Any) -> Any:
    if isinstance(attribute, Held):
        return attribute.data == attr.read(None)
    return real(attr, attribute)


@_stands_for("store", owner=Attr)
def _store(real: _Function, attr: Attr, owner: str, value: Any) -> Any:
    kind = attr.kind
    if isinstance(value, Flags) and isinstance(kind, EnumKind):
        cases: Any = kind.cases
        if {*value.bits} <= {*map(str, cases)}:
            return Held(Flags(cases, value.bits))
    elif isinstance(value, Integer | Real) and type(kind) is kinds.Number:
        width = types.bits(kind.type)
        if isinstance(value, Integer) and not kind.type.name.startswith(("f", "bf")):
            if not -(1 << width - 1) <= value < 1 << width:
                raise VerifyException(
                    f"{owner} needs `{attr.name}` to be {kind.description}"
                )
        return Held(attribute_number(symbolic.bits_of(value, kind.type), kind.type))
    elif isinstance(value, Integer | Real) and (
        attr.generic or kind is kinds.ATTRIBUTE
    ):
        return Held(value)
    return real(attr, owner, symbolic.plain(value))


def attribute_number(bits: Any, type: Attribute) -> Any:
    """As `number_of`, but an attribute's number knows no width."""
    found = symbolic.number_of(bits, type)
    if bits.width == 1:
        return symbolic.plain(abs(found))
    return Integer(found.term) if isinstance(found, Integer) else found


@_stands_for("constant", owner=OpBuilder)
def _constant(
    real: _Function, builder: OpBuilder, value: Any, type: Any, near: Any = None
) -> Any:
    if not is_symbolic(value):
        return real(builder, value, type, near)
    element = types.elem(type)
    if isinstance(value, tuple | list) and len(value) not in (1, types.lanes(type)):
        raise ValueError(f"{len(value)} values cannot fill {type}")
    numbers = [
        symbolic.number_of(symbolic.bits_of(each, element), element)
        for each in ods.as_list(value)
    ]
    return builder.insert(held_constant(numbers, type)).results[0]


def held_constant(numbers: list[Any], type: Attribute) -> Any:
    held = Held(numbers[0] if len(numbers) == 1 else Varied(numbers))
    op_class = import_built_in("arith").ConstantOp
    return op_class.create(result_types=[type], properties={"value": held})


# Questions about the IR and the target


def _ask_if_constant(value: Any) -> None:
    if isinstance(value, Argument):
        PATH.get().holds("constant", INPUTS[value])
        with suppress(ValueError):
            if types.lanes(value.type) > 1:
                PATH.get().holds("varied", INPUTS[value])


@_stands_for("is_constant", "value_of")
def _about_constant(real: _Function, value: Any) -> Any:
    _ask_if_constant(value)
    return real(value)


def _are_one(first: Any, second: Any) -> bool:
    if (
        first is not second
        and isinstance(second, SSAValue)
        and first.type == second.type
    ):
        names = sorted(filter(None, map(INPUTS.get, (first, second))))
        if len(names) == 2:
            PATH.get().holds("same", *names)
        elif names and PATH.get().in_rule:
            PATH.get().miss("it asks whether an operand is the result of another op")
    return first is second


@_stands_for("same")
def _same(real: _Function, left: Any, right: Any) -> Any:
    if isinstance(left, constants.Constant):
        left, right = right, left
    if not isinstance(right, constants.Constant):
        return (
            _are_one(left, right) if isinstance(left, SSAValue) else real(left, right)
        )
    try:
        found, wanted = ods.value_of(left), right.value
    except Unknown:
        return False
    if isinstance(wanted, Real) and isinstance(found, float):
        found, wanted = wanted, found
    if isinstance(found, Real):
        return found.is_identical(wanted)
    return constants.is_identical(found, wanted)


@_stands_for("defining_op", "defining_name")
def _about_producer(real: _Function, value: Any, *others: Any) -> Any:
    if value in INPUTS and PATH.get().in_rule:
        raise NoMeaning("it asks which op defines a value that its pattern leaves open")
    return real(value, *others)


@_stands_for("member")
def _member(real: _Function, owner: Any, name: str) -> Any:
    if isinstance(owner, SSAValue) and name in ("value", "op"):
        return (ods.value_of if name == "value" else ods.defining_op)(owner)
    return real(owner, name)


@_stands_for("bound")
def _bound(real: _Function, value: Any, interface: Any, end: str) -> Any:
    """An input may come from any `Bounded` op. That covers the constants, too."""
    path = PATH.get()
    if isinstance(value, Argument) and path.holds("bounded", name := INPUTS[value]):
        element = types.elem(value.type)
        bits = path.variable(f"{name} {end}", types.bits(element))
        return Integer(bits) if bits.value is None else bits.signed
    if constants.is_constant(value):
        return ods.signed(ods.value_of(value))
    return real(value, interface, end)


@_stands_for("has_one_use")
def _has_one_use(real: _Function, value: SSAValue) -> bool:
    name = (
        INPUTS.get(value)
        or f"{value.owner.name if isinstance(value, OpResult) else ''}"
    )
    return real(value) and not PATH.get().holds("shared", name)


@_stands_for("is_met")
def _is_met(real: _Function, needs: Any) -> Any:
    path = PATH.get()
    if not path.in_rule:
        return real(needs)
    return path.holds("feature", str(needs))


@_stands_for("target_value")
def _target_value(real: _Function, key: str, *inner: Any) -> Any:
    if key != "index_bits" and PATH.get().in_rule:
        PATH.get().miss(f"it reads `target.{key}`, and only one target was tried")
    return real(key, *inner)


@_stands_for("build", "lowered")
def _trusted(real: _Function, subject: Any, /, **fields: Any) -> Any:
    if isinstance(subject, type) and PATH.get().in_rule:
        BUILT[subject] = None
    if isinstance(subject, Integer | Real):
        return subject
    with in_rule(False):
        return real(subject, **fields)


@_stands_for("__call__", owner=Extern)
def _call_extern(real: _Function, extern: Extern, *arguments: Any) -> Any:
    if PATH.get().in_rule:
        raise NoMeaning(f"the extern `{extern.name}` is in the way")
    return real(extern, *arguments)
