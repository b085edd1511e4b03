"""Generated Python is plain classes, imported in parts, with exact types."""

import ast
import inspect
import os
import re
import subprocess
import sys
from random import Random

import black
import pytest
from xdsl.dialects.builtin import VectorType, i8
from xdsl.ir import Block

from odsgen.compiler.ir.context import Context
from odsgen.generated import _index, arm_neon
from odsgen.generator.api import generate
from odsgen.generator.emit.python import parts
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.registry.catalogue import built_in_entries
from tests.support.commands import odsgen

LARGE = """dialect large
use arith
use other
enum Mode { fast, slow }
type word(bits: i64)
extend arith.addi { implements Bounded(min = 0, max = 7) }
op first(a: i32; mode: Mode, side: other.Side?) -> i32 { is Pure }
op second(a: i32) -> !large.word<8>
op third(a: i32) -> i32 { is Pure  intrinsic "llvm.ctpop" }
op fourth(a: i32) -> i32 { is Pure  lower first(third(a), mode = fast) }
op fifth(a: i32; mode: Mode, flags: arith.FastMath?) -> i32 { is Pure }
rewrite shorten: fifth(a, mode = _, flags = _) => third(a)
"""


@pytest.fixture
def large(tmp_path, monkeypatch):
    """The folder of a dialect that is written in three parts of ops."""
    monkeypatch.setattr(parts, "MOST_OPS", 2)
    (tmp_path / "large.ods").write_text(LARGE)
    (tmp_path / "other.ods").write_text("dialect other\nenum Side { left, right }")
    generate(tmp_path / "large.ods", tmp_path / "out")
    return tmp_path / "out"


def is_black(file):
    text = file.read_text("utf-8")
    return black.format_str(text, mode=black.Mode()) == text


def python(program, folder=None):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=folder, text=True).split()


def test_an_op_and_its_raw_op_are_what_their_source_says():
    for op_class in arm_neon.SmullOp, arm_neon.IntrSmullOp:
        (statement,) = ast.parse(inspect.getsource(op_class)).body
        namespace = vars(inspect.getmodule(op_class))
        bases = [eval(ast.unparse(base), namespace) for base in statement.bases]
        assert list(op_class.__bases__) == bases
    assert "IntrSmullOp" in inspect.getsource(arm_neon.SmullOp)
    assert not issubclass(arm_neon.IntrSmullOp, arm_neon.SmullOp)


def test_a_subclass_of_an_op_may_have_fields_of_its_own():
    class Tagged(arm_neon.SmullOp):
        tag: int

    (a,) = Block(arg_types=[VectorType(i8, [8])]).args
    op = Tagged(a, a)
    op.tag = 3
    assert (op.tag, op.b) == (3, a)


def test_an_op_costs_the_import_of_its_own_file_alone():
    loaded = python(
        "import sys; from odsgen.dialects import x86; x86.avx2_pmadd_wd; print(*sys.modules)"
    )
    found = {
        name for name in loaded if name.startswith("odsgen.generated.imported.x86.")
    }
    assert found == {"odsgen.generated.imported.x86.avx2"}


def test_every_built_in_op_is_found_by_its_name():
    context = Context()
    names = {name for dialect in _index.DIALECTS for name in built_in(dialect).op_names}
    assert names >= {entry.name for entry in built_in_entries()}
    assert {context.get_op(name).name for name in names} == names


@pytest.mark.parametrize(
    ("folder", "statement"),
    [
        ("out", "import large"),
        (".", "from out import large"),
        ("out", "import _large_parts.common, large"),
    ],
)
def test_a_large_dialect_is_imported_in_parts(large, folder, statement):
    program = f"""{statement}
import pickle, sys
from xdsl.dialects.builtin import i32
from xdsl.ir import Block
op = large.first(*Block(arg_types=[i32]).args, "slow", "left")
assert op.mode is large.Mode.slow and op.side.name == "left"
assert pickle.loads(pickle.dumps(large.FirstOp)) is large.DIALECT.op_class("large.first")
print(*(name[-5:] for name in sys.modules if "_parts.ops" in name))
assert "IntrThirdOp" in dir(large) and "fifth" in large.__all__
assert large.second(op).result.type == large.WordType(8)
assert len(large.DIALECT.op_names) == 6 and large.DIALECT.rules("rewrite", "large.fifth")
"""
    assert python(program, large.parent / folder) == ["ops_1"]


def test_a_large_dialect_is_still_one_file_to_a_build_tool(large, monkeypatch):
    monkeypatch.chdir(large.parent)
    assert odsgen("generate", "large.ods", "-o", "out", "--depfile=d").status == 0
    assert (large.parent / "d").read_text().startswith("out/large.py:")
    assert "_parts" not in odsgen("generate", "large.ods", "-o", "-").output
    (large.parent / "large.ods").write_text("dialect large\nop first()")
    generate("large.ods", "out")
    assert [file.name for file in large.rglob("*.py")] == ["large.py"]


USES = """
import large
from odsgen.dialects import arith, arm_neon, math
from odsgen.generated import x86
from xdsl.ir import SSAValue

def use(x: SSAValue) -> None:
    arith.cmpi(x, x, "slt")
    case: arith.IntPredicate = arith.cmpi(x, x, arith.IntPredicate.slt).predicate
    arith.cmpi(x, x, "sltt")  # wrong
    arith.cmpi(x, x, arith.FastMath.fast)  # wrong
    arith.cmpii(x, x, "slt")  # wrong
    flags: arith.FastMath = math.sqrt(x, "nnan").fastmath
    math.sqrt(x, "nan")  # wrong
    arm_neon.IntrSmullOp(x, x).res.type
    arm_neon.IntrSmullOp(x)  # wrong
    arm_neon.IntrSmullOp(x, x).result  # wrong
    x86.avx2_pmadd_wd(x, 1)  # wrong
    mode: large.Mode = large.first(x, "fast", "left").mode
    large.first(x, "fast", "up")  # wrong
    large.fifth(x, "quick")  # wrong
"""


def test_mypy_refuses_just_the_wrong_calls(large, pytestconfig):
    (large / "uses.py").write_text(USES)
    files = [str(file.relative_to(large)) for file in large.glob("*.py")]
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--cache-dir", os.devnull, *files],
        cwd=large,
        env=os.environ | {"MYPYPATH": str(pytestconfig.rootpath / ".links")},
        capture_output=True,
        text=True,
    )
    wrong = (n for n, line in enumerate(USES.split("\n"), 1) if line.endswith("wrong"))
    found = re.findall(r"^(\w\S*:\d+): error", done.stdout, re.MULTILINE)
    assert found == [f"uses.py:{number}" for number in wrong], done.stdout


def test_the_parts_are_as_black_would_leave_them(large):
    for file in large.rglob("*.py"):
        assert is_black(file)


@pytest.mark.parametrize("seed", range(12))
def test_so_are_names_of_any_length(seed, tmp_path):
    random = Random(seed)

    def stretch(word):
        return word[0] + "x" * Random(f"{seed}{word[0]}").randrange(8 * seed + 1)

    text = """dialect nd
    enum NE { na, nb }
    interface NI(np: int) { nm(nq: int) -> int = nq }
    extern ng(nq: int) -> float? = "math:sqrt"
    def nf(nq: int) -> int = nq + 1
    type nt(np: i64) { verify np > 0 else "WORDS" }
    /// WORDS (
    op no(nv: i32; ne: NE = na, nk: i32 in 0..7) -> (nr: i32) {
      implements NI(np = nf(nk))
      intrinsic "llvm.nl"(nv, const(nk, i32))
    }
    target nu { nk = ["WORDS"]  nm = { na = 1 + 2 } }
    """.replace("WORDS", "".join(random.choices("ab 漢é", k=7 * seed)))
    (tmp_path / "d.ods").write_text(
        re.sub(r"\b(n[a-z]|N[A-Z])\b", stretch, text), "utf-8"
    )
    (file,) = generate(tmp_path / "d.ods", tmp_path)
    assert is_black(file)
