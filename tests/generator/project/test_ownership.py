"""No command loses a file of the user's."""

import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from odsgen.generator import api
from odsgen.generator.project.ownership import Record, write_import
from tests.support.commands import odsgen

pytestmark = pytest.mark.usefixtures("project")
KERNEL = "func.func @f(%a: i32) -> i32 { return %a : i32 }\n"
RECORD = Path("out", Record.NAME)


def run(line, status=0):
    done = odsgen(*shlex.split(line))
    assert done.status == status, done.messages
    return done.messages


def write(name, text, mode="w"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, mode) as file:
        file.write(text)


def outputs():
    return sorted(path.name for path in Path("out").glob("[!.]*"))


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(line):
    before = everything()
    said = run(line, status=1)
    assert everything() == before
    return said


class TestGenerate:
    @pytest.mark.parametrize("kind", ["python", "docs", "tablegen", "irdl"])
    def test_a_step_removes_its_own_stale_outputs_alone(self, kind, monkeypatch):
        write("one/d.ods", "dialect first\nop x()\n")
        write("two/d.ods", "dialect second\nop x()\n")
        os.mkdir("build")
        monkeypatch.chdir("build")
        run(f"generate ../one -o out --emit {kind}")
        run(f"generate ../two -o out --emit {kind}")
        write("../one/d.ods", "dialect third\nop x()\n")
        run(f"generate ../one -o out --emit {kind}")
        names = " ".join(outputs()).lower()
        assert ("first" in names, "second" in names) == (False, True)

    def test_a_project_leaves_another_steps_outputs(self):
        write("more/c.ods", "dialect c\nop x()\n")
        run("generate more -o out")
        assert "c.py" not in run("generate") + run("generate --check")
        assert "c.py" in outputs()

    def test_a_step_that_loses_a_source_is_the_same_step(self):
        run("generate defs/a.ods defs/b.ods -I lib -o out")
        os.remove("defs/a.ods")
        run("generate defs/b.ods -o out")
        assert outputs() == ["b.py"]

    def test_a_folder_does_not_stand_for_its_hidden_files(self):
        write("defs/.more/c.ods", "dialect c\nop x()\n")
        run("generate defs/.more -o out")
        run("generate")
        assert "c.py" in outputs()

    def test_a_shared_module_goes_with_its_last_user(self):
        write("defs/b.ods", "dialect b\nuse shared\nop two(x: shared.Word)\n")
        for name in "ab":
            run(f"generate defs/{name}.ods -I lib -o out")
        for name, stays in ("a", True), ("b", False):
            write(f"defs/{name}.ods", f"dialect {name}\nop x()\n")
            run(f"generate defs/{name}.ods -I lib -o out")
            assert ("shared.py" in outputs()) == stays

    def test_another_steps_output_is_not_replaced_in_silence(self):
        write("more/c.ods", "dialect b\nop x()\n")
        run("generate defs/b.ods -o out")
        assert "b.py: warning: this replaces" in run("generate more -o out")

    def test_a_copy_is_neither_removed_nor_replaced(self):
        run("generate")
        write("out/c.py", Path("out/b.py").read_text() + "# mine\n")
        assert "c.py: warning: orphaned" in run("generate")
        write("defs/c.ods", "dialect c\nop x()\n")
        assert "c.py: error: odsgen did not write" in refused("generate")

    def test_an_edited_orphan_stays(self):
        run("generate")
        write("out/b.py", "# mine\n", "a")
        os.remove("defs/b.ods")
        for _ in range(2):
            assert "b.py: warning: orphaned" in run("generate")
        assert "b.py: error: orphaned" in refused("generate --check")

    @pytest.mark.parametrize("step", ["", "./defs/ lib -I lib -o out"])
    def test_a_clone_knows_its_orphans(self, step, monkeypatch):
        run(f"generate {step}")
        monkeypatch.chdir(shutil.copytree(".", "../deep/clone"))
        for file in Path("out").iterdir():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        os.remove("defs/b.ods")
        assert "b.py: error: orphaned" in refused(f"generate {step} --check")
        assert "removed out/b.py" in run(f"generate {step}")

    def test_a_folder_with_no_record_gets_one(self):
        run("generate")
        RECORD.unlink()
        run("generate --check")
        os.rename("defs/b.ods", "defs/moved.ods")
        write("defs/a.ods", "dialect c\nop x()\n")
        assert "a.py: warning: orphaned" in run("generate")
        os.remove("defs/moved.ods")
        assert "removed out/b.py" in run("generate")

    def test_changes_to_two_dialects_merge_and_a_conflict_does_no_harm(self):
        def record_after(a, b):
            write("defs/a.ods", f"dialect a\nop {a}()\n")
            write("defs/b.ods", f"dialect b\nop {b}()\n")
            run("generate")
            return shutil.copy(RECORD, a + b)

        def merge(*records):
            command = ["git", "merge-file", "-p", *records]
            return subprocess.run(command, capture_output=True, text=True).stdout

        base, ours, theirs, rival, both = map(record_after, "xyxzy", "xxyxy")
        assert merge(ours, base, theirs) == Path(both).read_text()
        write(RECORD, conflict := merge(ours, base, rival))
        assert "<<<<" in conflict
        os.remove("defs/a.ods")
        assert "removed out/a.py" in run("generate")

    def test_a_record_reaches_no_file_outside_its_folder(self):
        run("generate")
        shutil.copy("out/b.py", "b.py")
        for name in ("../b.py", "/b.py"):
            write(RECORD, RECORD.read_text().replace('"b.py"', f'"{name}"'))
            run("generate")
        assert Path("b.py").exists()

    def test_steps_in_any_order_keep_exactly_their_outputs(self):
        chance, given = random.Random(1), {}
        for number in range(25):
            step = chance.choice("xyz")
            shutil.rmtree(step, ignore_errors=True)
            given[step] = [f"d{number}_{n}" for n in range(chance.randint(1, 2))]
            for at, name in enumerate(given[step]):
                write(f"{step}/{at}.ods", f"dialect {name}\nop x()\n")
            api.generate(chance.choice([step, os.path.abspath(step)]), "out")
            wanted = sorted(f"{name}.py" for names in given.values() for name in names)
            assert outputs() == wanted

    @pytest.mark.parametrize(
        "name",
        [
            "Makefile",
            "absent/../Makefile",
            "link",
            "lib/shared.ods",
            "out/a.py",
            RECORD,
        ],
    )
    def test_a_depfile_replaces_only_a_depfile(self, name):
        write("Makefile", "all: \\\n  a\na:\n\ttouch a\n")
        os.symlink("pyproject.toml", "link")
        assert "depfile" in refused(f"generate --depfile {name}")
        run("generate --depfile a.d")
        os.remove("defs/b.ods")
        run("generate --depfile a.d")
        assert "b.ods" not in Path("a.d").read_text()


class TestOutputOption:
    @pytest.fixture(autouse=True)
    def inputs(self, project):
        write("k.mlir", KERNEL)
        write("host.json", "{}")
        write("defs/support.py", "x = 1\n")
        write("defs.txt", "dialect c\n")
        write("mine.h", "int x;\n")

    @pytest.mark.parametrize(
        "line",
        [
            "compile k.mlir --emit obj -o k.mlir",
            "compile k.mlir --emit header -o k.mlir",
            "compile k.mlir --config host.json -o host.json",
            "compile k.mlir --emit mlir --config host.json -o host.json",
            "opt k.mlir --defs defs/a.ods -I lib -o lib/shared.ods",
            "opt k.mlir --defs defs.txt -o defs.txt",
            "opt k.mlir -o defs/support.py",
            "opt k.mlir -o pyproject.toml",
            "cost k.mlir -o k.mlir",
            "run k.mlir --entry f --arg 1 -o k.mlir",
            "target show --module k.mlir --format dlti -o k.mlir",
            "target show --config host.json -o host.json",
            "explain b.two --defs defs/b.ods -o defs/b.ods",
            "list --defs defs.txt -o defs.txt",
            "fmt defs/b.ods -o defs/support.py",
            "plugin defs/b.ods -o mine.h",
        ],
    )
    def test_no_other_kind_of_content_replaces_an_input(self, line):
        for _ in range(2):  # The second time, `--defs` come from the cache.
            assert f"{line.split()[-1]}: error: this is a" in refused(line)

    @pytest.mark.parametrize(
        "name", ["./k.mlir", "absent/../k.mlir", "soft", "hard", "here/k.mlir"]
    )
    def test_by_any_name(self, name):
        os.symlink("k.mlir", "soft")
        os.link("k.mlir", "hard")
        os.symlink(".", "here")
        assert "this is an input" in refused(f"cost k.mlir -o {name}")

    @pytest.mark.parametrize(
        "line",
        [
            "opt k.mlir -o k.mlir",
            "compile k.mlir --emit mlir -o k.mlir",
            "compile k.mlir --emit header -o mine.h",
            "fmt defs.txt -o defs/b.ods",
        ],
    )
    def test_the_same_kind_may(self, line):
        before = everything()
        run(line)
        assert everything() != before


class TestImports:
    def test_tablegen_replaces_only_its_own_unedited_result(self):
        td = 'include "mlir/IR/OpBase.td"\ndef D : Dialect { let name = "d"; }\n'
        line = "import-td d.td -o d.ods"
        for name in "xy":
            write("d.td", f'{td}def A : Op<D, "{name}">;\n')
            run(line)
        assert "op y" in Path("d.ods").read_text()
        write("d.ods", "op by_hand()\n", "a")
        assert "d.ods: error: this file was edited" in refused(line)
        assert "b.ods: error" in refused("import-td d.td -o defs/b.ods")

    def test_the_others_replace_and_remove_only_what_they_wrote(self):
        def importing(text, *superseded):
            mark = (
                b"// Written by `odsgen import-intrinsics` from LLVM 22. Do not edit.\n"
            )
            files = {file: mark + text for file in (a, b) if file not in superseded}
            write_import(Path("out"), files, superseded)

        a, b = Path("out/x.ods"), Path("out/x_2.ods")
        write(a, "dialect mine\n")
        with pytest.raises(api.Error, match="did not write"):
            importing(b"1")
        a.unlink()
        importing(b"1")
        importing(b"2", b)
        assert outputs() == ["x.ods"]
        importing(b"3")
        write(b, "// mine\n", "a")
        for superseded in [], [b]:
            with pytest.raises(api.Error, match=r"x_2\.ods: error: .* edited"):
                importing(b"4", *superseded)


def test_new_sees_a_folder_through_one_that_is_absent():
    write("toy/README.md", "mine")
    assert "not empty" in refused("new absent/../toy")
