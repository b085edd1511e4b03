"""llvmlite, which is large, loaded and set up on first use."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


@cache
def llvm() -> Any:
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    binding.initialize_native_asmparser()
    return binding


def llvm_lock() -> AbstractContextManager[None]:
    """The re-entrant lock that llvmlite holds around every call into LLVM."""
    lock: AbstractContextManager[None] = llvm().ffi.lib._lock
    return lock
