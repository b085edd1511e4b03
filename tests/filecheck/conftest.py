"""Makes a test of each `// RUN:` line in a `.mlir` file. `%s` is the file, `%S` its folder."""

import re
import shlex

import pytest


def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".mlir":
        return IrFile.from_parent(parent, path=file_path)


class IrFile(pytest.File):
    def collect(self):
        text = self.path.read_text(encoding="utf-8")
        lines = re.findall(r"^// RUN: (.*)", text, re.MULTILINE)
        if not lines:
            raise self.CollectError("no `// RUN:` line: a fixture belongs in fixtures/")
        for number, line in enumerate(lines):
            yield RunLine.from_parent(self, name=f"run{number + 1}", line=line)


class RunLine(pytest.Item):
    def __init__(self, *, line, **options):
        super().__init__(**options)
        self.line = line

    def runtest(self):
        from tests.support.commands import pipeline

        line = self.line.replace("%s", shlex.quote(str(self.path)))
        pipeline(line.replace("%S", shlex.quote(str(self.path.parent))))

    def repr_failure(self, excinfo):
        is_plain = isinstance(excinfo.value, AssertionError)
        return str(excinfo.value) if is_plain else super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, 0, self.line
