"""Divides a dialect's ops among files that are named after extensions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from odsgen.generator.importers.intrinsics.definitions import Definition

_FEWEST_OPS = 12
_MOST_OPS = 300
_REST = "base"

_Words = tuple[str, ...]


def file_stems(
    ops: Sequence[Definition], extensions: Mapping[str, str]
) -> dict[str, str]:
    """For each op's name, such as `avx2` or `avx512_mask`. A raw op goes with its op."""
    words = {op.name: _words(op, extensions) for op in ops}
    stems = dict(_divide(list(words.values()), ()))
    return {name: stems[own] for name, own in words.items()}


def _words(op: Definition, extensions: Mapping[str, str]) -> _Words:
    """Those of its name, after the extension that the hints give it, if any."""
    name = op.name.removeprefix("intr.")
    requires = "".join(text for text in op.clauses if text.startswith("requires "))
    subjects = [name, *re.findall(r'\b[a-z]\w*\."?(\w+)', requires)]
    hinted = [
        extension
        for extension, pattern in extensions.items()
        if any(re.fullmatch(pattern, subject) for subject in subjects)
    ]
    return (*hinted[:1], *name.split("."))


def _divide(ops: Sequence[_Words], prefix: _Words) -> Iterator[tuple[_Words, str]]:
    """By the word after `prefix`. Ops with a rare one stay in the file of the prefix."""
    groups = defaultdict(list)
    for words in ops:
        groups[words[: len(prefix) + 1]].append(words)
    for longer, group in groups.items():
        if len(group) > _MOST_OPS:
            yield from _divide(group, longer)
        else:
            stem = "_".join(longer if len(group) >= _FEWEST_OPS else prefix)
            yield from ((words, stem or _REST) for words in group)
