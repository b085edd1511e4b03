"""The `.ods` files of one dialect, with a family or an alias for what its ops repeat."""

from __future__ import annotations

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from odsgen.generator.importers.intrinsics.definitions import Definition
from odsgen.generator.importers.intrinsics.expressions import LIBRARY
from odsgen.generator.importers.intrinsics.hints import Family
from odsgen.generator.importers.intrinsics.records import LeftOut
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.syntax.layout import lay_out

HEADER = "// Written by `odsgen import-intrinsics` from LLVM 22. Do not edit."

# Files are named after extensions, but for these two.
_COMMON, _REST = "common", "base"
_FEWEST_OPS = 12
_MOST_OPS = 300
_SMALLEST_FAMILY = 3
_SHORTEST_ALIASED = 40
_ELEMENT_GROUPS = {
    "Mask": ["i1"],
    "Int": ["i8", "i16", "i32", "i64"],
    "Float": ["f16", "f32", "f64"],
    "BFloat": ["bf16"],
}

_Words = tuple[str, ...]
_Shared = tuple[tuple[str, ...], str, tuple[str, ...]]


def dialect_files(
    family: Family, ops: Sequence[Definition], left_out: Sequence[LeftOut], split: bool
) -> dict[str, str]:
    """By relative path: `DIALECT.ods`, or with `split` a folder `DIALECT`."""
    writer = _Writer(ops)
    items = {op.name: list(writer.items(op)) for op in ops}
    if split:
        parts = _distribute(items, _file_stems(ops, family.extensions))
        files = {f"{family.dialect}/{stem}.ods": part for stem, part in parts.items()}
    else:
        files = {f"{family.dialect}.ods": [i for own in items.values() for i in own]}
    (first, first_part), *others = files.items()
    texts = {first: _file_text(family.dialect, first_part, family.doc, left_out)}
    return texts | {path: _file_text(family.dialect, part) for path, part in others}


def _distribute(
    items: Mapping[str, Sequence[str]], stems: Mapping[str, str]
) -> dict[str, list[str]]:
    """Puts each op's items in its file, or in the common one if several files need them."""
    users = defaultdict(set)
    for op, own in items.items():
        for item in own:
            users[item].add(stems[op])
    parts = defaultdict[str, list[str]](list, {_COMMON: []})
    for item, (stem, *others) in users.items():
        parts[_COMMON if others else stem].append(item)
    return parts


def _file_text(
    dialect: str, items: Sequence[str], doc: str = "", left_out: Sequence[LeftOut] = ()
) -> str:
    body = "\n\n".join(dict.fromkeys(items))
    lines = [HEADER, "", *([f"/// {doc}"] if doc else []), f"dialect {dialect}"]
    lines += [
        f"use {name}"
        for name in ("llvm", LIBRARY)
        if re.search(rf'[^"]\b{name}\.', body)
    ]
    lines += [*_left_out(left_out), "", body]
    return lay_out(Source(f"{dialect}.ods", "\n".join(lines)))


def _left_out(intrinsics: Sequence[LeftOut]) -> Iterator[str]:
    for reason in dict.fromkeys(intrinsic.reason for intrinsic in intrinsics):
        names = [f"llvm.{i.name}" for i in intrinsics if i.reason == reason]
        yield from ("", f"// Left out, because {reason}:")
        yield from (f"//   {line}" for line in textwrap.wrap(", ".join(names), 95))


def _shared(op: Definition) -> _Shared:
    return tuple(op.bounds), op.signature, op.clauses


class _Writer:
    """Names each alias and family after its first use."""

    def __init__(self, ops: Sequence[Definition]) -> None:
        self._members = Counter(_shared(op) for op in ops if not op.family)
        self._uses = Counter(bound for op in ops for bound in op.bounds.values())
        self._families: dict[_Shared, str] = {}
        self._aliases: dict[str, str] = {}
        self._taken: Counter[str] = Counter()

    def items(self, op: Definition) -> Iterator[str]:
        """The aliases and the family that the op uses, and then the op."""
        for bound in op.bounds.values():
            if len(bound) >= _SHORTEST_ALIASED and self._uses[bound] > 1:
                if bound not in self._aliases:
                    self._aliases[bound] = self._unique(_alias_name(bound))
                yield f"alias {self._aliases[bound]} = {bound}"
        bounds = {name: self._aliases.get(set, set) for name, set in op.bounds.items()}
        plain = re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", op.name)
        head = f"/// {op.doc}\n" if op.doc else ""
        head += f"op {op.name}" if plain else f'op "{op.name}"'

        if op.family:
            yield f"{head} = {op.family} {_body(*op.clauses, op.call)}"
        elif self._members[_shared(op)] < _SMALLEST_FAMILY:
            generics = _bracketed([f"{name}: {set}" for name, set in bounds.items()])
            yield f"{head}{generics}{op.signature} {_body(*op.clauses, op.call)}"
        else:
            if _shared(op) not in self._families:
                self._families[_shared(op)] = self._unique(_family_name(op.name))
            name = self._families[_shared(op)]
            body = _body(*op.clauses) if op.clauses else ""
            yield f"family {name}{_bracketed([*bounds])}{op.signature} {body}"
            family = name + _bracketed([*bounds.values()])
            yield f"{head} = {family} {_body(op.call)}"

    def _unique(self, name: str) -> str:
        self._taken[name] += 1
        return f"{name}_{self._taken[name]}" if self._taken[name] > 1 else name


def _family_name(first_op: str) -> str:
    return "Like" + "".join(map(str.capitalize, re.split(r"[\W_]+", first_op)))


def _alias_name(types: str) -> str:
    """Such as `IntScalables` or `I16I32VectorsAndScalars`."""
    found = set(re.findall(r"(?:\b|x)(b?f\d+|i\d+)\b", types))
    words: list[str] = []
    for word, members in _ELEMENT_GROUPS.items():
        present = [elem for elem in members if elem in found]
        words += [word] if present == members else map(str.upper, present)
    kind = "Scalables" if "scalable" in types or "<[" in types else "Vectors"
    if not words or "vector" not in types:
        return "".join(words) + "Types"
    return "".join(words) + kind + ("" if types.startswith("vector") else "AndScalars")


def _bracketed(parts: Sequence[str]) -> str:
    return f"[{', '.join(parts)}]" if parts else ""


def _body(*clauses: str) -> str:
    return "{ " + "\n".join(clauses) + " }"


def _file_stems(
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
