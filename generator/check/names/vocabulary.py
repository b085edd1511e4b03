"""The names that some definition has, whether or not the files at hand use it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from odsgen.generator.check.sources import Declared, Namespace, Sources, builtin_files
from odsgen.generator.runtime.targets import keys
from odsgen.generator.syntax import tree

OPS = ("op", "family", "trait")
PARAMETRICS = ("type", "attr")


def declared_parts(declared: Declared) -> Iterator[str]:
    """Of an op, or the parameters of a type or an attribute, by the text alone."""
    item = declared.item
    clauses = [c for c in item.body if c.keyword.text in ("region", "successor")]
    successors = [c for c in clauses if c.keyword.text == "successor"]
    passed = (p for c in successors for group in c.signature or () for p in group)
    own = (*item.signature.params, *item.signature.attributes, *item.results)
    yield from (generic.name.text for generic in item.generics)
    yield from (part.name.text for part in (*own, *passed))
    names = (*(c.name for c in clauses), *(c.other for c in successors))
    yield from (name.text for name in names if name)


class Vocabulary:
    def __init__(self, sources: Sources) -> None:
        self._own = [n for n in sources.namespaces.values() if n.is_emitted]
        self._parts: dict[tuple[str, ...], dict[str, list[Declared]]] = {}

    def own_parts(self, keywords: tuple[str, ...]) -> dict[str, list[Declared]]:
        """Those of the user's definitions, each with the definitions that have it."""
        if keywords not in self._parts:
            found = self._parts[keywords] = {}
            for declared in _items(self._own, keywords):
                for name in declared_parts(declared):
                    found.setdefault(name, []).append(declared)
        return self._parts[keywords]

    @cached_property
    def has_open_externs(self) -> bool:
        """Whether Python may hand over a value with any members at all."""
        return any(
            not extern.item.results or tree.dotted(extern.item.results[0].kind) == "any"
            for extern in _items(self._own, ("extern",))
        )

    @cached_property
    def target_keys(self) -> set[str]:
        """Each step of a key, at whatever depth."""
        names = ("target_defaults", "targets", "llvm_target")
        built_in = filter(None, map(_built_in().builtin, names))
        targets = _items([*self._own, *built_in], ("target",))
        found = {step for key in keys.RULES for step in key}
        pending: list[object] = [e for each in targets for e in each.item.entries]
        for each in pending:
            if isinstance(each, tree.Entry):
                found.add(each.key.text)
                pending += (each.value, *each.entries)
            elif isinstance(each, tree.Map):
                found.update(key.text for key, _ in each.fields)
                pending += (value for _, value in each.fields)
        return found

    def names_raw_op(self, name: str) -> bool:
        """Whether some `intrinsic ... as NAME` gives an op that full name."""
        dialect, _, rest = name.partition(".")
        return name in self._raw_names or (dialect, rest) in self._raw_names

    @cached_property
    def _raw_names(self) -> set[object]:
        found: set[object] = set()
        for namespace in (*self._own, *_built_in_namespaces()):
            for file in namespace.files:
                for spelled in re.findall(r' as\s+([\w."]+)', file.source.text):
                    name = spelled.replace('"', "")
                    found |= {name, (namespace.home.name, name)}
        return found


def _items(
    namespaces: Iterable[Namespace], keywords: tuple[str, ...]
) -> Iterator[Declared]:
    return (d for each in namespaces for d in each.items if d.keyword in keywords)


@cache
def _built_in() -> Sources:
    """Apart from the run's own, whose output would come to depend on all these files."""
    return Sources()


def _built_in_namespaces() -> Iterator[Namespace]:
    """The smallest first: the common names are in those that were written by hand."""
    files = builtin_files()
    names = sorted(files, key=lambda name: sum(p.stat().st_size for p in files[name]))
    return filter(None, map(_built_in().builtin, names))


@cache
def _words(namespace: Namespace) -> frozenset[str]:
    texts = (file.source.text for file in namespace.files)
    return frozenset(re.findall(r"\w+", "\n".join(texts)))


@cache
def is_built_in_part(name: str, keywords: tuple[str, ...]) -> bool:
    word = re.compile(rf"\b{re.escape(name)}\b")
    homes = (each for each in _built_in_namespaces() if name in _words(each))
    return any(
        name in declared_parts(declared)
        for declared in _items(homes, keywords)
        if word.search(declared.text)
    )


@cache
def built_in_names(suffix: str) -> frozenset[str]:
    """The `features` or the `cpus` of every architecture."""
    names = (name for name in builtin_files() if name.endswith(f"_{suffix}"))
    facts = _items(filter(None, map(_built_in().builtin, names)), (suffix,))
    return frozenset(entry.key.text for each in facts for entry in each.item.entries)


def xdsl_ops(dialect: str) -> list[str]:
    from xdsl.dialects import get_all_dialects

    load = get_all_dialects().get(dialect)
    return [op.name for op in load().operations] if load else []


@cache
def xdsl_attributes() -> frozenset[str]:
    """Of the ops that we do not define. It imports every dialect, which is slow."""
    from xdsl.dialects import get_all_dialects
    from xdsl.irdl import IRDLOperation

    ops = (op for load in get_all_dialects().values() for op in load().operations)
    found = (op.get_irdl_definition() for op in ops if issubclass(op, IRDLOperation))
    return frozenset(n for each in found for n in (*each.properties, *each.attributes))
