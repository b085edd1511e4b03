"""Every bit of `f80` and `f128` crosses. The C library's `strtold` and `strtof128` are the oracle."""

import json
import random
import subprocess
from fractions import Fraction

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import odsgen, pipeline

ORACLE = r"""
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
  for (int n = 2; n < count; n++) {
    union { long double f80; _Float128 f128; unsigned long bits[2]; } u;
    if (words[1][1] == '8') u.f80 = strtold(words[n], 0), u.bits[1] &= 0xFFFF;
    else u.f128 = strtof128(words[n], 0);
    printf("%016lx%016lx\n", u.bits[1], u.bits[0]);
  }
}"""


@pytest.fixture(scope="module")
def bits_of(tmp_path_factory):
    program = tmp_path_factory.mktemp("oracle") / "bits"
    subprocess.run(
        ["cc", "-xc", "-", "-o", program], input=ORACLE, text=True, check=True
    )
    return lambda type, texts: [
        int(line, 16)
        for line in subprocess.check_output([program, type, *texts]).split()
    ]


@pytest.mark.parametrize(
    ("type", "target"),
    [
        ("f80", "host"),
        ("f80", "i686"),
        ("f128", "host"),
        ("f128", "aarch64"),
        ("f128", "riscv64_v"),
    ],
)
def test_run_reads_and_prints_every_bit(type, target, bits_of):
    chance, integer = random.Random(target), type.replace("f", "i")
    texts = [
        "0.1",
        "-0.0",
        "1.1897314953572317650e4932",
        "4e-4951",
        "7e-4966",
        "1e-999999999",
    ]
    texts += [
        f"{chance.choice('- ')}1.{chance.getrandbits(150)}e{chance.randint(-m, m)}".strip()
        for m in [9, 4900] * 10
    ]
    buffer, row = f"memref<?x{type}>", f"vector<2x{type}>"
    module = f"""func.func @f(%x: {type}, %v: {row}, %m: {buffer}) -> ({integer}, {type}, {row}) {{
      %bits = arith.bitcast %x : {type} to {integer}
      return %bits, %x, %v : {integer}, {type}, {row}
    }}"""
    arguments = (
        f"--arg={texts[-1]} --arg [{','.join(texts[-2:])}] --arg [{','.join(texts)}]"
    )
    printed = pipeline(f"odsgen run - --target {target} --entry f {arguments}", module)
    report = json.loads(printed, parse_float=str)
    (bits, scalar, vector), (stored,) = report["results"], report["buffers"]
    assert [bits % 2 ** int(type[1:])] == bits_of(type, texts[-1:])
    assert bits_of(type, [scalar, *vector, *stored]) == bits_of(
        type, [texts[-1], *texts[-2:], *texts]
    )
    assert stored[:2] == ["0.1", "-0.0"]


def same(type):
    return f"func.func @f(%x: {type}) -> {type} {{ return %x : {type} }}"


def test_an_argument_is_rounded_once():
    # Just above the middle of two floats, and exactly on it as a double.
    printed = pipeline(
        "odsgen run - --entry f --arg 1.00000005960464477539062500001", same("f32")
    )
    assert json.loads(printed)["results"] == [1 + 2**-23]


@pytest.mark.parametrize("text", ["1.2e4932", "-1e999999999", "1e99999999999999999999"])
def test_a_number_out_of_range_is_refused(text):
    done = odsgen("run", "-", "--entry=f", f"--arg={text}", input=same("f128"))
    assert "out of range" in done.messages


@pytest.mark.parametrize(
    "exact",
    [1 + Fraction(1, 2**112), Fraction(-3, 2**16494), Fraction((2**113 - 1) << 16271)],
    ids=["fine", "tiny", "huge"],
)
def test_python_gets_and_gives_every_bit(exact):
    function = compile(same("f128")).f
    result = function(function(exact))
    assert isinstance(result, np.longdouble)
    assert Fraction(*result.as_integer_ratio()) == exact
