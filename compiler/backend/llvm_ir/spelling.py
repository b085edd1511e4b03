"""How LLVM IR spells types, strings and symbols."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import Attribute

from odsgen.generator.runtime.bases.parametric import DialectAttribute
from odsgen.generator.runtime.expressions.scope import scope_with
from odsgen.generator.runtime.support.environment import SPELLING, using

_FLOATS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}
# A node of LLVM's instruction selector has no more operands, and takes one for each lane.
MOST_LANES = 65_535
_PLAIN_NAME = re.compile(r"[-A-Za-z$._][-\w$.]*", re.ASCII)


@lru_cache(maxsize=4096)
def spell_type(type: Attribute) -> str:
    if isinstance(type, IntegerType):
        return f"i{type.bitwidth}"
    if isinstance(type, VectorType) and type.get_num_dims() == 1:
        if type.get_shape()[0] > MOST_LANES:
            raise ValueError(f"{type} has more than {MOST_LANES} lanes")
        scale = "vscale x " if type.get_num_scalable_dims() else ""
        return f"<{scale}{type.get_shape()[0]} x {spell_type(type.element_type)}>"
    if type.name in _FLOATS:
        return _FLOATS[type.name]
    formula = isinstance(type, DialectAttribute) and type._described().spec.llvm
    if not formula or not isinstance(type, DialectAttribute):
        raise ValueError(f"LLVM IR has no type {type}")
    with using(SPELLING, spell_part):
        return str(formula(scope_with(type._fields())))


def spell_part(part: Any) -> str:
    """Anything in the braces of an `llvm` clause but a value or a block."""
    if isinstance(part, Attribute):
        return spell_type(part)
    if isinstance(part, bool):
        return "true" if part else "false"
    return str(int(part)) if isinstance(part, int) else str(part)


def quoted(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data
    )
    return f'"{"".join(plain)}"'


def global_name(name: str) -> str:
    if not name:
        # LLVM would take it for an unnamed value, and drop it.
        raise ValueError("LLVM IR has no empty name")
    return "@" + (name if _PLAIN_NAME.fullmatch(name) else quoted(name))
