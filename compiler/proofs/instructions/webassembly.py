"""Runs a program's sweep in Wasmtime, if its Python package is installed."""

from __future__ import annotations

import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.execution.scalars import Array
from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import error

_PAGE = 1 << 16


def is_webassembly(target: Target) -> bool:
    return bool(target.get("triple").startswith("wasm32-"))


def sweep(code: bytes, table: Array) -> Array:
    """The table after the object's `sweep` has had it. Raises Error."""
    if not find_spec("wasmtime"):
        raise error("WebAssembly needs Wasmtime; install it (`pip install wasmtime`)")
    import wasmtime

    store = wasmtime.Store()
    try:
        module = wasmtime.Module(store.engine, _linked(code))
        exports: Any = wasmtime.Instance(store, module, []).exports(store)
        memory = exports["memory"]
        start = memory.grow(store, table.size // _PAGE + 1) * _PAGE
        memory.write(store, table.tobytes(), start)
        exports["sweep"](store, start, start, 0, *table.shape, table.shape[1], 1)
    except (wasmtime.WasmtimeError, wasmtime.Trap) as fault:
        raise error(f"Wasmtime says: {str(fault).splitlines()[-1].strip()}") from None
    after = memory.read(store, start, start + table.size)
    return np.frombuffer(after, np.uint8).reshape(table.shape)


def _linked(code: bytes) -> bytes:
    with TemporaryDirectory(prefix="odsgen-") as folder:
        given, module = Path(folder, "sweep.o"), Path(folder, "sweep.wasm")
        given.write_bytes(code)
        command = [find_tool("wasm-ld"), "--no-entry", "--export=sweep", "-o"]
        done = subprocess.run([*command, module, given], capture_output=True, text=True)
        if done.returncode:
            reason = done.stderr.partition("\n")[0].rpartition(".o: ")[2]
            raise error(f"cannot link it: {reason}")
        return module.read_bytes()
