"""The base of generated types and attributes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from xdsl.dialects.builtin import NoneAttr, NoneType
from xdsl.ir import (
    Attribute,
    BuiltinAttribute,
    OpaqueSyntaxAttribute,
    ParametrizedAttribute,
    TypeAttribute,
)
from xdsl.traits import OpTrait

from odsgen.generator.runtime.expressions.scope import scope_with
from odsgen.generator.runtime.fields.declarations import Attr, Check, Formula
from odsgen.generator.runtime.formats.grammar import is_bracketed, spells_type
from odsgen.generator.runtime.ir.xdsl_internals import seek
from odsgen.generator.runtime.ops.interfaces import Answers
from odsgen.generator.runtime.ops.traits import ShortNested
from odsgen.generator.runtime.support.python_names import field_name

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

    from odsgen.generator.runtime.expressions.externs import Extern
    from odsgen.generator.runtime.formats.parameter_format import ParameterFormat

_ABSENT = NoneAttr()
_NO_TYPE = NoneType()


class AttributeSpec(NamedTuple):
    """What generated code returns from a type's or an attribute's `_define`."""

    parameters: Sequence[Attr] = ()
    traits: Sequence[OpTrait] = ()
    checks: Sequence[Check] = ()
    format: str | None = None
    directives: Mapping[str, Extern] = {}
    llvm: Formula | None = None
    """How LLVM IR spells the type."""
    interfaces: Mapping[Any, Answers] = {}


class _Definition:
    def __init__(self, owner: type[DialectAttribute]) -> None:
        self.title = ("!" if issubclass(owner, TypeAttribute) else "#") + owner.name
        self.spec = spec = owner._define()
        self.self_type: Attr | None = None
        """The parameter that is spelled only after the attribute: `#d.a : i32`."""
        if owner._is_typed and not spells_type(spec.format):
            self.self_type = next(a for a in spec.parameters if a.name == "type")

    @property
    def implied_type(self) -> Attribute:
        """The self type of an attribute whose text gives none."""
        return (self.self_type and self.self_type.default) or _NO_TYPE

    @cached_property
    def format(self) -> ParameterFormat:
        from odsgen.generator.runtime.formats.parameter_format import ParameterFormat

        spec = self.spec
        is_short = any(isinstance(trait, ShortNested) for trait in spec.traits)
        spelled = [attr for attr in spec.parameters if attr is not self.self_type]
        return ParameterFormat(
            self.title, spelled, spec.format, spec.directives, is_short
        )

    def parse_type(self, parser: AttrParser, start: int) -> Attribute | None:
        """What follows the parameters that began at `start`. `#d<a> : i32` is only peeked at."""
        text, end = parser.lexer.input.content, parser.pos
        is_opaque = not text.startswith(self.title, text.rfind("#", 0, start))
        if is_opaque:
            parser.parse_optional_punctuation(">")
        found = parser.parse_type() if parser.parse_optional_punctuation(":") else None
        if is_opaque:
            seek(parser, end)
        return found


class DialectAttribute(ParametrizedAttribute):
    """Its parameters are attributes to xDSL, and plain Python values by their names."""

    _is_typed: ClassVar[bool] = False
    _known: ClassVar[_Definition]
    _parameters: tuple[Attribute, ...]
    _hash: int

    def __init__(self) -> None:
        self._build()

    @staticmethod
    def _define() -> AttributeSpec:
        return AttributeSpec()

    @classmethod
    def _described(cls) -> _Definition:
        if "_known" not in vars(cls):
            cls._known = _Definition(cls)
            if not is_bracketed(cls._known.spec.format or ""):
                OpaqueSyntaxAttribute.register(cls)
        return cls._known

    def _build(self, **fields: Any) -> None:
        definition = self._described()
        self._initialise(
            [
                attr.store(definition.title, fields.get(field_name(attr.name)))
                for attr in definition.spec.parameters
            ]
        )

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> Self:
        made = cls.__new__(cls)
        made._initialise(
            [None if type(found) is NoneAttr else found for found in params]
        )
        return made

    def _initialise(self, given: Sequence[Attribute | None]) -> None:
        title, spec = self._described().title, self._described().spec
        values, stored = {}, []
        for attr, attribute in zip(spec.parameters, given, strict=True):
            attr.check_kind(title, attribute)
            values[attr.name] = attr.read(attribute)
            found = attr.default if attribute is None else attribute
            stored.append(_ABSENT if found is None else found)
        scope = scope_with(values)
        for attr, attribute in zip(spec.parameters, given, strict=True):
            attr.check_range(title, attribute, scope)
        for check in spec.checks:
            check.run(title, scope)
        vars(self).update({field_name(name): value for name, value in values.items()})
        vars(self).update(_parameters=tuple(stored), _hash=hash((self.name, *stored)))

    def _fields(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if not k.startswith("_")}

    @property
    def parameters(self) -> tuple[Attribute, ...]:
        return self._parameters

    def __post_init__(self) -> None:
        """Nothing is left to do: an instance is verified as it is made."""

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        return cls._parse(parser, is_qualified=True)

    @classmethod
    def _parse(cls, parser: AttrParser, is_qualified: bool) -> Sequence[Attribute]:
        definition, start = cls._described(), parser.pos
        found = definition.format.parse(parser)
        if cls._is_typed:
            type = definition.parse_type(parser, start) if is_qualified else None
            if type is not None and found.setdefault("type", type) != type:
                parser.raise_error(f"its type is {found['type']}, not {type}", start)
            if "type" not in found and definition.self_type:
                found["type"] = definition.implied_type
        return [found.get(attr.name, _ABSENT) for attr in definition.spec.parameters]

    def print_parameters(self, printer: Printer) -> None:
        definition = self._described()
        pairs = zip(definition.spec.parameters, self._parameters, strict=True)
        given = {attr.name: found for attr, found in pairs if found is not _ABSENT}
        definition.format.print(printer, given)

    def _may_drop_name(self) -> bool:
        """Whether what follows the name says it all."""
        definition = self._described()
        if definition.self_type and vars(self)["type"] != definition.implied_type:
            return False
        return str(self).partition(" : ")[0] != definition.title

    def __eq__(self, other: object) -> bool:
        # By name, so that a dialect that is loaded twice still has one set of types.
        return self is other or (
            isinstance(other, DialectAttribute)
            and self._hash == other._hash
            and (self.name, self._parameters) == (other.name, other._parameters)
            and isinstance(self, TypeAttribute) == isinstance(other, TypeAttribute)
        )

    def __hash__(self) -> int:
        return self._hash

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """An answer to one of the interfaces that its definition implements."""
            interfaces = {} if name[0] == "_" else self._described().spec.interfaces
            for interface, answers in interfaces.items():
                if name in answers:
                    return getattr(interface(self), name)
            raise AttributeError(f"{self._described().title} has no `{name}`")

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{self} cannot be changed")

    def __repr__(self) -> str:
        return str(self)


class TypedAttribute(DialectAttribute, BuiltinAttribute):
    """The base of the attributes that are `Typed`.

    To xDSL it is builtin, because only those may print anything after their last `>`.
    """

    _is_typed = True
    type: Attribute

    def print_builtin(self, printer: Printer) -> None:
        is_opaque = not is_bracketed(self._described().spec.format or "")
        printer.print_string("#" + self.name.replace(".", "<", is_opaque))
        self.print_parameters(printer)
        printer.print_string(">" * is_opaque)
        if self.type != _NO_TYPE:
            printer.print_string(" : ")
            printer.print_attribute(self.type)


class DialectType(DialectAttribute, TypeAttribute):
    """The base of generated types."""
