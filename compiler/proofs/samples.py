"""Edge and random values, for where the solver gives up."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from odsgen.compiler.proofs.solver import Sample
from odsgen.generator.runtime.attributes.float_bits import LAYOUTS
from odsgen.generator.runtime.semantics.terms import Term, in_order, substitute

_FLOATS = {
    width: [
        each
        for each in LAYOUTS.values()
        if 1 + each.exponent_bits + each.exponent_shift == width
    ]
    for width in (16, 32, 64, 80, 128)
}


def draw(random: Random, name: str, width: int) -> int:
    """Bits that are telling as an integer, or as a float of that width."""
    if width == 1:
        return random.random() < (0.05 if name.endswith("poison") else 0.4)
    sign = random.choice([1, 1, -1])
    match random.randrange(6 if width in _FLOATS else 4):
        case 0:
            return random.getrandbits(width)
        case 1:
            return sign * random.choice([0, 0, 1, 1, 2, 3, 4, 7, width - 1, width])
        case 2:
            power = random.choice([width - 1, random.randrange(width)])
            return sign * (1 << power) + random.choice([0, 0, -1, 1])
        case 3:
            return sign * random.getrandbits(random.randrange(1, width))
    layout = random.choice(_FLOATS[width])
    near = layout.bias + random.randrange(-1, 3) * random.choice([1, 1, 4, 8])
    top = layout.special_exponent
    exponent = random.choice(
        [0, 1, top - 1, top, top, layout.bias, *[min(near, top)] * 4]
    )
    kept = random.choice([0, 0, 1, 2, 4, layout.fraction_bits])
    fraction = random.getrandbits(kept) << layout.fraction_bits - kept
    return layout.join(sign < 0, max(exponent, 0), fraction)


def search(conditions: Sequence[Term], hint: Sample, tries: int) -> Sample | None:
    """One that meets them all. `hint` has values that some of them may need."""
    random, terms = Random(0), in_order(conditions)
    variables = [term for term in terms if term.operator == "variable"]
    for attempt in range(tries):
        sample = {
            each.detail: draw(random, each.detail, each.width) for each in variables
        }
        sample |= hint if attempt % 2 == 0 else {}
        values = {each: Term(each.width, sample[each.detail]) for each in variables}
        with suppress(ValueError):
            substitute(terms, values)
            if all(values.get(each, each).value for each in conditions):
                return sample
    return None
