import random
from contextlib import suppress

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.generator.api import load
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.patterns import Search
from odsgen.generator.runtime.rewriting.rule_index import RuleIndex
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.runtime.support.environment import Unknown

OPS = """dialect d
use arith
op f(a: i8, b: i8; n: i32) -> i8 { is Pure }
op g(a: i8; n: i32) -> i8 { is Pure }
op done() -> i8
"""


def pattern(rng, depth=0):
    number = rng.choice(["_", *"012"])
    if depth and rng.random() < 0.3 * depth:
        return rng.choice(
            ["_", "_: i8", "const(1)", "const(-1)", "const(255)", "const(_)"]
        )
    if depth and rng.random() < 0.5:
        return f"g({pattern(rng, depth + 1)}, n = {number})"
    return f"f({pattern(rng, depth + 1)}, {pattern(rng, depth + 1)}, n = {number})"


def test_no_rule_that_matches_is_left_out_and_most_others_are(tmp_path):
    rng = random.Random(1)
    rules = (f"rewrite r{at}: {pattern(rng)} => done() if x86\n" for at in range(150))
    (tmp_path / "d.ods").write_text(OPS + "".join(rules))
    dialect = load(tmp_path / "d.ods").DIALECT
    lines = [f"%v{at} = arith.constant {n} : i8" for at, n in enumerate([1, -1, 2])]
    for at in range(3, 200):
        values = [
            f"%v{rng.choice([rng.randrange(3), rng.randrange(at)])}"
            for _ in range(rng.choice([1, 2]))
        ]
        name, types = "gf"[len(values) - 1], ", ".join(["i8"] * len(values))
        lines.append(
            f"%v{at} = d.{name} {', '.join(values)} {{n = {rng.randrange(3)} : i32}} : ({types}) -> i8"
        )
    module = parse_module(Source("m", "\n".join(lines)), Context([dialect]))
    everything = dialect.rules("rewrite", "d.f")
    index = RuleIndex(everything)

    def matching(rules, op):
        found = []
        for rule in rules:
            with suppress(Unknown):
                found += [rule.name] * (rule.pattern.match(op, Search()) is not None)
        return found

    roots = [op for op in walk(module) if op.name == "d.f"]
    for op in roots:
        assert matching(index.candidates(op), op) == matching(everything, op)
    assert sum(len(matching(everything, op)) for op in roots) > len(roots)
    assert (
        sum(len(index.candidates(op)) for op in roots)
        < len(roots) * len(everything) / 4
    )
