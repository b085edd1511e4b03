import re
import shutil
import subprocess
from pathlib import Path

import pytest

from odsgen.compiler.backend.tools import find_tool
from tests.support.commands import odsgen, pipeline

FILE = Path(__file__).parent / "fixtures/offered.mlir"
STRICT = ["-Wall", "-Wextra", "-Werror", "-O1"]


def link_and_run(folder, *options):
    shutil.copy(FILE.with_suffix(".c"), folder)
    subprocess.run(
        ["cc", *STRICT, *options, "offered.c", "offered.o"], cwd=folder, check=True
    )
    subprocess.run([folder / "a.out"], check=True)


@pytest.mark.parametrize(
    ("options", "macro"),
    [
        ("-O0", "DESCRIPTORS"),
        ("-O2", "DESCRIPTORS"),
        ("--calling-convention bare-ptr", "BARE"),
    ],
)
def test_c_calls_by_the_header_and_is_called_back(tmp_path, options, macro):
    pipeline(f"odsgen compile {FILE} {options} --emit header -o {tmp_path}/offered.h")
    pipeline(f"odsgen compile {FILE} {options} --emit obj -o {tmp_path}/offered.o")
    link_and_run(tmp_path, f"-D{macro}")


def test_the_header_fits_what_stock_mlir_compiles(tmp_path):
    pipeline(f"odsgen compile {FILE} --emit header -o {tmp_path}/offered.h")
    pipeline(
        f"mlir-opt {FILE} --convert-to-llvm --reconcile-unrealized-casts"
        " | mlir-translate --mlir-to-llvmir"
        f" | llc -relocation-model=pic -filetype=obj -o {tmp_path}/offered.o"
    )
    link_and_run(tmp_path, "-DSTOCK")


def test_what_c_cannot_call_is_named_with_the_reason():
    header = pipeline(f"odsgen compile {FILE} --emit header")
    assert (
        "pair is not declared: LLVM does not return a struct as C does; give" in header
    )
    assert "odd is not declared: C has no type that is passed as i24 is" in header
    assert "not * / C is not declared: C cannot use that name" in header
    assert "hidden" not in header


def test_index_has_the_targets_width():
    text = "func.func @f(%n: index, %m: memref<?xbf16>) -> index { return %n : index }"
    narrow = pipeline("odsgen compile - --set index_bits=32 --emit header", text)
    assert "int32_t f(" in narrow
    assert "const uint16_t *m_aligned" in narrow
    assert "intptr_t f(" in pipeline(
        "odsgen compile - --target i686 --emit header", text
    )


def test_a_module_that_does_not_compile_has_no_header():
    text = "func.func @f(%m: memref<?xf32>) { return }"
    done = odsgen(
        "compile",
        "-",
        "--calling-convention",
        "bare-ptr",
        "--emit",
        "header",
        input=text,
    )
    assert (done.status, done.output) == (1, "")
    assert "1:1: error: memref<?xf32> cannot be a bare pointer" in done.messages


def test_only_what_c_can_link_and_pass_is_declared():
    text = """
    llvm.func internal @local() { llvm.return }
    llvm.func @bit(%b: i1) -> i1 { llvm.return %b : i1 }
    llvm.func @truth(%b: i1) -> (i1 {llvm.zeroext}) { llvm.return %b : i1 }
    llvm.func @copy(%p: !llvm.ptr {llvm.byval = i64}) { llvm.return }
    func.func @byte(%b: i8 {llvm.zeroext}) { return }
    func.func @word(%thread_local: ui8 {llvm.zeroext}) { return }"""
    header = pipeline("odsgen compile - --target x86_64 --emit header", text)
    declared = [line for line in header.split("\n") if line.endswith(";")]
    assert declared == [
        "bool bit(bool b);",
        "bool truth(bool b);",
        "void byte(uint8_t b);",
        "void word(uint8_t);",
    ]
    assert header.count("is not declared") == 1


COMPILERS = [
    ("gcc", "c"),
    ("g++", "c++"),
    (find_tool("clang"), "c"),
    (find_tool("clang"), "c++"),
]
STANDARD = "".join(
    f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "errno", "limits", "math")
)


def words_known_to(compiler, language, source):
    """Its macros, and every word of the headers that it includes."""
    done = subprocess.run(
        [compiler, f"-x{language}", "-E", "-P", "-dD", "-"],
        input=source,
        capture_output=True,
        text=True,
        check=True,
    )
    return set(re.findall(r"\b[A-Za-z_]\w*", done.stdout))


def check_compiles(source):
    for compiler, language in COMPILERS:
        command = [
            compiler,
            *STRICT,
            "-Wtrigraphs",
            f"-x{language}",
            "-fsyntax-only",
            "-",
        ]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        assert done.stderr[:2000] == ""


def test_no_name_of_a_symbol_or_comment_breaks_the_header():
    included = "#include <stdbool.h>\n#include <stdint.h>\n"
    names = set().union(*(words_known_to(*each, included) for each in COMPILERS))
    # Those with two underscores are many, and alike.
    names = {n for n in names if not n.startswith("__")} | {"__int128", "__GNUC__"}
    names |= {
        "std",
        "main",
        "exp",
        "y1",
        "index",
        "wchar_t",
        "new",
        "a */ b /*/ ???/\\0A\u202e",
        "GEMM",
        "broad_cast",
    }
    for spelling in (
        'func.func @"{}"(%x: i8) {{ return }}',
        'memref.global @"{}" : memref<f32> = dense<1.0>',
    ):
        header = pipeline(
            "odsgen compile - --emit header",
            "\n".join(map(spelling.format, sorted(names))),
        )
        check_compiles(header)
        assert len(re.findall(r"(?m)^\w.* (GEMM|broad_cast)\b.*;", header)) == 2


def test_no_name_of_an_argument_breaks_the_header_even_after_others():
    source = f"#include <stdbool.h>\n#include <stdint.h>\n{STANDARD}"
    names = set().union(
        *(words_known_to(c, "c", source) for c in ("gcc", find_tool("clang")))
    )
    listed = ", ".join(f"%{name}: i8" for name in sorted(names | {"A", "class"}))
    header = pipeline(
        "odsgen compile - --emit header", f"func.func @f({listed}) {{ return }}"
    )
    check_compiles(STANDARD + header)
    assert "int8_t A," in header
