"""How the time of the passes that interfaces drive grows with ten times the input.

python -m benchmarks.interface_passes
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from time import process_time

from odsgen.dialects.pipeline import parse, run_passes

SMALL = 200
CALL = "call @f{}(%p, %x{}) : (i1, i32) -> i32"
BRANCHING = """
func.func {visibility} @f{number}(%p: i1, %x0: i32) -> i32 {{
  cf.cond_br %p, ^early, ^late
^early:
  return %x0 : i32
^late:
  %y = {work}
  return %y : i32
}}"""


def chain(size: int) -> str:
    """Each function has two returns, and calls the next."""
    links = (
        BRANCHING.format(
            visibility="private" if n else "", number=n, work=CALL.format(n + 1, 0)
        )
        for n in range(size)
    )
    return "".join(links) + f"func.func private @f{size}(i1, i32) -> i32"


def many_calls(size: int) -> str:
    """One block calls a function of several blocks again and again."""
    work = "arith.muli %x0, %x0 : i32"
    calls = "".join(f"%x{n + 1} = {CALL.format(0, n)}\n" for n in range(size))
    caller = f"func.func @main(%p: i1, %x0: i32) {{ {calls} return }}"
    return BRANCHING.format(visibility="private", number=0, work=work) + caller


def long_loop(size: int) -> str:
    """Its whole body is constant."""
    body = "".join(
        f"%x{n + 1} = arith.addi %x{n}, %x0 : i32\n" for n in range(5 * size)
    )
    return f"""func.func @f(%n: index) {{
      %x0 = arith.constant 3 : i32
      scf.for %i = %n to %n step %n {{ {body} }}
      return
    }}"""


ROWS: list[tuple[str, Callable[[int], str]]] = [
    ("inline", chain),
    ("inline", many_calls),
    ("symbol-dce", chain),
    ("sccp", chain),
    ("sccp", long_loop),
    ("loop-invariant-code-motion", long_loop),
]


def seconds(name: str, text: str) -> float:
    module = parse(text)
    gc.collect()
    start = process_time()
    run_passes(module, name)
    return process_time() - start


def main() -> None:
    gc.disable()
    print("| Pass | Input | Small, s | Ten times, s | Ratio |\n|---|---|---|---|---|")
    for name, make in ROWS:
        # The first run pays for the imports.
        _, small, large = (seconds(name, make(n)) for n in (2, SMALL, 10 * SMALL))
        figures = f"{small:.2f} | {large:.2f} | {large / small:.1f}"
        print(f"| {name} | {make.__name__} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
