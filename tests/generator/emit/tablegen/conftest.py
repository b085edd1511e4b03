import fcntl
import os

import pytest


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """C++ is slow to build, so parallel workers share a folder, which one of them fills."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get(name, build):
        folder = root / name
        with (root / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "done").exists():
                folder.mkdir(exist_ok=True)
                build(folder)
                (folder / "done").touch()
        return folder

    return get
