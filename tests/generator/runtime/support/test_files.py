import os
import signal
import subprocess
import sys

import pytest

from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.files import ods_files, write_files

KILLED_WHILE_WRITING = """
import os, pathlib, signal
from odsgen.generator.runtime.support.files import write_files

class Contents(dict):
    def __getitem__(self, path):
        os.kill(os.getpid(), signal.SIGTERM)
        return super().__getitem__(path)

write_files(Contents({pathlib.Path(name): b"new" for name in "ab"}))
"""


def test_a_termination_waits_until_every_file_is_in_place(tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=tmp_path)
    assert done.returncode == -signal.SIGTERM
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {
        "a": "new",
        "b": "new",
    }


def test_one_file_that_cannot_be_written_stops_all(tmp_path):
    (first := tmp_path / "first").write_text("old")
    with pytest.raises(Error, match="first/inner: error: cannot write it"):
        write_files({first: b"new", first / "inner": b"new"})
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {"first": "old"}


def test_a_name_may_be_as_long_as_the_file_system_allows(tmp_path):
    file = tmp_path / ("n" * os.pathconf(tmp_path, "PC_NAME_MAX"))
    write_files({file: b"whole"})
    assert file.read_text() == "whole"


def test_a_folder_that_cannot_be_read_is_not_passed_over(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr(os, "scandir", refuse)
    with pytest.raises(Error, match="cannot read it: Permission denied"):
        ods_files(tmp_path)
