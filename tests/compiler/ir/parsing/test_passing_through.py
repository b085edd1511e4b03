"""Stock MLIR reads the same IR before and after `odsgen opt`."""

import random

import pytest

from tests.compiler.ir.support import stock, with_attribute
from tests.support.commands import odsgen

KEEP = "--allow-unregistered-dialect"
GENERIC = "--mlir-print-op-generic"


def opt(text, *options):
    outcome = odsgen("opt", *options, input=text)
    assert outcome.status == 0, outcome.messages
    return outcome.output


def assert_unchanged(text, *options):
    printed = opt(text, *options)
    assert stock(printed, GENERIC) == stock(text, GENERIC)
    assert opt(printed, *options) == printed


ATTRIBUTES = r"""
sparse<[[0, 1], [1, 0]], [5, -6]> : tensor<2x2xi32>
sparse<[1, 2], 0.5> : vector<4xf16>
sparse<1, 2.0> : tensor<3x3xf32>
sparse<> : tensor<2xf32>
sparse<[[0]], ["a"]> : tensor<2x!u.text>
dense<["a", "b\FF"]> : tensor<2x!u.text>
dense<1.5> : tensor<100000x100000xf32>
dense<1> : tensor<0xi8>
{"\FF" = #arith.overflow<nsw> : i32}
loc("caf\E9.c":1:2)
dense_resource<__elided__> : tensor<4xf32>
[distinct[4]<42 : i32>, distinct[2]<42 : i32>, distinct[4]<42 : i32>, distinct[0]<>]
"text" : i32
"\FF" : !u.text
"text" : none
#u.number<1> : i32
#u<"opaque form">
#u<name [1, 2] -> {a}>
#u.empty<>
#u.spaced<a   b ,c>
#linalg.iterator_type<parallel>
#csl_wrapper.param<"xDSL would add a space" default=4: i16>
#llvm.loop_unroll<disable = true>
#vector.punctuation<comma>
!llvm.target<"name", i32, 1>
memref<8 x ? x f32>
memref<* x f32>
tensor<0 x 0x4 x i1>
vector<4 x [2] x i32>
memref<2xf32, #gpu.address_space<workgroup>>
affine_set<(i)[n] : (i >= 0, i <= n - 1, i mod 2 == n)>
affine_set<(i) : ()>
array<i0: 0>
loc(fused<#u.why>["f":1:2 to :5, "name"("g":3:4 to 5:6), callsite("a" at "f":7)])
""".strip().splitlines()


@pytest.mark.parametrize("options", [(), (GENERIC, "--canonicalize")])
def test_builtin_and_unknown_attributes(options):
    assert_unchanged("\n".join(map(with_attribute, ATTRIBUTES)), KEEP, *options)


def test_an_unknown_attribute_keeps_its_lines_and_its_aliases():
    text = """#map = affine_map<(d0) -> (d0 + 1)>
    !real = f32
    #inner = #u.inner<#map, !real>
    #outer = #u.outer<{
       a = #inner  // a comment
    }>
    #sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
    #file = #llvm.di_file<"a.c" in "/">
    #unit = #llvm.di_compile_unit<id = distinct[3]<>, sourceLanguage = DW_LANG_C,
                                  file = #file, isOptimized = true, emissionKind = Full>
    func.func @f(%t: tensor<4xf32, #outer>, %s: tensor<4xf32, #sparse>)
        attributes {u.unit = #unit, u.id = distinct[3]<>} {
      "u.use"(%s) : (tensor<4xf32, #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>>) -> ()
      return
    }"""
    assert_unchanged(text, KEEP)


def test_a_long_chain_of_unknown_attributes():
    chain = [f"#a{n + 1} = #u.pair<#a{n}, #a{n}>" for n in range(3000)]
    text = "\n".join(["#a0 = 0 : i8", *chain, with_attribute("#a3000")])
    assert opt(text, KEEP).splitlines()[1:3000] == chain[:-1]


def test_properties_that_are_no_dictionary_and_an_alias_for_a_signature():
    ops = [f'"u.op"() <{properties}> : !none' for properties in ("{}", "[1, 2]", "3")]
    assert_unchanged("\n".join(["!none = () -> ()", *ops]), KEEP)


def test_resources():
    text = """"u.op"() {a = dense_resource<w> : tensor<2xi16>,
                        b = #u.holder<dense_resource<"x y"> : tensor<1xi8>>} : () -> ()
    {-#
      dialect_resources: { builtin: { w: "0x0200000001000200", "x y": "0x0100000007",
                                      unused: "0x0100000009" } },
      external_resources: { tool: { pipeline: "a,b", verify: true } }
    #-}"""
    assert_unchanged(text, KEEP)
    printed = opt(text, KEEP)
    assert '"x y": "0x0100000007"' in printed and "unused" not in printed


OF_XDSL = """
#rows = affine_map<(m, n, k) -> (m, k)>
#transposed = affine_map<(m, n, k) -> (n, k)>
#sums = affine_map<(m, n, k) -> (m, n)>
#all = affine_map<(i, j) -> (i, j)>
func.func @f(%a: tensor<4x4xf32>, %m: memref<4xf32>, %n: index) -> tensor<4x4xf32> {
  %product = linalg.matmul {u.kept}
      ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) // a comment
      outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %twice = linalg.generic {indexing_maps = [#all, #all], u.kept = 1,
                           iterator_types = ["parallel", "parallel"]}
      ins(%product : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %sum = arith.addf %x, %x : f32
    linalg.yield %sum : f32
  } -> tensor<4x4xf32>
  affine.for %i = 0 to 4 {
    %v = affine.load %m[3 - %i] : memref<4xf32>
    affine.store %v, %m[%i floordiv 2] : memref<4xf32>
  }
  return %twice : tensor<4x4xf32>
}"""


@pytest.mark.parametrize("options", [(), (KEEP,), (GENERIC,)])
def test_ops_that_only_xdsl_can_read(options):
    assert_unchanged(OF_XDSL, *options)


@pytest.mark.parametrize("options", [(), (GENERIC,), ("--canonicalize", "--cse")])
def test_the_same_in_the_generic_form(options):
    text = OF_XDSL.replace("{u.kept}", "indexing_maps = [#rows, #transposed, #sums]")
    assert_unchanged(stock(text, GENERIC), KEEP, *options)


def test_a_kept_op_follows_its_operands_and_its_body():
    text = """func.func @f(%m: memref<4xi32>, %x: i32) {
      %zero = arith.constant 0 : i32
      %y = arith.addi %x, %zero : i32
      affine.for %i = 0 to 4 {
        %z = arith.addi %y, %zero : i32
        affine.store %z, %m[%i] : memref<4xi32>
      }
      return
    }"""
    assert stock(opt(text, "--canonicalize")) == stock(text, "--canonicalize")


def test_no_pass_trusts_what_xdsl_says_of_an_op():
    text = """func.func @f(%t: tensor<4xf32>, %i: index) {
      %a = tosa.add %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %b = tosa.add %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      return
    }"""
    assert_unchanged(text, "--cse", "--canonicalize")


@pytest.mark.parametrize(
    "text",
    [
        '%0 = "llvm.intr.vscale.not.yet"() {op_name__ = 1 : i8} : () -> i64',
        '"arith.not_yet"() : () -> ()',
        '"u.op"() {a = #arith.not_yet<1>} : () -> !xegpu.not_yet',
    ],
)
def test_an_unknown_name_in_our_dialect_is_refused_or_kept(text):
    assert odsgen("opt", input=text).status == 1
    assert text in opt(text, KEEP)


def test_a_symbol_is_found_inside_an_unknown_table():
    text = """"gpu.module"() <{sym_name = "k"}> ({
      func.func private @g()
      func.func @f() {
        call @g() : () -> ()
        return
      }
    }) : () -> ()
    "builtin.module"() <{sym_name = "m", sym_visibility = "private"}> ({^bb0:}) : () -> ()"""
    assert_unchanged(text, KEEP)


def affine_expression(rng, depth, names):
    if not depth or rng.random() < 0.2:
        return rng.choice([*names, str(rng.choice([0, 1, 2, 3, 4, 8]))])
    left = affine_expression(rng, depth - 1, names)
    operator = rng.choice(["+", "+", "-", "-", "*", "floordiv", "ceildiv", "mod"])
    symbolic = [name for name in names if operator in "+-" or name[0] == "s"]
    right = affine_expression(rng, depth - 1, symbolic)
    if operator == "*" and rng.random() < 0.3:
        left, right = right, left
    return rng.choice(["({} {} {})", "({} {} {})", "-({} {} {})"]).format(
        left, operator, right
    )


def test_random_semi_affine_maps():
    rng, names = random.Random(5), ["d0", "d1", "s0", "s1"]
    maps = [
        f"affine_map<(d0, d1)[s0, s1] -> ({affine_expression(rng, 3, names)})>"
        for _ in range(1500)
    ]
    text = "\n".join(map(with_attribute, maps))
    local = "--mlir-print-local-scope"
    assert stock(opt(text, KEEP), local).splitlines() == stock(text, local).splitlines()


@pytest.mark.parametrize(
    ("attribute", "words"),
    [
        ("affine_map<(i, j) -> (i * j)>", "non-affine"),
        ("affine_map<(i)[n] -> (n mod i)>", "non-affine"),
        ("affine_map<(i, i) -> (i)>", "redefinition"),
        ("sparse<[[2]], [1]> : tensor<2xi8>", "outside"),
        ("sparse<[[0, 0]], [1]> : tensor<2xi8>", "1 coordinates"),
        ("sparse<[0, 1], [1, 2, 3]> : tensor<2xi8>", "does not match"),
        ("[distinct[0]<1>, distinct[0]<2>]", "does not match"),
        ("#u.open<(>", "unbalanced"),
        ('dense<["a"]> : tensor<1xi8>', "not a 'i8'"),
    ],
)
def test_what_stock_refuses(attribute, words):
    text = with_attribute(attribute)
    with pytest.raises(AssertionError):
        stock(text)
    messages = odsgen("opt", KEEP, input=text).messages
    assert messages.startswith("<stdin>:1:") and words in messages


def test_a_bad_part_hides_no_good_one(tmp_path):
    parts = ["func.func private @a()", "no.such_op", '"open', "func.func private @b()"]
    text = "\n// -----\n".join(parts)
    outcome = odsgen("opt", "--split-input-file", input=text)
    assert outcome.status == 1 and outcome.messages.count("error:") == 2
    kept = ["@" in part for part in outcome.output.split("// -----\n")]
    assert kept == [True, False, False, True]
    odsgen("opt", "--split-input-file", "-o", tmp_path / "out", input=text)
    assert not (tmp_path / "out").exists()
