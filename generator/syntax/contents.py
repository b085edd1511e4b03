"""A file's table of contents, by which one of its items can be parsed without the rest.

`odsgen generate` stores those of the built-in files, keyed by a hash of each file's text.
A file that has changed since then is parsed.
"""

from __future__ import annotations

import hashlib
import json
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Diagnostic, Source
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.parser import parse_file

STORED = Path(__file__).parents[2] / "generated" / "contents.txt"


class Contents(NamedTuple):
    dialect: str
    """Empty for a library."""
    encoded: str
    features: str
    """The names in its `features` table, which nearly every op asks about."""
    faults: tuple[Diagnostic, ...] = ()

    def items(self) -> list[tuple[str, str, int, int]]:
        """The keyword, the name, the start and the end of each. Its docs are within."""
        items, start = [], 0
        for keyword, name, length in json.loads(self.encoded):
            items.append((keyword, name, start, start + length))
            start += length
        return items


def contents(source: Source) -> Contents:
    known, key = _known(), _key(source)
    if key not in known:
        known[key] = parsed_contents(source)
    return known[key]


def parsed_contents(source: Source) -> Contents:
    file, faults = parse_file(source)
    # An item is taken to reach from the end of the one before it to its last token.
    tokens = [token for token in scan(source) if token.type not in ("COMMENT", "DOC")]
    starts = [token.start for token in tokens]
    # A conversion has no name of its own: its keyword stands in for one.
    keywords = [
        bisect_left(starts, item.name.span.start) - (item.keyword != "convert")
        for item in file.items
    ]
    ends = [tokens[at - 1].end for at in keywords[1:]]
    cuts = [0, *ends, len(source.text)] if file.items else []
    items = [
        (item.keyword, item.name.text, end - start)
        for item, (start, end) in zip(file.items, pairwise(cuts), strict=True)
    ]
    dialect = next((name for keyword, name, _ in items if keyword == "dialect"), "")
    tables = (item for item in file.items if item.keyword == "features")
    features = " ".join(entry.key.text for table in tables for entry in table.entries)
    encoded = json.dumps(items, separators=(",", ":"))
    return Contents(dialect, encoded, features, tuple(faults))


def stored_lines(paths: Iterable[Path]) -> list[str]:
    """What `STORED` holds after its header: a line for each file."""
    sources = map(read_source, sorted(paths))
    return ["\t".join((_key(source), *contents(source)[:3])) for source in sources]


def _key(source: Source) -> str:
    return hashlib.sha256(source.text.encode()).hexdigest()[:16]


@cache
def _known() -> dict[str, Contents]:
    lines = STORED.read_text(encoding="utf-8").splitlines() if STORED.exists() else []
    rows = (line.split("\t") for line in lines)
    return {row[0]: Contents(row[1], row[2], row[3]) for row in rows if len(row) == 4}
