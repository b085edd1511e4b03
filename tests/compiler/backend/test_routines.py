"""The routines against the CPU, libgcc and Python's integers; and that objects need no others."""

import ctypes
import json
import random
import re
import subprocess
from itertools import permutations, product

import ml_dtypes
import numpy as np
import pytest

from odsgen.compiler.backend.elf import read_symbols
from odsgen.compiler.backend.routines import definition
from odsgen.dialects.pipeline import Target, compile
from tests.support.commands import odsgen, pipeline, tool

FLOATS = {"hf": "_Float16", "sf": "float", "df": "double", "xf": "long double"}
FLOATS |= {"tf": "_Float128"}
INTEGERS = {"si": "int", "di": "long", "ti": "__int128"}
SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%"}
SIGNS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

# Operands are runs of ones and zeros, which reach ties, carries, subnormals and infinities.
HARNESS = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned __int128 Bits;
static Bits runs(int width) {
  Bits bits = rand() % 2 ? 0 : -(Bits)1;
  for (int n = rand() % 9; n; n--) bits ^= -(Bits)1 << rand() % width;
  if (rand() % 4 == 0) for (int n = 0; n < 5; n++) bits = bits << 30 ^ rand();
  return bits;
}
#define IS_F80(T) _Generic((T)0, long double: 1, default: 0)
#define PICK(T) ({ Bits bits = runs(IS_F80(T) ? 80 : 8 * sizeof(T)); T x; \\
  if (IS_F80(T)) bits = bits & ~((Bits)1 << 63) | (Bits)!!(bits >> 64 & 0x7FFF) << 63; \\
  memcpy(&x, &bits, sizeof x); x; })
#define CHECK(name, A, R, call, holds, ours, theirs) { extern R name call; \\
  for (int n = 0; n < 20000; n++) { A a = PICK(A), b = PICK(A); if (!(holds)) continue; \\
    R x = ours, y = theirs; \\
    if (!(x != x && y != y) && memcmp(&x, &y, IS_F80(R) ? 10 : sizeof x)) { puts(#name); break; } } }
"""


def checks():
    """The routine, its operands' type, its result's, C for the same, and when that is defined."""
    for (a, A), (r, R) in permutations(FLOATS.items(), 2):
        order = list(FLOATS).index
        kind = "extend" if order(a) < order(r) else "trunc"
        yield f"{kind}{a}{r}2", A, R, "a", "1"
    for (f, F), (i, N), u in product(
        FLOATS.items(), INTEGERS.items(), ("", "unsigned ")
    ):
        fits = f"a > {-1 if u else '-limit'} && a < limit"
        limit = f"0x1p{8 * {'si': 4, 'di': 8, 'ti': 16}[i] - (not u)}"
        yield f"float{u[:2]}{i}{f}", u + N, F, "a", "1"
        yield f"fix{u[:3]}{f}{i}", F, u + N, "a", fits.replace("limit", limit)
    for f, (kind, sign) in product(("sf", "df", "tf"), SIGNS.items()):
        if len(kind) == 2:
            yield f"{kind}{f}2", FLOATS[f], "long", f"a {sign} b", "1"
        elif kind != "mod":
            yield f"{kind}{f}3", FLOATS[f], FLOATS[f], f"a {sign} b", "1"
    for i, kind in product(("di", "ti"), ("div", "mod")):
        signed, unsigned = INTEGERS[i], f"unsigned {INTEGERS[i]}"
        yield f"{kind}{i}3", signed, signed, f"a {SIGNS[kind]} b", "b && b != -1"
        yield f"u{kind}{i}3", unsigned, unsigned, f"a {SIGNS[kind]} b", "b"
    yield "multi3", "Bits", "Bits", "a * b", "1"


def test_against_c(tmp_path):
    ir, lines = "", []
    for name, given, result, theirs, holds in checks():
        ir += definition(f"__{name}").replace("@__", "@our_")
        operands = ["a", "b"][: 1 + ("b" in theirs)]
        ours = f"our_{name}({', '.join(operands)})"
        if relation := re.fullmatch(r"a ([=!<>]+) b", theirs):
            ours += f" {relation[1]} 0"
        call = f"({', '.join([given] * len(operands))})"
        lines.append(
            f"CHECK(our_{name}, {given}, {result}, {call}, {holds}, {ours}, {theirs})"
        )
    source, routines, program = (tmp_path / n for n in ("a.c", "routines.o", "a"))
    source.write_text(HARNESS + "int main() {\n" + "\n".join(lines) + "\n}\n")
    assert tool("llc", "-O0", "-filetype=obj", "-o", routines, input=ir).status == 0
    subprocess.run(["gcc", source, routines, "-o", program], check=True)
    assert subprocess.check_output([program], text=True).split() == []


def test_narrowing_to_bfloat():
    text = """func.func @f(%from: memref<?xf32>, %to: memref<?xbf16>) {
      linalg.copy ins(%from : memref<?xf32>) outs(%to : memref<?xbf16>)
      return
    }"""
    upper = np.arange(1 << 16, dtype=np.uint32) << 16
    x = (upper[:, None] | np.uint32([0, 0x7FFF, 0x8000, 0x8001])).ravel().view("f4")
    found = np.zeros(len(x), ml_dtypes.bfloat16)
    compile(text, target=Target("x86_64")).f(x, found)
    with np.errstate(invalid="ignore"):
        expected = x.astype(ml_dtypes.bfloat16)
    np.testing.assert_array_equal(found.astype("f4"), expected.astype("f4"))


def every_kind_of_op():
    floats = ["f16", "bf16", "f32", "f64", "f128"]
    ops = [
        (f"arith.{op} %a, %b : T", f, f)
        for op in ("addf", "subf", "mulf", "divf")
        for f in floats
    ]
    ops += [
        (f"arith.cmpf {p}, %a, %b : T", "f128", "i1")
        for p in ("oeq", "une", "olt", "ole", "ogt", "oge", "uno")
    ]
    ops += [("math.fpowi %a, %n : T, i32", f, f) for f in floats]
    ops += [
        (f"math.{op} %a : T", f, f)
        for op in ("erf", "sqrt", "roundeven")
        for f in floats
    ]
    for a, b in permutations(floats, 2):
        # On AArch64, LLVM cannot convert between bf16 and what has 128 bits.
        if {a, b} not in ({"f16", "bf16"}, {"f128", "bf16"}):
            cast = "extf" if floats.index(a) < floats.index(b) else "truncf"
            ops.append((f"arith.{cast} %a : T to {b}", a, b))
    for f, i, sign in product(floats, ("i32", "i64", "i128"), "su"):
        ops.append((f"arith.fpto{sign}i %a : T to {i}", f, i))
        if (i, f) != ("i128", "bf16"):
            ops.append((f"arith.{sign}itofp %a : T to {f}", i, f))
    for i in ("i64", "i128"):
        ops += [
            (f"arith.{op} %a, %b : T", i, i)
            for op in ("divsi", "divui", "remsi", "remui", "muli", "shli")
        ]
        ops += [(f"math.{op} %a : T", i, i) for op in ("ctpop", "ctlz", "cttz")]
    return "\n".join(
        f"func.func @f{at}(%a: {given}, %b: {given}, %n: i32) -> {result} {{\n"
        f"%r = {op.replace('T', given)}\nreturn %r : {result}\n}}"
        for at, (op, given, result) in enumerate(ops)
    )


@pytest.mark.parametrize("target", ["x86_64", "aarch64", "riscv64_v"])
def test_an_object_needs_only_libc_and_libm(target):
    symbols = read_symbols(
        compile(every_kind_of_op(), target=Target(target)).object_code
    )
    assert "erff" in symbols.undefined and "__multf3" in symbols.local
    assert all(name.startswith("f") for name in symbols.exported)
    libm = ctypes.CDLL("libm.so.6")
    assert [name for name in symbols.undefined if not hasattr(libm, name)] == []


def test_assembly_links_without_libgcc(tmp_path):
    text = """func.func @main(%count: i32) -> i32 {
      %x = arith.sitofp %count : i32 to bf16
      %k = arith.constant 6.5 : bf16
      %y = arith.mulf %x, %k : bf16
      %r = arith.fptosi %y : bf16 to i32
      return %r : i32
    }"""
    source, program = tmp_path / "a.s", tmp_path / "a"
    source.write_text(pipeline("odsgen compile - --target x86_64 --emit asm", text))
    subprocess.run(
        ["gcc", source, "-nodefaultlibs", "-lc", "-lm", "-o", program], check=True
    )
    assert subprocess.run([program, "second"]).returncode == 13


@pytest.mark.parametrize("target", ["host", "aarch64", "riscv64_v", "i686"])
def test_the_routines_are_called_rightly(target):
    text = """func.func @f(%a: i128, %b: i128, %x: f64, %n: i32) -> (i128, bf16, f16, i32, i1) {
      %q = arith.divsi %a, %b : i128
      %short = arith.truncf %x : f64 to bf16
      %half = arith.truncf %x : f64 to f16
      %wide = arith.extf %x : f64 to f128
      %power = math.fpowi %wide, %n : f128, i32
      %whole = arith.fptosi %power : f128 to i32
      %less = arith.cmpf olt, %power, %wide : f128
      return %q, %short, %half, %whole, %less : i128, bf16, f16, i32, i1
    }"""
    a, b = random.Random(0).getrandbits(127), 10**21
    arguments = [word for n in (a, -b, -2.5, 3) for word in ("--arg", n)]
    outcome = odsgen(
        "run", "-", "--target", target, "--entry", "f", *arguments, input=text
    )
    assert outcome.status == 0, outcome.messages
    assert json.loads(outcome.output)["results"] == [-(a // b), -2.5, -2.5, -15, True]
