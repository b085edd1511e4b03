"""The prelude's functions that the runtime implements."""

from __future__ import annotations

from typing import NamedTuple

from odsgen.generator.model import sorts
from odsgen.generator.model.sorts import Sort


class Builtin(NamedTuple):
    python: str
    parameters: dict[str, Sort]
    required: int
    result: Sort | str
    """`same` is the sort of the first argument, and `item` that of its items."""


_SORTS = {
    **{sort.name: sort for sort in vars(sorts).values() if isinstance(sort, Sort)},
    "list": sorts.LIST,
    "ints": sorts.INTS,
    "types": sorts.TYPES,
    "bools": sorts.list_of(sorts.BOOL),
    "numbers": sorts.list_of(sorts.FLOAT),
}

# name = the runtime's name, where it differs | parameters | result
_TABLE = """
widen | of:type | type
narrow | of:type | type
mask | of:type | type
with_elem | of:type element:type | type
vector | dims:any element:type scalable:any? | type
memref | dims:ints element:type | type
tensor | dims:ints element:type | type
complex = complex_type | element:type | type
function = function_type | inputs:types outputs:types | type
int = integer | width:int | type
lowered | item:any | same
has_identity_layout | of:type | bool
isa | candidate:type allowed:set | bool
types = types_of | values:any | types
vectors | elements:set bits:choices? lanes:choices? scalable:bool? | set
vector_of | elements:set rank:int? | set
memref_of | elements:set rank:int? | set
tensor_of | elements:set rank:int? | set
complex_of | elements:set | set
like | elements:set | set
signed | value:int bits:int? | int
unsigned | value:int bits:int? | int
abs = magnitude | value:float | same
trunc_div | left:int right:int | int
trunc_rem | left:int right:int | int
ceil_div | left:int right:int | int
shl | value:int places:int | int
shr | value:int places:int | int
bit_and | left:int right:int | int
bit_or | left:int right:int | int
bit_xor | left:int right:int | int
pow = power | base:float exponent:float | same
log2 | value:int | int
popcount | value:int | int
float = to_float | value:float | float
floor | value:float | int
is_nan | value:float | bool
len = length | items:any | int
present | value:any | bool
all = all_true | items:bools | bool
any = any_true | items:bools | bool
sum = total | items:numbers | item
product | items:numbers | item
contains | items:any item:any | bool
count | items:list item:any | int
index_of | items:list item:any | int
take | items:list number:int | same
drop | items:list number:int | same
reversed = backwards | items:list | same
range = indices | number:int | ints
repeat | item:any times:int | list
join | items:list separator:string? | string
starts_with | text:string start:string | bool
has = has_flags | flags:enum wanted:enum | bool
ordinal | case:enum | int
const = Constant | value:any type:type? | value
poison | type:type | value
number = attribute_number | attribute:attribute | any
numbers = attribute_numbers | attribute:attribute | list
is_constant | value:value | bool
"""


def _read(line: str) -> tuple[str, Builtin]:
    names, parameters, result = (part.strip() for part in line.split("|"))
    pairs = [parameter.split(":") for parameter in parameters.split()]
    return names.split()[0], Builtin(
        names.split()[-1],
        {name: _SORTS[sort.rstrip("?")] for name, sort in pairs},
        sum(not sort.endswith("?") for _, sort in pairs),
        _SORTS.get(result, result),
    )


BUILTINS = dict(map(_read, _TABLE.strip().splitlines()))
