"""The names of architectures and of their features, as LLVM has them."""

from __future__ import annotations

from functools import cache

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.sources import Declared, builtin_files
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Facts
from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.support.diagnostics import Span, did_you_mean, error
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.contents import contents

_SUFFIX = "_features"


@cache
def architectures() -> frozenset[str]:
    names = builtin_files()
    return frozenset(n.removesuffix(_SUFFIX) for n in names if n.endswith(_SUFFIX))


def check_facts(checker: Checker, declared: Declared) -> Facts:
    rows = []
    for entry in declared.item.entries:
        items = entry.value.items if isinstance(entry.value, tree.List) else None
        if items is None or not all(isinstance(item, tree.Text) for item in items):
            raise error("expected `= [...]`, a list of features", entry.key.span)
        names = (item.value for item in items if isinstance(item, tree.Text))
        rows.append((entry.key.text, tuple(names)))
    return Facts(f"{declared.keyword} {declared.name}", tuple(rows))


def feature(checker: Checker, text: str, span: Span) -> Expr:
    """`x86.avx2`, or just `x86`."""
    architecture, _, name = text.partition(".")
    if architecture not in architectures():
        hint = did_you_mean(architecture, architectures())
        raise error(f"unknown architecture `{architecture}`{hint}", span)
    if name and (name := feature_word(name)) not in _features(checker, architecture):
        hint = checker.hint(name, _features(checker, architecture))
        raise error(f"{architecture} has no feature `{name}`{hint}", span)
    return ex.Constant(f"{architecture}.{name}".rstrip("."), sort=sorts.NEEDS)


def _features(checker: Checker, architecture: str) -> set[str]:
    def words() -> set[str]:
        namespace = checker.sources.builtin(architecture + _SUFFIX)
        assert namespace is not None
        listed = contents(namespace.files[0].source).features
        return set(map(feature_word, listed.split()))

    return checker.once(("features", architecture), words)


def llvm_names(checker: Checker, architecture: str, kind: str) -> list[str]:
    """Its `features` or its `cpus`."""
    namespace = checker.sources.builtin(f"{architecture}_{kind}")
    assert namespace is not None
    return [name for name, _ in checker.head(namespace.items[0]).rows]
