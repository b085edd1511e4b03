"""Runs programs through stock MLIR and LLVM, as an oracle."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

from odsgen.compiler.backend.tools import find_tool

_BATCH = 100
_TO_LLVM = [
    "--mlir-disable-threading",
    "--convert-scf-to-cf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def run_stock(programs, optimize=False, cpu="generic"):
    """Each program's arrays after the call. Its own arrays are left as they are."""
    programs, results = list(programs), []
    for first in range(0, len(programs), _BATCH):
        batch = programs[first : first + _BATCH]
        library = _load("\n".join(program.text for program in batch), optimize, cpu)
        results += [_call(library[program.name], program.arrays) for program in batch]
    return results


def _run(command, data=b""):
    done = subprocess.run(command, input=data, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr.decode()[:4000]}")
    return done.stdout


def _load(text, optimize, cpu):
    tidying = ["--canonicalize", "--cse"] if optimize else []
    lowered = _run([find_tool("mlir-opt"), *tidying, *_TO_LLVM], text.encode())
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


def _call(function, arrays):
    arrays = [array.copy() for array in arrays]
    fields = []
    for array in arrays:
        strides = [stride // array.itemsize for stride in array.strides]
        fields += [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
    function.restype = None
    function(*map(ctypes.c_int64, fields))
    return arrays
