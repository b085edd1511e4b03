import pytest

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.near_misses import misspelt_attributes
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.generator.api import load
from odsgen.generator.runtime.support.diagnostics import Source

ALLOC = "%m = memref.alloc() {{{}}} : memref<4xf32>"
ADD = "%r = arith.addf %x, %x {{{}}} : f32"
FUNCTION = "func.func private @g() attributes {{{}}}"
ARGUMENT = "func.func private @g(!llvm.ptr {{{}}})"
RESULT = "llvm.func @g() -> (i8 {{{}}})"


def warnings(line, dialects=()):
    source = Source("in", f"%x = arith.constant 1.0 : f32\n{line}")
    return misspelt_attributes(parse_module(source, Context(dialects)))


@pytest.mark.parametrize(
    ("op", "written", "meant"),
    [
        (ALLOC, "alignmnet = 64", "alignment"),
        (ALLOC, "Alignment = 64", "alignment"),
        (ADD, "fastmaths = #arith.fastmath<fast>", "fastmath"),
        (ADD, "fast_math = #arith.fastmath<fast>", "fastmath"),
        (FUNCTION, "llvm.emit_c_interfaec", "llvm.emit_c_interface"),
        (FUNCTION, "lvm.emit_c_interface", "llvm.emit_c_interface"),
        (FUNCTION, "arm_streming", "arm_streaming"),
        (ARGUMENT, "llvm.noalais", "llvm.noalias"),
        (ARGUMENT, "llvm.no_alias", "llvm.noalias"),
        (RESULT, "llvm.zerext", "llvm.zeroext"),
    ],
)
def test_a_slip_gets_a_warning_at_its_op(op, written, meant):
    (found,) = warnings(op.format(written))
    assert (found.severity, str(found.place).split(":")[1]) == ("warning", "2")
    assert found.message.endswith(f"`{written.split()[0]}`; did you mean `{meant}`?")


@pytest.mark.parametrize(
    ("op", "written"),
    [
        (ALLOC, "alignment = 64, alignments = [64]"),
        (ALLOC, "my.alignment = 64, aligned, tag = 1"),
        (ADD, "alignmnet = 64"),
        (FUNCTION, "llvm.emit_c_interface, arm_out_za, kernel"),
        (ARGUMENT, "llvm.readnone, llvm.nonnull, llvm.writable, my.noalias"),
    ],
)
def test_other_attributes_get_none(op, written):
    assert warnings(op.format(written)) == []


def test_the_attributes_of_a_users_op_are_known(tmp_path):
    (tmp_path / "d.ods").write_text("dialect d\nop f(; stride: i64?)")
    (found,) = warnings(
        "d.f {strdie = 2} : () -> ()", [load(tmp_path / "d.ods").DIALECT]
    )
    assert found.message.endswith("did you mean `stride`?")
