"""How the time of linalg's passes grows with ten times the ops.

python -m benchmarks.linalg_passes
"""

from __future__ import annotations

import gc

from benchmarks.interface_passes import seconds

SMALL = 50
HEAD = """!t = tensor<?x4xf32>
!m = memref<?x4xf32>
func.func @f(%x0: !t, %m: !m) {
"""
MATMUL = "linalg.matmul ins(%m, %m : !m, !m) outs(%m : !m)"
OPS = {
    "convert-linalg-to-loops": MATMUL,
    "linalg-generalize-named-ops": MATMUL,
    "convert-elementwise-to-linalg": "%x{1} = arith.addf %x{0}, %x0 : !t",
    "linalg-decompose": "%x{1} = linalg.softmax dimension(1) ins(%x{0} : !t) outs(%x0 : !t) -> !t",
}


def function(op: str, size: int) -> str:
    return HEAD + "\n".join(op.format(n, n + 1) for n in range(size)) + "\nreturn }"


def main() -> None:
    gc.disable()
    print("| Pass | Small, s | Ten times, s | Ratio |\n|---|---|---|---|")
    for name, op in OPS.items():
        # The first run pays for the imports.
        sizes = (2, SMALL, 10 * SMALL)
        _, small, large = (seconds(name, function(op, size)) for size in sizes)
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
