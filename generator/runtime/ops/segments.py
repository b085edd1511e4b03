"""Divides an op's flat lists among its slots, with MLIR's segment sizes where needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.fields.declarations import Slot
from odsgen.generator.runtime.support.diagnostics import plural


class _Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def arity(self) -> str: ...


def sizes_attribute(sizes: Sequence[int]) -> Attribute:
    return DenseArrayBase.from_list(i32, sizes)


def read_sizes(attribute: Attribute | None) -> Sequence[Any] | None:
    if isinstance(attribute, DenseArrayBase) and attribute.elt_type == i32:
        return attribute.get_values()
    return None


class Segments:
    def __init__(
        self, owner: str, noun: str, slots: Sequence[_Named], is_even: bool = False
    ) -> None:
        """`is_even` says that all variadic slots get equally many."""
        self._owner = owner
        self._noun = noun
        self.slots = slots
        self._names = [slot.name for slot in slots]
        self._is_even = is_even
        # An optional region is always there, though it may be empty.
        self._arities = [
            "" if (noun, slot.arity) == ("region", "?") else slot.arity
            for slot in slots
        ]
        self._fixed = self._arities.count("")
        needs_sizes = len(slots) - self._fixed > 1 and not is_even
        self.attribute = f"{noun}SegmentSizes" if needs_sizes else None

    def split(
        self, items: Sequence[Any], attributes: Mapping[str, Attribute]
    ) -> dict[str, Sequence[Any]]:
        if self._fixed == len(self._names) == len(items):
            return dict(zip(self._names, zip(items)))  # noqa: B905  Equal, and hot.
        groups: dict[str, Sequence[Any]] = {}
        items, start = tuple(items), 0
        sizes = self._sizes(len(items), attributes)
        for slot, size in zip(self.slots, sizes, strict=True):
            groups[slot.name] = items[start : start + size]
            start += size
        return groups

    def join(
        self, groups: Mapping[str, Sequence[Any]], attributes: dict[str, Attribute]
    ) -> list[Any]:
        """The flat list. Puts the segment sizes among the attributes."""
        if not self._names:
            return []
        found = [groups.get(name, ()) for name in self._names]
        if self._is_even:
            pairs = zip(found, self._arities, strict=True)
            if len({len(group) for group, arity in pairs if arity}) > 1:
                raise self._uneven()
        if self.attribute:
            attributes[self.attribute] = sizes_attribute(list(map(len, found)))
        return [item for group in found for item in group]

    def _uneven(self) -> VerifyException:
        names = ", ".join(f"`{slot.name}`" for slot in self.slots if slot.arity)
        return VerifyException(
            f"{self._owner} needs equally many {self._noun}s in {names}"
        )

    def _sizes(self, total: int, attributes: Mapping[str, Attribute]) -> Sequence[int]:
        spare = total - self._fixed
        loose = list(filter(None, self._arities))
        if spare < 0 or ("..." not in loose and spare > len(loose)):
            bound = "" if not loose else "at least " if spare < 0 else "at most "
            wanted = plural(self._fixed + (0 if spare < 0 else len(loose)), self._noun)
            raise VerifyException(f"{self._owner} needs {bound}{wanted}, not {total}")
        if not self.attribute or (spare == 0 and self.attribute not in attributes):
            share, rest = divmod(spare, len(loose) or 1)
            if rest:
                raise self._uneven()
            return [share if arity else 1 for arity in self._arities]
        sizes = read_sizes(attributes.get(self.attribute))
        if (
            sizes is None
            or len(sizes) != len(self.slots)
            or sum(sizes) != total
            or not all(map(_allows, self.slots, sizes))
        ):
            names = ", ".join(slot.name + slot.arity for slot in self.slots)
            raise VerifyException(
                f"{self._owner} needs `{self.attribute} = array<i32: ...>` to divide"
                f" its {plural(total, self._noun)} among {names}"
            )
        return sizes


def _allows(slot: _Named, size: int) -> bool:
    return {"": size == 1, "?": size in (0, 1), "...": size >= 0}[slot.arity]


def nested(
    owner: str, slot: Slot, items: Sequence[Any], attributes: Mapping[str, Attribute]
) -> list[list[Any]]:
    """The lists of a slot that holds a list of lists."""
    sizes = read_sizes(attributes.get(slot.sizes or ""))
    if sizes is None or sum(sizes) != len(items) or min(sizes, default=0) < 0:
        wanted = f"`{slot.sizes} = array<i32: ...>` to divide `{slot.name}`"
        raise VerifyException(f"{owner} needs {wanted}")
    rest = iter(items)
    return [[next(rest) for _ in range(size)] for size in sizes]


def flattened(
    slot: Slot, lists: Sequence[Sequence[Any]], attributes: dict[str, Attribute]
) -> list[Any]:
    """Undoes `nested`, and puts the sizes among the attributes."""
    attributes[slot.sizes or ""] = sizes_attribute(list(map(len, lists)))
    return [item for items in lists for item in items]
