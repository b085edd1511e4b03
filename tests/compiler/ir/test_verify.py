import random
from pathlib import Path

import pytest
from xdsl.ir import Operation
from xdsl.irdl import traits_def
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.dominance import DominatorTree
from odsgen.compiler.ir.expectations import mismatches, split
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.verify import verify
from odsgen.generator.runtime.ir.walk import erase, reverse_post_order, successors, walk
from odsgen.generator.runtime.support.diagnostics import Error, error
from odsgen.generator.runtime.support.files import read_source
from tests.compiler.ir.support import (
    CONTEXT,
    faults,
    new_context,
    parse,
    read,
    stock,
    stock_error_lines,
)

INVALID = read_source(Path(__file__).parent / "fixtures/invalid.mlir")


def diagnostics_of(module):
    try:
        verify(module)
    except Error as fault:
        return fault.diagnostics
    return ()


@pytest.mark.parametrize("part", split(INVALID), ids=lambda part: part.first_line)
def test_structure(part):
    diagnostics = diagnostics_of(parse_module(part, CONTEXT))
    assert mismatches(part, diagnostics) == []


def test_stock_meets_the_same_expectations():
    assert '"t.graph"' in stock(
        INVALID.text, "--split-input-file", "--verify-diagnostics"
    )


def test_every_faulty_op_is_reported_in_source_order():
    text = """func.func @f(%x: i8) -> i8 {
      %a = arith.addi %b, %x : i8
      %b = "arith.addi"(%x) : (i8) -> i8
      return
    }
    func.func private @f()"""
    found = faults(text)
    assert [fault.place.line for fault in found] == [2, 3, 4, 6]
    assert found[1].message.startswith("arith.addi needs 2 operands")
    assert not any("func.func" in fault.message for fault in found)


class GeneratedOp(Operation):
    name = "mine.op"
    traits = traits_def()
    _definition = object()

    def verify_(self):
        raise AssertionError("not this one")

    def verify_local(self):
        message = self.attributes["say"].data
        raise error(message) if "ours" in self.attributes else VerifyException(message)


@pytest.mark.parametrize("flag", ["", ", ours"])
@pytest.mark.parametrize(
    ("said", "reported"),
    [
        ("is wrong", "'mine.op' op is wrong"),
        ("mine.op has no overload", "mine.op has no overload"),
        ("'mine.op' op is wrong", "'mine.op' op is wrong"),
    ],
)
def test_a_generated_op_is_named_once(flag, said, reported):
    context = new_context()
    context.load_op(GeneratedOp)
    [fault] = faults(f'\n"mine.op"() {{say = "{said}"{flag}}} : () -> ()', context)
    assert (fault.message, fault.place.line) == (reported, 2)


def test_a_use_of_an_erased_value_is_reported():
    module = read('%a = "t.def"() : () -> i8\n"t.use"(%a) : (i8) -> ()')
    erase(walk(module)[1])
    [fault] = diagnostics_of(module)
    assert fault.message == "'t.use' op operand #0 is a value that was erased"


def random_function(rng, size):
    """Blocks that branch at random, with one use of a value from any of them."""
    user = rng.randrange(size)
    use = f'"t.use"(%v{rng.randrange(size)}) : (i8) -> ()'
    if rng.random() < 0.3:
        use = f'"t.region"() ({{ {use} }}) : () -> ()'
    lines = ["func.func @f() {"]
    for block in range(size):
        body = [f'%v{block} = "t.def"() : () -> i8'] + [use] * (block == user)
        rng.shuffle(body)
        targets = [f"^b{rng.randrange(1, size)}" for _ in range(rng.randint(1, 3))]
        lines += [f"^b{block}:", *body, f'"t.br"()[{", ".join(targets)}] : () -> ()']
    return "\n".join([*lines, "}"])


def test_dominance_agrees_with_stock_on_random_graphs():
    rng = random.Random(4)
    programs = [random_function(rng, rng.randint(2, 8)) for _ in range(300)]
    found = [diagnostics_of(parse(program)) for program in programs]
    lines = [each[0].place.line if each else None for each in found]
    assert lines == stock_error_lines(programs)
    assert 50 < lines.count(None) < 250


def reached_without(entry, removed):
    reached, pending = set(), [entry]
    while pending:
        if (block := pending.pop()) is not removed and block not in reached:
            reached.add(block)
            pending += successors(block)
    return reached


def test_a_dominator_is_a_block_that_no_path_avoids():
    rng = random.Random(5)
    for _ in range(60):
        [region] = walk(parse(random_function(rng, 25)))[1].regions
        tree, order = DominatorTree(region), reverse_post_order(region)
        assert set(order) == reached_without(region.first_block, None)
        assert all(order.index(tree.parent[b]) < order.index(b) for b in order[1:])
        for block in region.blocks:
            avoiding = {
                each for each in region.blocks if not tree.dominates(block, each)
            }
            assert avoiding == reached_without(region.first_block, block)


def test_a_long_chain_of_blocks_needs_no_recursion():
    blocks = "".join(f'"t.br"()[^b{n}, ^b0] : () -> ()\n^b{n}:\n' for n in range(3000))
    module = read(f"func.func @f(%a: i8) -> i8 {{\n{blocks}return %a : i8\n}}")
    [region] = walk(module)[1].regions
    assert reverse_post_order(region) == list(region.blocks)
    last = region.last_block
    assert DominatorTree(region).parent[last] is last.prev_block
