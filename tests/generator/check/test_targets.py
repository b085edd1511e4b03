import re

import pytest

from odsgen.compiler.target import Target
from odsgen.generator.api import Error, load
from tests.support.commands import odsgen


def targets(tmp_path, text):
    (file := tmp_path / "system.ods").write_text(f"use targets\n{text}\n")
    return load(file).DIALECT


@pytest.mark.parametrize(
    ("body", "culprit", "message"),
    [
        ("a = b + 1  b = a + 1", "a =", "a -> b -> a"),
        ("m = { x = m.y, y = m.x }", "m =", "m.x -> m.y -> m.x"),
        ("device G { a = b  b = a }", "a =", "a -> b -> a"),
        ('features += if aarch64.sve then ["sve2"] else []', "features", "each other"),
        ("tile = cach.L1", "cach", "did you mean `cache`"),
        ("tile = cache.l1", "cache", "did you mean `cache.L1`"),
        ('cpu = "neoverse-v11"', "cpu", "did you mean `neoverse-v1`"),
        ('features += ["-svee"]', "features", "did you mean `sve`"),
        ('triple = "arch64"', "triple", "did you mean `aarch64`"),
        ('device G: targets.amdgcn { cpu = "gfx90" }', "cpu", "amdgcn has no CPU"),
        ('index_bits = "wide"', "index_bits", "must be an integer"),
        ("n = 0  index_bits = n * 8", "index_bits", "not 0"),
        ("cache = 3", "cache", "must be a map"),
        ("n = 0  x = 1 / n", "x =", "has no value"),
        ("x = [i32]", "[", "cannot hold a type"),
        ("x = 1  x =  2", "x =  2", "defined twice"),
        ("devices = 2", "devices", "cannot be called"),
        ("device 255 {}  device 0xff {}", "0xff", "duplicate device id"),
        ("device G[2] {}  device  G {}", "G {}", "duplicate device id"),
        ("device G[0] {}", "G", 'write `device "G[0]"`'),
        ("cost mine: vectr {}", "vectr", "did you mean `vector`"),
        ("cost mine { arith.mull = 1 }", "arith", "did you mean `arith.mul"),
        ('cost mine { arith.muli = "x" }', '"x"', "a cost must be"),
        ("cost mine { arith.muli = -1 }", "-1", "zero or more"),
    ],
)
def test_a_mistake_is_reported_where_it_was_made(tmp_path, body, culprit, message):
    column = body.index(culprit) + 1
    with pytest.raises(
        Error, match=f"system.ods:3:{column}: error: .*{re.escape(message)}"
    ):
        targets(tmp_path, f"target t: targets.aarch64 {{\n{body}\n}}")


def test_what_is_right_is_accepted_and_evaluated(tmp_path):
    dialect = targets(
        tmp_path,
        """
        target first: targets.x86_64_v3 {
          cache = { L2 = cache.L1 * 8 }
          lanes = vector_bits / 32
          wide = x86.avx512f
          later = target.from_json.x
          features += ["-fma"]
          features += ["sse4_1"]
          device GPU: targets.nvptx64 { memory = 16  device "core[0][1]" { x = memory } }
        }
        target second: first {
          device GPU { half = memory / 2  warps = 1024 / subgroup_size }
        }
        """,
    )
    target = Target("second", dialects=[dialect], config={"from_json": {"x": 3}})
    assert [target.get(key) for key in ("lanes", "wide", "later")] == [8, False, 3]
    assert target.get("cache", "L2") == 8 * 32768
    assert not target.has("x86.fma")
    assert [target.get("GPU", key) for key in ("half", "warps", "lanes")] == [8, 32, 1]
    assert target.get("GPU", "core", 0, 1, "x") == 16


def test_check_refuses_too_long_a_chain_of_formulas_once(tmp_path):
    chain = " ".join(f"k{at} = k{at - 1} + 1" for at in range(1, 300))
    (tmp_path / "t.ods").write_text(f"target t {{ k0 = 0 {chain} }}")
    messages = odsgen("check", tmp_path / "t.ods").messages
    assert messages.count("error: formulas nest more than 100 deep") == 1


def test_order_does_not_matter_even_to_formulas(tmp_path):
    dialect = targets(
        tmp_path,
        """
        def twice(n: int) -> int = 2 * n
        target a { x = 1  y = x + 1  cost m { default = twice(result.type.bits) }  device 0x10 {} }
        target b { device 16 {}  cost m { default = twice(result.type.bits) }  y = 2  x = 1 }
        target c: b { cost m { default = twice(result.type.lanes) } }
        """,
    )
    a, b, c = (Target(name, dialects=[dialect]) for name in "abc")
    assert (a, hash(a), str(a)) == (b, hash(b), str(b))
    assert a != c
