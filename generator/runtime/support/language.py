"""Declares Python functions to be functions or members of the `.ods` language.

That is their only declaration. The checker reads their sorts from their annotations, and
the manual's table, the editor's help and the C++ declarations follow from it. `Attribute`
stands for a type, and a type variable for a result that follows the arguments.
"""

from __future__ import annotations

from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeVar

# For a sort that no one Python class stands for.
AnyAttribute = Annotated[Any, "attribute"]
AnyCase = Annotated[Any, "enum"]
AnyChoices = Annotated[Any, "choices"]
AnyType = Annotated[Any, "type"]
# Like a type variable, where the sort stays but the Python class does not.
Same = Annotated[Any, "same"]

_F = TypeVar("_F", bound=Callable[..., Any])


class Declaration(NamedTuple):
    run: Callable[..., Any]
    example: str = ""
    """A condition that holds, in `.ods`."""
    owner: type | UnionType = object
    """What has the member."""


FUNCTIONS: dict[str, Declaration] = {}
MEMBERS: dict[str, Declaration] = {}


def function(name: str = "", example: str = "") -> Callable[[_F], _F]:
    """`name(...)`, by default under its Python name. Its docstring says what it gives."""

    def declare(run: _F) -> _F:
        FUNCTIONS[name or run.__name__] = Declaration(run, example)
        return run

    return declare


def member_of(owner: type | UnionType, name: str = "") -> Callable[[_F], _F]:
    """`x.name`, for an `x` of that class."""

    def declare(run: _F) -> _F:
        MEMBERS[name or run.__name__] = Declaration(run, owner=owner)
        return run

    return declare
