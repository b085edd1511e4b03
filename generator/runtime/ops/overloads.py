"""The overload table: every legal choice of an op's finite generics, with its types."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]


class Overloads:
    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.columns = tuple(columns)
        self.rows: list[Row] = [dict(zip(columns, row, strict=True)) for row in rows]
        self._indexes: dict[tuple[str, ...], dict[tuple[Any, ...], Row]] = {}

    def look_up(self, known: Mapping[str, Any]) -> Row | None:
        """The cells on which all rows with the known ones agree; None if no row has them."""
        columns = tuple(known)
        if columns not in self._indexes:
            self._indexes[columns] = self._index(columns)
        return self._indexes[columns].get(tuple(known.values()))

    def first(self, known: Mapping[str, Any]) -> Row:
        return next(r for r in self.rows if all(r[k] == v for k, v in known.items()))

    def _index(self, columns: tuple[str, ...]) -> dict[tuple[Any, ...], Row]:
        index: dict[tuple[Any, ...], Row] = {}
        for row in self.rows:
            key = tuple(row[column] for column in columns)
            agreed = index.setdefault(key, row)
            if agreed is not row:
                index[key] = {k: v for k, v in agreed.items() if row[k] == v}
        return index


def read_table(
    literal: Callable[[str], Any], columns: Sequence[str], *rows: Sequence[str | int]
) -> Overloads:
    """A column may have several names, with spaces between."""
    names = [column.split() for column in columns]
    return Overloads(
        [name for group in names for name in group],
        [
            [
                literal(cell) if isinstance(cell, str) else cell
                for group, cell in zip(names, row, strict=True)
                for _ in group
            ]
            for row in rows
        ],
    )
