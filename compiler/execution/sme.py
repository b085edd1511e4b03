"""The routines that Arm's ABI for SME asks of the system, for qemu's CPU.

They are assembly because they must keep nearly every register: x14 to x17 are theirs.
"""

from __future__ import annotations


def _each_row(instruction: str) -> str:
    """x16 points to a block with the address of a buffer, and the number of ZA's rows in it."""
    return (
        "cbz x16, 1f; ldrh w14, [x16, #8]; ldr x16, [x16]; cbz x16, 1f; mov w15, #0;"
        f"0: cmp w15, w14; b.hs 1f; {instruction} za[w15, 0], [x16];"
        "addsvl x16, x16, #1; add w15, w15, #1; b 0b; 1:"
    )


_ROUTINES = {
    "__arm_tpidr2_save": f"mrs x16, TPIDR2_EL0; {_each_row('str')}",
    "__arm_tpidr2_restore": f"mov x16, x0; {_each_row('ldr')}",
    # The top two bits say that there is SME, and TPIDR2_EL0.
    "__arm_sme_state": "mrs x0, SVCR; orr x0, x0, #(3 << 62); mrs x1, TPIDR2_EL0",
    "__arm_get_current_vg": "cntd x0",
}


def definition(name: str) -> str | None:
    """The IR that defines the routine, if it is one of these."""
    if name not in _ROUTINES:
        return None
    return f"""
define void @{name}() naked "target-features"="+sve,+sme" {{
  call void asm sideeffect "{_ROUTINES[name]}; ret", ""()
  unreachable
}}
"""
