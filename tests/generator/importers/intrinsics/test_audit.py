"""The audit finds requirements that are made wrong on purpose, and passes the right ones."""

import pytest

from odsgen.cli.catalogue_probes import probe
from odsgen.generator.importers.intrinsics import audit, survey
from odsgen.generator.importers.intrinsics.clang_tables import parse_guard
from odsgen.generator.importers.intrinsics.features import meets


def claims(intrinsic, result, arguments, guard):
    """`guard` is a requirement as clang spells one."""
    family = audit.Claim("", intrinsic, *[None] * 4).family
    parameters = ", ".join(part for part in arguments.split(", ") if "%" in part)
    ir = f"""define {result} @alone({parameters}) {{
      %r = call {result} @llvm.{intrinsic}({arguments})
      ret {result} %r
    }}\n"""
    needs = parse_guard(guard)
    for choice in needs:
        models = [m for m, have in family.models.items() if meets(have, choice)]
        mode = (models if family.by_model else family.modes)[0]
        (assembly,) = probe([ir], *family.machine(mode, choice - {mode.marker}))
        yield audit.Claim(intrinsic, intrinsic, needs, choice, ir, assembly)


SHA = ("riscv.sha256sig0", "i32", "i32 %a")
PMADD = ("x86.sse2.pmadd.wd", "<4 x i32>", "<8 x i16> %a, <8 x i16> %b")
CRC = ("x86.sse42.crc32.64.64", "i64", "i64 %a, i64 %b")
SHUFFLE = ("nvvm.shfl.up.i32", "i32", "i32 %a, i32 %b, i32 %c")
LEGACY = ("amdgcn.rcp.legacy", "float", "float %a")


@pytest.mark.parametrize(
    ("call", "guard", "spare"),
    [
        (SHA, "zknh", ""),
        (SHA, "zknh,zve32x", "zve32x"),
        (SHA, "zkn", "zkn"),
        (SHA, "zknh,64bit", "64bit"),
        (PMADD, "sse2", ""),
        (PMADD, "sse4.1", "sse4.1"),
        (SHUFFLE, "sm_30,!sm_70|sm_30,!ptx64", ""),
        (SHUFFLE, "sm_50,!sm_70|sm_50,!ptx64", "sm_50"),
        (LEGACY, "!gfx8-insts", ""),
        (LEGACY, "!ci-insts", "!ci-insts"),
    ],
)
def test_a_feature_that_is_spare_or_too_strong(call, guard, spare):
    found = audit.unenforced(claims(*call, guard), probe)
    assert [each.feature for each in found] == spare.split()


@pytest.mark.parametrize(
    ("call", "too_wide", "right"),
    [
        (CRC, "crc32", "crc32,64bit-mode"),
        (SHUFFLE, "sm_30", "sm_30,!sm_70|sm_30,!ptx64"),
        (LEGACY, "!gfx10-insts", "!gfx8-insts"),
    ],
)
def test_a_machine_that_meets_the_requirement_and_fails(call, too_wide, right):
    assert any(audit.failing_elsewhere(claims(*call, too_wide), probe))
    assert not any(audit.failing_elsewhere(claims(*call, right), probe))


@pytest.mark.parametrize(
    ("name", "feature", "source"),
    [
        ("x86.rdpkru", "pku", "clang"),
        ("x86.xsaves64", "xsaves", "manual"),
        ("x86.xsaves64", "avx", None),
        ("riscv.sha256sig0", "zve32x", None),
    ],
)
def test_what_asks_for_a_feature(known, llvm, name, feature, source):
    (subject,) = survey.subjects_of([i for i in known if i.name == name], llvm)
    assert audit.source_of(feature, subject) == source
