"""What it costs to compile an add of vectors of many rows, beside stock MLIR and LLVM.

python -m benchmarks.rows
"""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.processes import ODSGEN, once
from odsgen.compiler.backend.tools import find_tool

KERNELS = {
    "in memory": """
        func.func @f(%x: !m, %y: !m) {
          %c0 = arith.constant 0 : index
          %a = vector.load %x[%c0, %c0] : !m, !v
          %b = vector.load %y[%c0, %c0] : !m, !v
          %sum = arith.addf %a, %b : !v
          vector.store %sum, %x[%c0, %c0] : !m, !v
          return
        }""",
    "as arguments": """
        func.func @f(%a: !v, %b: !v) -> !v {
          %sum = arith.addf %a, %b : !v
          return %sum : !v
        }""",
}
STOCK = """"$1" "$0" --convert-to-llvm --reconcile-unrealized-casts \\
  | "$2" --mlir-to-llvmir | "$3" -O2 | "$4" -O2 -mcpu=native -filetype=obj"""


def main() -> None:
    tools = map(find_tool, ["mlir-opt", "mlir-translate", "opt", "llc"])
    print("| Rows | Vectors | odsgen, s | Stock, s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "add.mlir")
        stock = partial(once, "sh", "-c", STOCK, str(source), *tools)
        for rows in 256, 1024, 4096:
            for name, kernel in KERNELS.items():
                source.write_text(
                    f"!v = vector<{rows}x4xf32>\n!m = memref<{rows}x4xf32>\n{kernel}"
                )
                ours = once(
                    ODSGEN, "compile", str(source), "--emit=obj", f"-o{folder}/add.o"
                )
                # Stock MLIR lowers no load of several rows.
                theirs = f"{stock().seconds:.1f}" if name == "as arguments" else ""
                print(
                    f"| {rows} | {name} | {ours.seconds:.1f} | {theirs} |", flush=True
                )


if __name__ == "__main__":
    main()
