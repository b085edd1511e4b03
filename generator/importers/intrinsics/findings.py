"""What is known of an intrinsic before the back end is asked, and what after."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.clang_tables import Use
from odsgen.generator.importers.intrinsics.features import Alternatives, Features
from odsgen.generator.importers.intrinsics.hints import Values
from odsgen.generator.importers.intrinsics.llvm_types import Types
from odsgen.generator.importers.intrinsics.records import Intrinsic

Ranges = Mapping[int, Values | None]
"""By parameter, for those that must be constant. None allows every value."""

NO_FEATURE = Alternatives([Features()])


class Overload(NamedTuple):
    types: Types
    needs: Alternatives
    ranges: Ranges


class Subject(NamedTuple):
    """An intrinsic, and what clang knows of it."""

    intrinsic: Intrinsic
    uses: Sequence[Use]
    ranges: Ranges
    overloads: Sequence[Overload]
    """Where clang's tables give them all."""


class Finding(NamedTuple):
    intrinsic: Intrinsic
    overloads: Sequence[Overload]
    """Where they could not be listed, there is one, and it has no types."""
    proven: bool
    instructions: Sequence[str] = ()
