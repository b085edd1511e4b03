"""What the catalogue of intrinsics costs those who use it, each beside a peer.

python -m benchmarks.intrinsics
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import ODSGEN, ROOT, Cost, compile_sources, once
from odsgen.compiler.backend.tools import find_tool

BUILD_ONE_OP = """
from xdsl.dialects.builtin import f32
from xdsl.ir import Block
from odsgen.dialects import nvvm
nvvm.fmax_ftz_f(*Block(arg_types=[f32, f32]).args)
"""


def best(*command: str) -> Cost:
    return min(once(*command) for _ in range(5))


def main() -> None:
    compile_sources()
    os.chdir(ROOT)
    programs = ("import xdsl.dialects.builtin", BUILD_ONE_OP)
    rounds = [
        [once(sys.executable, "-c", text) for text in programs] for _ in range(15)
    ]
    peer, ours = map(min, zip(*rounds, strict=True))
    print(
        f"import xdsl.dialects.builtin: {peer.seconds:.3f} s, {peer.megabytes:.0f} MB"
    )
    print(
        f"import nvvm and build one op: {ours.seconds:.3f} s, {ours.megabytes:.0f} MB,"
        f" {ours.seconds / peer.seconds:.2f} times as long"
    )
    for question in (
        ("list", "x86.*pmadd*", "--target", "x86_64_v3"),
        ("explain", "x86.sse2.pmadd.wd"),
        ("explain", "riscv.vloxseg2.mask"),
    ):
        print(f"{' '.join(question)}: {best(ODSGEN, *question).seconds:.2f} s")

    tblgen = find_tool("llvm-tblgen")
    include = Path(tblgen).resolve().parents[1] / "include"
    records = str(include / "llvm" / "IR" / "Intrinsics.td")
    dump = once(tblgen, "--dump-json", f"-I{include}", records)
    with tempfile.TemporaryDirectory() as empty:
        check = once(ODSGEN, "generate", "--check", XDG_CACHE_HOME=empty)
    print(f"llvm-tblgen --dump-json: {dump.seconds:.1f} s")
    print(
        f"generate --check with no cache: {check.seconds:.1f} s,"
        f" {check.seconds / dump.seconds:.1f} times as long"
    )
    for folder in ("defs/imported", "generated"):
        files = [p for p in (ROOT / folder).rglob("*.*") if p.suffix != ".pyc"]
        size = sum(path.stat().st_size for path in files)
        print(f"{folder}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
