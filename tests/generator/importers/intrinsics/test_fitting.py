"""Whatever table is found, the `.ods` written for it means just that table."""

import random

import pytest

from odsgen.compiler.backend.probes.instances import instances
from odsgen.generator.api import load
from odsgen.generator.importers.intrinsics.features import lattice_of
from odsgen.generator.importers.intrinsics.findings import Finding, Overload
from odsgen.generator.importers.intrinsics.hints import parse_types
from odsgen.generator.importers.intrinsics.importer import write_dialects
from odsgen.generator.importers.intrinsics.records import Intrinsic, TypeDescriptor
from odsgen.generator.runtime.ops.requirements import feature_word

TYPES = parse_types(
    "i32 i64 f16 f32 v8i8 v16i8 v4i16 v8i16 v2i32 v4i32 v1i64 v8f16 v4bf16 v4f32 v2f64"
    " nxv1i8 nxv4i32 nxv2i64 nxv8f16 nxv4i1 p0 p3"
)
LATTICE = lattice_of("aarch64")
NEEDS = [
    LATTICE.simplified(choice.split() for choice in text.split("|"))
    for text in ("neon", "neon fullfp16", "sve2 | sme", "sve i8mm | sme2", "crc", "")
]
RANGES = [(range(4),), (range(1, 17),), (range(90, 91), range(270, 271)), (range(1),)]


def random_finding(number):
    draw = random.Random(number)
    slots = draw.randint(1, 3)
    pool = draw.sample(TYPES, draw.randint(2, 6))
    rows = {tuple(draw.choices(pool, k=slots)): None for _ in range(draw.randint(1, 9))}
    needs, ranges = draw.sample(NEEDS, 3), draw.sample(RANGES, 2)
    params = [TypeDescriptor("same", slot) for slot in range(slots)]
    intrinsic = Intrinsic(
        name=f"aarch64.made.up{number}",
        record="",
        target="aarch64",
        builtin="",
        slots=("any",) * slots,
        results=(),
        params=(*params, TypeDescriptor("fixed", type=TYPES[0])),
        properties=frozenset(),
        param_properties={},
        ranges={},
    )
    overloads = [
        Overload(row, draw.choice(needs), {slots: draw.choice(ranges)}) for row in rows
    ]
    return Finding(intrinsic, overloads, True)


FINDINGS = [random_finding(number) for number in range(80)]


@pytest.fixture(scope="module")
def dialect(tmp_path_factory):
    files, _ = write_dialects(FINDINGS, [], tmp_path_factory.mktemp("fit") / "in")
    ((path, text),) = files.items()
    path.parent.mkdir()
    path.write_text(text)
    return load(path).DIALECT


def llvm_names(choice):
    words = {feature.partition(".")[2] for feature in choice}
    return [name for name in LATTICE.matching(".*") if feature_word(name) in words]


@pytest.mark.parametrize(
    "finding", FINDINGS, ids=lambda finding: finding.intrinsic.name
)
def test_overloads_features_and_ranges(finding, dialect):
    op_class = dialect.op_class(finding.intrinsic.name)
    found = {
        (
            tuple(map(str, op.operand_types)),
            LATTICE.simplified(map(llvm_names, op._definition.needs(op))),
            op.imm,
        )
        for op in instances(op_class)
    }
    assert found == {
        (tuple(type.ods for type in types), needs, end)
        for types, needs, ranges in finding.overloads
        for spans in ranges.values()
        for end in (spans[0][0], spans[-1][-1])
    }
