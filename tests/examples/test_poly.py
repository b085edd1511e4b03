"""Random polynomials: folded, and lowered, they give what NumPy gives."""

import random
from pathlib import Path

from numpy import array
from numpy.polynomial import polynomial

from odsgen.dialects.pipeline import compile, parse, run_passes, to_text
from odsgen.generator.api import load

SOURCE = Path(__file__).parents[2] / "examples/poly/poly.ods"


def case(chance, name):
    """The derivative of `p * q + r` at `x`, as a function and as a number."""
    p, q, r = (
        [chance.randint(-(2**31), 2**31 - 1) for _ in range(chance.randint(1, 5))]
        for _ in range(3)
    )
    x, degree = chance.randint(-99, 99), max(len(p) + len(q) - 2, len(r) - 1)
    P, Q, R = (f"!poly.poly<{len(terms) - 1}>" for terms in (p, q, r))
    text = f"""func.func @{name}() -> i32 {{
      %x = arith.constant {x} : i32
      %p = poly.constant #poly.terms<{str(p)[1:-1]}> : {P}
      %q = poly.constant #poly.terms<{str(q)[1:-1]}> : {Q}
      %r = poly.constant #poly.terms<{str(r)[1:-1]}> : {R}
      %m = poly.mul %p, %q : {P}, {Q}
      %s = poly.add %m, %r : !poly.poly<{len(p) + len(q) - 2}>, {R}
      %d = poly.derivative %s : !poly.poly<{degree}>
      %y = poly.eval %d at %x : !poly.poly<{max(degree - 1, 0)}>
      return %y : i32
    }}"""
    # As Python's integers, which are exact.
    p, q, r = (array(terms, object) for terms in (p, q, r))
    whole = polynomial.polyadd(polynomial.polymul(p, q), r)
    y = sum(n * term * x ** (n - 1) for n, term in enumerate(whole) if n)
    return text, (y + 2**31) % 2**32 - 2**31


def test_folds_and_the_pass_agree_with_numpy():
    chance, dialects = random.Random(0), [load(SOURCE)]
    texts, values = zip(*(case(chance, f"f{n}") for n in range(12)), strict=True)
    for name in "canonicalize", "poly-to-arith":
        module = parse("".join(texts), dialects=dialects)
        run_passes(module, name, dialects=dialects)
        assert "poly." not in to_text(module)
        kernel = compile(module, level=0)
        assert tuple(getattr(kernel, f"f{n}")() for n in range(12)) == values
