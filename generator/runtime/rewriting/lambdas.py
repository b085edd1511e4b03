"""What a `do` is at run time: a function of values that builds ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from xdsl.ir import Attribute, Block
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.fields.declarations import Slot
from odsgen.generator.runtime.ops.segments import Segments
from odsgen.generator.runtime.rewriting.op_builder import flatten


class Do:
    def __init__(self, run: Callable[..., Any], names: str, /, *types: Any) -> None:
        """`names` is as in `do(i, rest...)`. `types` are those stated, or else None."""
        self._run = run
        self._parameters = [
            Slot(name.removesuffix("..."), type, "..." * name.endswith("..."))
            for name, type in zip_longest(names.replace(",", " ").split(), types)
        ]
        self._title = f"`do({names})`"
        self.block: Block | None = None
        """The one that it has made as a successor."""

    def __call__(self, *values: Any) -> Any:
        return self.call(values)

    def call(self, arguments: Sequence[Any]) -> Any:
        groups = self._grouped(list(map(flatten, arguments)))
        pairs = zip(self._parameters, groups, strict=True)
        return self._run(*(tuple(v) if p.arity else v[0] for p, v in pairs))

    def _grouped(self, groups: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
        """One group for each parameter: as they come if they fit, else cut anew."""
        if len(groups) == len(self._parameters) and all(
            parameter.arity or len(group) == 1
            for parameter, group in zip(self._parameters, groups, strict=True)
        ):
            return groups
        if sum(bool(parameter.arity) for parameter in self._parameters) > 1:
            raise VerifyException(f"{self._title} needs one argument for each name")
        found = Segments(self._title, "argument", self._parameters)
        return list(found.split(list(chain(*groups)), {}).values())

    def argument_types(
        self, declared: Sequence[Any], is_known: bool, region: str
    ) -> Sequence[Sequence[Attribute]]:
        """For each parameter. `declared` has the region's groups, None where one is open."""
        groups = self._grouped(declared) if is_known else declared
        found = []
        for at, (name, stated, *_) in enumerate(self._parameters):
            own = groups[at] if at < len(groups) else None
            if own is None and stated is None:
                raise VerifyException(f"{region} leaves the type of `{name}` open")
            if own is not None and stated is not None and list(own) != flatten(stated):
                raise VerifyException(f"`{name}` of {region} is {join(own)}")
            found.append(flatten(stated) if own is None else own)
        return found


def as_do(body: Callable[..., Any]) -> Do:
    """A function of Python's gets the values one by one."""
    return body if isinstance(body, Do) else Do(partial(_spread, body), "values...")


def _spread(body: Callable[..., Any], values: Sequence[Any]) -> Any:
    return () if (found := body(*values)) is None else found


def recursive(make: Callable[[Do], Do]) -> Do:
    """A `do` that names itself."""
    itself = Do.__new__(Do)
    vars(itself).update(vars(make(itself)))
    return itself
