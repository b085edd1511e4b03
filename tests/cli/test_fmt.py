import os

import pytest
from click.testing import CliRunner

from odsgen.cli.group import odsgen

UNTIDY = "dialect   a\nop x( ) // kept\n"
TIDY = "dialect a\nop x() // kept\n"


def fmt(*arguments, input=None):
    return CliRunner().invoke(odsgen, ["fmt", *map(str, arguments)], input=input)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.ods").write_text(UNTIDY)
    return tmp_path / "a.ods"


def test_check_points_at_the_difference_and_writes_nothing(file):
    done = fmt(file, "--check")
    assert done.exit_code == 1
    assert "a.ods:1:9: error" in done.stderr
    assert file.read_text() == UNTIDY


def test_a_folder_is_laid_out_in_place_and_settles(file):
    (hidden := file.parent / ".venv" / "b.ods").parent.mkdir()
    hidden.write_text(UNTIDY)
    assert fmt(file.parent).exit_code == 0
    assert (file.read_text(), hidden.read_text()) == (TIDY, UNTIDY)
    assert fmt(file.parent, "--check").exit_code == 0


def test_standard_input_goes_to_standard_output():
    assert fmt("-", input=UNTIDY).stdout == TIDY


def test_another_output_leaves_the_input(file):
    assert fmt(file, "-o", file.with_name("b.ods")).exit_code == 0
    assert (file.read_text(), file.with_name("b.ods").read_text()) == (UNTIDY, TIDY)


def test_one_broken_file_leaves_them_all(file):
    file.with_name("b.ods").write_text("op (")
    done = fmt(file.parent)
    assert done.exit_code == 1
    assert "b.ods:1:" in done.stderr
    assert file.read_text() == UNTIDY


def test_windows_line_ends_are_kept(file):
    file.write_bytes(UNTIDY.replace("\n", "\r\n").encode("utf-8-sig"))
    fmt(file)
    assert file.read_bytes() == TIDY.replace("\n", "\r\n").encode()
    assert fmt(file, "--check").exit_code == 0


@pytest.mark.parametrize("in_place", [True, False])
def test_a_read_only_file_is_refused(file, in_place):
    file.chmod(0o444)
    done = fmt(file, *([] if in_place else ["-o", file]))
    assert done.exit_code == 1
    assert "a.ods: error: cannot write it: the file is read-only" in done.stderr
    assert file.read_text() == UNTIDY


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_owner_the_mode_and_the_links_stay(file, link):
    def rights():
        return file.stat().st_uid, file.stat().st_gid, file.stat().st_mode

    file.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    before = rights()
    link(file, other := file.with_name("other.ods"))
    assert fmt(other).exit_code == 0
    assert (file.read_text(), rights()) == (TIDY, before)
    assert other.samefile(file)
