"""What `import-td` makes of MLIR's own dialects goes out again through every emitter."""

import re
from pathlib import Path

import pytest

from tests.support.commands import odsgen, tool


@pytest.mark.parametrize(
    ("name", "file"),
    [("affine", "Affine/IR/AffineOps.td"), ("smt", "SMT/IR/SMT.td")],
)
def test_stock_tools_take_the_output(tmp_path, monkeypatch, name, file):
    monkeypatch.chdir(tmp_path)
    text = odsgen("import-td", f"mlir/Dialect/{file}").output
    # Under its own name, it would clash with the one in `mlir-opt`.
    Path("d.ods").write_text(re.sub(rf"\b{name}(?=\.|$)", "d", text, flags=re.M))
    kinds = (f"--emit={kind}" for kind in ("python", "docs", "tablegen", "irdl"))
    done = odsgen("generate", "d.ods", "-o", "out", *kinds)
    assert done.status == 0, done.messages

    include = tool("llvm-config", "--includedir").output.strip()
    for generator in ("op", "enum", "typedef", "attrdef"):
        options = "-I", include, "-I", "out", f"-gen-{generator}-defs"
        done = tool("mlir-tblgen", "out/d.td", *options)
        assert (done.status, done.messages) == (0, "")
    done = tool("mlir-opt", "--irdl-file=out/d.irdl.mlir")
    assert (done.status, done.messages) == (0, "")
    page = Path("out/d.md").read_text()
    examples = re.findall(
        r"Example:\n\n```mlir\n(func.func @example.*?)```\n+(?:##|$)", page, re.S
    )
    assert len(examples) > 8
    program = "// -----\n".join(examples)
    done = odsgen("opt", "--defs", "d.ods", "--split-input-file", input=program)
    assert done.status == 0, done.messages
