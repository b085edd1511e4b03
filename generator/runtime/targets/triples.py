"""Which architecture a triple names."""

from __future__ import annotations

import re

from odsgen.generator.runtime.support.diagnostics import Place, did_you_mean, error

# As a triple or a CPU, this computer's.
NATIVE = "native"

# How the first word of a triple is spelled for each architecture.
SPELLINGS = {
    "aarch64": "aarch64 aarch64_be aarch64_32 arm64 arm64e arm64ec arm64_32",
    "amdgcn": "amdgcn",
    "arm": "arm armeb thumb thumbeb",
    "bpf": "bpf bpfel bpfeb",
    "hexagon": "hexagon",
    "loongarch": "loongarch32 loongarch64",
    "mips": "mips mipsel mips64 mips64el mipsisa32r6 mipsisa32r6el mipsisa64r6 mipsisa64r6el",
    "nvptx": "nvptx nvptx64",
    "powerpc": "powerpc powerpcle powerpc64 powerpc64le ppc ppc32 ppc32le ppc64 ppc64le",
    "riscv": "riscv32 riscv64",
    "systemz": "s390x systemz",
    "wasm": "wasm32 wasm64",
    "x86": "x86_64 x86_64h amd64 i386 i486 i586 i686",
}
_BY_SPELLING = {
    word: name for name, words in SPELLINGS.items() for word in words.split()
}


def first_word(triple: str) -> str:
    return triple.partition("-")[0]


def architecture_name(triple: str, place: Place = None) -> str:
    if not re.fullmatch(r"[\w.-]*", triple, re.ASCII):
        message = f"a triple has only letters, digits, `_`, `.` and `-`, not {triple!r}"
        raise error(message, place)
    word = re.sub(r"^(arm|thumb)(eb)?v\d[\w.]*$", r"\1", first_word(triple))
    if word not in _BY_SPELLING:
        known = f"; the architectures are {', '.join(SPELLINGS)}"
        hint = did_you_mean(word, _BY_SPELLING) or known
        raise error(
            f"the triple `{triple}` names no architecture that odsgen compiles for{hint}",
            place,
        )
    return _BY_SPELLING[word]
