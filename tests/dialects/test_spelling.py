"""Each dialect's sample means the same to stock MLIR after a trip through odsgen, in either form."""

from pathlib import Path

import pytest

from tests.support.commands import pipeline

GENERIC = "--mlir-print-op-generic"
FILECHECK = Path(__file__).parents[1] / "filecheck" / "dialects"
DIALECTS = ["cf", "func", "llvm", "memref", "scf"]


def text_of(dialect):
    if dialect == "llvm":
        return (FILECHECK / "llvm/syntax.mlir").read_text()
    return (Path(__file__).parent / f"fixtures/{dialect}.mlir").read_text()


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("form", ["", GENERIC])
def test_both_read_what_the_other_prints(dialect, form):
    theirs = pipeline(f"mlir-opt {form}", text_of(dialect))
    for given in (theirs, text_of(dialect)):
        assert pipeline(f"odsgen opt - {form} | mlir-opt {form}", given) == theirs


@pytest.mark.parametrize("dialect", ["cf", "func", "memref", "scf"])
def test_stock_takes_our_lowering_in_either_form(dialect):
    custom, generic = (
        pipeline(f"odsgen opt - --convert-to-llvm {form} | mlir-opt", text_of(dialect))
        for form in ("", GENERIC)
    )
    assert custom == generic
    assert "define " in pipeline("mlir-translate --mlir-to-llvmir", custom)


@pytest.mark.parametrize("dialect", ["cf", "func", "memref", "scf"])
def test_stock_refuses_what_we_refuse(dialect):
    text = (FILECHECK / dialect / "invalid.mlir").read_text()
    for case in text.split("// -----"):
        if "Stock MLIR takes this" not in case:
            assert "error" in pipeline("not mlir-opt 2>&1", case)
