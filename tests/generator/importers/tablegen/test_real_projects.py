"""What large projects have in their `.td` files, in a dialect written for these tests."""

import re
import shutil
import subprocess
import sys

import pytest

from benchmarks.import_td import projects
from benchmarks.import_td.audit import silent_changes
from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.check import check
from odsgen.generator.importers.tablegen.importer import import_dialect
from odsgen.generator.importers.tablegen.records import dump_records
from odsgen.generator.runtime.support.files import read_source
from tests.generator.importers.tablegen.test_import_td import FIXTURES, imported, run

MILL = FIXTURES / "Mill.td"
SYNTAX = """
class Sized:
    def parse(self, parser):
        sizes, elem = parser.parse_ranked_shape()
        return sizes[0], elem

    def print(self, printer, size, elem):
        printer.print_string(f"{size}x{elem}")


class PourOpSyntax:
    def parse(self, parser):
        from xdsl.dialects.builtin import i32

        amount = parser.parse_unresolved_operand()
        note = parser.parse_optional_str_literal()
        return amount, note, i32, parser.parse_optional_attr_dict()

    def print(self, printer, amount, note, amount_type, attributes):
        printer.print_ssa_value(amount)
        printer.print_string(f' "{note}"' if note else "")
        printer.print_op_attributes(attributes.data)
"""


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    file = tmp_path_factory.mktemp("mill") / "mill.ods"
    return file, run("import-td", MILL, "-o", file).stderr


def test_the_dialect_keeps_its_meaning(mill):
    assert "15 of 15 ops" in mill[1]
    assert "since" not in mill[1]
    options = [
        "--split-input-file",
        "--verify-diagnostics",
        "--allow-unregistered-dialect",
    ]
    printed = run("opt", FIXTURES / "mill.mlir", "--defs", mill[0], *options).stdout
    filecheck = [sys.executable, "-m", "filecheck", FIXTURES / "mill.mlir"]
    subprocess.run(filecheck, input=printed, text=True, check=True)


@pytest.mark.parametrize(
    "text",
    [
        'directive Keyword(fine: bool) = "TODO"',
        'directive Types(input_type: Type, output_type: Type) = "TODO"',
        'directive SackTypeSyntax(sizes: dims?, elem: Type) = "TODO"',
        'called with "\\"fine\\"", "\\"coarse\\""',
        "implements Call(callee = target, arguments = inputs)",
        "implements DestinationStyle(inits = [into])",
        "steps = [step], inits = starts",
        "write `implements LoopLike(regions = ...)`",
        "write `implements ViewLike(source = ...)`",
    ],
)
def test_what_it_declares(mill, text):
    assert text in " ".join(re.sub(r"\n//+", "", mill[0].read_text()).split())


def test_a_directive_works_once_it_is_written(mill, tmp_path):
    (tmp_path / "mill_syntax.py").write_text(SYNTAX)
    text = re.sub(
        r'(directive (Sized|PourOpSyntax)\([^)]*\) =\s+)"TODO"',
        r'\1"mill_syntax:\2"',
        mill[0].read_text(),
    )
    (file := tmp_path / "mill.ods").write_text(text)
    lines = ["mill.func @f(%b: !mill.bin<4xf32>, %n: i32) {", 'mill.pour %n "all" {x}']
    program = "\n".join([*lines, "mill.return }"])
    printed = run("opt", "--defs", file, input=program).stdout
    assert all(line in printed for line in lines)


def test_an_imported_call_is_inlined(mill):
    program = """
      mill.func private @same(%n: i32) -> i32 { mill.return %n : i32 }
      mill.func @f(%n: i32) -> i32 {
        %r = mill.call @same(%n) : (i32) -> i32
        mill.return %r : i32
      }"""
    assert (
        "mill.call"
        not in run("opt", "--inline", "--defs", mill[0], input=program).stdout
    )


def test_ops_that_call_one_parser_share_a_directive():
    text = imported("""
        class Plain<string name> : Op<D, name> {
          let hasCustomAssemblyFormat = 1;
          let extraClassDefinition = [{
            ParseResult $cppClass::parse(OpAsmParser &p, OperationState &s) {
              return parsePlain(p, s, 1);
            }
          }];
        }
        def A : Plain<"a"> { let arguments = (ins I32:$x); }
        def B : Plain<"b"> { let results = (outs F32:$y); }""").stdout
    assert (text.count("\ndirective "), text.count("custom<Plain>")) == (1, 2)


@pytest.mark.parametrize(
    ("parameter", "spelling", "loss"),
    [
        ('"std::optional<ArrayRef<int32_t>>"', "array(i32)?", None),
        ('"ArrayRef<ArrayRef<int32_t>>"', "array(i32)...", None),
        ('OptionalParameter<"std::optional<int64_t>">', "i64?", None),
        ('"ArrayRef<std::optional<int32_t>>"', "i32...", "may be absent"),
        ('DefaultValuedParameter<"ArrayRef<int>", "{1}">', "i32...", "the default"),
        ('APFloatParameter<"">', "f64", "any width"),
    ],
)
def test_a_parameter_keeps_its_shape_or_says_not(parameter, spelling, loss):
    done = imported(f"""def X : TypeDef<D, "X"> {{
        let mnemonic = "x";
        let parameters = (ins {parameter}:$a);
        let assemblyFormat = "`<` $a `>`";
      }}""")
    assert f"type x(a: {spelling})" in done.stdout
    assert (loss or "Nothing was left behind") in done.stderr


@pytest.mark.parametrize(
    ("traits", "type", "loss"),
    [
        ("SameTypeOperands", "AnyTensor", None),
        ("SameOperandsAndResultType", "AnyInteger", None),
        ("SameOperandsAndResultType", "AnyTensor", "a dynamic size"),
        (
            "MemoryEffects<[MemAlloc<AutomaticAllocationScopeResource>]>",
            "I1",
            "allocates only",
        ),
        ("ConditionallySpeculatable", "I1", "implements ConditionallySpeculatable"),
        ("", "Confined", "another type than i32"),
    ],
)
def test_strict_refuses_a_change_of_meaning(traits, type, loss):
    text = f"""include "mlir/Interfaces/InferTypeOpInterface.td"
      include "mlir/Interfaces/SideEffectInterfaces.td"
      def Confined : Type<AnyInteger.predicate>, BuildableType<"$_builder.getI32Type()">;
      def X : Op<D, "x", [{traits}]> {{ let arguments = (ins {type}:$a, {type}:$b); }}"""
    said = imported(text, "--strict", status=1 if loss else 0).stderr
    assert (loss or "Nothing was left behind") in said


def test_flags_in_one_string_are_named():
    said = imported(
        """include "mlir/IR/EnumAttr.td"
      def F : I32BitEnumAttr<"F", "", [I32BitEnumAttrCaseBit<"a", 0>, I32BitEnumAttrCaseBit<"b", 1>]>;
      def X : Op<D, "x"> { let arguments = (ins F:$f); let assemblyFormat = "$f attr-dict"; }"""
    )
    assert "where `f` has several flags" in said.stderr


def test_the_audit_finds_a_list_that_became_a_number(tmp_path):
    records = dump_records([read_source(MILL)], [], find_tool("llvm-tblgen"))
    found = import_dialect(records, None, MILL.name, [])
    (file := tmp_path / "mill.ods").write_text(found.text.replace("dims?", "i64?"))
    (change,) = silent_changes(found, check([file]).modules[0])
    assert change.startswith("!mill.sack: `sizes` is i64")


def test_a_checkout_is_measured(tmp_path):
    shutil.copy(MILL, tmp_path)
    (tmp_path / "ops.mlir").write_text(
        "%0 = mill.weigh 1 : i8\n%1 = mill.weigh 0x1 : i8\nmill.pour %0\n%2 = mill.weigh []\n"
    )
    counts = dict(
        zip(
            projects.COLUMNS, projects.measure(tmp_path, [""], None).counts, strict=True
        )
    )
    assert (counts["Imported"], counts["Silent changes"]) == (15, 0)
    assert [counts[name] for name in projects.COLUMNS[-4:]] == [1, 1, 1, 1]


def test_the_manuals_unwritten_directive(tmp_path):
    manual = (FIXTURES.parents[4] / "docs" / "from-ods.md").read_text()
    definitions, program = re.findall(r"(?s)```(?:ods|mlir)\n(.*?)```", manual)
    (file := tmp_path / "d.ods").write_text(definitions)
    assert program.splitlines()[1] in run("opt", "--defs", file, input=program).stdout
