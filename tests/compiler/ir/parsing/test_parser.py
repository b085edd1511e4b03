import random
import re
from pathlib import Path

import pytest
from xdsl.context import Context
from xdsl.ir import Operation, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition, traits_def
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.passes.cse import cse
from odsgen.compiler.passes.dead_code import remove_dead_code
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.support.diagnostics import Error, Span, error
from odsgen.generator.runtime.support.limits import MAX_REGION_DEPTH
from tests.compiler.ir.support import faults, read, stock_error_lines, with_attribute

KERNEL = (Path(__file__).parents[1] / "fixtures/kernel.mlir").read_text()
DEFINE = '%a = "t.def"() : () -> i32\n'
USE = '"t.use"(%a) : (i32) -> ()\n'

MISTAKES = [
    (USE, "1:9", "use of undeclared SSA value name '%a'"),
    (DEFINE + DEFINE, "2:1", "redefinition of SSA value '%a'"),
    (DEFINE + USE.replace("i32", "i8"), "2:9", "expects different type"),
    (DEFINE + USE.replace("%a", "%a#1"), "2:9", "invalid result number"),
    (f'"t.r"() ({{\n{DEFINE}}}) : () -> ()\n{USE}', "4:9", "undeclared"),
    ("%a, %b = arith.constant 1 : i8", "1:1", "defines 1 result but was provided 2"),
    ('%a:0 = "t.x"() : () -> ()', "1:4", "positive number"),
    (DEFINE + '"t.use"(%a) : () -> ()', "2:15", "expected 1 operand type but had 0"),
    ("func.func @f() {\n  cf.br ^gone\n}", "2:9", "undefined block '^gone'"),
    ('"t.r"() ({\n^a:\n^a:\n}) : () -> ()', "3:1", "redefinition of block '^a'"),
    ("func.func @f() {\n  return // done\n\n", "2:9", "expected '}'"),
    ('"t.x"()\n// next\n"t.y"() : () -> ()', "1:8", "expected ':'"),
    ("\n  t.custom", "2:3", "custom op 't.custom' is unknown"),
    ("\n)", "2:1", "expected operation name"),
    ("\n ~", "2:2", "unexpected character '~'"),
    ("func.func private @f(indx)", "1:22", "expected"),
    ("func.func private @f(%a: indx)", "1:26", "did you mean `index`?"),
    ("!t = i8\n!t = i8", "2:1", "redefinition of alias '!t'"),
    ('"t.x"() : () -> () loc(#never)', "1:24", "never defined"),
    ("func.func private @f(\n  vector<0xi8>)", "2:3", "positive constant sizes"),
]


@pytest.mark.parametrize(("text", "position", "words"), MISTAKES)
def test_a_mistake_is_named_at_its_place(text, position, words):
    [fault] = faults(text)
    assert str(fault.place) == f"<stdin>:{position}"
    assert words in fault.message


def test_stock_blames_the_same_lines():
    lines = [int(position.split(":")[0]) for _, position, _ in MISTAKES]
    assert stock_error_lines([text for text, _, _ in MISTAKES]) == lines


def test_every_undefined_value_is_reported_with_a_near_name():
    text = '%total = "t.x"(%totl, %q) : (i8, i8) -> i8'
    assert [fault.message for fault in faults(text)] == [
        "use of undeclared SSA value name '%totl'; did you mean `%total`?",
        "use of undeclared SSA value name '%q'",
    ]


def test_ops_and_arguments_point_at_their_names():
    ops = walk(read(KERNEL))
    for op in ops:
        assert op_name(op).endswith(place_of(op).text.strip('"'))
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    places = [place_of(argument).text for block in blocks for argument in block.args]
    assert places == ["%xs", "%n", "%flag", "%w", "%i", "%sum"]


@pytest.mark.parametrize("text", ["", "// nothing", "!unused = i8"])
def test_a_file_with_no_ops_is_an_empty_module(text):
    assert print_module(read(text)) == "module {\n}\n"


def test_an_isolated_region_may_reuse_a_name():
    module = read(f"{DEFINE}func.func @f(%a: i32) {{\n{USE}return\n}}\n{USE}")
    outer, function, inner_use, _, outer_use = walk(module)[1:]
    assert inner_use.operands[0] is function.body.block.args[0]
    assert outer_use.operands[0] is outer.results[0]


@irdl_attr_definition
class RefusedType(ParametrizedAttribute, TypeAttribute):
    name = "mine.refused"

    def verify(self):
        raise VerifyException("no such thing")


class FussyOp(Operation):
    name = "mine.fussy"
    traits = traits_def()

    @classmethod
    def parse(cls, parser):
        raise error("too plain") if parser.parse_boolean() else ValueError("odd")


class SuggestingContext(Context):
    def known_names(self, name):
        return [FussyOp.name, RefusedType.name]


@pytest.mark.parametrize(
    ("text", "marked", "message"),
    [
        (with_attribute("[!mine.refused]"), "!mine.refused", "no such thing"),
        ("mine.fussy true", "mine.fussy", "too plain"),
        ("mine.fussy false", "mine.fussy", "this 'mine.fussy' op is malformed: odd"),
        ("mine.fusy", "mine.fusy", "is unknown; did you mean `mine.fussy`?"),
        ('"mine.fusy"()', '"mine.fusy"', "'mine.fusy'; did you mean `mine.fussy`?"),
        ("!a = !mine.refuse<1>", "!mine.refuse<1>", "did you mean `mine.refused`?"),
    ],
)
def test_faults_from_a_dialect_get_a_place(text, marked, message):
    context = SuggestingContext()
    context.load_op(FussyOp)
    context.load_attr_or_type(RefusedType)
    [fault] = faults(text.replace("t.op", FussyOp.name), context)
    assert fault.place.text == marked
    assert fault.message.endswith(message)


def nested(depth):
    return '"t.r"() ({\n' * depth + "}) : () -> ()\n" * depth


def alias_chain(body):
    lines = [f"#a{n + 1} = " + body.replace("#", f"#a{n}") for n in range(100)]
    return "\n".join(["#a0 = 1", *lines])


def test_the_deepest_nesting_allowed_goes_through_every_stage():
    module = read(f"module {{\n{nested(MAX_REGION_DEPTH - 1)}}}")
    cse(module)
    remove_dead_code(module)
    assert len(walk(read(print_module(module)))) == MAX_REGION_DEPTH


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (nested(5000), "regions nest more than"),
        (with_attribute("[" * 5000), "nest more than"),
        (with_attribute("tuple<" * 5000), "nest more than"),
        (with_attribute("dense<" + "[" * 5000), "nest more than"),
        (with_attribute("loc(" + '"a"(' * 5000), "nest more than"),
        (with_attribute("affine_map<() -> " + "(" * 50000), "nested too deeply"),
        (alias_chain("[#]"), "nest more than"),
        (alias_chain("[#, #]"), "expands to more than"),
        (with_attribute("9" * 5000 + " : i20000"), "limited to 8192 bits"),
        ('"' + "a" * 100_000, "expected '\"' in string literal"),
        (with_attribute(r'@"\FF"'), "not UTF-8"),
    ],
    ids=lambda value: value[:24],
)
def test_too_much_is_refused_clearly(text, words):
    [fault] = faults(text)
    assert words in fault.message


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_damaged_text_gives_a_diagnostic_or_a_module_that_round_trips():
    rng = random.Random(3)
    texts = [KERNEL, print_module(read(KERNEL), generic=True)]
    refused = 0
    for _ in range(300):
        tokens = re.findall(r"\s+|[%^@#!]?\w+|.", rng.choice(texts))
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.randint(0, 2)] = rng.sample(tokens, rng.randint(0, 1))
        try:
            module = read("".join(tokens))
        except Error as fault:
            refused += 1
            assert all(isinstance(each.place, Span) for each in fault.diagnostics)
        else:
            printed = print_module(module, generic=True)
            assert print_module(read(printed), generic=True) == printed
    assert 100 < refused < 300


@pytest.mark.parametrize("container", ["vector", "memref"])
def test_the_number_of_dimensions_is_limited(container):
    read(with_attribute(f"{container}<{'1x' * 32}i8>"))
    (fault,) = faults(with_attribute(f"{container}<{'1x' * 33}i8>"))
    assert "limited to 32 dimensions" in fault.message
