"""What is printed is read back as the same IR. ODSGEN_DIALECTS says how many are tried."""

import os
import re

import pytest
from xdsl.dialects.builtin import ModuleOp

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.generator.check import check
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.commands import odsgen
from tests.support.random_formats import (
    END,
    HEADER,
    context_of,
    random_instances,
    read,
    valid_modules,
    write_formats,
)

COUNT = int(os.environ.get("ODSGEN_DIALECTS", 1))


def generic(module):
    return re.sub(r"%\w+", "%", print_module(module, generic=True))


def printed(module, context):
    text = print_module(module)
    assert generic(read(text, context)) == generic(module), text
    located = print_module(module, locations=True)
    assert generic(read(located, context)) == generic(module), located
    return " ".join(text.split())


@pytest.mark.parametrize("seed", range(COUNT))
def test_random_ops(seed, tmp_path):
    library, ops = write_formats(tmp_path / "f.ods", seed, ops=60)
    context = context_of(library)
    texts = [printed(each, context) for each in valid_modules(ops, context, tries=8)]
    assert len(texts) > 100
    assert 0 < sum('"f.o' in text for text in texts) < len(texts) / 8


@pytest.mark.parametrize("seed", range(COUNT))
def test_random_types_and_attributes(seed, tmp_path):
    library, parametrics = write_formats(tmp_path / "f.ods", seed + 1, parametrics=80)
    context = context_of(library)
    warned = {each.place.excerpt()[0] for each in library.warnings}
    for definition, found in random_instances(parametrics, context, tries=6):
        try:
            text = print_module(ModuleOp([], {"f.a": found}))
        except Error:
            assert any(line in definition.text for line in warned), definition.text
        else:
            assert read(text, context).attributes["f.a"] == found, definition.text


@pytest.mark.parametrize(
    ("definition", "lines", "expected"),
    [
        (
            'op o(; w: Word?) { format "attr-dict ($w^)?" }',
            '"f.o"() : () -> ()',
            "f.o func.return",
        ),
        (
            'op o(x: i32...) { format "attr-dict $x" }',
            '"f.o"() : () -> () %c = arith.constant 1 : i8',
            '"f.o"() : () -> () %c',
        ),
        (
            'op o(; s: string?) { format "attr-dict $s" }',
            '"f.o"() : () -> () "f.o"() : () -> () "f.plain"() : () -> ()',
            '{ "f.o"() : () -> () "f.o"() : () -> () "f.plain"',
        ),
        (
            'op o() { is NoTerminator region r? format "attr-dict-with-keyword ($r^)?" }',
            '"f.o"() ({^bb0:}) : () -> ()',
            "f.o { ^bb0: }",
        ),
        (
            'op o() { is ImplicitTerminator region r ends end format "$r attr-dict" }',
            f'"f.o"() ({{{END}}}) : () -> () f.o {{ f.end {{note}} }}',
            "f.o { } f.o { f.end {note} }",
        ),
        (
            'op o(; n: i64? = 4) { format "attr-dict" }',
            "f.o {n = 4} f.o",
            "f.o {n = 4 : i64} f.o return",
        ),
        (
            'op o(; t: Type, n: i64) { format "$t `<` $n `>` attr-dict" }',
            '"f.o"() <{t = !f.bare, n = 1}> : () -> () f.o i8<2>',
            "f.o !f.bare <1> f.o i8<2>",
        ),
        (
            'op o(; n: i64, t: Type) { format "$n `` `x` `` $t attr-dict" }',
            '"f.o"() <{n = 0, t = f32}> : () -> () f.o 4xf32',
            "f.o 0x f32 f.o 4xf32",
        ),
    ],
)
def test_the_custom_form_is_kept_where_it_can_be(definition, lines, expected, tmp_path):
    (tmp_path / "f.ods").write_text(HEADER + definition)
    context = context_of(check([tmp_path / "f.ods"]))
    module = read(f"func.func @f() {{ {lines} func.return }}", context)
    assert expected in printed(module, context)


def test_a_type_that_its_format_cannot_spell_is_refused(tmp_path):
    format = "`<` (`(` $a^ `,` $b `)`)? `>`"
    definition = f'type t(a: i64?, b: i64?) {{ format "{format}" }}'
    (tmp_path / "f.ods").write_text(HEADER + definition)
    lossy = context_of(check([tmp_path / "f.ods"])).get_type("f.t")(b=1)
    with pytest.raises(Error, match=r"!f.t cannot spell \(a = None, b = 1\)"):
        print_module(ModuleOp([], {"f.a": lossy}))


@pytest.mark.parametrize(
    "text",
    [
        '"func.func"() <{sym_name = "f", sym_visibility = "private", arg_attrs = [{}],'
        " function_type = (i8) -> ()}> ({}) : () -> ()",
        "func.func private @f() -> (() -> ())",
        "func.func @f(%c: i1) { scf.if %c { scf.yield {a} } else {} return }",
        "func.func @f(%i: index) { scf.for %j = %i to %i step %i { scf.yield {a} } {b} return }",
        "func.func @f(%i: index) { scf.index_switch %i case -1 { scf.yield {a} } default {} return }",
        "func.func @f() { scf.execute_region { cf.br ^a ^a: scf.yield } return }",
        "func.func @f(%c: i1) { cf.switch %c : i1, [default: ^a, 1: ^a, 0: ^a] ^a: return }",
        "func.func @f(%c: i8) { cf.switch %c : i8, [default: ^a, 255: ^a] {a} ^a: return }",
        "func.func @f(%c: i1, %v: vector<2xi1>) { %r = arith.select %c, %v, %v : vector<2xi1>"
        " %s = arith.select %v, %v, %v : vector<2xi1>, vector<2xi1> return }",
        "memref.global @g : memref<4xi8> = sparse<[[1]], [7]>",
        "memref.global @g : memref<4xi8> = dense_resource<blob>",
        "memref.global @g : memref<0xf32> = dense<> {a}",
        'memref.global "private" constant @g : memref<i1> = dense<true>',
    ],
)
def test_built_in_syntax(text):
    printed(read(text, Context()), Context())


def test_an_attribute_may_be_both_own_and_discardable():
    op = '"memref.alloc"() <{alignment = 8 : i64, operandSegmentSizes = array<i32: 0, 0>}> {alignment = 4 : i64}'
    assert op in odsgen("opt", input=f"%m = {op} : () -> memref<i8>").output
