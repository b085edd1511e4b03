"""The searches, against made-up back ends whose answers are known."""

import random
from types import SimpleNamespace

import pytest

from odsgen.generator.importers.intrinsics.clang_tables import parse_guard
from odsgen.generator.importers.intrinsics.hints import Family, Mode, parse_values
from odsgen.generator.importers.intrinsics.immediates import scan_values
from odsgen.generator.importers.intrinsics.prober import Code
from odsgen.generator.importers.intrinsics.requirements import Search


@pytest.mark.parametrize(
    "text",
    [
        *("0", "0..1", "0..15", "1..8", "1..16", "0..31", "1..32", "1..64", "0..23"),
        *(
            "0..255",
            "0..65535",
            "-32..31",
            "4 | 8..11",
            "90 | 270",
            "0 | 90 | 180 | 270",
        ),
    ],
)
def test_a_range_that_the_back_end_checks(text):
    allowed = parse_values(text)

    def compile(values):
        return [
            f"op {v}" if any(v in span for span in allowed) else None for v in values
        ]

    assert scan_values(compile, 32) == allowed


@pytest.mark.parametrize("period", [4, 16, 32, 256])
def test_a_constant_that_the_back_end_cuts_down(period):
    assert scan_values(lambda values: [f"op {v % period}" for v in values], 32) == (
        range(period),
    )


@pytest.mark.parametrize("code", ["op {}", "op"])
def test_a_constant_that_is_taken_whole_or_ignored(code):
    assert scan_values(lambda values: list(map(code.format, values)), 32) is None


def test_the_least_features_with_their_alternatives():
    mode = Mode("x86_64")
    family = Family("x86", "x86", architecture="x86", modes=[mode])
    lattice, code = family.lattice, Code((), (), 1)
    pool = lattice.closure(lattice.matching("avx.*|bmi2?|gfni|xop|sha"))
    search, draw = Search({mode: pool}), random.Random(3)
    for _ in range(40):
        truth = lattice.simplified(
            draw.sample(sorted(pool), draw.randint(1, 2))
            for _ in range(draw.randint(1, 3))
        )

        def one(call, mode, features, truth=truth):
            return code if any(c <= lattice.closure(features) for c in truth) else None

        prober = SimpleNamespace(
            family=family, one=one, intrinsic=SimpleNamespace(name="")
        )
        assert search.needs(prober, None, code) == truth


def test_clangs_guards():
    assert parse_guard("(sve,(sve2|sme))|sme2,lut") == {
        frozenset(choice.split()) for choice in ("sve sve2", "sve sme", "sme2 lut")
    }
    assert parse_guard("") == {frozenset()}
