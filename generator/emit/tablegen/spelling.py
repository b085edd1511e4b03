"""How names and users' text are spelled in TableGen and C++."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from odsgen.generator.emit import quoting
from odsgen.generator.model.sorts import Home

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast
    consteval constexpr constinit continue decltype default delete do double dynamic_cast
    else enum explicit export extern false float for friend goto if inline int long
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires return short signed sizeof static
    static_assert static_cast struct switch template this thread_local throw true try
    typedef typeid typename union unsigned using virtual void volatile wchar_t while xor
    xor_eq
"""
_MACROS = """
    BIG_ENDIAN BUFSIZ BYTE_ORDER DEBUG EOF INFINITY LITTLE_ENDIAN NAN NULL
    assert errno linux stderr stdin stdout unix
"""
_TYPES = "int32_t int64_t size_t std uint32_t uint64_t"
_FORBIDDEN = frozenset((_KEYWORDS + _MACROS + _TYPES).split())
# In the namespace `mlir`, these are taken by something other than a namespace.
_IN_MLIR = """
    cast detail dyn_cast failed failure function_ref hash_value impl isa llvm mlir odsgen
    raw_ostream succeeded success verify
"""


_CPP_BYTES = {b: chr(b) if 32 <= b < 127 else f"\\{b:03o}" for b in range(256)}
_CPP_BYTES |= {ord('"'): '\\"', ord("\\"): "\\\\", ord("$"): "\\044"}


def identifier(name: str, taken: Collection[str] = ()) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    word = word if re.match(r"\D", word) else f"x{word}"
    while word in _FORBIDDEN or word in taken:
        word += "_"
    return word


def namespace(home: Home) -> str:
    return f"::mlir::{identifier(home.name, _IN_MLIR.split())}"


def camel(name: str) -> str:
    """As ODS names an accessor: `a_b` is `AB`."""
    word = re.sub(r"_([a-z])", lambda match: match[1].upper(), name[1:])
    return name[0].upper() + word


class Accessors:
    """Names for the parts of one definition, whose accessors must all differ."""

    def __init__(self, reserved: str) -> None:
        self._taken = set(map(camel, reserved.split()))

    def claim(self, name: str, *suffixes: str) -> str:
        word = identifier(name)
        while not self._taken.isdisjoint(camel(word) + s for s in ("", *suffixes)):
            word += "_"
        self._taken.update(camel(word) + suffix for suffix in ("", *suffixes))
        return word


def cpp_string(text: str) -> str:
    """Nothing in it means anything to TableGen's substitutions, either."""
    letters = (_CPP_BYTES[byte] for byte in text.encode("utf-8", "surrogatepass"))
    # Two question marks may start a trigraph.
    return f'"{"".join(letters)}"'.replace("??", "?\\077")


def td_string(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    letters = (escapes.get(c) or (c if c.isprintable() else " ") for c in text)
    return f'"{"".join(letters)}"'


def constraint_summary(text: str) -> str:
    """In one, ODS takes what stands between double braces for C++."""
    return td_string(re.sub(r"\{(?=\{)", "{ ", text))


def _commentable(doc: str) -> str:
    """ODS copies documentation into `//` comments, which a last backslash would extend."""
    printable = "".join(c if c.isprintable() or c in "\n\t" else " " for c in doc)
    return re.sub(r"\\(?=[ \t]*$)", "&#92;", printable, flags=re.MULTILINE)


def summary(doc: str) -> str:
    """The first sentence, which in ODS has no full stop."""
    return td_string(_commentable(quoting.summary(doc).removesuffix(".")))


def description(doc: str) -> str:
    if not (text := _commentable(doc)):
        return ""
    if "}]" in text:
        return td_string(text)
    lines = (f"    {line}".rstrip() for line in text.splitlines())
    return "\n".join(["[{", *lines, "  }]"])


def documented(doc: str) -> dict[str, str]:
    """ODS shows both, so the description goes on from the summary."""
    if not doc:
        return {}
    words = map(re.escape, quoting.summary(doc).split())
    rest = re.sub(r"\A\s*" + r"\s+".join(words) + r" *\n*", "", doc)
    return {"summary": summary(doc), "description": description(rest)}


def dag(operator: str, items: Iterable[str]) -> str:
    """Empty where there are no items, so that a record leaves the field out."""
    joined = ",\n".join(f"    {item}" for item in items)
    return joined and f"({operator}\n{joined}\n  )"


def braces(items: Iterable[str]) -> str:
    return f"{{{', '.join(items)}}}"


def strings(items: Iterable[str]) -> str:
    """Two bare strings in braces would be taken for a pair of iterators."""
    return f"ods::names({braces(map(cpp_string, items))})"


def block(items: Iterable[str]) -> str:
    """An initializer with one item on each line; empty where there are none."""
    lines = [indent(f"{item},") for item in items]
    return "\n".join(["{", *lines, "}"]) if lines else ""


def indent(text: str) -> str:
    return "\n".join(f"  {line}".rstrip() for line in text.splitlines())


def function(head: str, *statements: str) -> str:
    return "\n".join([f"{head} {{", *map(indent, filter(None, statements)), "}"])


def boolean(value: object) -> str:
    return "true" if value else "false"
