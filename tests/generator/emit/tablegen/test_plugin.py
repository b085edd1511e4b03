"""The plug-in and the Python dialect accept, refuse, print and fold the same programs."""

import re
from random import Random

import pytest
from xdsl.dialects.builtin import ModuleOp

from odsgen.compiler.ir.printing.printer import print_module
from odsgen.generator.check import check
from tests.generator.emit.tablegen.sides import (
    FIXTURES,
    edited,
    errors_of_both,
    in_cpp,
    in_python,
    numbered,
    samples,
)
from tests.support.commands import odsgen, pipeline, tool
from tests.support.random_dialects import random_programs, write_dialect
from tests.support.random_formats import (
    RandomOp,
    context_of,
    random_instances,
    valid_modules,
    write_formats,
)

GENERIC = "--mlir-print-op-generic"
# Stock MLIR rounds the digits of an `f16` in another way.
OF_A_VERIFIER = re.compile(r"['!#]?(long|kin)\.(?!.*e-\d+ : b?f16)")
FORMATS = {"seed": 0, "ops": 30, "parametrics": 10}


@pytest.fixture(scope="module")
def plugin(built_once):
    def build(folder):
        write_dialect(folder / "d.ods", seed=2, count=16)
        sources = FIXTURES / "long.ods", FIXTURES / "long_support.cpp", folder / "d.ods"
        write_formats(folder / "f.ods", **FORMATS)
        done = odsgen("plugin", *sources, folder / "f.ods", "-o", folder / "long.so")
        assert done.status == 0, done.messages
        (folder / "warnings").write_text(done.messages)

    return built_once("long", build) / "long.so"


@pytest.fixture(scope="module")
def programs():
    random = Random(8)
    once = [edited(sample, random) for sample in samples() for _ in range(40)]
    return list(dict.fromkeys([*once, *(edited(text, random) for text in once[::4])]))


def assert_alike(programs, ours, theirs):
    for program, one, other in zip(programs, ours, theirs, strict=True):
        assert numbered(one) == numbered(other), program


def test_every_sample_is_valid_and_prints_alike(plugin):
    ours = in_python(samples())
    assert all(ours)
    assert_alike(samples(), ours, in_cpp(plugin, samples()))


def test_edited_programs_are_judged_and_printed_alike(plugin, programs):
    ours = in_python(programs)
    assert 100 < ours.count(None) < len(programs) - 100
    assert_alike(programs, ours, in_cpp(plugin, programs))


def test_each_side_reads_the_generic_form_of_the_other(plugin):
    ours, theirs = in_python(samples(), GENERIC), in_cpp(plugin, samples(), GENERIC)
    assert in_cpp(plugin, ours, GENERIC) == theirs
    assert_alike(samples(), in_python(theirs), in_cpp(plugin, samples()))


def test_edited_generic_programs_are_judged_alike(plugin):
    random = Random(9)
    generic = in_cpp(plugin, samples(), GENERIC)
    programs = list({edited(text, random): 0 for text in generic for _ in range(25)})
    ours = in_python(programs)
    assert 50 < ours.count(None) < len(programs) - 50
    assert_alike(programs, ours, in_cpp(plugin, programs))


def test_a_random_dialect_prints_alike(plugin):
    source = plugin.with_name("d.ods")
    generic = [
        program.text(is_generic=True)
        for op, program in random_programs(check([source]), 8)
        # Where the output warns that ODS's printer drops an attribute, it does.
        if "`both`" not in str(op.format.text)
    ]
    ours = in_python(generic, defs=source)
    assert len(ours) > 50 and all(ours)
    assert_alike(ours, ours, in_cpp(plugin, ours))


def test_it_reads_what_we_print_in_loose_formats(plugin, tmp_path):
    library, items = write_formats(tmp_path / "f.ods", **FORMATS)
    context, ops = context_of(library), [i for i in items if isinstance(i, RandomOp)]
    warnings = plugin.with_name("warnings").read_text()
    crossing = [op for op in ops if f"f.{op.name} cannot cross" not in warnings]
    modules = list(valid_modules(crossing, context, tries=12))
    expected = in_cpp(plugin, [print_module(m, True) for m in modules], GENERIC)
    instances = random_instances(items[len(ops) :], context, tries=6)
    texts = list(map(print_module, modules))
    assert len(texts) > 100 and all(expected)
    assert in_cpp(plugin, texts, GENERIC) == expected
    located = [print_module(module, locations=True) for module in modules]
    assert in_cpp(plugin, located, GENERIC) == expected
    assert all(
        in_cpp(plugin, [print_module(ModuleOp([], {"f.a": a})) for _, a in instances])
    )


def computation(random):
    type = random.choice(["i8", "i32", "i64", "i128", "index", "vector<2xi16>"])
    width = {"index": 64, "vector<2xi16>": 16}.get(type) or int(type[1:])
    edge = 1 << width - 1
    lines = []
    for name in "ab":
        near = random.randrange(-9, 10)
        value = random.choice(
            [near, near, -edge, edge - 1, random.randrange(-edge, edge)]
        )
        spelled = f"dense<{value}>" if "<" in type else value
        lines.append(f"%{name} = arith.constant {spelled} : {type}")
    lines.append(f"%r = long.compute {random.randrange(12)} %a, %b : {type}")
    return "\n".join(
        [f"func.func @f() -> {type} {{", *lines, f"return %r : {type}", "}"]
    )


def test_folds_give_the_same_constants(plugin):
    random = Random(10)
    programs = [computation(random) for _ in range(400)]
    ours = in_python(programs, "--canonicalize")
    assert 5 < sum("long.compute" in text for text in ours) < 100
    assert_alike(programs, ours, in_cpp(plugin, programs, "--canonicalize"))


def command_of(side, plugin):
    if side == "python":
        return f"odsgen opt --defs {FIXTURES / 'long.ods'}"
    return f"mlir-opt --load-dialect-plugin={plugin}"


@pytest.mark.parametrize("side", ["python", "c++"])
def test_canonicalization(plugin, side):
    file = FIXTURES / "canonical.mlir"
    command = command_of(side, plugin)
    pipeline(f"{command} {file} --split-input-file --canonicalize | FileCheck {file}")


def test_conversion_to_llvm(plugin):
    file = FIXTURES / "lowering.mlir"
    pipeline(
        f"mlir-opt --load-dialect-plugin={plugin} {file} --convert-to-llvm"
        f" | mlir-translate --mlir-to-llvmir | FileCheck {file}"
    )


@pytest.mark.parametrize("side", ["python", "c++"])
def test_one_file_of_expected_errors_serves_both(plugin, side):
    options = "--split-input-file --verify-diagnostics"
    pipeline(f"{command_of(side, plugin)} {FIXTURES / 'refused.mlir'} {options}")


def test_edited_programs_are_refused_in_the_same_words(plugin):
    random = Random(11)
    generic = in_cpp(plugin, samples(), GENERIC)
    programs = list({edited(text, random): 0 for text in generic for _ in range(20)})
    compared = 0
    for program, *sides in zip(
        programs, *errors_of_both(plugin, programs), strict=True
    ):
        ours, theirs = (
            {e for e in side if OF_A_VERIFIER.match(e[1])} for side in sides
        )
        # Of two faults in one op, stock's parser finds that of an attribute's kind first.
        if ours and theirs and not re.search("Sizes = array<(?!i32)", program):
            assert theirs <= ours, program
            compared += 1
    assert compared > 60


def test_users_text_stays_text_in_an_error(plugin):
    program = "module attributes {long.a = #long.field<9>} {}"
    done = tool("mlir-opt", f"--load-dialect-plugin={plugin}", input=program)
    assert '9 is "not" prime?? $0 é\\' in done.messages
