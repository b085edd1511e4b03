"""Calls compiled kernels: in this process from Python, or in another for `odsgen run`.

Every function is called in one way. `entry_points.py` adds a wrapper that takes an array of
pointers, with a slot for each argument and result. Start at `signature.py`, which lays the slots
out; `scalars.py` and `shaped.py` convert Python's values to and from their bytes.

From Python, `library.py` loads the object with LLVM's JIT, and passes arrays in place, other
libraries' too (`arrays.py`).
`running.py` copies the values to a process that may crash (`exchange.py`): a forked child
(`native.py`), or a freestanding program under qemu (`guest.py`, `emulation.py`). That program needs
no cross toolchain, since `guest.ll` is its C library and `forwarding.py` sends its calls of libm to
the host. How to start qemu and make a system call are facts of the target, from `defs/targets/`.
"""

from odsgen.compiler.execution.arguments import parse_arguments
from odsgen.compiler.execution.library import Library
from odsgen.compiler.execution.linking import UndefinedSymbol
from odsgen.compiler.execution.running import run
from odsgen.compiler.execution.signature import Signature, entry_symbol, is_passable

__all__ = [
    "Library",
    "Signature",
    "UndefinedSymbol",
    "entry_symbol",
    "is_passable",
    "parse_arguments",
    "run",
]
