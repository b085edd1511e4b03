"""Runs many ops in one kernel on seeded inputs, beside references in NumPy.

A type is written `8xi16`, `[4]xf32` or `u32`. `u` is a signless integer that the reference
reads as unsigned. Integers reach a reference as Python's own, so it cannot overflow.
"""

import json
import re
import subprocess
import sys
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

VSCALE = 2
_DTYPES = {f"i{n}": f"int{n}" for n in (8, 16, 32, 64)} | {
    "f32": "float32",
    "f64": "float64",
}


class Case(NamedTuple):
    op: str
    signature: str
    """Such as `8xi8, 8xi8 -> 8xi16`. `i64=5` fixes an operand, and `i64<9` bounds it."""
    reference: object
    attributes: str = ""
    spelling: str = "{operands} {attributes} : ({types}) -> ({results})"


class Type(NamedTuple):
    shape: str
    kind: str
    bits: int
    relation: str
    number: str

    @staticmethod
    def parse(text):
        parts = re.fullmatch(r"(?:(\S+)x)?([iuf])(\d+)([=<]?)(\d*)", text.strip())
        return Type(parts[1] or "", parts[2], int(parts[3]), parts[4], parts[5])

    @property
    def lanes(self):
        return int(self.shape.strip("[]") or 1) * (VSCALE if "[" in self.shape else 1)

    @property
    def stored(self):
        return f"{'f' if self.kind == 'f' else 'i'}{max(self.bits, 8)}"

    def spelled(self, elem=None):
        elem = elem or f"{self.stored[0]}{self.bits}"
        return f"vector<{self.shape}x{elem}>" if self.shape else elem

    def sample(self, random):
        if self.kind == "f":
            # Quarters, so that sums and products are exact and ties are common.
            return (
                random.integers(-400, 400, self.lanes).astype(_DTYPES[self.stored]) / 4
            )
        if self.relation == "=":
            return np.array([int(self.number)] * self.lanes, object)
        top = int(self.number or 1 << self.bits)
        edges = [0, 1, top - 1, top // 2, max(top // 2 - 1, 0)]
        values = [
            (
                edges[random.integers(5)]
                if random.random() < 0.25
                else int.from_bytes(random.bytes(8)) % top
            )
            for _ in range(self.lanes)
        ]
        values = np.array(values, object)
        return wrap(values, self.bits) if self.kind == "i" and self.bits > 1 else values

    def as_stored(self, values):
        values = np.broadcast_to(np.asarray(values, object), self.lanes)
        if self.kind == "f":
            return values.astype(_DTYPES[self.stored]).tolist()
        whole = np.array([int(value) for value in values], object)
        return (whole & 1 if self.bits == 1 else wrap(whole, self.bits)).tolist()


def wrap(x, bits):
    return (x + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def signed(x, bits):
    """Saturated."""
    return np.clip(x, -(1 << bits - 1), (1 << bits - 1) - 1)


def unsigned(x, bits):
    """Saturated."""
    return np.clip(x, 0, (1 << bits) - 1)


def each(function):
    return lambda *lanes: np.array(list(map(function, *lanes)), object)


def groups(x, size):
    """The sum of each `size` neighbours."""
    return x.reshape(-1, size).sum(axis=1)


def carryless(a, b):
    product = 0
    for bit in range(b.bit_length()):
        product ^= (a << bit) * (b >> bit & 1)
    return product


def reversed_bits(x, bits):
    return int(f"{x:0{bits}b}"[::-1], 2)


def extracted(x, mask):
    places = [n for n in range(64) if mask >> n & 1]
    return sum((x >> place & 1) << n for n, place in enumerate(places))


def deposited(x, mask):
    places = [n for n in range(64) if mask >> n & 1]
    return sum((x >> n & 1) << place for n, place in enumerate(places))


def crc(total, data, bits, polynomial):
    total ^= data
    for _ in range(bits):
        total = total >> 1 ^ polynomial * (total & 1)
    return total


class _Kernel:
    """Keeps every operand and result in one buffer for each element type."""

    def __init__(self):
        self.lines = []
        self.buffers = defaultdict(list)

    def place(self, type, values):
        """A new name, where the values lie, and how an op spells that place."""
        start = len(self.buffers[type.stored])
        self.buffers[type.stored] += values
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}_at = arith.constant {start} : index")
        place = f"%{type.stored}[{name}_at] : memref<?x{type.stored}>"
        return name, start, place + f", {type.spelled(type.stored)}" * bool(type.shape)

    def load(self, type, values):
        name, _, place = self.place(type, type.as_stored(values))
        self.lines.append(
            f"{name} = {'vector' if type.shape else 'memref'}.load {place}"
        )
        if type.bits == 1:
            cast = f"{type.spelled('i8')} to {type.spelled()}"
            self.lines.append(f"{name}_bit = arith.trunci {name} : {cast}")
            return f"{name}_bit"
        return name

    def store(self, type, value):
        name, start, place = self.place(type, [77] * type.lanes)
        if type.bits == 1:
            cast = f"{type.spelled()} to {type.spelled('i8')}"
            self.lines.append(f"{name} = arith.extui {value} : {cast}")
            value = name
        self.lines.append(
            f"{'vector' if type.shape else 'memref'}.store {value}, {place}"
        )
        return type.stored, slice(start, start + type.lanes)

    def add(self, case):
        """For each result, where it will lie and what it should be."""
        operands, results = (
            [Type.parse(text) for text in side.split(",") if text.strip()]
            for side in case.signature.split("->")
        )
        random = np.random.default_rng(zlib.crc32(f"{case[:2]}".encode()))
        inputs = [type.sample(random) for type in operands]
        names = list(map(self.load, operands, inputs))
        made = [f"%r{len(self.lines)}_{n}" for n in range(len(results))]
        rest = case.spelling.format(
            operands=", ".join(names),
            attributes=f"{{{case.attributes}}}" if case.attributes else "",
            types=", ".join(type.spelled() for type in operands),
            results=", ".join(type.spelled() for type in results),
            last=operands[-1].spelled() if operands else "",
        )
        self.lines.append(f"{', '.join(made)} = {case.op} {rest}")
        wanted = case.reference(*inputs)
        wanted = wanted if len(results) > 1 else [wanted]
        return [
            (self.store(type, name), type.as_stored(values))
            for type, name, values in zip(results, made, wanted, strict=True)
        ]


def mismatches(cases, folder, *options):
    """A line for each op whose results are not the reference's."""
    kernel = _Kernel()
    expected = [kernel.add(case) for case in cases]
    params = ", ".join(f"%{elem}: memref<?x{elem}>" for elem in kernel.buffers)
    text = "\n".join([f"func.func @all({params}) {{", *kernel.lines, "return", "}"])
    (folder / "all.mlir").write_text(text)
    command = [Path(sys.executable).with_name("odsgen"), "run", "all.mlir", *options]
    for elem, values in kernel.buffers.items():
        np.save(folder / f"{elem}.npy", np.array(values, _DTYPES[elem]))
        command += ["--arg", f"@{elem}.npy"]
    done = subprocess.run(
        [*command, "--entry", "all"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    after = dict(zip(kernel.buffers, json.loads(done.stdout)["buffers"], strict=True))
    return [
        f"{case.op} on {case.signature}: {after[elem][where]}, not {wanted}"
        for case, results in zip(cases, expected, strict=True)
        for (elem, where), wanted in results
        if np.array(after[elem][where], _DTYPES[elem]).tolist() != wanted
    ]
