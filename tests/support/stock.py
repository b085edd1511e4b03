"""Runs programs through stock MLIR and LLVM, as an oracle."""

import ctypes
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from odsgen.compiler.backend.isolation import Died, isolated
from odsgen.compiler.backend.tools import find_tool

_BATCH = 100
_MOST_SECONDS = 5
_TRANSFORMS = Path(__file__).with_name("stock_transforms.mlir")


def _to_llvm(second_way):
    """The second way is a check on the first: it copies a tensor before each write, with
    no analysis, and takes the permutations out of transfers. It crashes more often."""
    copies = "copy-before-write" if second_way else "allow-return-allocs-from-loops"
    return [
        f"--transform-preload-library=transform-library-paths={_TRANSFORMS}",
        "--transform-interpreter",
        "--lower-affine",
        "--lower-vector-mask",
        *["--transform-interpreter=entry-point=unpermute_transfers"] * second_way,
        "--convert-elementwise-to-linalg",
        f"--one-shot-bufferize={copies} bufferize-function-boundaries"
        " function-boundary-type-conversion=identity-layout-map",
        "--memref-expand",
        "--convert-linalg-to-loops",
        "--lower-vector-multi-reduction",
        "--convert-vector-to-scf" + ("" if second_way else "=full-unroll"),
        "--scf-forall-to-for",
        "--convert-scf-to-cf",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-vector-to-llvm",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ]


def run_stock(programs, optimize=False, cpu="generic", second_way=False):
    """Each program's arrays after the call. Its own arrays are left as they are."""
    tidying = ["--canonicalize", "--cse"] if optimize else []
    passes = tidying + _to_llvm(second_way)
    programs, results = list(programs), []
    for first in range(0, len(programs), _BATCH):
        batch = programs[first : first + _BATCH]
        library = _load(
            "\n".join(program.text for program in batch), passes, optimize, cpu
        )
        # What stock MLIR compiles wrongly may crash.
        outcome = isolated(partial(_call_each, library, batch))
        if isinstance(outcome, Died):
            raise RuntimeError(f"stock MLIR's code ended with status {outcome.status}")
        results += outcome.value
    return results


def _run(command, data=b""):
    # On some input, stock MLIR never ends.
    limited = ["prlimit", f"--cpu={_MOST_SECONDS}", "--core=0", *command]
    done = subprocess.run(
        limited,
        input=data,
        capture_output=True,
        env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr.decode()[:4000]}")
    return done.stdout


def _load(text, passes, optimize, cpu):
    opt = [find_tool("mlir-opt"), "--mlir-disable-threading"]
    lowered = _run([*opt, *passes], text.encode())
    llvm_ir = _run([find_tool("mlir-translate"), "--mlir-to-llvmir"], lowered)
    if optimize:
        llvm_ir = _run([find_tool("opt"), "-O2"], llvm_ir)
    # A strided `memref.copy` calls into MLIR's own run-time library.
    libraries = _run([find_tool("llvm-config"), "--libdir"]).decode().strip()
    runner = min(Path(libraries).glob("libmlir_c_runner_utils.so*"))
    with tempfile.TemporaryDirectory() as folder:
        code, shared = f"{folder}/programs.o", f"{folder}/programs.so"
        options = [
            "-O2" if optimize else "-O0",
            "-relocation-model=pic",
            f"-mcpu={cpu}",
        ]
        _run([find_tool("llc"), *options, "-filetype=obj", "-o", code], llvm_ir)
        linked = [runner, f"-Wl,-rpath,{libraries}", "-lm"]
        _run(["cc", "-shared", "-o", shared, code, *linked])
        return ctypes.CDLL(shared)


def descriptors(arrays):
    """The arguments of an `llvm.func`, with an array for each pointer."""
    for array in arrays:
        strides = [stride // array.itemsize for stride in array.strides]
        yield from (array, array, 0, *array.shape, *strides)


def _call_each(library, programs):
    return [_call(library[program.name], program.arrays) for program in programs]


def _call(function, arrays):
    arrays = [array.copy() for array in arrays]
    fields = [n.ctypes.data if hasattr(n, "ctypes") else n for n in descriptors(arrays)]
    function.restype = None
    function(*map(ctypes.c_int64, fields))
    return arrays
