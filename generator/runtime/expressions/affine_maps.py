"""The language's functions on affine maps and integer sets.

An affine expression is a map with one result, so it needs no sort of its own. The
*inputs* of a map are its dimensions and then its symbols, in the order of an op's operands.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, AffineSetAttr
from xdsl.ir import affine
from xdsl.utils.exceptions import ParseError

from odsgen.generator.runtime.support.language import AnyAttribute, function
from odsgen.generator.runtime.types.type_parser import parse_literal


def _data(map: Any) -> Any:
    if not isinstance(map, AffineMapAttr | AffineSetAttr):
        raise ValueError(f"{map} is not an affine map")
    return map.data


def _results(map: Any) -> Sequence[Any]:
    data = _data(map)
    if isinstance(data, affine.AffineSet):
        return [each.lhs - each.rhs for each in data.constraints]
    return data.results  # type: ignore[no-any-return]


def _made(dims: int, symbols: int, results: Iterable[Any]) -> AffineMapAttr:
    return AffineMapAttr(affine.AffineMap(dims, symbols, tuple(results)))


def _apart(map: Any, parts: Iterable[Any]) -> tuple[AffineMapAttr, ...]:
    return tuple(_made(num_dims(map), num_symbols(map), [part]) for part in parts)


@function(example='num_dims(affine_map("(i, j)[n] -> (i * 4 + n, j)")) == 2')
@lru_cache(maxsize=1024)
def affine_map(text: str) -> AnyAttribute:
    """The affine map that the text spells."""
    try:
        return parse_literal(f"affine_map<{text}>", lambda name: ())
    except (ParseError, NotImplementedError):
        raise ValueError(f"`{text}` is not an affine map") from None


@function(example='projection(2, [1]) == affine_map("(i, j) -> (j)")')
def projection(dims: int, positions: Sequence[int]) -> AnyAttribute:
    """The map from that many dimensions to those at the positions."""
    if not all(0 <= at < dims for at in positions):
        raise ValueError(f"{list(positions)} are not all among {dims} dimensions")
    return _made(dims, 0, (affine.AffineDimExpr(int(at)) for at in positions))


@function(example="map_of(2, [projection(2, [1])]) == projection(2, [1])")
def map_of(dims: int, maps: Sequence[AnyAttribute]) -> AnyAttribute:
    """The map from that many dimensions to the results of all the maps."""
    if any(num_dims(each) > dims for each in maps):
        raise ValueError(f"a map has more than {dims} dimensions")
    symbols = max((num_symbols(each) for each in maps), default=0)
    return _made(dims, symbols, (part for each in maps for part in _results(each)))


@function()
def num_dims(map: AnyAttribute) -> int:
    """How many dimensions an affine map or an integer set has."""
    return int(_data(map).num_dims)


@function()
def num_symbols(map: AnyAttribute) -> int:
    """How many symbols an affine map or an integer set has."""
    return int(_data(map).num_symbols)


@function(example="len(expressions(projection(3, [0, 2]))) == 2")
def expressions(map: AnyAttribute) -> tuple[AnyAttribute, ...]:
    """A map's results, or what a set compares with 0, each as a map of one result."""
    return _apart(map, _results(map))


@function()
def equalities(set: AnyAttribute) -> tuple[bool, ...]:
    """For each constraint of an integer set, whether it is `== 0` and not `>= 0`."""
    kinds = (each.kind for each in _data(set).constraints)
    return tuple(kind is affine.AffineConstraintKind.eq for kind in kinds)


@function(example='positions(affine_map("(i, j) -> (j, i + 1)")) == [1, -1]')
def positions(map: AnyAttribute) -> tuple[int, ...]:
    """For each result of a map, the dimension that it is, or else -1."""
    return tuple(
        part.position if isinstance(part, affine.AffineDimExpr) else -1
        for part in _results(map)
    )


@function(example='used_dims(affine_map("(i, j, k) -> (k + i)")) == [0, 2]')
def used_dims(map: AnyAttribute) -> tuple[int, ...]:
    """The dimensions that occur in a map's results, in ascending order."""
    return tuple(sorted({at for part in _results(map) for at in part.used_dims()}))


@function(example='operator_of(affine_map("(i) -> (i mod 2)")) == "mod"')
def operator_of(expression: AnyAttribute) -> str:
    """One of `+`, `*`, `mod`, `floordiv`, `ceildiv`, `dim`, `symbol` and `constant`."""
    (part,) = _results(expression)
    if isinstance(part, affine.AffineBinaryOpExpr):
        return part.kind.get_token()
    if isinstance(part, affine.AffineConstantExpr):
        return "constant"
    return "dim" if isinstance(part, affine.AffineDimExpr) else "symbol"


@function(example='sides(affine_map("(i) -> (i + 2)"))[0] == projection(1, [0])')
def sides(expression: AnyAttribute) -> tuple[AnyAttribute, ...]:
    """The two operands of an affine expression's operator, or none."""
    (part,) = _results(expression)
    is_binary = isinstance(part, affine.AffineBinaryOpExpr)
    return _apart(expression, (part.lhs, part.rhs) if is_binary else ())


def _split(map: Any, inputs: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    dims = num_dims(map)
    if len(inputs) != dims + num_symbols(map):
        raise ValueError(f"{map} cannot take {len(inputs)} inputs")
    return inputs[:dims], inputs[dims:]


@function(example='evaluate(affine_map("(i)[n] -> (i * 2 + n)"), [3, 1]) == [7]')
def evaluate(map: AnyAttribute, numbers: Sequence[int]) -> tuple[int, ...]:
    """A map's results, where its dimensions and then its symbols are the numbers."""
    dims, symbols = _split(map, numbers)
    return tuple(part.eval(dims, symbols) for part in _results(map))


@function(
    example="compose(projection(2, [1]), projection(3, [2, 0])) == projection(3, [0])"
)
def compose(outer: AnyAttribute, inner: AnyAttribute) -> AnyAttribute:
    """`outer`, with the results of `inner` for its dimensions and then its symbols."""
    dims, symbols = _split(outer, _results(inner))

    def replaced(part: Any) -> Any:
        if not isinstance(part, affine.AffineBinaryOpExpr):
            return part.replace_dims_and_symbols(dims, symbols)
        left, right = replaced(part.lhs), replaced(part.rhs)
        try:
            return affine.AffineExpr.binary(part.kind, left, right)
        except (NotImplementedError, ZeroDivisionError):  # xDSL cannot simplify it.
            return affine.AffineBinaryOpExpr(part.kind, left, right)

    return _made(num_dims(inner), num_symbols(inner), map(replaced, _results(outer)))


@function("flatten", example="flatten([[1, 2], [3]]) == [1, 2, 3]")
def concatenation(lists: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
    """The items of all the lists, in one."""
    return tuple(item for items in lists for item in items)
