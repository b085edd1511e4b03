"""Runs one harness under atheris, and reports each kind of fault once.

    pip install atheris
    python -m fuzz ods /tmp/fuzz-ods -max_total_time=300

The folder keeps the corpus between runs, and an input for each fault. What follows it
goes to libFuzzer.
"""

import argparse
import inspect
import random
import re
import sys
import traceback
import zlib
from pathlib import Path

import atheris

from fuzz.harnesses import HARNESSES

_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)
_AWKWARD = ["0", "-1", "1e999", "99999999999999999999", "é", "😀", '""', "None", "_"]

parser = argparse.ArgumentParser(
    "python -m fuzz", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
)
parser.add_argument("harness", choices=HARNESSES)
parser.add_argument("folder", type=Path)
arguments, flags = parser.parse_known_args()
harness = HARNESSES[arguments.harness]
seeds = list(dict.fromkeys(harness.seeds()))
seen: set[str] = set()
arguments.folder.mkdir(parents=True, exist_ok=True)


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Mostly by whole words and lines: a changed byte seldom gets past the lexer."""
    chance = random.Random(seed)
    if chance.random() < 0.15:
        return atheris.Mutate(data, most)
    cut = chance.choice([_WORD.findall] * 3 + [lambda text: text.splitlines(True)])
    own = cut(data.decode(errors="ignore")) or [""]
    other = cut(chance.choice(seeds))
    at = chance.randrange(len(own))
    donor = chance.choice([own, own, other, other, _AWKWARD])
    alike = [word for word in donor if word[:1].isalnum() == own[at][:1].isalnum()]
    if chance.random() < 0.5 and alike:
        own[at] = chance.choice(alike)
    else:
        first = chance.randrange(len(donor))
        taken = donor[first : first + chance.randrange(6)]
        own[at : at + chance.randrange(4)] = taken
    return "".join(own).encode()[:most]


def attempt(data: bytes) -> None:
    try:
        harness.run(data.decode(errors="ignore"))
    except Exception as fault:
        last = traceback.extract_tb(fault.__traceback__)[-1]
        cause = re.search(r"error: [a-zA-Z: ]{0,40}|$", str(fault))[0]
        kind = f"{type(fault).__name__} at {last.filename}:{last.lineno} {cause}"
        if kind not in seen:
            seen.add(kind)
            kept = arguments.folder / f"fault-{zlib.crc32(kind.encode()):08x}"
            kept.write_bytes(data)
            print(f"{kept}: {kind}: {str(fault)[:300]}", flush=True)


def instrument() -> None:
    """Only the harness's own modules: the rest would take long, and guide it nowhere."""
    for name, module in list(sys.modules.items()):
        if re.match(rf"odsgen\..*\b({harness.modules})\b", name):
            own = [v for v in vars(module).values() if _is_from(v, name)]
            for owner in filter(inspect.isclass, list(own)):
                own += vars(owner).values()
            for function in {
                f for f in own if inspect.isfunction(f) and _is_from(f, name)
            }:
                atheris.instrument_func(function)


def _is_from(value: object, module: str) -> bool:
    return getattr(value, "__module__", None) == module


attempt(seeds[0].encode())  # Commands import lazily.
instrument()
corpus = arguments.folder / "corpus"
corpus.mkdir(exist_ok=True)
for text in seeds:
    (corpus / f"seed-{zlib.crc32(text.encode()):08x}").write_text(text)
flags = [
    "-max_len=2000",
    "-timeout=60",
    f"-artifact_prefix={arguments.folder}/",
    *flags,
]
atheris.Setup([sys.argv[0], *flags, str(corpus)], attempt, custom_mutator=mutate)
atheris.Fuzz()
