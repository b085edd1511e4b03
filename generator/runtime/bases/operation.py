"""The bases of generated op classes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.ir import Operation, OpTraits, SSAValue
from xdsl.traits import OpTrait

from odsgen.generator.runtime.expressions.externs import blame_on
from odsgen.generator.runtime.ops import builder, interfaces, verifier
from odsgen.generator.runtime.ops.definition import (
    DefinedOp,
    Definition,
    Intrinsic,
    Replacement,
    Spec,
    raw,
)
from odsgen.generator.runtime.ops.segments import nested
from odsgen.generator.runtime.ops.traits import STRUCTURAL, DeclaredEffects
from odsgen.generator.runtime.rewriting.xdsl_patterns import bridge_traits
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.python_names import field_name

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generator.runtime.formats.op_format import OpFormat


class _Accessor:
    """An operand, attribute, result, region, successor or answer, by its name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, op: GenericOp | None, owner: type) -> Any:
        if op is None:
            return self
        reader = op._definition.readers.get(self._name)
        found = reader(op._definition.parts(op)) if reader else _answer(op, self._name)
        for slot in op._definition.nested:
            if field_name(slot.name) == self._name:
                return tuple(map(tuple, nested(op.name, slot, found, op.properties)))
        return found

    def __set__(self, op: GenericOp, value: Any) -> None:
        for attr in op._definition.attributes.values():
            if field_name(attr.name) == self._name:
                stored = attr.store(op.name, value)
                attr.check_kind(op.name, stored)
                op.properties.pop(attr.name, None)
                if stored is not None:
                    op.properties[attr.name] = stored
                return
        at, values = 0, op._definition.parts(op).values
        for slot in op._definition.spec.operands:
            if field_name(slot.name) == self._name and not slot.arity:
                op.operands[at] = SSAValue.get(value)
                return
            at += len(values[slot.name])
        raise AttributeError(
            f"only the attributes and the single operands of {op.name} can be set by name"
        )


def _answer(op: Operation, name: str) -> Any:
    for interface in () if name.startswith("_") else interfaces.interfaces_of(op):
        view = interface(op)
        if name in view._answers:
            return getattr(view, name)
    raise AttributeError(f"{op.name} has no `{name}`")


class _OncePerClass:
    def __init__(self, make: Callable[[type[GenericOp]], Any]) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, op: object, owner: type[GenericOp]) -> Any:
        if not hasattr(owner, "name"):
            return self
        value = self._make(owner)
        setattr(owner, self._name, value)
        return value


def _traits(op_class: type[GenericOp]) -> OpTraits:
    def make() -> tuple[OpTrait, ...]:
        definition = op_class._definition
        effects = [DeclaredEffects()] if definition.effects else []
        return (*definition.spec.traits, *effects, *bridge_traits(definition))

    return OpTraits(make)


def _read_format(op_class: type[GenericOp]) -> OpFormat:
    from odsgen.generator.runtime.formats.op_format import OpFormat

    return OpFormat(op_class._definition)


class GenericOp(DefinedOp):
    """A generated op that has only MLIR's generic form.

    Each public name that its class annotates is an accessor. Its definition, its traits
    and its format are worked out when they are first used.
    """

    _lowerings: ClassVar[Sequence[Replacement]] = ()
    _format: ClassVar[OpFormat]
    if not TYPE_CHECKING:
        _definition = _OncePerClass(lambda cls: Definition(cls.name, cls._spec()))
        _format = _OncePerClass(_read_format)
        traits = _OncePerClass(_traits)
        __getattr__ = _answer

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if any(hasattr(base, "name") for base in cls.__bases__):
            return  # A program's own subclass of an op.
        for name in vars(cls).get("__annotations__", ()):
            if not name.startswith("_"):
                setattr(cls, name, _Accessor(name))

    @staticmethod
    def _define() -> Spec:
        raise NotImplementedError

    @classmethod
    def _spec(cls) -> Spec:
        return cls._define()._replace(lowerings=cls._lowerings)

    def _build(self, **fields: Any) -> None:
        builder.construct(self, self._definition, fields)

    def _complete(self) -> None:
        from odsgen.generator.runtime.rewriting import implicit_parts

        implicit_parts.complete(self)

    @classmethod
    def create(cls, **arguments: Any) -> Self:
        op = super().create(**arguments)
        definition = cls._definition
        # MLIR also takes an op's own attributes from the discardable dictionary.
        for name in (
            definition.properties.intersection(op.attributes) if op.attributes else ()
        ):
            if name not in op.properties:
                op.properties[name] = op.attributes.pop(name)
        for name, default in definition.defaults.items():
            op.properties.setdefault(name, default)
        return op

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """A format with a directive that is not written is read up to that one."""
        if cls._definition.spec.format is None:
            return super().parse(parser)
        return cls.create(**cls._format.parse(parser))

    def verify_(self) -> None:
        self.verify_local()
        for trait in self._definition.spec.traits:
            if isinstance(trait, STRUCTURAL):
                trait.verify(self)

    def verify_local(self) -> None:
        """Verify all but isolation, symbol tables and the place of a terminator."""
        try:
            verifier.verify(self._definition, self)
        except Error as fault:
            raise blame_on(self, fault, "verifying") from fault.__cause__


class Op(GenericOp):
    """A generated op."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        op = cls.create(**cls._format.parse(parser))
        if cls._definition.implicit_parts:
            op._complete()
        return op

    def print(self, printer: Printer) -> None:
        self._format.print(printer, self)


class GenericRawOp(GenericOp):
    """The call of `_intrinsic`: the op `_native`, on LLVM's types.

    The two get their builder and their accessors from one base class.
    """

    _native: ClassVar[type[GenericOp]]
    _intrinsic: ClassVar[str]
    _arguments: ClassVar[Any] = None
    """A formula for the call's arguments. By default they are the operands, then the attributes."""

    @classmethod
    def _spec(cls) -> Spec:
        return raw(cls._native, Intrinsic(cls._intrinsic, cls._arguments))


class RawOp(GenericRawOp, Op):
    """A raw op that also has the format of its native op."""
