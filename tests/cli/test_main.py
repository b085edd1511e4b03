import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from odsgen.cli.group import odsgen
from odsgen.generator.syntax import layout

ODSGEN = str(Path(sys.executable).with_name("odsgen"))
COMMANDS = odsgen.list_commands(click.Context(odsgen))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    done = CliRunner().invoke(odsgen, [name, "--help"])
    assert done.exit_code == 0
    assert f"odsgen {name}" in done.stdout.partition("Example")[2]


def test_no_summary_is_cut_short():
    listed = CliRunner().invoke(odsgen, ["--help"]).stdout.partition("Commands:")[2]
    assert all(f"\n  {name} " in listed for name in COMMANDS)
    assert "..." not in listed


def test_help_imports_nothing_heavy():
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [ODSGEN, "-h"], env=environment, capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"xdsl", "lark", "jinja2", "black", "numpy", "llvmlite"}


def test_a_misspelt_command_is_wrong_usage():
    done = CliRunner().invoke(odsgen, ["generat"])
    assert done.exit_code == 2
    assert "did you mean `generate`?" in done.stderr


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (RecursionError(), 1, "nested too deeply"),
        (MemoryError(), 1, "out of memory"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (
            PermissionError(13, "Permission denied", "x"),
            1,
            "x: error: Permission denied",
        ),
        (KeyError("k"), 1, "internal error: KeyError"),
    ],
)
def test_no_fault_shows_a_traceback_unless_asked(monkeypatch, fault, status, message):
    def fail(source):
        raise fault

    monkeypatch.setattr(layout, "lay_out", fail)
    for asked in ("", "1"):
        runner = CliRunner(env={"ODSGEN_TRACEBACK": asked})
        done = runner.invoke(odsgen, ["fmt", "-"], input="dialect a")
        assert done.exit_code == status
        assert message in done.stderr
        assert ("Traceback" in done.stderr) == bool(asked)


def _format_into(output):
    return subprocess.run(
        [ODSGEN, "fmt", "-"], input=b"dialect a", stdout=output, stderr=subprocess.PIPE
    )


def test_a_full_disk_is_one_message():
    with open("/dev/full", "wb") as full:
        done = _format_into(full)
    assert done.returncode == 1
    assert (
        done.stderr
        == b"error: cannot write to standard output: No space left on device\n"
    )


def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    done = _format_into(writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_interrupt_ends_without_a_signal(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.ods")
    process = subprocess.Popen(
        [ODSGEN, "fmt", pipe],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(pipe, "w"):  # Opens once the command has begun to read.
        process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == b"error: interrupted\n"
    assert process.returncode == 130


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([ODSGEN, "fmt", "absent.ods"], stderr=terminal, env=environment)
    assert (b"\x1b[" in os.read(screen, 1000)) == coloured
    os.close(screen)
    os.close(terminal)


def test_a_result_is_not_saved_under_the_name_of_a_folder(tmp_path):
    done = CliRunner().invoke(odsgen, ["opt", "-o", f"{tmp_path}/out/"], input="")
    assert (done.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "names a folder" in done.stderr


def test_opt_takes_one_dash_as_mlir_opt_does():
    unused = "%c = arith.constant 1 : i32"
    done = CliRunner().invoke(
        odsgen, ["opt", "-split-input-file", "-cse", "-"], input=unused
    )
    assert done.stdout == "module {\n}\n"
