"""What a division keeps a CPU busy for, by LLVM's scheduling model of that CPU.

LLVM's cost model prices most divisions and square roots as it does an addition.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from odsgen.generator.importers.architectures import run_tool

SLOW = ("sdiv", "udiv", "srem", "urem", "fdiv", "llvm.sqrt")


def busy_cycles(
    instructions: Sequence[tuple[str, str]],
    machine: Sequence[str],
    find_tool: Callable[[str], str],
) -> Mapping[int, int]:
    """By position, from each instruction's type and text. Empty where there is no model."""
    module = "".join(
        f"define {type} @f{n}({type} %a, {type} %b) nounwind {{\n  %r = {text}\n  ret {type} %r\n}}\n"
        for n, (type, text) in enumerate(instructions)
    )
    compiled = run_tool([find_tool("llc"), *machine, "-asm-verbose=false"], module)
    comment = "//" if "aarch64" in machine[0] else "#"
    regions = "".join(
        f"{comment} LLVM-MCA-BEGIN {number}\n{body}{comment} LLVM-MCA-END\n"
        for number, body in re.findall(
            r"(?ms)^f(\d+):\n(.*?)^\s*ret[lq]?\b", compiled.stdout
        )
    )
    options = ["--iterations=1", "--all-views=false", "--summary-view"]
    skipping = "--skip-unsupported-instructions=any"
    done = run_tool([find_tool("llvm-mca"), *machine, *options, skipping], regions)
    found = re.findall(
        r"(?s)Code Region - (\d+)\n.*?RThroughput: ([\d.]+)", done.stdout
    )
    return {int(number): round(float(cycles)) for number, cycles in found}
