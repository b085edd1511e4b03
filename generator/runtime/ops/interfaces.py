"""Interfaces: questions that ops answer, in their definition or through `extend`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Place, error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using
from odsgen.generator.runtime.targets.description import TARGET, Description
from odsgen.generator.runtime.types import type_functions as types

# By Python name. Each takes the op's scope, and then a method's arguments.
Answers = Mapping[str, Callable[..., Any]]
_T = TypeVar("_T")


class Extension(NamedTuple):
    """An `extend` item."""

    op: str
    interface: type[Interface]
    answers: Answers
    find_class: Callable[[], Any] | None = None
    """The op's generated class, where it has one, for the names of its parts."""


EXTENSIONS: dict[str, dict[type[Interface], Extension]] = {}


def extend(extension: Extension) -> None:
    EXTENSIONS.setdefault(extension.op, {})[extension.interface] = extension


def interfaces_of(op: Operation) -> list[type[Interface]]:
    definition = getattr(op, "_definition", None)
    own = definition.interfaces if definition else ()
    return [*own, *EXTENSIONS.get(op.name, ())]


class InterfaceType(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        if isinstance(instance, Operation):
            return cls in interfaces_of(instance)
        return super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: Any) -> bool:
        if issubclass(subclass, Operation) and hasattr(subclass, "name"):
            return cls in interfaces_of(subclass)
        return super().__subclasscheck__(subclass)


class Interface(metaclass=InterfaceType):
    """`isinstance(op, I)` asks whether an op has it; `I(op, target)` gives its answers.

    An answer that needs a target, where there is none, is None.
    """

    def __init__(self, op: Operation, target: Description | None = None) -> None:
        self._target = target
        definition: Any = getattr(op, "_definition", None)
        if extension := EXTENSIONS.get(op.name, {}).get(type(self)):
            self._answers = extension.answers
            definition = extension.find_class and extension.find_class()._definition
        elif definition and type(self) in definition.interfaces:
            self._answers = definition.interfaces[type(self)]
        else:
            raise TypeError(f"{op.name} does not implement {type(self).__name__}")
        self._parts = definition.parts(op) if definition else Parts(None, {}, op)

    def _scope(self) -> Scope:
        return Scope(self._parts)

    def _about(self) -> tuple[str, Place]:
        op: Any = self._parts.op
        return op.name, place_of(op)

    def _ask(self, name: str, *arguments: Any) -> _T | None:
        try:
            found: _T = answer(self, name, *arguments)
        except Unknown:
            return None
        except UNDEFINED as fault:
            subject, place = self._about()
            what = f"`{type(self).__name__}.{name}` of {subject}"
            raise error(f"{what} has no value here: {fault}", place) from None
        return found

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in self._answers:
                raise AttributeError(f"{type(self).__name__} has no answer `{name}`")
            return self._ask(name)


def answer(view: Interface, name: str, *arguments: Any) -> Any:
    """Raises Unknown where the answer needs what is not there."""
    with using(TARGET, view._target or TARGET.get()):
        return view._answers[name](view._scope(), *arguments)


def answers(**given: Callable[..., Any]) -> Answers:
    """mypy takes the lambdas of a dictionary to have one number of parameters."""
    return given


def ask(op: Any, interface: type[Interface], name: str, *arguments: Any) -> Any:
    view: Any = interface
    if not isinstance(op, view):
        raise Unknown(
            f"{getattr(op, 'name', op)} does not implement {interface.__name__}"
        )
    return answer(view(op), name, *arguments)


def behind(value: SSAValue, see_through: type[Interface]) -> SSAValue:
    """The value that a chain of `SeeThrough` ops, such as casts, stands for."""
    seen = set()
    while isinstance(value, OpResult) and isinstance(value.op, see_through):
        op: Any = value.op
        try:
            sources = ask(op, see_through, "sources")
        except (Unknown, *UNDEFINED):
            break
        if len(sources) != len(op.results) or value in seen:
            break
        seen.add(value)
        value = sources[value.index]
    return value


def bound(value: SSAValue, bounded: type[Interface], name: str) -> int:
    """The `min` or the `max` of a constant, or of the result of a `Bounded` op."""
    if not isinstance(value, OpResult) or not isinstance(value.op, bounded):
        return constants.signed(constants.value_of(value))
    view = bounded(value.op)
    half = 1 << types.bits(types.elem(value.type)) - 1
    ends = []
    for end in ("min", "max"):
        with suppress(Unknown):
            ends.append(answer(view, end))
    # A range that passes the end of the signed numbers has no least or greatest.
    if any(end is not None and not -half <= end < half for end in ends):
        raise Unknown(f"the bounds of {value.op.name} do not fit its type")
    return int(answer(view, name))
