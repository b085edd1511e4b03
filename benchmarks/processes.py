"""What a command costs."""

from __future__ import annotations

import compileall
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
ODSGEN = str(Path(sys.executable).with_name("odsgen"))

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def once(*command: str, **environment: str) -> Cost:
    """Processor time, which other work on the machine disturbs less than the clock's."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *command],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def side_by_side(*works: Callable[[], Cost], rounds: int = 3) -> list[Cost]:
    """The least that each costs. They take turns, so that a slow spell hits all alike."""
    costs = [[work() for work in works] for _ in range(rounds)]
    return [min(each) for each in zip(*costs, strict=True)]


def compile_sources() -> None:
    """As an installer would, so that neither side is timed compiling its source."""
    for package in (ROOT / ".links" / "odsgen").iterdir():
        compileall.compile_dir(package, quiet=1)
