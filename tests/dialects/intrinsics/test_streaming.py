"""Scalable vectors on targets with SME, which has them only in streaming mode."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import odsgen

V = "vector<[4]xi32>"
SME2_ONLY = f"%r, %s = arm_sve.zip.x2 %a, %a : {V}"
PLAIN = f"%r = arith.addi %a, %a : {V}"


@pytest.mark.parametrize("vscale", [1, 4])
def test_without_sve_against_numpy(vscale):
    both = np.random.default_rng(vscale).uniform(0, 99, (2, 4 * vscale)).astype("f4")
    arguments = [f"--arg={x}" for x in (both.tolist(), [0.0] * 4 * vscale, 0.5)]
    options = ["--target=aarch64", "--features=+sme", f"--vscale={vscale}"]
    path = Path(__file__).parents[2] / "filecheck/dialects/intrinsics/streaming.mlir"
    outcome = odsgen("run", path, "--entry=norms", *options, *arguments)
    assert outcome.status == 0, outcome.messages
    printed = json.loads(outcome.output)
    assert printed["results"] == [both[0].astype("i4").sum()]
    assert printed["buffers"][1] == pytest.approx(np.hypot(*both) * np.exp(0.5), 1e-5)


def function(name, op, mode=""):
    return (
        f"func.func @{name}(%a: {V}) -> {V} attributes {{{mode}}} {{\n"
        f"  {op}\n  return %r : {V}\n}}\n"
    )


def call(name):
    return f"%r = func.call @{name}(%a) : ({V}) -> {V}"


def lowered(text, features):
    options = ["--target=aarch64", f"--features={features}", "--emit=mlir"]
    return odsgen("compile", "-", *options, input=text)


def modes(text, features):
    outcome = lowered(text, features)
    assert outcome.status == 0, outcome.messages
    return dict(re.findall(r"llvm.func @(\w+).*\b(arm_\w+)", outcome.output))


def test_functions_that_pass_scalable_vectors_agree_on_the_mode():
    text = (
        function("outer", call("middle"))
        + function("middle", call("inner"))
        + function("inner", f"{call('helper').replace('%r', '%h')}\n{SME2_ONLY}")
        + function("helper", PLAIN)
        + function("apart", PLAIN)
    )
    streaming = dict.fromkeys(["outer", "middle", "inner"], "arm_streaming")
    assert modes(text, "+sve,+sme2") == {
        **streaming,
        "helper": "arm_streaming_compatible",
    }
    assert modes(text, "+sme2") == dict.fromkeys(
        [*streaming, "helper", "apart"], "arm_streaming"
    )


DECLARED = f"func.func private @g({V}) -> {V}\n"


def test_without_sve_a_declared_function_can_only_be_streaming():
    assert modes(function("f", call("g")) + DECLARED, "+sme")["g"] == "arm_streaming"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (function("f", call("g"), "arm_streaming") + DECLARED, 2),
        (function("f", PLAIN, "arm_locally_streaming"), 1),
        (
            function("f", call("g"), "arm_streaming_compatible")
            + function("g", SME2_ONLY),
            2,
        ),
        (
            function(
                "f", f"%r = llvm.call %p(%a) : !llvm.ptr, ({V}) -> {V}", "arm_streaming"
            ).replace("(%a: ", "(%p: !llvm.ptr, %a: "),
            2,
        ),
    ],
    ids=["declared", "locally", "compatible", "pointer"],
)
def test_a_scalable_vector_never_crosses_a_change_of_mode(text, line):
    messages = lowered(text, "+sve,+sme2").messages
    assert re.search(rf":{line}:\d+: error: a scalable vector cannot cross", messages)


def test_neon_in_a_streaming_function_is_refused_at_its_line():
    n = "vector<4xi32>"
    text = f"""func.func @f(%a: {V}, %n: {n}) -> {n} {{
      %r = aarch64.crypto.sha256su0 %n, %n : ({n}, {n}) -> {n}
      return %r : {n}
    }}"""
    assert re.search(r":2:\d+: error: NEON needs", lowered(text, "+sme,+sha2").messages)
    assert modes(text, "+sme-fa64,+sha2") == {}
    assert modes(text, "+sve,+sme,+sha2") == {}


@pytest.mark.parametrize("mode", ["", "arm_locally_streaming"])
def test_asking_for_the_mode_does_not_change_it(mode):
    text = f"""func.func @f() -> i1 attributes {{{mode}}} {{
      %r = arm_sme.in.streaming.mode : () -> i1
      return %r : i1
    }}"""
    options = ["--target=aarch64", "--features=+sme", "--entry=f"]
    outcome = odsgen("run", "-", *options, input=text)
    assert json.loads(outcome.output)["results"] == [bool(mode)]


@pytest.mark.parametrize(("argument", "is_neon"), [("i32", True), (V, False)])
def test_neon_is_not_selected_in_a_function_that_streams(argument, is_neon):
    narrow, wide = "vector<4xi16>", "vector<4xi32>"
    text = f"""func.func @f(%a: {argument}, %n: {narrow}) -> ({argument}, {wide}) {{
      %w = arith.extsi %n : {narrow} to {wide}
      %r = arith.muli %w, %w : {wide}
      return %a, %r : {argument}, {wide}
    }}"""
    outcome = lowered(text, "+sme")
    assert outcome.status == 0, outcome.messages
    assert ("neon.smull" in outcome.output) == is_neon
