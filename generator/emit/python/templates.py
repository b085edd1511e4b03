"""The filters and the tests that the Python templates use."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import jinja2

from odsgen.generator.emit import rendering
from odsgen.generator.emit.python.formatting import docstring
from odsgen.generator.emit.python.names import case_strings
from odsgen.generator.emit.python.signatures import parametric_signature
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import python_fields
from odsgen.generator.model.definitions import Retype, Table
from odsgen.generator.model.library import Function, PatternRule, Setting
from odsgen.generator.model.python import kind_code, local_name, plain, row, string
from odsgen.generator.runtime.support.format_version import FORMAT
from odsgen.generator.runtime.support.python_names import field_name

_FIXED = ex.Constant | ex.Literal | ex.Known | ex.List | ex.Unary | ex.Binary
_NEEDS_CONTEXT = ("is_met", "lowered")
_RESULT_CLASSES = {
    "int": ["int"],
    "float": ["int", "float"],
    "bool": ["bool"],
    "string": ["str"],
    "type": ["ods.Attribute"],
    "attribute": ["ods.Attribute"],
    "value": ["ods.SSAValue", "ods.Constant"],
    "list": ["tuple", "list"],
}


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"python/{template}.py.jinja").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = rendering.new_environment()
    environment.globals["FORMAT"] = FORMAT
    environment.filters |= {
        function.__name__: function
        for function in (
            *(string, plain, docstring, field_name, local_name),
            *(case_strings, merged_rows, parametric_signature, result_classes),
            rendering.header,
            python_fields.attr_code,
            python_fields.check_code,
            python_fields.format_codes,
            kind_code,
            python_fields.parametric_keywords,
            python_fields.spellings,
            python_fields.trait_code,
        )
    }
    environment.tests.update(
        constant=lambda expr: isinstance(expr, ex.Constant),
        fixed=_is_fixed,
        list_of_data=_is_list_of_data,
        map=lambda expr: isinstance(expr, ex.Map),
        pattern_rule=lambda way: isinstance(way, PatternRule),
        retype=lambda way: isinstance(way, Retype),
        setting=lambda entry: isinstance(entry, Setting),
    )
    return environment


def _is_fixed(expr: ex.Expr) -> bool:
    """Whether it can be evaluated at once, with no op and no target."""
    return all(
        isinstance(part, _FIXED | ex.EnumCase | ex.Member)
        or (isinstance(part, ex.Builtin) and part.name not in _NEEDS_CONTEXT)
        for part in expr.walk()
    )


def _is_list_of_data(expr: ex.Expr) -> bool:
    is_data = all(isinstance(part, ex.Constant | ex.List) for part in expr.walk())
    return is_data and isinstance(expr, ex.List)


@lru_cache(maxsize=1024)
def merged_rows(table: Table) -> list[list[str]]:
    """The code of the names, and then of each row. Equal columns are written once."""
    groups: dict[tuple[object, ...], list[str]] = {}
    for name, *cells in zip(table.columns, *table.rows, strict=True):
        groups.setdefault(tuple(cells), []).append(name)
    rows = [map(" ".join, groups.values()), *zip(*groups, strict=True)]
    return [[*map(plain, cells)] for cells in rows]


def result_classes(extern: Function) -> str:
    """What `isinstance` may find its result to be. Empty where that is anything."""
    classes = _RESULT_CLASSES.get(extern.result.name, [])
    classes = classes + ["ods.NoneType"] * (extern.may_decline and bool(classes))
    return row(classes) if len(classes) > 1 else "".join(classes)
