"""Our LLVM IR is stock `mlir-translate`'s, and what we cannot write is refused."""

import json
import re

import pytest

from odsgen.generated import llvm
from tests.support.commands import odsgen, pipeline, tool

CONSTANTS = [
    ("true", "i32"),
    ("2 : i32", "i1"),
    ("255 : i8", "i32"),
    ("255 : ui8", "i32"),
    ("1.5 : f16", "i16"),
    ("0x7FA00001 : f32", "f32"),
    ("dense<1.5> : vector<2xf32>", "vector<2xi32>"),
    ("dense<[true, false]> : vector<2xi1>", "vector<2xi32>"),
    ("dense<[1, 2]> : tensor<2xi32>", "!llvm.array<2 x i32>"),
    ('"ab"', "!llvm.array<2 x i8>"),
    ("[1 : i32, 2.0 : f32]", "!llvm.struct<(i32, f32)>"),
]
MODULE = """
llvm.mlir.global @bits(dense<[1.5, 2.0]> : tensor<2xf32>) : !llvm.array<2 x i32>
llvm.mlir.global @empty([]) : !llvm.struct<()>
llvm.mlir.global @text("@llvm.ctpop.wide(")
llvm.func @"a b"(i8) -> i8 attributes {passthrough = ["cold", "own", ["alignstack", "16"], ["k", "v"]]}
llvm.func @calls(%n: i8, %x: f32, %p: !llvm.ptr, %m: vector<4xi1>, %v: vector<4xf32>) {
  %a = llvm.call @"a b"(%n) {fastmathFlags = #llvm.fastmath<fast>} : (i8 {llvm.signext}) -> (i8 {llvm.zeroext})
  %b = llvm.call_intrinsic "llvm.ctpop"(%a) : (i8 {llvm.noundef}) -> (i8 {llvm.noundef})
  %c = llvm.call_intrinsic "llvm.sqrt"(%x) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> f32
  "llvm.intr.masked.compressstore"(%v, %p, %m) <{arg_attrs = [{}, {llvm.align = 16}, {}]}>
    : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %f = llvm.mlir.addressof @"a b" : !llvm.ptr
  llvm.inline_asm has_side_effects "", "r" %f : (!llvm.ptr) -> ()
  llvm.return
}
""" + "".join(
    f"llvm.func @c{at}() -> {type} {{\n"
    f"  %c = llvm.mlir.constant({value}) : {type}\n  llvm.return %c : {type}\n}}\n"
    for at, (value, type) in enumerate(CONSTANTS)
)


def plain(ir):
    text = pipeline("opt -S -passes=strip", ir)
    attributes = dict(re.findall(r"attributes (#\d+) = \{ (.*) \}", text))
    text = re.sub(r"#\d+", lambda found: attributes[found[0]], text)
    # We extend a narrow result as C expects, and stock does not.
    text = re.sub(r"(?m)^define (zeroext|signext) ", "define ", text)
    lines = text.replace(" nobuiltin", "").split("\n")
    return [line for line in lines if line.startswith(("@", "de", "  "))]


def test_constants_and_attributes_are_written_as_stock_writes_them():
    stock = plain(pipeline("mlir-translate --mlir-to-llvmir", MODULE))
    ours = pipeline("odsgen compile - --target x86_64 -O0 --emit llvm", MODULE)
    assert sorted(plain(ours)) == sorted(stock)
    printed = pipeline("odsgen opt | mlir-translate --mlir-to-llvmir", MODULE)
    assert plain(printed) == stock


@pytest.mark.parametrize(
    ("value", "type"),
    [
        ("dense<[1, 2, 3]> : tensor<3xi32>", "!llvm.array<2 x i32>"),
        ("dense<1> : vector<2xi32>", "vector<2xf32>"),
        ("dense<0.1> : vector<2xf64>", "vector<2xf32>"),
        ("unit", "i32"),
    ],
)
def test_a_constant_that_stock_refuses(value, type):
    text = f"%c = llvm.mlir.constant({value}) : {type}"
    assert tool("mlir-opt", input=text).status
    assert f"its value is no {type}" in odsgen("opt", input=text).messages


@pytest.mark.parametrize("file", ["LLVMOps", "LLVMIntrinsicOps"])
def test_our_ops_have_every_attribute_of_stock_mlirs(file):
    include = pipeline("llvm-config --includedir").strip()
    definitions = f"{include}/mlir/Dialect/LLVMIR/{file}.td"
    records = json.loads(
        pipeline(f"llvm-tblgen --dump-json -I {include} {definitions}")
    )
    theirs = [
        (f"llvm.{op['opName']}", name)
        for op in map(records.get, records["!instanceof"]["Op"])
        if f"llvm.{op['opName']}" in llvm.DIALECT.op_names
        for kind, name in op["arguments"]["args"]
        if {"Attr", "Property"} & set(records[kind["def"]]["!superclasses"])
    ]
    assert len(theirs) > 50
    assert not [
        (op, name)
        for op, name in theirs
        if name not in llvm.DIALECT.op_class(op)._definition.properties
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "llvm.func @g() attributes {nvvm.maxnreg = 8 : i32}",
            "does not write `nvvm.maxnreg`",
        ),
        ('llvm.func @g() attributes {passthrough = [["a"]]}', 'cannot hold ["a"]'),
        ("llvm.mlir.global common @g(1 : i32) : i32", "must have a zero initializer"),
        ("llvm.func internal hidden @g() { llvm.return }", "default visibility"),
    ],
)
def test_a_fault_is_at_its_own_symbol(text, message):
    done = odsgen("compile", "-", input=f"llvm.func @f()\n{text}")
    assert done.messages.startswith("<stdin>:2:1: error: ") and message in done.messages


def test_an_exclusive_load_is_told_its_width():
    text = "func.func @f(%p: !llvm.ptr) -> i64 {{ %r = {} -> i64 return %r : i64 }}"
    command = "odsgen compile - --target aarch64"
    bare = text.format("aarch64.ldxr %p : (!llvm.ptr)")
    assert "use `llvm.call_intrinsic`" in pipeline(f"not {command} 2>&1", bare)
    told = 'llvm.call_intrinsic "llvm.aarch64.ldxr"(%p) : (!llvm.ptr {llvm.elementtype = i16})'
    assert "ldxrh" in pipeline(command, text.format(told))


def test_call_intrinsic_calls_no_function():
    text = 'llvm.func @f() { llvm.call_intrinsic "f"() : () -> () llvm.return }'
    assert "starts with `llvm.`" in pipeline("not odsgen compile - 2>&1", text)
    assert "no cost for llvm.call_intrinsic" in pipeline("odsgen cost - 2>&1", text)


def test_a_function_that_may_save_za_keeps_its_return_address():
    text = """func.func @f() attributes {arm_new_za, arm_locally_streaming, no_unwind} {
      arm_sme.zero_tiles {imm = 255 : i32} : () -> ()
      return
    }"""
    assembly = pipeline("odsgen compile - --target aarch64_sve --features +sme", text)
    assert "__arm_tpidr2_save" in assembly and "x30" in assembly
