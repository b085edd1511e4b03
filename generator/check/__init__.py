"""From `.ods` files to the model. One run reports every independent mistake.

`sources` finds and parses the files, and `driver` says which function checks which kind of
item. `checker.Checker` runs those on demand and remembers the results, so a built-in dialect
costs only what is used of it. An item has two stages: its head, which is all that others
need (an op's signature), and the whole. That lets definitions name each other in any order.
`with checker:` records a mistake and goes on; what depends on a broken item raises `Broken`,
which reports nothing more. Read `driver`, then `ops.declarations`, then
`expressions.elaboration`.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from odsgen.generator.check.driver import finish, start
from odsgen.generator.check.modules import check_module, check_unused_families
from odsgen.generator.model.library import Library
from odsgen.generator.runtime.support.limits import room_to_recurse


def check(paths: Sequence[Path], include: Sequence[Path] = ()) -> Library:
    """`paths` are files, or folders to search. Raises `Error` with all that is wrong."""
    with room_to_recurse():
        checker = start(paths, include)
        asked = [n for n in checker.sources.namespaces.values() if n.is_emitted]
        modules = [check_module(checker, namespace) for namespace in asked]
        for namespace in asked:
            check_unused_families(checker, namespace)
        return finish(checker, modules)
