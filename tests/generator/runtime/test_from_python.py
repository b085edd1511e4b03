"""A generated module as its users' Python sees it, and as xDSL's own tools do."""

import io
import pickle
from pathlib import Path

import pytest
from xdsl import traits
from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.dialects.builtin import f32, i8, i32
from xdsl.ir import Block, Operation
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms.canonicalize import CanonicalizePass
from xdsl.transforms.common_subexpression_elimination import (
    CommonSubexpressionElimination,
)
from xdsl.transforms.dead_code_elimination import DeadCodeElimination
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.dialects import arith as our_arith
from odsgen.dialects import func as our_func
from odsgen.generator.api import Error, load
from odsgen.generator.runtime import ods
from odsgen.generator.runtime.support.python_names import field_name
from tests.support.commands import odsgen

AUTHORED = Path(__file__).parents[2] / "filecheck/language/authored"
PING = (
    "func.func @f(%a: i32) -> i32 {\n%x = k.ping %a : (i32) -> i32\nreturn %x : i32 }"
)


@pytest.fixture(scope="module")
def k():
    return load(AUTHORED / "k.ods")


@pytest.fixture
def x():
    return Block(arg_types=[i32]).args[0]


@pytest.fixture
def context(k):
    made = Context()
    for dialect in builtin.Builtin, func.Func, arith.Arith, k.DIALECT:
        made.load_dialect(dialect)
    return made


def test_a_builder_infers_and_names_the_parts(k, x):
    op = k.opts(k.add(x, x), "slow", k.Access.read | k.Access.write, k.StrideAttr(2))
    assert str(op).endswith("mode slow access <read, write> s <rows = 2>")
    assert (op.result.type, op.mode, op.s.columns, op.t) == (i32, k.Mode.slow, 1, None)
    op.a, op.mode = x, "fast"
    assert (op.a, op.mode) == (x, k.Mode.fast)
    assert k.constant(300, result=i8).value == builtin.IntegerAttr(44, i8)


def test_a_builder_that_raises_leaves_nothing_behind(k):
    block = Block(arg_types=[i32, f32])
    with ImplicitBuilder(block), pytest.raises(VerifyException, match="to be i32"):
        k.add(*block.args)
    assert not block.ops
    assert not any(list(argument.uses) for argument in block.args)


def test_interfaces_answer(k, x):
    add = k.add(x, x)
    assert isinstance(add, k.Costed)
    assert issubclass(k.AddOp, k.Costed)
    assert not isinstance(k.neg(x), k.Costed)
    assert (add.cycles, add.size(8), k.div(x, x).size(alignment=3)) == (4, 4, 6)
    assert k.Costed(arith.AddiOp(x, x)).cycles == 1


def test_traits_are_xdsls(k):
    for trait in traits.Pure, traits.Commutative, k.Experimental:
        assert k.AddOp.has_trait(trait)
        assert not k.OpaqueOp.has_trait(trait)


def test_no_part_hides_what_xdsl_needs():
    public = {name for base in (ods.Op, ods.DialectType) for name in dir(base)}
    public |= set(Operation.__dataclass_fields__)
    assert not public & {field_name(name.rstrip("_")) for name in public}


@pytest.mark.parametrize("is_generic", [False, True])
def test_xdsls_printer_and_parser_agree(context, is_generic):
    module = Parser(context, (AUTHORED / "simplify.mlir").read_text()).parse_module()
    module.verify()
    Printer(stream := io.StringIO(), print_generic_format=is_generic).print_op(module)
    again = Parser(context, stream.getvalue()).parse_module()
    assert again.is_structurally_equivalent(module)


def test_xdsls_verifier_refuses_what_ours_does(context):
    for part in (AUTHORED / "invalid.mlir").read_text().split("// -----"):
        with pytest.raises((ParseError, VerifyException)):
            Parser(context, part).parse_module().verify()


def test_xdsls_passes_fold_rewrite_and_respect_effects(context):
    module = Parser(context, (AUTHORED / "simplify.mlir").read_text()).parse_module()
    for each in CanonicalizePass, CommonSubexpressionElimination, DeadCodeElimination:
        each().apply(context, module)
    module.verify()
    names = [op.name for op in module.walk()]
    wanted = {"load": 3, "store": 2, "alloc": 2, "maybe": 1, "scope": 1, "neg": 0}
    wanted |= {"abs": 1, "both": 0, "two": 0, "sum": 1, "add": 2, "opts": 2}
    assert {name: names.count(f"k.{name}") for name in wanted} == wanted


def test_rules_that_undo_each_other_stop(context):
    message = "`back` and `there` undo each other"
    done = odsgen("opt", "--defs", AUTHORED / "k.ods", "--canonicalize", input=PING)
    assert f"<stdin>:2:6: error: rewriting does not end: {message}" in done.messages
    with pytest.raises(Error, match=message):
        CanonicalizePass().apply(context, Parser(context, PING).parse_module())


@pytest.mark.parametrize(
    ("op", "extern", "cause"),
    [
        ("k.e1 {n = 1 : i32} : () -> ()", "missing", "has no attribute 'nope'"),
        ("k.e2 {n = 1 : i32} : () -> ()", "nomod", "No module named 'k_nomod'"),
        ("k.e3 {n = 1 : i32} : () -> ()", "raises", "ZeroDivisionError"),
        ("k.e4 {n = 1 : i32} : () -> ()", "wrong", "returned 'yes'"),
        ("k.e5 %c : (i32) -> i32", "in_fold", "k_support.py:2:1: note: raised here"),
    ],
)
def test_a_faulty_extern_is_blamed_with_its_op(op, extern, cause):
    before, _ = (AUTHORED / "k.ods").read_text().split(f"extern {extern}(")
    line = before.count("\n") + 1
    text = f"%c = k.constant 1 : i32\n{op}"
    done = odsgen("opt", "--defs", AUTHORED / "k.ods", "--canonicalize", input=text)
    assert f"k.ods:{line}:8: error: the extern `{extern}`" in done.messages
    assert cause in done.messages
    assert "<stdin>:2:1: note: while" in done.messages


def test_an_expression_with_no_value_is_an_error_at_its_op():
    n = load(AUTHORED / "numbers.ods")
    assert n.share(2).max == 5
    with pytest.raises(Error, match=r"`Bounded\.max` of n\.share has no value"):
        _ = n.share(0).max
    text = "func.func @f(%m: memref<?xf32>) {\nn.large %m : (memref<?xf32>) -> ()\nreturn }"
    options = "--defs", AUTHORED / "numbers.ods", "--target=x86_64"
    assert odsgen("compile", "-", *options, input=text).messages.startswith(
        "<stdin>:2:1: error: n.large: its `requires` clause has no value"
    )


def test_two_dialects_may_each_have_a_support_file(tmp_path):
    for name, number in ("one", 1), ("two", 2):
        (folder := tmp_path / name).mkdir()
        (folder / "own_helper.py").write_text(f"NUMBER = {number}")
        (folder / "own_support.py").write_text(
            "from own_helper import NUMBER\ndef number(): return NUMBER"
        )
        (folder / "d.ods").write_text(
            f'dialect {name}\nextern number() -> int = "own_support:number"\n'
            "op o() -> i8 { implements Bounded(min = 0, max = number()) }"
        )
        assert load(folder / "d.ods").o().max == number


def test_a_builder_names_what_is_of_the_wrong_class(k, x):
    with pytest.raises(TypeError, match=r"k\.add needs a type for `result`, not 'i32'"):
        k.add(x, x, result="i32")
    with pytest.raises(TypeError, match=r"k\.plain needs a Region for `body`"):
        k.plain(body=Block())


def test_an_enums_attribute_can_be_pickled():
    flags = our_arith.addi(*Block(arg_types=[i32, i32]).args, "nsw").properties
    assert pickle.loads(pickle.dumps(flags)) == flags


def test_our_call_verifies_beside_xdsls_function():
    builtin.ModuleOp(
        [func.FuncOp.external("g", [], []), our_func.call(callee="g")]
    ).verify()
