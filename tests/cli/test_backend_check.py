import pytest

from odsgen.generator.check.sources import builtin_files
from tests.support.commands import odsgen

SMULL = "op f(a: vector<8xi8>, b: vector<8xi8>) -> vector<8xi16>"
DOT = "op f(acc: vector<4xi32>, a: vector<16xi8>, b: vector<16xi8>) -> vector<4xi32>"
SHIFT = "op f[T: vector<8xi16> | vector<4xi32>](a: T; n: i32 in {}) -> narrow(T)"
MADD = "op f(a: vector<8xi16>, b: vector<8xi16>) -> vector<4xi32>"


def check(tmp_path, head, *clauses):
    body = "".join(f"  {clause}\n" for clause in clauses)
    (tmp_path / "d.ods").write_text(f"dialect d\n{head} {{\n{body}}}\n")
    return odsgen("check", tmp_path / "d.ods", "--backend")


def neon(name):
    return f'intrinsic "llvm.aarch64.neon.{name}"'


RIGHT = {
    "plain": (1, SMULL, "requires aarch64.neon", neon("smull"), 'selects "smull"'),
    "feature": (1, DOT, "requires aarch64.dotprod", neon("sdot"), 'selects "sdot"'),
    "both ends of each range": (
        4, SHIFT.format("1..T.elem.bits / 2"), "requires aarch64.neon", neon("sqshrn"), 'selects "sqshrn"',
    ),
    "x86's v": (1, MADD, "requires x86.avx", 'intrinsic "llvm.x86.sse2.pmadd.wd"', 'selects "pmaddwd"'),
    "anywhere": (2, "op f[T: i8 | index](a: T) -> T", 'intrinsic "llvm.ctpop"'),
    "dual": (2, "op f[T: i32 | index](a: T) -> T", "is Dual", 'intrinsic "llvm.bswap"'),
    "listed": (1, "op f(a: i32) -> i32", 'intrinsic "llvm.ctlz"(a, false)'),
}  # fmt: skip
WRONG = {
    "misspelt": (4, "neon.smul", SMULL, "requires aarch64.neon", neon("smul")),
    "forgotten feature": (4, "with only aarch64.neon", DOT, "requires aarch64.neon", neon("sdot")),
    "no requires": (3, "with only aarch64", MADD, 'intrinsic "llvm.x86.sse2.pmadd.wd"'),
    "one alternative": (4, "with only aarch64.crc", DOT, "requires aarch64.dotprod or aarch64.crc", neon("sdot")),
    "instruction": (5, "it gives smull", SMULL, "requires aarch64.neon", neon("smull"), 'selects "umull"'),
    "part of an instruction": (5, "`smul`", SMULL, "requires aarch64.neon", neon("smull"), 'selects "smul"'),
    "range": (4, "n = 40", SHIFT.format("1..40"), "requires aarch64.neon", neon("sqshrn")),
    "arguments": (3, "llvm.ctlz", "op f(a: i32) -> i32", 'intrinsic "llvm.ctlz"'),
    "llvm clause": (3, "LLVM cannot", "op f(a: i32) -> i32", 'llvm "ad i32 {a}, 1"'),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_definition_passes(tmp_path, name):
    overloads, *definition = RIGHT[name]
    outcome = check(tmp_path, *definition)
    assert outcome.status == 0, outcome.messages
    assert f"compiled {overloads} overload" in outcome.messages


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_one_is_reported_at_its_clause(tmp_path, name):
    line, words, *definition = WRONG[name]
    outcome = check(tmp_path, *definition)
    assert outcome.status == 1
    assert f"d.ods:{line}:" in outcome.messages
    assert words in outcome.messages


@pytest.mark.parametrize("name", ["vector", "llvm"])
def test_the_built_in_definitions_pass(name):
    outcome = odsgen("check", builtin_files()[name][0], "--backend")
    assert outcome.status == 0, outcome.messages
