"""`odsgen run --shared-libs`, with stock MLIR's libraries and with code that it compiled."""

import json
import re
import subprocess

import pytest

from tests.support.commands import odsgen, pipeline, tool

LOWER = "mlir-opt --convert-to-llvm --reconcile-unrealized-casts"
PRINTING = """
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printI64(i64)
func.func private @printNewline()
memref.global "private" @grid : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.5, 6.0]]>
memref.global "private" @many : memref<30000xi32> = dense<7>
func.func @main() {
  %grid = memref.get_global @grid : memref<2x3xf32>
  %turned = memref.transpose %grid (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %a = memref.cast %turned : memref<3x2xf32, strided<[1, 3]>> to memref<*xf32>
  %many = memref.get_global @many : memref<30000xi32>
  %b = memref.cast %many : memref<30000xi32> to memref<*xi32>
  %n = arith.constant 42 : i64
  call @printI64(%n) : (i64) -> ()
  call @printMemrefF32(%a) : (memref<*xf32>) -> ()
  call @printNewline() : () -> ()
  call @printMemrefI32(%b) : (memref<*xi32>) -> ()
  call @printI64(%n) : (i64) -> ()
  return
}
"""


@pytest.fixture(scope="module")
def libraries():
    folder = tool("llvm-config", "--libdir").output.strip()
    return ",".join(f"{folder}/libmlir_{n}_utils.so" for n in ("c_runner", "runner"))


def run(text, *options):
    return odsgen("run", "-", "--entry", "main", *options, input=text)


def test_output_is_whole_and_in_order(libraries):
    runner = f"mlir-runner --entry-point-result=void --shared-libs={libraries}"
    theirs = pipeline(f"{LOWER} | {runner}", PRINTING)
    ours = run(PRINTING, "--shared-libs", libraries).messages
    assert re.sub("0x[0-9a-f]+", "", ours) == re.sub("0x[0-9a-f]+", "", theirs)


@pytest.mark.parametrize("interface", ["", "attributes {llvm.emit_c_interface}"])
def test_unranked_memrefs_cross_to_stock_code_and_back(
    tmp_path, monkeypatch, interface
):
    monkeypatch.chdir(tmp_path)
    head = f"@same(%m: memref<*xi32>) -> memref<*xi32> {interface}"
    callee = f"func.func {head} {{ return %m : memref<*xi32> }}"
    translate = "mlir-translate --mlir-to-llvmir"
    pipeline(
        f"{LOWER} | {translate} | llc -relocation-model=pic -filetype=obj -o a.o",
        callee,
    )
    subprocess.run(["cc", "-shared", "a.o", "-o", "same.so"], check=True)
    caller = f"""
      func.func private {head}
      func.func @main(%m: memref<*xi32>) -> memref<*xi32> {{
        %r = call @same(%m) : (memref<*xi32>) -> memref<*xi32>
        return %r : memref<*xi32>
      }}"""
    done = run(caller, "--shared-libs", "same.so", "--arg", "[[1, 2], [3, 4]]")
    assert json.loads(done.output)["results"] == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shared-libs", "no/such.so"], "cannot load the shared library no/such.so"),
        (["--shared-libs", __file__], "invalid ELF header"),
        (["--shared-libs", "libm.so.6"], "nor in the shared libraries"),
        (["--shared-libs", "libm.so.6", "--target", "riscv64_v"], "runs under qemu"),
    ],
)
def test_what_cannot_be_linked(options, message):
    done = run(PRINTING, *options)
    assert done.status == 1
    assert message in done.messages
