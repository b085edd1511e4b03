"""One module holds every use of xDSL's private names."""

import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest
from xdsl import context, ir, parser, printer

ROOT = Path(__file__).parents[1]
HOME = ROOT / "generator/runtime/ir/xdsl_internals.py"
CLASSES = (ir.Operation, ir.Block, ir.Region, ir.OpResult, ir.ParametrizedAttribute)
CLASSES += (context.Context, parser.Parser, printer.Printer)


def private_names(*classes):
    bases = {b for c in classes for b in c.__mro__ if b.__module__.startswith("xdsl.")}
    text = "".join(map(inspect.getsource, bases))
    return set(re.findall(r"(?m)(?:def |self\.|^    )(_[a-z]\w*)", text))


def private_uses(text, namespace, anywhere):
    """Of another object's names, and of those that a subclass of xDSL's inherits."""
    for top in ast.parse(text).body:
        own = namespace().get(top.name) if isinstance(top, ast.ClassDef) else None
        inherited = private_names(own) if isinstance(own, type) else set()
        for node in ast.walk(top):
            if isinstance(node, ast.FunctionDef) and node.name in inherited:
                yield node.lineno, node.name
            elif isinstance(node, ast.Attribute):
                is_own = ast.unparse(node.value) in ("self", "cls", "super()")
                if node.attr in (inherited if is_own else anywhere):
                    yield node.lineno, node.attr


@pytest.fixture(scope="module")
def anywhere():
    return private_names(*CLASSES)


def test_no_other_module_uses_them(anywhere):
    found = []
    for folder in ("cli", "compiler", "dialects", "generator"):
        for file in set((ROOT / folder).rglob("*.py")) - {HOME}:
            parts = file.relative_to(ROOT).with_suffix("").parts
            name = ".".join(["odsgen", *parts]).removesuffix(".__init__")

            def namespace(name=name):
                return vars(importlib.import_module(name))

            uses = private_uses(file.read_text(), namespace, anywhere)
            found += [f"{file.relative_to(ROOT)}:{line}: {what}" for line, what in uses]
    assert found == []


def test_both_kinds_of_use_are_seen(anywhere):
    text = "class Mine:\n def f(self, op): return op._operands, self._indent, self._x"
    mine = {"Mine": type("Mine", (printer.Printer,), {})}
    uses = private_uses(text, lambda: mine, anywhere)
    assert {name for _, name in uses} == {"_operands", "_indent"}
