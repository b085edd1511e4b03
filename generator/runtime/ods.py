"""All that generated code uses of the runtime. It is not for hand-written code."""

# mypy: implicit-reexport
# ruff: noqa: F401, F403, I001

from __future__ import annotations

import builtins as _builtins
import math as _math
from collections.abc import Callable as _Callable
from collections.abc import Sequence as Sequence
from types import NoneType
from typing import Any as Anything

from xdsl.dialects.builtin import DYNAMIC_INDEX as DYNAMIC
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue

from odsgen.generator.runtime.bases.attribute_interfaces import AttributeInterface
from odsgen.generator.runtime.bases.attribute_interfaces import Implementing
from odsgen.generator.runtime.bases.attribute_interfaces import implementers
from odsgen.generator.runtime.bases.parametric import AttributeSpec
from odsgen.generator.runtime.bases.parametric import DialectAttribute
from odsgen.generator.runtime.bases.parametric import DialectType
from odsgen.generator.runtime.bases.parametric import TypedAttribute
from odsgen.generator.runtime.ops.definition import Instruction
from odsgen.generator.runtime.ops.definition import Intrinsic
from odsgen.generator.runtime.ops.definition import Spec
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.registry.passes import RulesByRoot
from odsgen.generator.runtime.registry.dialect import Tables
from odsgen.generator.runtime.registry.dialect import dialect_at
from odsgen.generator.runtime.support.format_version import require_format
from odsgen.generator.runtime.ops.overloads import Overloads
from odsgen.generator.runtime.ops.interfaces import extend
from odsgen.generator.runtime.fields.dialect_kinds import Named
from odsgen.generator.runtime.fields.dialect_kinds import OfDialect
from odsgen.generator.runtime.bases.enums import Enum
from odsgen.generator.runtime.bases.enums import Flags
from odsgen.generator.runtime.bases.enums import kind_of
from odsgen.generator.runtime.bases.enums import stored
from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.fields.declarations import Check
from odsgen.generator.runtime.fields.declarations import RegionSlot
from odsgen.generator.runtime.fields.declarations import Slot
from odsgen.generator.runtime.fields.declarations import SuccessorSlot
from odsgen.generator.runtime.ops.immediates import immediate
from odsgen.generator.runtime.ops.interfaces import Extension
from odsgen.generator.runtime.ops.interfaces import Interface
from odsgen.generator.runtime.ops.interfaces import answers
from odsgen.generator.runtime.ops.interfaces import ask
from odsgen.generator.runtime.ops.interfaces import behind
from odsgen.generator.runtime.ops.interfaces import bound
from odsgen.generator.runtime.fields.kinds import ATTRIBUTE
from odsgen.generator.runtime.fields.kinds import BOOL
from odsgen.generator.runtime.fields.kinds import DICTIONARY
from odsgen.generator.runtime.fields.kinds import ELEMENTS
from odsgen.generator.runtime.fields.kinds import STRING
from odsgen.generator.runtime.fields.kinds import SYMBOL
from odsgen.generator.runtime.fields.kinds import SYMBOL_NAME
from odsgen.generator.runtime.fields.kinds import TYPED
from odsgen.generator.runtime.fields.kinds import UNIT
from odsgen.generator.runtime.fields.kinds import Number
from odsgen.generator.runtime.fields.kinds import OfType
from odsgen.generator.runtime.fields.kinds import OneOf
from odsgen.generator.runtime.fields.kinds import as_kind
from odsgen.generator.runtime.fields.kinds import is_kind
from odsgen.generator.runtime.fields.kinds import AFFINE_MAP
from odsgen.generator.runtime.fields.kinds import AFFINE_SET
from odsgen.generator.runtime.fields.kinds import ANY_FLOAT
from odsgen.generator.runtime.fields.kinds import ANY_INTEGER
from odsgen.generator.runtime.fields.kinds import FLAT_SYMBOL
from odsgen.generator.runtime.fields.list_kinds import DIMS
from odsgen.generator.runtime.fields.list_kinds import Array
from odsgen.generator.runtime.fields.list_kinds import Several
from odsgen.generator.runtime.bases.operation import GenericOp
from odsgen.generator.runtime.bases.operation import GenericRawOp
from odsgen.generator.runtime.bases.operation import Op
from odsgen.generator.runtime.bases.operation import RawOp
from odsgen.generator.runtime.rewriting.patterns import Const
from odsgen.generator.runtime.rewriting.patterns import Equals
from odsgen.generator.runtime.rewriting.patterns import Items
from odsgen.generator.runtime.rewriting.patterns import Match
from odsgen.generator.runtime.rewriting.patterns import Of
from odsgen.generator.runtime.rewriting.patterns import Rest
from odsgen.generator.runtime.ops.requirements import all_of
from odsgen.generator.runtime.ops.requirements import any_of
from odsgen.generator.runtime.ops.requirements import is_met
from odsgen.generator.runtime.rewriting.rules import Retype
from odsgen.generator.runtime.rewriting.rules import Rule
from odsgen.generator.runtime.expressions.scope import field
from odsgen.generator.runtime.expressions.scope import operation
from odsgen.generator.runtime.expressions.scope import native_only
from odsgen.generator.runtime.ir.symbols import lookup
from odsgen.generator.runtime.targets import Costs
from odsgen.generator.runtime.targets import Device
from odsgen.generator.runtime.targets import Setting
from odsgen.generator.runtime.targets import TargetDefinition
from odsgen.generator.runtime.targets import target_value
from odsgen.generator.runtime.ops.traits import AlwaysSpeculatable
from odsgen.generator.runtime.ops.traits import Commutative
from odsgen.generator.runtime.ops.traits import ConstantLike
from odsgen.generator.runtime.ops.traits import Dual
from odsgen.generator.runtime.ops.traits import Effect
from odsgen.generator.runtime.ops.traits import Convergent
from odsgen.generator.runtime.ops.traits import Elementwise
from odsgen.generator.runtime.ops.traits import GraphRegion
from odsgen.generator.runtime.ops.traits import HasParent
from odsgen.generator.runtime.ops.traits import Idempotent
from odsgen.generator.runtime.ops.traits import ImplicitTerminator
from odsgen.generator.runtime.ops.traits import Involution
from odsgen.generator.runtime.ops.traits import IsolatedFromAbove
from odsgen.generator.runtime.ops.traits import NoMemoryEffect
from odsgen.generator.runtime.ops.traits import NoTerminator
from odsgen.generator.runtime.ops.traits import Pure
from odsgen.generator.runtime.ops.traits import RecursiveMemoryEffects
from odsgen.generator.runtime.ops.traits import ReturnLike
from odsgen.generator.runtime.ops.traits import ShortNested
from odsgen.generator.runtime.ops.traits import SingleBlock
from odsgen.generator.runtime.ops.traits import Symbol
from odsgen.generator.runtime.ops.traits import SymbolTable
from odsgen.generator.runtime.ops.traits import Terminator
from odsgen.generator.runtime.ops.traits import Trait
from odsgen.generator.runtime.ops.traits import Typed
from odsgen.generator.runtime.ops.traits import Unrollable
from odsgen.generator.runtime.ops.traits import SameVariadicOperandSize
from odsgen.generator.runtime.ops.traits import SameVariadicResultSize
from odsgen.generator.runtime.rewriting.type_converter import TypeRule
from odsgen.generator.runtime.rewriting.type_converter import lowered

# The functions, members and sets of the language. The last has our `Any`.
from odsgen.generator.runtime.rewriting.rewriter import *
from odsgen.generator.runtime.expressions.affine_maps import *
from odsgen.generator.runtime.expressions.constants import *
from odsgen.generator.runtime.expressions.functions import *
from odsgen.generator.runtime.expressions.members import *
from odsgen.generator.runtime.types.memory_spaces import memory_space, with_space
from odsgen.generator.runtime.types.type_functions import *
from odsgen.generator.runtime.types.type_sets import *

Operand = SSAValue | Operation

# An op may be called `max` or `all`, so generated code cannot name Python's own.
_Function = _Callable[..., Anything]
is_instance: _Function = _builtins.isinstance
INFINITY = _math.inf
