import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples" / "call_from_c"


def test_make_builds_a_program_that_agrees_with_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    for name in ("Makefile", "kernels.mlir", "main.c"):
        shutil.copy(EXAMPLE / name, tmp_path)
    subprocess.run(["make", "-C", tmp_path], check=True, capture_output=True)
    printed = subprocess.check_output([tmp_path / "main"], text=True)
    expected = (0.5 * np.arange(1, 7).reshape(2, 3)).sum(axis=1)
    assert list(map(float, printed.split())) == list(expected)
