"""Which architecture a triple names, and what LLVM's back end for it is like."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Place, did_you_mean, error

# As a triple or a CPU, this computer's.
NATIVE = "native"
TARGETS_FOLDER = Path(__file__).parents[3] / "defs" / "targets"


class BackEnd(NamedTuple):
    """One table of `llvm_back_ends.toml`, which explains the fields."""

    name: str
    spellings: Sequence[str] = ()
    synonyms: Mapping[str, str] = {}
    versioned: bool = False
    probe_triple: str = ""
    probe_triples: Mapping[str, str] = {}
    cpu_requires: Mapping[str, str] = {}
    turned_off_with: Mapping[str, str] = {}
    implicit_cpus: Sequence[str] = ("generic*",)
    gpu_names: str = ""
    relocation_model: str = "pic"
    assembler: str = ""
    mnemonic_prefix: str = ""
    mnemonic_suffix: str = ""
    masked_store_bug: bool = False


@cache
def back_ends() -> Mapping[str, BackEnd]:
    import tomllib

    tables = tomllib.loads((TARGETS_FOLDER / "llvm_back_ends.toml").read_text("utf-8"))
    return {name: BackEnd(name, **fields) for name, fields in tables.items()}


@cache
def spellings() -> Mapping[str, BackEnd]:
    return {word: each for each in back_ends().values() for word in each.spellings}


def first_word(triple: str) -> str:
    return triple.partition("-")[0]


def back_end_of(triple: str) -> BackEnd:
    """For an unknown architecture, one with no name and the defaults."""
    word = first_word(triple)
    stem = spellings().get(re.sub(r"v\d[\w.]*$", "", word))
    return stem if stem and stem.versioned else spellings().get(word, BackEnd(""))


def architecture_name(triple: str, place: Place = None) -> str:
    if not re.fullmatch(r"[\w.-]*", triple, re.ASCII):
        message = f"a triple has only letters, digits, `_`, `.` and `-`, not {triple!r}"
        raise error(message, place)
    if not (name := back_end_of(triple).name):
        known = f"; the architectures are {', '.join(back_ends())}"
        hint = did_you_mean(first_word(triple), spellings()) or known
        raise error(
            f"the triple `{triple}` names no architecture that odsgen compiles for{hint}",
            place,
        )
    return name
