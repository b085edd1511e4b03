"""`vector.print`, and the `printf` that it calls, on the host and under qemu."""

import subprocess

import pytest

from tests.support.commands import odsgen, pipeline, tool

CONSTANTS = [
    *("1 : i1", "-3 : i4", "-7 : i8", "-9000000000 : i64", "5 : index", "0.1 : f16"),
    *("0.1 : bf16", "1234567.0 : f32", "1.0e-20 : f64", "-0.0 : f32", "0xFE00 : f16"),
    *("0x7FC00000 : f32", "0xFF800000 : f32", "dense<1.5> : vector<f32>"),
    *(
        "dense<[[1, 2], [3, -4]]> : vector<2x2xi4>",
        "dense<[true, false]> : vector<2xi1>",
    ),
]
PRINTS = "\n".join(
    f"%{n} = arith.constant {constant}\nvector.print %{n} : {constant.partition(' : ')[2]}"
    for n, constant in enumerate(CONSTANTS)
)
PRINTING = f"""
func.func @main() {{
  {PRINTS}
  %unsigned = vector.bitcast %14 : vector<2x2xi4> to vector<2x1xui8>
  vector.print %unsigned : vector<2x1xui8> punctuation <comma>
  vector.print str "100%d \\n"
  vector.print punctuation <open>
  vector.print %2 : i8 punctuation <no_punctuation>
  vector.print %2 : i8 punctuation <close>
  vector.print
  return
}}"""
TARGETS = ["host", "aarch64", "riscv64_v", "i686"]


def printed(text, *options):
    outcome = odsgen("run", "-", "--entry", "main", *options, input=text)
    assert outcome.status == 0, outcome.messages
    return outcome.messages


@pytest.fixture(scope="module")
def library():
    folder = tool("llvm-config", "--libdir").output.strip()
    return f"--shared-libs={folder}/libmlir_c_runner_utils.so"


def printed_by_stock(text, library):
    lower = "mlir-opt --convert-vector-to-scf --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm"
    run = f"mlir-runner --entry-point-result=void {library}"
    return pipeline(f"{lower} --reconcile-unrealized-casts | {run}", text)


@pytest.mark.parametrize("target", TARGETS)
def test_it_prints_what_stock_prints(target, library):
    assert printed(PRINTING, "--target", target) == printed_by_stock(PRINTING, library)


def test_an_object_links_with_the_c_library_alone(tmp_path, library):
    text = PRINTING.replace("@main", "@prints")
    assert (
        odsgen("compile", "-", "--emit=obj", "-o", tmp_path / "a.o", input=text).status
        == 0
    )
    main = "void prints(void); int main(void) { prints(); }"
    link = ["-x", "c", "-", "-x", "none", tmp_path / "a.o", "-o", tmp_path / "a"]
    assert tool("clang", *link, input=main).status == 0
    assert subprocess.check_output(tmp_path / "a", text=True) == printed_by_stock(
        PRINTING, library
    )


def test_it_is_in_order_with_a_library(library):
    text = """func.func private @printI64(i64)
    func.func @main() {
      %n = arith.constant 7 : i64
      func.call @printI64(%n) : (i64) -> ()
      vector.print str "a"
      func.call @printI64(%n) : (i64) -> ()
      vector.print punctuation <comma>
      return }"""
    assert printed(text, library) == "7a7, "


def test_a_crash_loses_no_line():
    text = 'func.func @main() { vector.print str "so far" "llvm.intr.trap"() : () -> () return }'
    assert "so far" in odsgen("run", "-", "--entry", "main", input=text).messages


def test_a_large_vector_is_transposed_and_printed_in_loops():
    text = """func.func @main() {
      %row = vector.step : vector<64xindex>
      %rows = vector.broadcast %row : vector<64xindex> to vector<100x64xindex>
      %columns = vector.transpose %rows, [1, 0] : vector<100x64xindex> to vector<64x100xindex>
      vector.print %columns : vector<64x100xindex>
      return }"""
    rows = ", ".join(f"( {', '.join([str(n)] * 100)} )" for n in range(64))
    assert printed(text) == f"( {rows} )\n"
    assert pipeline("odsgen compile - --emit mlir", text).count("\n") < 600


def calls_printf(format, *arguments):
    """Each argument is a constant, or else the text `ok`."""
    text = f"{format}\\00ok\\00"
    array = f"!llvm.array<{len(format) + 4} x i8>"
    lines = [
        f"%{n} = llvm.mlir.constant({a}) : {a.split()[-1]}"
        for n, a in enumerate(arguments)
        if a != "ok"
    ]
    names = ", ".join("%ok" if a == "ok" else f"%{n}" for n, a in enumerate(arguments))
    types = ", ".join("!llvm.ptr" if a == "ok" else a.split()[-1] for a in arguments)
    return f"""llvm.func @printf(!llvm.ptr, ...) -> i32
    llvm.mlir.global private constant @text("{text}") : {array}
    func.func @main() {{
      %format = llvm.mlir.addressof @text : !llvm.ptr
      %ok = llvm.getelementptr %format[{len(format) + 1}] : (!llvm.ptr) -> !llvm.ptr, i8
      {" ".join(lines)}
      %count = llvm.call @printf(%format, {names}) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, {types}) -> i32
      vector.print %count : i32
      return }}"""


@pytest.mark.parametrize("target", TARGETS[1:])
def test_printf_under_qemu_is_the_hosts(target):
    """With more arguments than there are registers."""
    format = "%s|%-4.1s|%%|%c|%*d|%hhu|%#llx|" + "%+.2e %d " * 9
    arguments = ["ok", "ok", "65 : i32", "5 : i32", "-3 : i32", "-1 : i32", "-2 : i64"]
    arguments += [each for n in range(9) for each in (f"{n}.5 : f64", f"{-n} : i32")]
    text = calls_printf(format, *arguments)
    assert printed(text, "--target", target) == printed(text)


def test_a_conversion_that_is_not_forwarded_is_an_error():
    outcome = odsgen(
        "run", "-", "--entry=main", "--target=aarch64", input=calls_printf("a%n", "ok")
    )
    assert outcome.status == 1 and "no conversion `%n`" in outcome.messages
