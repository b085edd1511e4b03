import pytest

from tests.dialects.intrinsics.arm_cases import NEON, SVE
from tests.dialects.intrinsics.execution import VSCALE, Case, mismatches
from tests.dialects.intrinsics.generic_cases import GENERIC
from tests.dialects.intrinsics.riscv_cases import RISCV
from tests.dialects.intrinsics.x86_cases import X86

SCALED = f"--vscale {VSCALE}"
FAMILIES = {
    "neon": (NEON, "--target aarch64 --features +crc,+dotprod"),
    "sve": (SVE, f"--target aarch64_sve --features +sve2,+sve-bitperm {SCALED}"),
    "x86": (X86, "--target x86_64_v3 --features +pclmul"),
    "riscv": (RISCV, f"--target riscv64_v --features +zbb,+zbc {SCALED}"),
    "generic": (GENERIC, "--target x86_64_v3"),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_ops_compute_what_the_manual_says(family, tmp_path):
    cases, options = FAMILIES[family]
    assert mismatches(cases, tmp_path, *options.split()) == []


def test_a_wrong_reference_is_noticed(tmp_path):
    wrong = Case("intr.smax", "8xi8, 8xi8 -> 8xi8", lambda a, b: a)
    assert len(mismatches([wrong], tmp_path)) == 1


def test_at_least_two_hundred_ops_are_run():
    assert len({case.op for cases, _ in FAMILIES.values() for case in cases}) >= 200
