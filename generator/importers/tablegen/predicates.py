"""Translates the C++ in predicates and type transformers, as far as it is MLIR's own API."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.importers.tablegen import builtin_classes, cpp, vocabulary
from odsgen.generator.importers.tablegen.context import Context, getter_key
from odsgen.generator.importers.tablegen.cpp import Node
from odsgen.generator.importers.tablegen.directives import has_cpp_syntax
from odsgen.generator.importers.tablegen.markers import marker_named
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    SELF,
    TRUE,
    Atom,
    Call,
    Comprehension,
    If,
    List,
    Member,
    MissingClass,
    Subscript,
    Term,
    Untranslated,
    all_of,
    any_of,
    atom,
    call,
    infix,
    isa,
    negated,
    number_of,
    of_a_dialect,
)

# C++ rounds a quotient towards zero, and `.ods` rounds it down.
_TRUNCATING = {"/": "trunc_div", "%": "trunc_rem"}
_CONVERSIONS = ("static_cast", "ArrayRef", "VectorType", "VectorType::Builder")
_COUNTS = ("bits", "lanes", "rank", "shape")


class Value(NamedTuple):
    term: Term
    sort: str
    """`type`, `value`, `attr`, `int`, `bool`, `string`, or one of these and `s` for a list."""
    definition: Record | None = None
    """The type that it was cast to, or the enum whose case it is."""
    presence: Term = TRUE
    enum_name: str = ""


class Untranslatable(Exception):
    pass


def condition_on(context: Context, constraint: Record, sort: str) -> Term:
    """What a constraint asks of `SELF`, which is a `type` or an `attr`."""
    code = cpp.predicate_code(constraint["predicate"])
    return Translator(context, {"$_self": Value(SELF, sort)}).condition(cpp.parse(code))


def kind_of_class(context: Context, cpp_class: str) -> str | None:
    """The kind of attribute that a C++ class is, unless it is an enum's."""
    record = context.class_named(cpp_class)
    if record and record.isa("AttrDef") and not record.isa("EnumAttr"):
        return str(context.spelling(record) or "") or None
    return builtin_classes.KINDS.get(cpp_class) or marker_named(
        context, cpp_class, "AttrDef"
    )


class Translator:
    def __init__(self, context: Context, names: Mapping[str, Value]) -> None:
        """`names` holds `$name`, and for an op `getOperand(0)` and `getResult(0)` too."""
        self._context = context
        self._names = names

    def condition(self, node: Node) -> Term:
        """Each part that has no translation stays in it as `Untranslated`."""
        match node:
            case cpp.Operator("&&", operands):
                return all_of(map(self.condition, operands))
            case cpp.Operator("||", operands):
                return any_of(map(self.condition, operands))
            case cpp.Operator("!", (operand,)):
                return negated(self.condition(operand))
        try:
            found = self.value(node)
        except Untranslatable:
            return Untranslated(node.text)
        if found.presence != TRUE:
            return found.presence
        if found.sort in ("type", "value", "attr"):
            return TRUE  # C++ asks whether it is null.
        return found.term if found.sort == "bool" else Untranslated(node.text)

    def value(self, node: Node, *sorts: str) -> Value:
        found = self._value(node)
        if sorts and found.sort not in sorts:
            raise Untranslatable
        return found

    def _term(self, node: Node, *sorts: str) -> Term:
        return self.value(node, *sorts).term

    def _value(self, node: Node) -> Value:
        match node:
            case cpp.Number(text) if re.fullmatch(r"0x\w+|\d+", text):
                return Value(atom(int(text, 16 if "x" in text else 10)), "int")
            case cpp.String(text):
                return Value(atom(text), "string")
            case cpp.Name(name) if name in self._names:
                return self._names[name]
            case cpp.Name(name) if name in vocabulary.CONSTANTS:
                return Value(*vocabulary.CONSTANTS[name])
            case cpp.InitializerList(items):
                return self._list(items)
            case cpp.Subscript(items, (at,)):
                listed, index = self.value(items), self._term(at, "int")
                return Value(Subscript(listed.term, index), _item_sort(listed.sort))
            case cpp.Member(cpp.Call(text="getProperties()"), name):
                return self._part(name)
            case cpp.Operator():
                return self._operator(node)
            case cpp.Call(cpp.Member() as method, arguments):
                return self._method(method, arguments)
            case cpp.Call(cpp.Name() as function, arguments):
                return self._function(function, arguments)
            case cpp.Call(cpp.Lambda() as function, (argument,)):
                return self._within(function, self.value(argument))
        raise Untranslatable

    def _within(self, function: cpp.Lambda, argument: Value) -> Value:
        inner = Translator(self._context, {**self._names, function.parameter: argument})
        return Value(inner.condition(function.body), "bool")

    def _list(self, nodes: Sequence[Node]) -> Value:
        items = [self.value(node) for node in nodes]
        sort = items[0].sort if items else "int"
        return Value(List(tuple(item.term for item in items)), f"{sort}s")

    def _part(self, name: str) -> Value:
        for key, found in self._names.items():
            if getter_key(key) == f"${getter_key(name)}":
                return found
        raise Untranslatable

    def _operator(self, node: cpp.Operator) -> Value:
        mark, operands = node.operator, node.operands
        if mark in ("&&", "||", "!"):
            return Value(self.condition(node), "bool")
        if mark == "?":
            then, otherwise = map(self.value, operands[1:])
            choice = If(self.condition(operands[0]), then.term, otherwise.term)
            return Value(choice, then.sort)
        if mark in ("==", "!="):
            equal = self._equal(*operands)
            return Value(equal if mark == "==" else negated(equal), "bool")
        numbers = [self._term(operand, "int", "attr") for operand in operands]
        if len(numbers) == 1 and mark == "-" and str(numbers[0]).isdigit():
            return Value(atom(-int(str(numbers[0]))), "int")
        if len(numbers) == 2 and mark in ("<", "<=", ">", ">="):
            return Value(vocabulary.compared(mark, *numbers), "bool")
        if mark == "+" and (last := number_of(numbers[-1]) or 0) < 0:
            mark, numbers[-1] = "-", atom(-last)
        if mark in _TRUNCATING and not all(map(_is_natural, numbers)):
            return Value(call(_TRUNCATING[mark], *numbers), "int")
        if len(numbers) == 2 and mark in ("+", "-", "*", "/", "%"):
            return Value(infix(mark, *numbers), "int")
        raise Untranslatable

    def _equal(self, left: Node, right: Node) -> Term:
        first = self.value(left)
        second = self._alike(right, first)
        sides = [first.term, second]
        members = [side for side in sides if isinstance(side, Member)]
        if len(members) == 2:  # `AllMatch` compares each pair both ways round.
            sides = [*sorted(members, key=lambda side: (side.name, str(side.owner)))]
        return TRUE if first.term == second else infix("==", *sides)

    def _alike(self, node: Node, other: Value) -> Term:
        """What is compared with `other`, and so may be a case of its enum."""
        if other.enum_name and other.definition and isinstance(node, cpp.Name):
            for case in other.definition["enumerants"]:
                if case["symbol"] == node.name.rpartition(":")[2]:
                    return vocabulary.case_of(other.enum_name, case["str"])
        return self._term(node)

    def _method(self, method: cpp.Member, arguments: Sequence[Node]) -> Value:
        name, owner_node = method.name, method.owner
        if owner_node.text in ("$_op", "this", "*this"):
            return self._function(method, arguments)
        if owner_node.text == "$_builder":
            return self._built(method.template or name, arguments)
        owner = self.value(owner_node)
        if name in ("isa", "cast", "hasTrait") and not arguments:
            return self._classed(name, method.template, owner)
        if owner.definition and owner.definition.isa("AttrOrTypeDef") and not arguments:
            if found := self._context.parameter(owner.definition, name):
                return Value(Member(owner.term, found[0]), vocabulary.sort_of(found[1]))
            if name != "getValue":
                raise Untranslatable  # It is the class's own C++, whatever its name.
        is_reader = name in vocabulary.READERS and not arguments
        if is_reader and owner.sort in ("attr", "type"):
            return owner._replace(presence=TRUE)
        given = [self._term(argument) for argument in arguments]
        if (result := vocabulary.method(owner.sort, name, owner.term, given)) is None:
            raise Untranslatable
        may_be_null = name == "getEncoding"
        return Value(*result, None, call("present", result[0]) if may_be_null else TRUE)

    def _function(
        self, function: cpp.Name | cpp.Member, arguments: Sequence[Node]
    ) -> Value:
        name = function.name
        key = f"{name}({', '.join(argument.text for argument in arguments)})"
        if key in self._names:
            return self._names[key]
        match name, arguments:
            case "isa" | "isa_and_nonnull" | "cast" | "dyn_cast", [subject]:
                verb = "isa" if "isa" in name else "cast"
                found = self._classed(verb, function.template, self.value(subject))
                if name == "dyn_cast":
                    test = self._classed("isa", function.template, found)
                    return found._replace(presence=test.term)
                return found
            case "bool", [subject]:
                return Value(self.condition(subject), "bool")
            case _, [subject] if name in _CONVERSIONS:
                return self.value(subject)
            case "ArrayRef", _:
                return self._list(arguments)
            case "equal", [left, right]:
                return Value(self._equal(left, right), "bool")
            case "is_contained", [cpp.InitializerList(choices), subject]:
                found = self.value(subject)
                alike = (self._alike(choice, found) for choice in choices)
                return Value(any_of(infix("==", found.term, c) for c in alike), "bool")
            case "all_of" | "any_of" | "none_of", [items, cpp.Lambda() as test]:
                return self._quantified(name, self.value(items), test)
            case _, [] if name.startswith("get"):
                return self._part(name[3:].removesuffix("Attr"))
        if name.endswith("::get"):
            return self._built(name.removesuffix("::get"), arguments)
        given = [self.value(argument)[:2] for argument in arguments]
        if (result := vocabulary.function(name, given)) is None:
            raise Untranslatable
        return Value(*result)

    def _quantified(self, name: str, items: Value, test: cpp.Lambda) -> Value:
        variable = atom(f"each_{test.parameter}")
        body = self._within(test, Value(variable, _item_sort(items.sort))).term
        function = "all" if name == "all_of" else "any"
        found = Comprehension(function, variable, items.term, body)
        return Value(negated(found) if name == "none_of" else found, "bool")

    def _classed(self, verb: str, classes: str, subject: Value) -> Value:
        names = [name.strip() for name in classes.split(",")]
        if (verb, classes) == ("cast", "TypeAttr"):
            return Value(subject.term, "type")
        if verb == "cast":
            definition = self._context.class_named(names[0])
            is_known = definition or builtin_classes.instance(subject.term, names[0])
            if subject.sort == "type" and not is_known:
                raise Untranslatable  # Its methods are not the builtin ones of those names.
            keeps = subject.enum_name or not definition
            return subject if keeps else subject._replace(definition=definition)
        if subject.sort == "attr" and subject.term != SELF:
            kinds = [kind_of_class(self._context, name) for name in names]
            if None in kinds:
                raise Untranslatable
            tests = [call("is_kind", subject.term, atom(kind)) for kind in kinds]
        elif subject.sort == "attr":
            tests = [call("$is", subject.term, atom(name)) for name in names]
        elif subject.sort == "type":
            tests = [self._instance(subject.term, name) for name in names]
        else:
            raise Untranslatable
        return Value(any_of(tests), "bool")

    def _instance(self, type: Term, name: str) -> Term:
        definition = self._context.class_named(name)
        code = f"isa<{name}>"
        is_defined = definition and definition.isa("TypeDef")
        if not is_defined and (test := builtin_classes.instance(type, name)):
            return test
        if types := (
            [definition]
            if definition and is_defined
            else self._context.subclasses(name)
        ):
            families = map(self._context.family, types)
            return any_of(
                isa(type, f) if f else of_a_dialect(type, code) for f in families
            )
        if marker := marker_named(self._context, name, "TypeDef"):
            return isa(type, marker)
        is_class = name.endswith("Type") and not self._context.is_interface(name)
        return MissingClass(code, type) if is_class else Untranslated(code)

    def _built(self, name: str, arguments: Sequence[Node]) -> Value:
        """`$_builder.getI1Type()`, `$_builder.getType<X>()` or `X::get(...)`."""
        given = [
            self.value(argument)
            for argument in arguments
            if not re.search(r"getContext\(\)$|^\$_ctxt$", argument.text)
        ]
        definition = self._context.class_named(name)
        if definition and definition.isa("TypeDef"):
            family = self._context.spelling(definition)
            if family and not given and not definition["parameters"]:
                return Value(self._context.only_instance(definition) or family, "type")
            if family and len(given) == len(definition["parameters"]):
                terms = [value.term for value in given]
                made = call(str(family), *terms)
                if has_cpp_syntax(definition) and all(map(_is_literal, terms)):
                    # `check` runs no directive, so it cannot spell one that it builds.
                    made = atom(f"{family}<{', '.join(map(str, terms))}>")
                return Value(made, "type")
        elif made_type := builtin_classes.built(name, [value.term for value in given]):
            return Value(made_type, "type")
        raise Untranslatable


def _is_literal(term: Term) -> bool:
    return isinstance(term, Atom) and "$" not in term.text


def _is_natural(number: Term) -> bool:
    """Whether it is sure not to be negative."""
    match number:
        case Subscript(items):
            return _is_natural(items)
        case Member(_, name):
            return name in _COUNTS
        case Call("len"):
            return True
    return str(number).isdigit()


def _item_sort(sort: str) -> str:
    if sort != "attr" and not sort.endswith("s"):
        raise Untranslatable
    return sort.removesuffix("s")
