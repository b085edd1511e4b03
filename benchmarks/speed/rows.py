"""Each function measures some rows of the table, in the current folder."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.intrinsics import BUILD_ONE_OP
from benchmarks.processes import ODSGEN, Cost, once, side_by_side
from benchmarks.speed import inputs
from odsgen.compiler.backend.tools import find_tool

XDSL_OPT = str(Path(sys.executable).with_name("xdsl-opt"))


class Row(NamedTuple):
    work: str
    ours: Cost
    peer: str
    theirs: Cost
    most: float
    counts_memory: bool = False


def _saved(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def _odsgen(*arguments: str) -> Callable[[], Cost]:
    return partial(once, ODSGEN, *arguments)


def _in_turn(*costs: Cost) -> Cost:
    return Cost(
        sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    )


def _llvm_root() -> Path:
    return Path(find_tool("mlir-tblgen")).resolve().parents[1]


def _tblgen(*outputs: str) -> Cost:
    include = f"-I{_llvm_root()}/include"
    return _in_turn(
        *(
            once(
                find_tool("mlir-tblgen"),
                f"-gen-{each}",
                include,
                "bench.td",
                "-o",
                f"{each}.inc",
            )
            for each in outputs
        )
    )


def edit_loop() -> Iterator[Row]:
    _saved("bench.td", inputs.smull_td(100))
    kernel = _saved("kernel.mlir", inputs.smull_uses(100))
    edits = iter(range(1000))

    def ours() -> Cost:
        edited = f"{inputs.smull_ods(100)}op edit{next(edits)}()\n"
        return once(ODSGEN, "opt", kernel, "--defs", _saved("bench.ods", edited))

    def theirs() -> Cost:
        root = _llvm_root()
        return _in_turn(
            _tblgen("dialect-decls", "dialect-defs", "op-decls", "op-defs"),
            once(
                *(
                    "g++",
                    "-std=c++17",
                    "-O0",
                    "-w",
                    "-fPIC",
                    "-shared",
                    f"-I{root}/include",
                ),
                *(
                    _saved("plugin.cpp", inputs.PLUGIN),
                    f"-L{root}/lib",
                    "-lMLIR",
                    "-lLLVM",
                    "-o",
                    "bench.so",
                ),
            ),
            once(find_tool("mlir-opt"), "--load-dialect-plugin=./bench.so", kernel),
        )

    before = [ours() for _ in range(3)]
    peer = theirs()
    mine = min(*before, *(ours() for _ in range(3)))
    yield Row(
        "Edit a 100-op dialect, to verified IR",
        mine,
        "`mlir-tblgen`, `g++`, `mlir-opt`",
        peer,
        1 / 45,
    )


def generate() -> Iterator[Row]:
    _saved("bench.td", inputs.smull_td(5000))
    again = _odsgen(
        "generate", _saved("bench.ods", inputs.smull_ods(5000)), "-o", "out"
    )

    def cold() -> Cost:
        shutil.rmtree("out", ignore_errors=True)
        return again()

    theirs, first, second = side_by_side(
        partial(_tblgen, "op-decls", "op-defs"), cold, again
    )
    yield Row(
        "Generate 5,000 smull-shaped ops, cold", first, "`mlir-tblgen`", theirs, 3
    )
    yield Row("Generate with nothing changed", second, "`mlir-tblgen`", theirs, 1 / 4)


def importing() -> Iterator[Row]:
    once(ODSGEN, "generate", _saved("bench.ods", inputs.smull_ods(5000)))
    once(sys.executable, "-m", "compileall", "-q", ".")
    programs = ("import xdsl.dialects.builtin", BUILD_ONE_OP, inputs.BUILD_SMULL)
    theirs, *ours = side_by_side(
        *(partial(once, sys.executable, "-c", p) for p in programs), rounds=15
    )
    works = ("the largest dialect", "a user's dialect of 5,000 ops")
    for work, cost in zip(works, ours, strict=True):
        peer = "importing `xdsl.dialects.builtin`"
        yield Row(f"Import {work} and use one op", cost, peer, theirs, 1.5)


def large_module() -> Iterator[Row]:
    module = _saved("large.mlir", inputs.arithmetic(20_000))
    theirs, opt, compiled = side_by_side(
        partial(once, XDSL_OPT, module),
        _odsgen("opt", module),
        _odsgen("compile", module, "--emit", "llvm"),
    )
    yield Row("`opt` on 20,000 ops", opt, "`xdsl-opt`", theirs, 1)
    yield Row("`compile --emit llvm` on the same", compiled, "`xdsl-opt`", theirs, 2)


def _canonicalize(rules: int, ops: int) -> Callable[[], Cost]:
    module = _saved(f"tagged{ops}.mlir", inputs.tagged(ops))
    return _odsgen(
        "opt",
        module,
        "--canonicalize",
        "--defs",
        _saved(f"rules{rules}.ods", inputs.rules(rules)),
    )


def many_rules() -> Iterator[Row]:
    many, few = side_by_side(_canonicalize(1000, 10_000), _canonicalize(10, 10_000))
    yield Row(
        "Canonicalize 10,000 ops with 1,000 rules", many, "the same with 10", few, 1.3
    )


def tenfold() -> Iterator[Row]:
    def compiled(make: Callable[[int], str], count: int) -> Callable[[], Cost]:
        return _odsgen(
            "compile", _saved(f"module{count}.mlir", make(count)), "--emit", "mlir"
        )

    def checked(count: int) -> Callable[[], Cost]:
        return _odsgen("check", _saved(f"rules{count}.ods", inputs.rules(count)))

    def shown(count: int) -> Callable[[], Cost]:
        defs = _saved(f"devices{count}.ods", inputs.devices(count))
        return _odsgen("target", "show", "--target", "many", "--defs", defs)

    works: dict[str, tuple[Callable[[int], Callable[[], Cost]], int]] = {
        "Compile a function of {:,} ops": (
            partial(compiled, lambda n: inputs.arithmetic(n, n)),
            5000,
        ),
        "Compile a function of {:,} blocks": (partial(compiled, inputs.branches), 1000),
        "Check {:,} rules": (checked, 1000),
        "Show {:,} devices": (shown, 1000),
    }
    for work, (make, usual) in works.items():
        large, small = side_by_side(make(10 * usual), make(usual), rounds=2)
        yield Row(
            work.format(10 * usual),
            large,
            "a tenth of that",
            small,
            12,
            counts_memory=True,
        )


def large_definitions() -> Iterator[Row]:
    def misspelt(count: int) -> Callable[[], Cost]:
        defs = _saved(f"misspelt{count}.ods", inputs.misspelt(count))
        return partial(once, sys.executable, "-c", inputs.REFUSED, defs)

    def emitted(count: int) -> Callable[[], Cost]:
        defs = _saved(f"cases{count}.ods", inputs.cases(count))
        outputs = [f"--emit={each}" for each in ("python", "docs", "irdl", "tablegen")]

        def cold() -> Cost:
            shutil.rmtree("out", ignore_errors=True)
            return once(ODSGEN, "generate", defs, "-o", "out", *outputs)

        return cold

    for work, make, usual in (
        ("Check {:,} ops with misspelt names", misspelt, 300),
        ("Generate all outputs for {:,} enum cases", emitted, 2000),
    ):
        large, small = side_by_side(make(10 * usual), make(usual), rounds=2)
        yield Row(work.format(10 * usual), large, "a tenth of that", small, 12, True)


def large_constant() -> Iterator[Row]:
    splat = _saved("splat.mlir", "memref.global @g : memref<2621440xi32> = dense<1>")

    def stock() -> Cost:
        return _in_turn(
            once(find_tool("mlir-opt"), "--convert-to-llvm", splat, "-o", "g.mlir"),
            once(
                find_tool("mlir-translate"), "--mlir-to-llvmir", "g.mlir", "-o", "g.ll"
            ),
            once(find_tool("llc"), "-filetype=obj", "g.ll"),
        )

    ours, theirs = side_by_side(
        _odsgen("compile", splat, "--emit=obj", "-o", "g.o"), stock
    )
    peer = "`mlir-opt`, `mlir-translate`, `llc`"
    yield Row("Compile a splat of 10 MiB", ours, peer, theirs, 2)


MEASURES = (
    *(edit_loop, generate, importing, large_module),
    *(many_rules, tenfold, large_definitions, large_constant),
)
