"""All that generated code may use of the runtime.

Users commit generated modules, and those must load on every later release. So nothing
here is ever removed or given another meaning. It is not for hand-written code.
"""

# ruff: noqa: F401, I001

from __future__ import annotations

import builtins as _builtins
import math as _math
from collections.abc import Callable as _Callable
from collections.abc import Sequence as Sequence
from types import NoneType
from typing import Any as Anything

from xdsl.dialects.builtin import DYNAMIC_INDEX as DYNAMIC
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue

from .attributes import AttributeSpec, DialectAttribute, DialectType
from .constants import Constant, is_constant, poison, same, signed, unsigned, value_of
from .constants import attribute_number, attribute_numbers
from .definition import Instruction, Intrinsic, Spec
from .dialect import Dialect, use
from .dialect_kinds import Named, OfDialect
from .enums import Enum, Flags, kind_of, stored
from .externs import Extern
from .fields import Attr, Check, RegionSlot, Slot, SuccessorSlot
from .functions import as_list, backwards, between, bit_and, bit_or, bit_xor, ceil_div
from .functions import contains, count, divide, drop, either, has_flags, index_of
from .functions import indices, join, length, let, log2, ordinal, popcount, power
from .functions import present, repeat, shl, shr, take, text, trunc_div, trunc_rem
from .functions import starts_with, types_of
from .immediates import immediate
from .interfaces import Extension, Interface, ask, behind, bound
from .kinds import ATTRIBUTE, BOOL, DICTIONARY, ELEMENTS, STRING, SYMBOL
from .kinds import SYMBOL_NAME, TYPED, UNIT, Number, OfType
from .kinds import AFFINE_MAP, AFFINE_SET, ANY_FLOAT, ANY_INTEGER, FLAT_SYMBOL
from .list_kinds import DIMS, Array, Several
from .members import defining_name, defining_op, member, operands, results
from .operation import GenericOp, GenericRawOp, IntrinsicOp, Op, RawOp
from .patterns import Const, Equals, Items, Match, Of, Rest
from .requirements import all_of, any_of, is_met
from .rewriter import build, rewriter
from .rules import Retype, Rule
from .scope import arguments, blocks, field, is_empty, operation, parent, yielded
from .scope import native_only
from .symbols import lookup
from .targets import Costs, Device, Setting, TargetDefinition, target_value
from .traits import AlwaysSpeculatable, Commutative, ConstantLike, Dual, Effect
from .traits import Convergent
from .traits import Elementwise, HasParent, Idempotent, ImplicitTerminator, Involution
from .traits import IsolatedFromAbove, NoMemoryEffect, NoTerminator, Pure
from .traits import RecursiveMemoryEffects, ReturnLike, ShortNested, SingleBlock
from .traits import Symbol, SymbolTable, Terminator, Trait, Unrollable
from .traits import SameVariadicOperandSize, SameVariadicResultSize
from .type_converter import TypeRule, lowered
from .type_functions import bits, complex_type, elem, function_type
from .type_functions import has_identity_layout, inputs, integer, lanes, mask, memref
from .type_functions import narrow, offset, outputs, rank, scalable, scalable_dims
from .type_functions import shape, space, strides, tensor, vector, widen, with_elem
from .type_sets import Any, Complex, Float, Function, Int, LLVMType, MemRef, Shaped
from .type_sets import Signed, Tensor, Unranked, Unsigned, Vector, complex_of, family
from .type_sets import isa, like, memref_of, tensor_of, union, vector_of, vectors
from .type_sets import Tuple, where
from .walk import op_name

Operand = SSAValue | Operation

# An op may be called `max` or `all`, so generated code cannot name Python's own.
_Function = _Callable[..., Anything]
all_true: _Function = _builtins.all
any_true: _Function = _builtins.any
total: _Function = _builtins.sum
least: _Function = _builtins.min
most: _Function = _builtins.max
magnitude: _Function = _builtins.abs
is_instance: _Function = _builtins.isinstance
product: _Function = _math.prod
floor: _Function = _math.floor
is_nan: _Function = _math.isnan
to_float: _Function = _builtins.float
INFINITY = _math.inf
