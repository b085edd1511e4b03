"""How a name of `.ods` is spelled in Python.

Generated modules hold the results, so these rules can never change.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterable
from functools import cache

_IN_MODULES = frozenset(
    [*keyword.kwlist, "DIALECT", "annotations", "globals", "ods", "staticmethod"]
) | {"bool", "float", "int", "list", "property", "str", "tuple"}
_IN_CLASSES = _IN_MODULES | frozenset("""
    add_region attributes clone clone_without_regions create detach detach_region
    dialect_name drop_all_references emit_error erase get_attr_or_prop
    get_irdl_definition get_region_index get_toplevel_object get_trait
    get_traits_of_type has_trait is_ancestor is_before_in_block
    is_structurally_equivalent location mro name new next_op operand_types operands
    parameters parent parent_block parent_node parent_op parent_region parse
    parse_parameters prev_op print print_parameters properties regions result_types
    results self successor_uses successors traits verify verify_local walk walk_blocks
    """.split())  # noqa: SIM905
_IN_ENUMS = _IN_MODULES | {"mro", "name", "value"}


def _spell(name: str, reserved: frozenset[str]) -> str:
    word = re.sub(r"[^A-Za-z0-9_]", "_", name)
    if not word[:1].isalpha():
        word = f"x{word}"
    return f"{word}_" if word.rstrip("_") in reserved else word


@cache
def field_name(name: str) -> str:
    """For an operand, an attribute or a parameter: `class` is `class_`."""
    word = _spell(name, _IN_CLASSES)
    # xDSL has `verify_` too.
    return f"{word}_" if word.rstrip("_") == "verify" else word


def global_name(name: str) -> str:
    """For what a module holds: `sse2.pmadd.wd` is `sse2_pmadd_wd`."""
    return _spell(name, _IN_MODULES)


def case_name(name: str) -> str:
    return _spell(name, _IN_ENUMS)


def class_name(name: str, suffix: str) -> str:
    """`intr.smull` and `Op` give `IntrSmullOp`; `add.8.16` gives `Add8_16Op`."""
    word = ""
    for part in re.findall(r"[A-Za-z0-9]+", name):
        word += "_" if word[-1:].isdigit() and part[0].isdigit() else ""
        word += part[0].upper() + part[1:]
    return (word if word[:1].isalpha() else f"X{word}") + suffix


def told_apart(names: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Of names with one spelling, the plainest keeps it, and the others add `_`s."""
    found, owners = dict.fromkeys(names, ""), dict[str, str]()
    in_order = sorted(found, key=lambda n: (len(re.sub("[a-z0-9_]", "", n)), len(n), n))
    for name in in_order:
        owners.setdefault(spell(name), name)
    for name in in_order:
        word = spell(name)
        while owners.setdefault(word, name) != name:
            word += "_"
        found[name] = word
    return found
