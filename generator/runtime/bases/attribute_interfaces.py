"""Interfaces of types and attributes, which answer in their definition or through `extend`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar

from xdsl.ir import Attribute

from odsgen.generator.runtime.expressions.scope import Scope, scope_with
from odsgen.generator.runtime.fields.kinds import Kind
from odsgen.generator.runtime.ops.interfaces import Answers, Interface, InterfaceType
from odsgen.generator.runtime.support.diagnostics import Place
from odsgen.generator.runtime.targets.description import Description
from odsgen.generator.runtime.types.type_sets import TypeSet


class _OfAttributes(InterfaceType):
    def __instancecheck__(cls: Any, instance: Any) -> bool:
        if isinstance(instance, Attribute):
            return cls._answers_of(instance) is not None
        return type.__instancecheck__(cls, instance)


class AttributeInterface(Interface, metaclass=_OfAttributes):
    """`isinstance(x, I)` asks whether a type or an attribute has it; `I(x)` gives its answers."""

    _extensions: ClassVar[list[tuple[Callable[[], Kind], Answers]]]

    def __init_subclass__(cls) -> None:
        cls._extensions = []

    def __init__(self, subject: Attribute, target: Description | None = None) -> None:
        if (answers := self._answers_of(subject)) is None:
            raise TypeError(f"{subject} does not implement {type(self).__name__}")
        self._answers, self._subject, self._target = answers, subject, target

    @classmethod
    def _extend(cls, find_kind: Callable[[], Kind], answers: Answers) -> None:
        cls._extensions.append((cache(find_kind), answers))

    @classmethod
    def _models(cls) -> Iterator[tuple[Kind, Answers]]:
        return ((find_kind(), answers) for find_kind, answers in cls._extensions)

    @classmethod
    def _answers_of(cls, subject: Any) -> Answers | None:
        """Its own, or else those of the first `extend` that takes it in."""
        own = subject._described().spec.interfaces if _is_ours(subject) else {}
        fitting = (answers for kind, answers in cls._models() if kind.holds(subject))
        found: Answers | None = own[cls] if cls in own else next(fitting, None)
        return found

    def _scope(self) -> Scope:
        subject: Any = self._subject
        scope = scope_with({"self": subject})
        vars(scope).update(subject._fields() if _is_ours(subject) else {})
        return scope

    def _about(self) -> tuple[str, Place]:
        return str(self._subject), None


def _is_ours(subject: Attribute) -> bool:
    return hasattr(subject, "_described")


def implementers(interface: type[AttributeInterface]) -> TypeSet:
    return TypeSet(interface.__name__, lambda type: isinstance(type, interface))


class Implementing(Kind):
    """Any attribute that has the interface."""

    def __init__(self, interface: type[AttributeInterface]) -> None:
        self.classes = (interface,)
        self.description = f"an attribute that implements {interface.__name__}"
