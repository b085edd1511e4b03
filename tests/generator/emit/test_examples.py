"""Every example that is shown parses and verifies."""

import json
import re

import pytest

from odsgen.generator.check.selection import check_ops
from odsgen.generator.emit.docs.reference import Reference
from tests.support.commands import odsgen, tool

SEPARATOR = "// -----\n"
# Those that stock MLIR has too, with the same ops.
STOCK = ("arith", "cf", "func", "math", "memref", "scf")
# Their shapes must agree in more ways than the search tries.
TOO_STRICT = re.compile(
    r"linalg\..*|tensor\.(from_elements|gather|scatter|parallel_.*)"
    r"|affine\.(parallel|dma_.*)|memref\.(dma_start|transpose)|complex\.constant"
    r"|scf\.forall\.in_parallel|vector\.contract"
    r"|gpu\.(launch.*|terminator|dynamic_shared_memory|subgroup_mma_.*)"
    r"|xegpu\.(create_mem_desc|convert_layout)|llvm\.(blockaddress|mlir\.ifunc)"
)


def test_every_hand_written_op_has_one(pytestconfig):
    names = []
    for file in sorted((pytestconfig.rootpath / "defs/dialects").rglob("*.ods")):
        if dialect := re.search(r"^dialect (\w+)", text := file.read_text(), re.M):
            ops = re.findall(r'^op "?([\w.]+)', text, re.M)
            names += (f"{dialect[1]}.{name}" for name in ops)
    names = [name for name in names if not TOO_STRICT.fullmatch(name)]
    library = check_ops(names)
    reference = Reference(library, runs_externs=True)
    examples = {name: reference.facts(library.op_named(name)).example for name in names}
    assert len(examples) > 300
    assert [name for name, example in examples.items() if name not in example] == []
    done = odsgen("opt", "--split-input-file", input=SEPARATOR.join(examples.values()))
    assert done.status == 0, done.messages
    shared = (text for name, text in examples.items() if name.split(".")[0] in STOCK)
    done = tool("mlir-opt", "--split-input-file", input=SEPARATOR.join(shared))
    assert done.status == 0, done.messages


@pytest.mark.parametrize(
    ("definitions", "beside"),
    [
        ("op x() { is HasParent(scf.while) }", "scf.condition"),
        ("op x() { is HasParent(builtin.module) }", "d.x"),
        ("op x() { region body ends d.end } op end() { is Terminator }", "d.end"),
        ('op x(; a: f80, b: f128) { format "$a attr-dict" }', "e+00 : f128"),
        (
            "op x(; a: array(f80), b: list(f128), c: array(i128), d: array(bf16))",
            "f128",
        ),
        ("op x[T: f80 | vector<2xf128>](; a: T) -> T", "f80"),
        ("op x(; a: symbol(memref.global))", "memref.global @other"),
        ("op x(v: i8; a: symbol())", "func.func private @other(i8)"),
        (
            "op x() { is HasParent(y) } op y() { is HasParent(z), NoTerminator region r }"
            " op z() { is NoTerminator region r }",
            "d.z",
        ),
    ],
)
def test_an_op_comes_with_what_it_needs(tmp_path, definitions, beside):
    (file := tmp_path / "d.ods").write_text(
        f"dialect d use memref use scf {definitions}"
    )
    done = odsgen("explain", "d.x", "--defs", file, "--json")
    example = json.loads(done.output)["example"]
    assert "d.x" in example and beside in example
    assert odsgen("opt", "--defs", file, input=example).status == 0


@pytest.mark.parametrize(
    "definitions",
    [
        'op x(; n: i32) { verify n * n == 2 else "no" }',
        "op x() { is HasParent(x), NoTerminator region r }",
    ],
)
def test_an_op_that_cannot_be_used_has_none(tmp_path, definitions):
    (file := tmp_path / "d.ods").write_text(f"dialect d {definitions}")
    done = odsgen("explain", "d.x", "--defs", file, "--json")
    assert json.loads(done.output)["example"] == ""
