import base64
import time

import pytest

import odsgen.generator.check
from tests.support.commands import odsgen as run

IR = "%r = d.make : () -> i32"


@pytest.fixture
def checks(tmp_path, monkeypatch):
    """Each time that the definitions were really checked."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "d.ods").write_text("dialect d\nuse sizes\nop make() -> sizes.Word\n")
    (tmp_path / "sizes.ods").write_text("alias Word = i32\n")
    time.sleep(0.05)  # A file that is saved during a run is not trusted.
    calls, check = [], odsgen.generator.check.check
    monkeypatch.setattr(
        odsgen.generator.check, "check", lambda *a: calls.append(a) or check(*a)
    )
    return calls


def opt():
    return run("opt", "--defs", "d.ods", input=IR)


def test_unchanged_definitions_are_not_checked_again(checks):
    assert opt() == opt()
    assert opt().status == 0
    assert len(checks) == 1


def test_code_that_holds_the_bytes_of_a_line_end_is_kept_too(checks, tmp_path):
    (tmp_path / "sizes.ods").write_text(
        f"alias Word = i32\ntarget t {{ n = {0x0A0D} }}"
    )
    time.sleep(0.05)
    assert opt() == opt()
    assert len(checks) == 1


def test_a_change_to_a_used_file_is_seen(checks, tmp_path):
    assert opt().status == 0
    (tmp_path / "sizes.ods").write_text("alias Word = i64\n")
    assert "needs `result` to be i64" in opt().messages


def test_a_damaged_cache_only_costs_time(checks, tmp_path):
    first = opt()
    (stored,) = tmp_path.glob("cache/odsgen/runs/*.output")
    code = base64.b64decode(stored.read_bytes())
    stored.write_bytes(base64.b64encode(code.replace(b"d.make", b"d.mask")) + b"\n")
    assert opt() == first
    assert len(checks) == 2
