"""Each harness takes any text. It raises only where odsgen has a bug."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from llvmlite import binding as llvm
from xdsl.dialects.builtin import i32

from odsgen.cli.lsp import completion, hover, meanings
from odsgen.cli.lsp.workspace import Document, Workspace
from odsgen.cli.target_options import TargetOptions
from odsgen.dialects.llvm.assembly import fault as constraint_fault
from odsgen.generator.check import check
from odsgen.generator.emit import KINDS, emit
from odsgen.generator.emit.docs.reference import Reference
from odsgen.generator.loading import load_library
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.files import text_source
from odsgen.generator.syntax.layout import lay_out
from tests.support.commands import odsgen

ROOT = Path(__file__).parents[1]
_SCRATCH = tempfile.TemporaryDirectory(prefix="odsgen-fuzz-")
_FILE = Path(_SCRATCH.name, "fuzzed.ods")
_SEED_SIZE = 700


def _files(*patterns: str) -> list[str]:
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    return [path.read_text(encoding="utf-8", errors="replace") for path in paths]


def _definitions() -> Iterator[str]:
    """A few items at a time, each with the earlier ones that it names."""
    for text in _files(
        "defs/[dt]*/**/*.ods", "defs/*.ods", "tests/**/*.ods", "examples/**/*.ods"
    ):
        items = re.findall(r"^[a-z].*\n(?:[ )}\]].*\n|\n(?= ))*", text, re.MULTILINE)
        named = {m[1]: i for i in items if (m := re.match(r"\w+ ([\w.]+)", i))}
        head = [item for item in items if item.startswith("dialect ")]
        for item in items:
            needed = [item]
            for each in needed:
                words = re.findall(r"\w+", each)
                needed += {named[w] for w in words if w in named} - {*needed, *head}
            if (
                len(seed := "".join(head + sorted(needed, key=items.index)))
                < _SEED_SIZE
            ):
                yield seed


def ods(text: str) -> None:
    """What `check` accepts can be laid out, emitted and imported."""
    _FILE.write_text(text, encoding="utf-8")
    try:
        laid_out = lay_out(text_source("", text))
    except Error:
        laid_out = ""
    assert lay_out(text_source("", laid_out)) == laid_out or not laid_out
    try:
        library = check([_FILE])
    except Error as fault:
        assert str(fault)
        return
    for kind in KINDS:
        with suppress(Error):
            emit(library, [kind], _FILE.parent)
    load_library(library)


def editor(text: str) -> None:
    """The cursor stands at a few places, which the text's length decides."""
    workspace = Workspace([])
    document = workspace.documents["fuzzed"] = Document("fuzzed", _FILE, text, 0)
    analysis, size = workspace.analysis("fuzzed"), len(document.source.text)
    for offset in range(size, -1, -(size // 7 + 1)):
        cursor = meanings.Cursor(analysis, offset)
        completion.choices(cursor)
        if found := cursor.meaning():
            meanings.place_of(found[0])
            hover.describe(analysis.checker, found[0])
    assert all(diagnostic.render() for diagnostic in analysis.diagnostics)


_FORMATTED = """dialect f
enum Mode {{ up, down }}
op o(a: i32, b: i64?, c: Int...; n: i32, m: Mode = up, u: unit, s: string?) -> (r: Int) {{
  format {}
}}
"""
_FORMATS = [
    "$a $n attr-dict (`,` $b^)? `[` $c `]` `:` type($c) `->` type($r)",
    "$a `(` $c `)` (`b` $b^)? (`u` $u^)? attr-dict `:` functional-type(operands, results)",
    "operands attr-dict-with-keyword `:` type(operands) `to` qualified(type($r))",
    "$n $a `(` $c `:` type($c) `)` oilist(`b` $b | `m` $m | `s` $s | `u` $u) attr-dict `:` type($r)",
    "$m `,` $a (`(` $c^ `:` type($c) `)`):(`none`)? `` `<` $b `>` ` ` $n prop-dict attr-dict type(results)",
]


def formats(text: str) -> None:
    """What a format with no warning prints is read back as the same op."""
    _FILE.write_text(_FORMATTED.format(json.dumps(text)), encoding="utf-8")
    try:
        library = check([_FILE])
    except Error:
        return
    if library.warnings:
        return
    example = Reference(library).facts(library.modules[0].ops[0]).example
    printed = odsgen("opt", "-", "--defs", _FILE, input=example)
    assert printed.status == 0, printed.messages
    assert odsgen("opt", "-", "--defs", _FILE, input=printed.output) == printed


def constraints(text: str) -> None:
    """LLVM accepts each constraint string that we do. The assembly follows a line end."""
    string, _, assembly = text.partition("\n")
    quoted = "".join(f"\\{byte:02X}" for byte in string.encode())
    for count in range(3):
        for result in ("void", "i32"):
            results = [i32] * (result == "i32")
            if not constraint_fault(
                assembly, string, [i32] * count, results, [None] * count
            ):
                operands = ", ".join(["i32 1"] * count)
                call = f'call {result} asm "", "{quoted}"({operands})'
                llvm.parse_assembly(f"define void @f() {{ {call} ret void }}").verify()


_CLUSTER = ROOT / "tests/cli/targets/fixtures/cluster.ods"
_OPTIONS = [
    "--target=aarch64\n--features=+sve,-neon\n--set=cache.L1=1024\n--cpu=neoverse-v1",
    "--target=cluster\n--set=GPU/A100/3/memory_gib=40\n--device=GPU/A100[3]",
    '--target=x86_64\n--set=features+=avx2\n--set=cache={"L1": 0x10}\n--set=index_bits=32',
    "--set=triple=riscv64-unknown-linux-gnu\n--set=costs.vector.arith.addi=2.5",
    "--target=i686\n--set=data_layout=e-m:e-p:32:32-i64:64-n8:16:32-S128",
]


def options(text: str) -> None:
    """One option on each line."""
    names = {f"--{name}" for name in (*TargetOptions._fields, "set")} - {"--config"}
    words = [word for word in text.split("\n") if word.partition("=")[0] in names]
    _show_target(*words)


def config(text: str) -> None:
    file = _FILE.with_suffix(".json")
    file.write_text(text, encoding="utf-8")
    _show_target("--target=aarch64", f"--config={file}")


def _show_target(*words: str) -> None:
    defs = [f"--defs={_CLUSTER}"] if "--target=cluster" in words else []
    for form in ("text", "json", "dlti"):
        if odsgen("target", "show", f"--format={form}", *defs, *words).status:
            return


def ir(text: str) -> None:
    """What is accepted prints as text that is accepted, and lowers or is refused."""
    printed = odsgen("opt", "-", input=text)
    if not printed.status:
        again = odsgen("opt", "-", "--canonicalize", "--cse", input=printed.output)
        assert again.status == 0, again.messages
        odsgen("opt", "-", "--convert-to-llvm", input=again.output)


def _functions() -> Iterator[str]:
    for text in _files("tests/**/*.mlir", "examples/**/*.mlir"):
        found = re.findall(r"^(?:func|module).*?^}", text, re.MULTILINE | re.DOTALL)
        for function in found:
            if len(seed := re.sub(r" *//.*\n", "", function)) < 2 * _SEED_SIZE:
                yield seed


class Harness(NamedTuple):
    run: Callable[[str], None]
    seeds: Callable[[], Iterator[str] | list[str]]
    modules: str
    """A pattern for the modules whose coverage guides it."""


HARNESSES = {
    "ods": Harness(ods, _definitions, "syntax|check"),
    "editor": Harness(editor, _definitions, "lsp"),
    "formats": Harness(formats, lambda: _FORMATS, "formats|op_formats|ambiguity"),
    "constraints": Harness(
        constraints,
        lambda: ["=r,r,0\nadd $0, ${1:w}", "=&{ax},rm|i,~{memory}\n$$", "%r,^Yz,=*m"],
        "inline_asm",
    ),
    "options": Harness(options, lambda: _OPTIONS, "targets?"),
    "config": Harness(
        config,
        lambda: [
            *_files("tests/generator/**/*.json"),
            '{"cache": {"L1": 64}, "features": ["+sve"], "x": [1.5, true, "a"]}',
            '{"devices": {"GPU": {"devices": {"0..3": {"n": 1}, "0xA": {}}}}}',
            '{"costs": {"vector": {"arith.addi": 2, "default": 1}}, "cpu": "generic"}',
        ],
        "targets?",
    ),
    "ir": Harness(ir, _functions, "ir"),
}
