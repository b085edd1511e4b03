"""Whatever `check` accepts must generate, import and round-trip; the rest gets a diagnostic.

ODSGEN_DIALECTS says how many dialects each test makes.
"""

import os
import re
from random import Random

import black
import pytest

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.ir.verify import verify
from odsgen.generator.check import check
from odsgen.generator.emit import emit
from odsgen.generator.loading import load_library
from odsgen.generator.runtime.support.diagnostics import Error, Span
from odsgen.generator.runtime.support.files import text_source
from tests.support.random_dialects import RandomDialect, random_programs, write_dialect

COUNT = int(os.environ.get("ODSGEN_DIALECTS", 6))
TOKEN = re.compile(r"`[^`\n]*`|\$?\w+|\.\.\.|->|=>|\S")


@pytest.mark.parametrize("seed", range(COUNT))
def test_both_forms_mean_the_same(seed, tmp_path):
    library = write_dialect(tmp_path / "d.ods", seed)
    context = Context([load_library(library)[library.modules[0]].DIALECT])

    def forms(text):
        module = parse_module(text_source("example", text), context)
        verify(module)
        return [
            re.sub(r"%\w+", "%", print_module(module, form)) for form in (True, False)
        ]

    programs = [program for _, program in random_programs(library, 4)]
    assert len(programs) > len(library.modules[0].ops)
    for program in programs:
        assert forms(program.text()) == forms(program.text(is_generic=True))


@pytest.mark.parametrize("seed", range(COUNT // 3))
def test_the_python_is_as_black_would_leave_it(seed, tmp_path):
    library = write_dialect(tmp_path / "d.ods", seed)
    text = emit(library, ["python"], tmp_path)["d.py"]
    assert black.format_str(text, mode=black.Mode()) == text


def damaged(text, random):
    tokens = list(TOKEN.finditer(text))
    victim, other = random.choice(tokens), random.choice(tokens)[0]
    new = random.choice(["", other, other, f"{victim[0]} {other}", victim[0][:-1], "0"])
    return text[: victim.start()] + new + text[victim.end() :]


@pytest.mark.parametrize("seed", range(COUNT))
def test_damage_gives_a_diagnostic_or_a_module_that_works(seed, tmp_path, pytestconfig):
    random, file, refused = Random(seed), tmp_path / "d.ods", 0
    written = sorted(
        (pytestconfig.rootpath / "tests/filecheck/language/authored").glob("*.ods")
    )
    whole = (
        written[seed // 3 % len(written)].read_text()
        if seed % 3 == 0
        else RandomDialect(seed, 3).text()
    )
    for _ in range(12):
        file.write_text(damaged(re.sub("///.*\n", "", whole), random), encoding="utf-8")
        try:
            library = check([file])
        except Error as fault:
            assert all(isinstance(d.place, Span) for d in fault.diagnostics), str(fault)
            refused += 1
            continue
        dialect = load_library(library)[library.modules[0]].DIALECT
        for op in dialect.operations:
            assert op._format
        for root in dialect.rule_roots:
            assert dialect.rules("rewrite", root)
    assert refused
