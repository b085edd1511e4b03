"""What `--emit tablegen` writes, and what `odsgen plugin` refuses. Nothing is compiled."""

import shutil
from pathlib import Path

import pytest

from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.emit.tablegen import support_library
from odsgen.generator.project import plugin
from tests.generator.emit.tablegen.sides import FIXTURES
from tests.support.commands import odsgen, tool


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generate(text):
    Path("d.ods").write_text(f"dialect d\n{text}\n")
    done = odsgen("generate", "d.ods", "-o", "out", "--emit", "tablegen")
    assert done.status == 0, done.messages
    return done.messages


def tablegen(file, *options):
    include = tool("llvm-config", "--includedir").output.strip()
    done = tool("mlir-tblgen", "-I", include, "-I", "out", f"out/{file}", *options)
    assert (done.status, done.messages) == (0, "")
    return done.output


def test_mlir_tblgen_documents_the_dialect():
    odsgen("generate", FIXTURES / "long.ods", "-o", "out", "--emit", "tablegen")
    page = tablegen("long.td", "-gen-dialect-doc", "-dialect=long")
    assert (
        'Text stays text: "quotes", $dollars, {0} braces, }] an end of code, */ é 中'
        in page
    )
    assert "`long.mul` $a `,` $b attr-dict `:` type($a)" in page
    assert "| `a` | vector<8xi8> or vector<4xi16> or vector<2xi32> |" in page
    assert "`InferTypeOpInterface`" in page


@pytest.mark.parametrize(
    ("definition", "warning"),
    [
        (
            'extern f(n: int) -> bool = "m:f"',
            "define `bool f(int64_t n)` in the namespace mlir::d",
        ),
        ("op a(; signed: unit)", "cannot have an attribute called `signed`"),
        (
            'op a(; x: i8?, y: i8?) { format "(`k` $x^ $y)? attr-dict" }',
            "printer drops `y`",
        ),
        (
            'op a(; m: Attribute("arith.fastmath")) { format "$m attr-dict" }',
            "reads `m` in full, as #arith.fastmath<...>",
        ),
        ('type t(m: list(Attribute("e.f")))', "reads `m` in full, as #e.f<...>"),
        ("pass p { lowers MemoryAccess }", "only your own ops have MemoryAccess"),
        ('pass p = "m:f"', "define `::llvm::LogicalResult p(::mlir::Operation *root)`"),
        ("type t(s: affine_set)", "cannot read the `>=`"),
        ('op a() { verify target.index_bits == 64 else "no" }', "C++ does not check"),
        (
            "op a() -> i32 { fold const(target.max_vscale) }",
            "`target.max_vscale` has no C++ form",
        ),
        (
            'op a() { intrinsic "llvm.trap" if x86.avx }',
            "every feature counts as present",
        ),
        (
            'op a(; s: string) -> i64 { intrinsic "llvm.read_register" }',
            "cannot pass metadata",
        ),
        (
            "op a() { requires x86 } op b() rewrite r: b() => a()",
            "`populateDSelectionPatterns`",
        ),
    ],
)
def test_what_does_not_cross_is_named_at_its_place(definition, warning):
    (first,) = (line for line in generate(definition).splitlines() if warning in line)
    assert first.startswith("d.ods:2:")
    assert ": warning: " in first
    assert warning in generate(definition), "a run that changes nothing warns too"


def test_stock_passes_may_not_move_a_convergent_op():
    generate("op a() -> i32 { is Pure, Collective }")
    traits = Path("out/d.td").read_text()
    assert not any(t in traits for t in ("Pure", "NoMemoryEffect", "Speculatable"))


def test_what_crosses_gets_no_warning():
    op = 'op a(immediate: i32) -> i32 { intrinsic "llvm.ctpop"(immediate) }'
    assert "warning" not in generate(op)
    assert odsgen("explain", "d.a", "--defs", "d.ods").status == 0


def test_every_function_of_the_language_has_its_cpp():
    assert [
        name
        for name in support_library.signatures()
        if not support_library.has_body(name)
    ] == []


def test_a_function_that_has_none_is_named(monkeypatch):
    monkeypatch.setattr(support_library, "has_body", lambda name: name != "popcount")
    said = "the function `popcount` has no C++ form"
    assert said in generate('op a(; n: i8) { verify popcount(n) == 1 else "no" }')
    assert (
        'ods::missing("needs the function `popcount`'
        in Path("out/DDialect.cpp").read_text()
    )


def test_the_preludes_interfaces_are_documented_by_their_upstream_names():
    generate(
        "op f() { is FunctionLike } op c(; f: symbol()) { implements Call(f, []) }"
    )
    page = tablegen("d.td", "-gen-op-doc")
    assert all(
        f"`{name}OpInterface`" in page for name in ("Call", "Callable", "Function")
    )


def test_a_library_of_passes_goes_out_too():
    Path("tidy.ods").write_text("pass tidy = [cse, canonicalize]")
    assert odsgen("generate", "tidy.ods", "-o", "out", "--emit", "tablegen").status == 0
    assert "registerTidyLibraryPasses();" in Path("out/Plugin.cpp").read_text()


def test_a_dialect_that_is_gone_leaves_no_file():
    generate("op a()")
    Path("d.ods").write_text("dialect e\nop a()\n")
    assert odsgen("generate", "d.ods", "-o", "out", "--emit", "tablegen").status == 0
    names = {path.name for path in Path("out").glob("[!.]*")}
    assert names == {
        "e.td",
        "EDialect.h",
        "EDialect.cpp",
        "Plugin.cpp",
        "CMakeLists.txt",
        "odsgen",
    }


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("dialect index op a()", [], "stock MLIR has a dialect `index` already"),
        (
            "dialect d pass cse = [canonicalize]",
            [],
            "stock MLIR has a pass `cse` already",
        ),
        ("alias A = i32", [], "define no dialect"),
        ("dialect d op a(x: nothing)", [], "d.ods:1:19: error: unknown type"),
        ("dialect d", ["missing.cpp"], "missing.cpp: error: there is no such file"),
        ("dialect d", ["-o", "d.ods"], "cannot be the plug-in"),
    ],
)
def test_the_plugin_command_refuses_and_keeps_the_old_file(text, arguments, message):
    Path("d.ods").write_text(text)
    Path("d.so").write_text("old")
    done = odsgen("plugin", "d.ods", "-o", "d.so", *arguments)
    assert done.status == 1
    assert message in done.messages
    assert (Path("d.so").read_text(), Path("d.ods").read_text()) == ("old", text)


def test_each_missing_tool_is_named_with_its_package(monkeypatch, tmp_path):
    Path("d.ods").write_text("dialect d")
    Path("mlir-opt").symlink_to(find_tool("mlir-opt"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    done = odsgen("plugin", "d.ods", "-o", "d.so")
    assert done.status == 1
    assert "cannot find `mlir-opt`" not in done.messages
    for name, package in ("mlir-tblgen", "mlir-22-tools"), ("c++", "g++"):
        assert any(
            f"`{name}`" in line and f"install {package}" in line
            for line in done.messages.splitlines()
        )


def test_a_compiler_that_fails_is_quoted(monkeypatch):
    Path("d.ods").write_text("dialect d")
    monkeypatch.setenv("CXX", shutil.which("c++"))
    monkeypatch.setenv("CXXFLAGS", "--no-such-option")
    done = odsgen("plugin", "d.ods", "-o", "d.so")
    assert done.status == 1
    assert "the C++ compiler failed" in done.messages
    assert "no-such-option" in done.messages
    assert not Path("d.so").exists()


def test_a_plugin_holds_the_installed_dialects_that_it_uses(monkeypatch, tmp_path):
    files = {
        "site/vendor/__init__.py": "",
        "site/vendor/base.ods": "dialect base type t",
        "site/vendor-1.dist-info/METADATA": "Name: vendor\nVersion: 1\n",
        "site/vendor-1.dist-info/entry_points.txt": "[odsgen.dialects]\nbase = vendor.base",
        "d.ods": "dialect d use base op a(x: !base.t)",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(
        plugin, "build_plugin", lambda _, files, *__: " ".join(files).encode()
    )
    done = odsgen("plugin", "d.ods", "-o", "d.so")
    assert done.status == 0, done.messages
    assert {"d.td", "base.td"} <= set(Path("d.so").read_text().split())
