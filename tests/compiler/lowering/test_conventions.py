import json
import re
from pathlib import Path

import numpy as np
import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.dialects import arith, builtin, func, memref, scf
from xdsl.ir import Block, Region

from odsgen.dialects import llvm
from odsgen.dialects.pipeline import (
    BarePointers,
    Descriptors,
    Error,
    StructResults,
    Target,
    compile,
)
from tests.support.commands import pipeline

FILE = Path(__file__).parent / "fixtures/calls.mlir"
POINTER = llvm.PtrType()


class AlignedFieldsOnly(Descriptors):
    """A third convention: a descriptor without its allocated pointer."""

    def argument_types(self, memref, converter):
        return super().argument_types(memref, converter)[1:]

    def send(self, descriptor, memref, rewriter):
        return super().send(descriptor, memref, rewriter)[1:]

    def receive(self, values, memref, rewriter):
        return super().receive([values[0], *values], memref, rewriter)


class ByReference:
    """A fourth, that shares no code with ours: one pointer to the descriptor."""

    carries_results = False

    def argument_types(self, memref, converter):
        return [POINTER]

    def send(self, descriptor, memref, rewriter):
        place = stack_slot(descriptor.type, rewriter)
        rewriter.build(llvm.StoreOp, descriptor, place)
        return [place]

    def receive(self, values, memref, rewriter):
        return rewriter.value(llvm.LoadOp, values[0], res=memref)


class OutParameters:
    """Each result comes back through a pointer of its own."""

    def signature(self, results):
        return [POINTER] * len(results), None

    def give(self, values, extra, rewriter):
        for value, place in zip(values, extra, strict=True):
            rewriter.build(llvm.StoreOp, value, place)

    def prepare(self, results, rewriter):
        return [stack_slot(type, rewriter) for type in results]

    def take(self, returned, extra, results, rewriter):
        pairs = zip(extra, results, strict=True)
        return [rewriter.value(llvm.LoadOp, place, res=type) for place, type in pairs]


def stack_slot(type, rewriter):
    one = rewriter.constant(1, builtin.i32)
    return rewriter.value(llvm.AllocaOp, one, type, res=POINTER)


def parameters(kernel, name):
    listed = re.search(rf"define .*@{name}\((.*)\)", kernel.llvm_ir)[1]
    return [each.split()[0] for each in listed.split(", ")]


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(
    ("memrefs", "results", "expected"),
    [
        (Descriptors(), StructResults(), "ptr ptr N N N N N i1"),
        (BarePointers(), StructResults(), "ptr i1"),
        (AlignedFieldsOnly(), StructResults(), "ptr N N N N N i1"),
        (ByReference(), OutParameters(), "ptr ptr ptr i1"),
    ],
    ids=lambda part: type(part).__name__,
)
def test_parts_combine_freely(memrefs, results, expected, bits):
    target = Target("host", settings={"index_bits": bits})
    text = FILE.read_text().replace(
        "@labs(i64) -> i64", "@labs(%n: i64) -> i64 { return %n : i64 }"
    )
    kernel = compile(text, target, level=0, memrefs=memrefs, results=results)
    assert parameters(kernel, "split") == expected.replace("N", f"i{bits}").split()
    grid = np.array([[7, 8, 9], [10, 11, 12]], np.int32)
    for copies, row in [(True, [10, 11, 12]), (False, [2, 3, 5])] * 2:
        first, found = kernel.split(grid, copies)
        assert (first, found.tolist()) == (7, row)
    cell = np.array(1.5)
    assert np.shares_memory(kernel.same(cell), cell)


@pytest.mark.parametrize("level", [0, 2])
def test_a_declaration_calls_the_c_library_and_a_definition_is_itself(level):
    kernel = compile(FILE.read_text(), level=level)
    assert kernel.magnitude(np.array(-(2**40))) == 2**40
    assert kernel.abs(-4) == -8


@pytest.mark.parametrize("target", ["i686", "aarch64"])
def test_bare_pointers_under_qemu(target):
    ran = pipeline(
        f"odsgen run {FILE} --target {target} --calling-convention bare-ptr"
        " --entry split --arg [[1,2,3],[4,5,6]] --arg true"
    )
    assert json.loads(ran)["results"] == [1, [4, 5, 6]]


def test_a_users_type_rule_comes_first():
    def as_double(type):
        return builtin.f64 if isinstance(type, builtin.TupleType) else None

    text = "func.func @f(%t: tuple<i1>) -> tuple<i1> { return %t : tuple<i1> }"
    assert parameters(compile(text, type_rules=[as_double]), "f") == ["double"]
    with pytest.raises(Error, match="tuple<i1> has no LLVM type"):
        compile(text)


@pytest.mark.parametrize(
    "options", ["", "=use-bare-ptr-memref-call-conv=1"], ids=["descriptor", "bare-ptr"]
)
def test_signatures_are_those_of_stock_mlir(options):
    def signatures(text):
        generic = pipeline("mlir-opt --mlir-print-op-generic", text)
        return set(
            re.findall(
                r"function_type = (!llvm.func<.*?\)>), linkage.*?sym_name = \"(\w+)\"",
                generic,
            )
        )

    theirs = pipeline(f"mlir-opt {FILE} --convert-func-to-llvm{options}")
    convention = "bare-ptr" if options else "descriptor"
    ours = pipeline(
        f"odsgen compile {FILE} --calling-convention {convention} --emit mlir"
    )
    assert len(signatures(theirs)) == 8
    assert signatures(theirs) <= signatures(ours)


def test_a_module_of_xdsls_own_classes_compiles():
    index, row = builtin.IndexType(), builtin.MemRefType(
        builtin.f32, [builtin.DYNAMIC_INDEX]
    )
    function = func.FuncOp("doubled", ([row], [row]))
    with ImplicitBuilder(function.body) as (source,):
        zero, one = (arith.ConstantOp(builtin.IntegerAttr(n, index)) for n in (0, 1))
        size = memref.DimOp(source, zero)
        made = memref.AllocOp.get(builtin.f32, shape=row.shape, dynamic_sizes=[size])
        body = Region(Block(arg_types=[index]))
        with ImplicitBuilder(body) as (at,):
            value = memref.LoadOp.get(source, [at])
            memref.StoreOp.get(arith.AddfOp(value, value), made, [at])
            scf.YieldOp()
        scf.ForOp(zero, size, one, [], body)
        func.ReturnOp(made)
    module = builtin.ModuleOp([function])
    before = str(module)
    assert compile(module).doubled(np.float32([1, 2.5])).tolist() == [2, 5]
    assert str(module) == before


def test_a_function_may_be_named_for_the_library_function_that_it_needs():
    text = """func.func @exp(%x: f64) -> f64 {
      %r = math.exp %x : f64
      return %r : f64
    }"""
    assert compile(text).exp(1.0) == pytest.approx(np.e)
    ran = pipeline("odsgen run - --target aarch64 --entry exp --arg 1", text)
    assert json.loads(ran)["results"] == [pytest.approx(np.e)]
