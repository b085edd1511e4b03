"""The base of generated op classes."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from xdsl.ir import Operation, OpTraits, SSAValue
from xdsl.traits import OpTrait

from odsgen.generator.runtime.expressions.externs import blame_on
from odsgen.generator.runtime.ops import builder, interfaces, verifier
from odsgen.generator.runtime.ops.definition import Definition, Intrinsic, Spec, raw
from odsgen.generator.runtime.ops.traits import STRUCTURAL, DeclaredEffects
from odsgen.generator.runtime.rewriting.xdsl_patterns import bridge_traits
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.python_names import field_name

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generator.runtime.registry.dialect import Dialect


class Deferred:
    """A class statement that has run, but whose class is made only when first used.

    As the base of a class statement it is also the metaclass, and lends it its body.
    """

    def __init__(self, name: str, bases: tuple[Any, ...], body: dict[str, Any]) -> None:
        self._own = name, bases, body
        self.op_name: str = body.get("name", "")
        self.dialect: Dialect | None = None

    @property
    def _statement(self) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
        name, bases, body = self._own
        if isinstance(bases[0], Deferred):
            _, bases, inherited = bases[0]._statement
            return name, bases, inherited | body
        return self._own

    @property
    def raw_name(self) -> str | None:
        """Of the raw op that an `IntrinsicOp` implies."""
        is_short = self.op_name and isinstance(self._own[1][0], Deferred)
        return self.op_name.replace(".", ".intr.", 1) if is_short else None

    def implied_raw_op(self) -> Deferred:
        name, _, body = self._statement
        arguments = body["_arguments"].__func__ if "_arguments" in body else None
        intrinsic = Intrinsic(body["_intrinsic"], arguments)
        name = f"Intr{name}"
        own = {"name": self.raw_name, "_native": self, "_intrinsic": intrinsic}
        found = Deferred(name, (RawOp,), own | {"__qualname__": name})
        found.dialect = self.dialect
        return found

    @cached_property
    def op_class(self) -> type[GenericOp]:
        name, bases, body = self._statement
        if native := body.get("_native"):
            body = native._statement[2] | body | _raw_body(native, body["_intrinsic"])
        elif raw_name := self.raw_name:
            body = body | _lowering_body(body["_define"], self.dialect, raw_name)
        accessors = {
            field: _Accessor(field) for field in body.get("__annotations__", ())
        }
        body = body | accessors | {"_dialect": self.dialect}
        return cast("type[GenericOp]", ABCMeta.__new__(_OpType, name, bases, body))


def _raw_body(native: Deferred, intrinsic: Any) -> dict[str, Any]:
    def define() -> Spec:
        found = Intrinsic(intrinsic) if isinstance(intrinsic, str) else intrinsic
        return raw(native.op_class, found)

    return {"_define": staticmethod(define)}


def _lowering_body(
    define: Callable[[], Spec], dialect: Any, raw_name: str
) -> dict[str, Any]:
    def with_lowering() -> Spec:
        from odsgen.generator.runtime.rewriting.rules import Retype

        return define()._replace(lowerings=[Retype(lambda: dialect.op_class(raw_name))])

    return {"_define": staticmethod(with_lowering)}


class _OpType(ABCMeta):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if "_define" in body or "_native" in body:
            return Deferred(name, bases, body)
        return super().__new__(cls, name, bases, body)


class _Accessor:
    """An operand, attribute, result, region, successor or answer, by its name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, op: GenericOp | None, owner: type) -> Any:
        if op is None:
            return self
        reader = op._definition.readers.get(self._name)
        return reader(op._definition.parts(op)) if reader else _answer(op, self._name)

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
        if not hasattr(owner, "_dialect"):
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


class GenericOp(Operation, metaclass=_OpType):
    """A generated op that has only MLIR's generic form."""

    _dialect: ClassVar[Dialect]
    _definition: ClassVar[Definition]
    if TYPE_CHECKING:

        @staticmethod
        def _define() -> Spec: ...

    else:
        _definition = _OncePerClass(
            lambda c: Definition(c.name, c._dialect, c._define())
        )
        traits = _OncePerClass(_traits)
        __getattr__ = _answer

    def _build(self, **fields: Any) -> None:
        builder.construct(self, self._definition, fields)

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
        return cls.create(**cls._definition.format.parse(parser))

    def print(self, printer: Printer) -> None:
        self._definition.format.print(printer, self)


class GenericRawOp(GenericOp):
    """The call of an intrinsic. It has the builder and the accessors of its native op."""

    _native: ClassVar[Any]
    _intrinsic: ClassVar[str | Intrinsic]
    if TYPE_CHECKING:

        def __init__(self, *arguments: Any, **fields: Any) -> None: ...

        def __getattr__(self, name: str) -> Any: ...


class RawOp(GenericRawOp, Op):
    """A raw op that also has the format of its native op."""


if TYPE_CHECKING:

    class IntrinsicOp(Op):
        """An op that lowers to `_intrinsic`. Its raw op, `IntrNameOp`, goes without saying."""

        _intrinsic: ClassVar[str]
        _arguments: ClassVar[Any]

else:
    IntrinsicOp = Deferred("IntrinsicOp", (Op,), {})
