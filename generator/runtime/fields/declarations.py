"""The named parts of an op, a type or an attribute, as generated code declares them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions import functions
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.types.type_sets import TypeSet

# A compiled expression. It takes a `Scope`, whose attributes only its definition knows.
Formula = Callable[[Any], Any]


class Slot(NamedTuple):
    """An operand, a result or a block argument."""

    name: str
    type: Attribute | TypeSet | str | Formula | None = None
    """A string names a generic. None means that the overload table has the type."""
    arity: str = ""
    """Empty, `?` or `...`."""
    sizes: str | None = None
    """For a list of lists of operands, the attribute that holds their lengths."""


class RegionSlot(NamedTuple):
    name: str
    arity: str = ""
    arguments: Sequence[Slot] | None = None
    ends: str | None = None


class SuccessorSlot(NamedTuple):
    name: str
    arity: str = ""
    operands: Sequence[str] | None = None
    """The op's operands that become the block's arguments."""


class Attr:
    """An attribute of an op, or a parameter of a type or an attribute."""

    def __init__(
        self,
        name: str,
        kind: kinds.Kind,
        *,
        optional: bool = False,
        default: Any = None,
        allowed: Formula | None = None,
        generic: str | None = None,
    ) -> None:
        self.name = name
        self.kind = kind
        self.optional = optional or kind is kinds.UNIT
        self.default = None if default is None else kind.wrap(default)
        self.allowed = allowed
        self.generic = generic

    @property
    def required(self) -> bool:
        return not self.optional and self.default is None

    def read(self, attribute: Attribute | None) -> Any:
        attribute = self.default if attribute is None else attribute
        if attribute is None:
            return False if self.kind is kinds.UNIT else None
        return self.kind.read(attribute)

    def store(self, owner: str, value: Any) -> Attribute | None:
        if value is None or (self.kind is kinds.UNIT and not value):
            return None
        try:
            return self.kind.wrap(value)
        except UNDEFINED:
            wanted = f"`{self.name}` to be {self.kind.description}"
            raise VerifyException(f"{owner} needs {wanted}, not {value!r}") from None

    def is_default(self, attribute: Attribute | None) -> bool:
        if attribute is None or attribute is self.default:
            return True
        if self.default is None or not self.kind.holds(attribute):
            return False
        return attribute == self.default or (
            attribute.name == self.default.name
            and type(attribute) is not type(self.default)
            and self.read(attribute) == self.read(None)
        )

    def check_kind(self, owner: str, attribute: Attribute | None) -> None:
        if attribute is None:
            if self.required:
                wanted = f"`{self.name}`, {self.kind.description}"
                raise VerifyException(f"{owner} requires the attribute {wanted}")
        elif attribute is not self.default and not self.kind.holds(attribute):
            wanted = f"`{self.name}` to be {self.kind.description}"
            raise VerifyException(f"{owner} needs {wanted}, not {attribute}")

    def check_range(self, owner: str, attribute: Attribute | None, scope: Any) -> None:
        value = self.read(attribute)
        if self.allowed is None or value is None:
            return
        what = f"the range of `{self.name}`"
        try:
            allowed = evaluate(self.allowed, scope, owner, what)
        except Unknown:
            return
        kind = getattr(self.kind, "item", self.kind)
        number = kind if isinstance(kind, kinds.Number) else None
        for item in value if isinstance(value, tuple) else (value,):
            if not (number.is_among(item, allowed) if number else item in allowed):
                found = functions.text(item)
                message = f"{owner} needs `{self.name}` in {functions.text(allowed)}, not {found}"
                raise VerifyException(message)


class Check(NamedTuple):
    """A `verify` clause."""

    holds: Formula
    message: str | Formula

    def run(self, owner: str, scope: Any) -> None:
        try:
            if evaluate(self.holds, scope, owner, "a `verify` clause"):
                return
        except Unknown:
            return
        message = self.message
        if callable(message):
            what = "the message of a failed `verify`"
            try:
                message = evaluate(message, scope, owner, what)
            except Unknown as fault:
                message = f"{what} has no value here: {fault}"
        raise VerifyException(f"{owner}: {message}")


def evaluate(formula: Formula, scope: Any, owner: str, what: str) -> Any:
    try:
        return formula(scope)
    except UNDEFINED as fault:
        cause = str(fault).replace("'NoneType' object", "an absent value")
        raise VerifyException(f"{owner}: {what} has no value here: {cause}") from None
