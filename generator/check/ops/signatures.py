"""An op's operands, attributes, results, regions and successors."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.literals import op_names
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.ops.clauses import Body
from odsgen.generator.check.ops.generics import Bound, Generics, generic_field
from odsgen.generator.check.sources import File
from odsgen.generator.check.types import kinds
from odsgen.generator.check.types.attributes import (
    declare_attr,
    finish_attr,
)
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Check, Op, Region, Slot, Successor
from odsgen.generator.model.expressions import UNKNOWN, Expr, builtin, constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.syntax import tree


def _field(name: str, sort: Sort, arity: str = "") -> ex.Field:
    return ex.Field(name, sort=sorts.with_arity(sort, arity))


def _slot_field(slot: Slot) -> ex.Field:
    return _field(slot.name, Sort("value", about=slot.type.sort.about), slot.arity)


def fields_of(op: Op) -> dict[str, ex.Field]:
    fields = [*map(generic_field, op.generics)]
    fields += map(_slot_field, op.slots)
    fields += [_field(attr.name, attr.kind.sort) for attr in op.attributes]
    fields += [_field(part.name, sorts.REGION, part.arity) for part in op.regions]
    fields += [_field(part.name, sorts.BLOCK, part.arity) for part in op.successors]
    named = {field.name: field for field in fields}
    # Whatever it is called, the only result is also `result`.
    if len(op.results) == 1:
        return {"result": named[op.results[0].name], **named}
    return named


def part_names(op: Op) -> set[str]:
    """What `self.name` can read."""
    parts = op.generics, op.slots, op.attributes, op.regions, op.successors
    sizes = filter(None, (slot.sizes for slot in op.operands))
    return {part.name for group in parts for part in group}.union(sizes)


class Signature:
    """Checks the parts in an order in which each can name the others."""

    def __init__(
        self, env: Env, item: tree.Item, bounds: Sequence[Bound], body: Body
    ) -> None:
        self._checker = env.checker
        self._fields: dict[str, Expr] = {}
        self.env = env._replace(names=self._fields, has_op=True)
        self._names = Distinct(env.checker, field_name)
        generics = Generics(self.env)
        for bound in bounds:
            self._names.add(bound.name)
        self.generics = tuple(map(generics.add, bounds))
        self._fields |= generics.env.names
        self.rows = generics.rows
        self.checks = generics.checks
        """What a bound or a kind says that only a `verify` clause can enforce."""
        operands = self._distinct(item.signature.params, env.file)
        own = {param.name.text for param in item.signature.attributes}
        brought = (each for each in body.attributes if each[0].name.text not in own)
        self.params = [each for each in brought if self._names.add(each[0].name)]
        self.params += self._distinct(item.signature.attributes, env.file)
        results = self._distinct(item.results, env.file)
        is_symbol = any(trait.name == "Symbol" for trait in body.traits)
        attrs = [self._attr(*each, is_symbol) for each in self.params]
        self._fields |= {attr.name: _field(attr.name, attr.kind.sort) for attr in attrs}
        self.successors, sizes = self._successors(body, operands)
        for param, _ in (*operands, *results):
            name = param.name.text
            self._fields[name] = _field(name, sorts.VALUE, param.arity)
        regions = [each for each in body["region"] if self._declare(each.clause)]
        self._sizes, self._operands = sizes, [param for param, _ in operands]
        self.operands = tuple(self._own_slot(*each) for each in operands)
        self.results = tuple(self._own_slot(*each) for each in results)
        self.regions = tuple(self._region(*written) for written in regions)
        self.attributes = tuple(
            finish_attr(self.env.at(file), attr, param)
            for attr, (param, file) in zip(attrs, self.params, strict=True)
        )
        self._require_divisible()
        self.env = self.env._replace(parts={*self._fields, *sizes.values()})

    def _require_divisible(self) -> None:
        """That the op's flat lists can be shared out among its parts."""
        regions = [region for region in self.regions if region.arity == "..."]
        blocks = [successor for successor in self.successors if successor.arity]
        for noun, parts in ("region", regions), ("successor", blocks):
            for part in parts[1:]:
                message = f"only one {noun} can stand for a varying number of them"
                self._checker.report(message, part.span)
        taken = {slot.sizes for slot in self.operands}
        for noun, slots in ("operand", self.operands), ("result", self.results):
            if sum(bool(slot.arity) for slot in slots) > 1:
                taken.add(f"{noun}SegmentSizes")
        for attr in self.attributes:
            if attr.name in taken:
                message = f"`{attr.name}` is added for you, to hold the sizes of lists"
                self._checker.report(message, attr.span)

    def _distinct(
        self, params: Sequence[tree.Param], file: File
    ) -> list[tuple[tree.Param, File]]:
        return [(param, file) for param in params if self._names.add(param.name)]

    def _declare(self, clause: tree.Clause) -> bool:
        assert clause.name is not None
        sort = sorts.REGION if clause.keyword.text == "region" else sorts.BLOCK
        if is_new := self._names.add(clause.name):
            name = clause.name.text
            self._fields[name] = _field(name, sort, clause.arity)
        return is_new

    def _attr(self, param: tree.Param, file: File, is_symbol: bool) -> Attr:
        env, kind, name = self.env.at(file), param.kind, param.name.text
        if isinstance(kind, tree.Call) and tree.dotted(kind.callee) == "symbol":
            with self._checker:
                if param.arity == "...":
                    raise error("a list holds only plain `symbol`s", kind.span)
                self._require_symbol(env, name, kind)
            param = param._replace(kind=kind.callee)
        elif is_symbol and (name, tree.dotted(kind)) == ("sym_name", "string"):
            param = param._replace(kind=tree.Name("symbol_name", kind.span))
        return declare_attr(env, param)

    def _require_symbol(self, env: Env, name: str, kind: tree.Call) -> None:
        """`symbol(func.func)` must name such an op, and `symbol()` any."""
        names = op_names(env, kind.arguments)
        symbol = _field(name, sorts.STRING)
        found = builtin("present", sorts.BOOL, ex.Lookup(symbol, names, sort=sorts.OP))
        absent = ex.negation(builtin("present", sorts.BOOL, symbol))
        test = ex.Binary("or", absent, found, sort=sorts.BOOL)
        self.checks.append(Check(test, constant(""), f"{name}: {kind.span.text}"))

    def _successors(
        self, body: Body, operands: list[tuple[tree.Param, File]]
    ) -> tuple[tuple[Successor, ...], dict[str, str]]:
        """Their arguments become operands. Those of several blocks need their sizes."""
        found, sizes = [], {}
        for clause, file in body["successor"]:
            if not self._declare(clause) or not clause.name:
                continue
            params = self._arguments(clause)
            operands += self._distinct(params or (), file)
            names = None if params is None else tuple(p.name.text for p in params)
            if params and clause.arity == "...":
                if [param.arity for param in params] != ["..."]:
                    message = "several successors take one variadic list of operands"
                    self._checker.report(message, params[0].name.span)
                name = params[0].name.text
                sizes[name] = clause.other.text if clause.other else f"{name}_segments"
            elif clause.other:
                message = "`as` names the sizes of the operands of several successors"
                self._checker.report(message, clause.other.span)
            found.append(Successor(*clause.name, clause.arity, names))
        return tuple(found), sizes

    def _arguments(self, clause: tree.Clause) -> tuple[tree.Param, ...] | None:
        for param in clause.signature.attributes if clause.signature else ():
            self._checker.report("a block takes no attributes", param.name.span)
        return clause.signature.params if clause.signature else None

    def _region(self, clause: tree.Clause, file: File) -> Region:
        assert clause.name is not None
        params, ends = self._arguments(clause), None
        names = Distinct(self._checker)
        slots = tuple(self._slot(p, file) for p in params or () if names.add(p.name))
        for slot in [slot for slot in slots if slot.arity][1:]:
            message = "only one argument of a region can be variadic or optional"
            self._checker.report(message, slot.span)
        with self._checker:
            ends = clause.other and self.env.at(file).op_name(*clause.other)
        arguments = None if params is None else slots
        return Region(*clause.name, clause.arity, arguments, ends)

    def _own_slot(self, param: tree.Param, file: File) -> Slot:
        written, given = param.kind, param
        param = param._replace(kind=tree.Name("Any", written.span))
        with self._checker:
            param = self._flattened(given)
        slot = self._slot(param, file)
        self._fields[slot.name] = _slot_field(slot)
        return evolve(slot, type_span=written.span, sizes=self._sizes.get(slot.name))

    def _flattened(self, param: tree.Param) -> tree.Param:
        """`list(X)...` is `X...`, with an attribute that divides it into lists."""
        name, kind = param.name.text, param.kind
        if not isinstance(kind, tree.Call) or tree.dotted(kind.callee) != "list":
            return param
        keys = ["items", "sizes"]
        given = match_arguments("list", kind.arguments, keys, keys[:1], kind.span)
        items = plain(given["items"])
        if any(tree.dotted(items) == attr.name.text for attr, _ in self.params):
            return param  # The function `list`, of an optional attribute.
        if param.arity != "..." or param not in self._operands or name in self._sizes:
            message = "only an op's own operand, with `...`, can be a list of lists"
            raise error(message, kind.span)
        sizes = f"{name}_segments"
        if "sizes" in given:
            text = plain(given["sizes"])
            if not isinstance(text, tree.Text) or not text.value.isidentifier():
                raise error("expected the name of an attribute, in quotes", text.span)
            sizes = text.value
        if sizes in self._sizes.values():
            raise error(f"`{sizes}` holds the sizes of other lists", kind.span)
        self._sizes[name] = sizes
        return param._replace(kind=items)

    def _slot(self, param: tree.Param, file: File) -> Slot:
        name, span, found = param.name, param.kind.span, UNKNOWN
        with self._checker:
            if extra := param.range or param.default:
                message = (
                    "only an attribute has a range or a default; those follow a `;`"
                )
                raise error(message, extra.span)
            found = self._type(self.env.at(file), param)
        return Slot(name.text, found, span, name.span, param.arity, param.doc)

    def _type(self, env: Env, param: tree.Param) -> Expr:
        span = param.kind.span
        if kinds.is_only_for_attributes(env, param.kind):
            message = f"`{span.text}` is a kind of attribute; attributes follow a `;`"
            raise error(message, span)
        found = env.infer(param.kind, sorts.SET)
        is_list = found.sort.name == "list" and param.arity
        wanted = sorts.TYPES if is_list else sorts.SET
        coerce(found, wanted, span, f"the type of `{param.name.text}`")
        if isinstance(found, ex.Part) and found.fields == {param.name.text}:
            raise error("a type cannot be given by the value that has it", span)
        inputs = self._checker.inputs(found)
        if "target" in inputs:
            raise error("a type cannot depend on the target; use `verify`", span)
        if "build" in inputs:
            raise error("a type cannot make ops", span)
        if isinstance(found, ex.Field) and not param.arity:
            optional = (p for p, _ in self.params if p.arity == "?" and not p.default)
            if any(attr.name.text == found.name for attr in optional):
                raise error(f"`{found.name}` may be absent; give it a default", span)
        return found
