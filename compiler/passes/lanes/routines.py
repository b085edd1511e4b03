"""The functions that move and multiply blocks on the CPU, written for the shapes at hand."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.passes.lanes.fragments import Digit, LaneLayout
from odsgen.generated import func
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.walk import detach, walk
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets

# These are added after the functions that run in lockstep are chosen. So a lane runs one
# to its end before the next lane starts it.
_PREFIX = "odsgen.block."
_NAME = "@routine"


def call_routine(
    rewriter: ConversionRewriter, text: str, arguments: Sequence[SSAValue]
) -> Sequence[SSAValue]:
    """Adds the function to the module, unless it is there already."""
    name = _PREFIX + hashlib.sha256(text.encode()).hexdigest()[:12]
    table = symbols.table_of(rewriter.root)
    if (table, name) not in rewriter.shared:
        source = Source("<routine>", text.replace(_NAME, f"@{name}"))
        (routine,) = parse_module(source, Context()).body.ops
        table.regions[0].block.add_op(detach(routine))
        for op in walk(routine):
            op.location = rewriter.root.location
        rewriter.created += walk(routine)
        rewriter.shared[table, name] = routine.get_attr_or_prop("function_type")
    type = rewriter.shared[table, name]
    given = [rewriter.cast(*pair) for pair in zip(arguments, type.inputs, strict=True)]
    call = rewriter.build(func.CallOp, given, callee=name, results_=list(type.outputs))
    return call.results


def _zero(element: Attribute) -> str:
    return f"arith.constant {'0.0' if element in type_sets.Float else '0'} : {element}"


def _walk_digits(
    tag: str, digits: Sequence[Digit], number: str, row: str, column: str
) -> str:
    """Defines `%TAG.row` and `%TAG.column`: the place of that number, from the place given."""
    lines, fastest_first = [], [digit for digit in reversed(digits) if digit.size > 1]
    for at, (size, rows, columns) in enumerate(fastest_first):
        name = f"%{tag}{at}"
        lines.append(f"""
          {name}.size = arith.constant {size} : index
          {name}.rows = arith.constant {rows} : index
          {name}.columns = arith.constant {columns} : index
          {name} = arith.remui {number}, {name}.size : index
          {name}.rest = arith.divui {number}, {name}.size : index
          {name}.down = arith.muli {name}, {name}.rows : index
          {name}.across = arith.muli {name}, {name}.columns : index
          {name}.row = arith.addi {row}, {name}.down : index
          {name}.column = arith.addi {column}, {name}.across : index""")
        number, row, column = f"{name}.rest", f"{name}.row", f"{name}.column"
    return f"""{"".join(lines)}
          %{tag}.row = arith.addi {row}, %zero : index
          %{tag}.column = arith.addi {column}, %zero : index"""


def move(
    distribution: LaneLayout,
    count: int,
    element: Attribute,
    word: Attribute,
    is_store: bool,
) -> str:
    """Takes a descriptor's fields, a lane's number, and for a store the elements."""
    flat, buffer = f"vector<{count}x{element}>", f"memref<{count}x{element}>"
    alignment = f"{{alignment = {min(types.bits(element) // 8, 4)} : i64}}"
    if is_store:
        extra, result = f", %value: {flat}", ""
        before = f"vector.store %value, %buffer[%zero] : {buffer}, {flat}"
        access = f"""%element = memref.load %buffer[%at] : {buffer}
            llvm.store %element, %address {alignment} : {element}, !llvm.ptr
          }}"""
        after = "return"
    else:
        extra, result, before = "", f"-> {flat}", ""
        access = f"""%element = llvm.load %address {alignment} : !llvm.ptr -> {element}
            memref.store %element, %buffer[%at] : {buffer}
          }} else {{
            %nothing = {_zero(element)}
            memref.store %nothing, %buffer[%at] : {buffer}
          }}"""
        after = f"""%value = vector.load %buffer[%zero] : {buffer}, {flat}
        return %value : {flat}"""
    return f"""
      func.func private {_NAME}(%base: !llvm.ptr, %top: index, %rows: index, %row_step: index,
          %left: index, %columns: index, %column_step: index, %lane: index{extra}) {result} {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %count = arith.constant {count} : index
        %buffer = memref.alloca() : {buffer}
        {before}
        {_walk_digits("lane", distribution.lanes, "%lane", "%top", "%left")}
        scf.for %at = %zero to %count step %one {{
          {_walk_digits("own", distribution.elements, "%at", "%lane.row", "%lane.column")}
          %is_row = arith.cmpi ult, %own.row, %rows : index
          %is_column = arith.cmpi ult, %own.column, %columns : index
          %is_inside = arith.andi %is_row, %is_column : i1
          scf.if %is_inside {{
            %down = arith.muli %own.row, %row_step : index
            %across = arith.muli %own.column, %column_step : index
            %distance = arith.addi %down, %across : index
            %word = builtin.unrealized_conversion_cast %distance : index to {word}
            %address = llvm.getelementptr %base[%word] : (!llvm.ptr, {word}) -> !llvm.ptr, {element}
            {access}
        }}
        {after}
      }}"""


def multiply(rows: int, depth: int, columns: int, element: Attribute) -> str:
    """Takes three row-major matrices of one element type, and gives `a` times `b` plus `c`."""
    sizes = {"a": rows * depth, "b": depth * columns, "c": rows * columns}
    flat = {name: f"vector<{size}x{element}>" for name, size in sizes.items()}
    held = {name: f"memref<{size}x{element}>" for name, size in sizes.items()}
    kind = "f" if element in type_sets.Float else "i"
    spills = "".join(
        f"""
        %{name}.held = memref.alloca() : {held[name]}
        vector.store %{name}, %{name}.held[%zero] : {held[name]}, {flat[name]}"""
        for name in sizes
    )
    return f"""
      func.func private {_NAME}(%a: {flat["a"]}, %b: {flat["b"]}, %c: {flat["c"]}) -> {flat["c"]} {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %depth = arith.constant {depth} : index
        %columns = arith.constant {columns} : index
        %count = arith.constant {sizes["c"]} : index{spills}
        scf.for %at = %zero to %count step %one {{
          %row = arith.divui %at, %columns : index
          %column = arith.remui %at, %columns : index
          %start = arith.muli %row, %depth : index
          %initial = memref.load %c.held[%at] : {held["c"]}
          %total = scf.for %k = %zero to %depth step %one iter_args(%sum = %initial) -> ({element}) {{
            %in_a = arith.addi %start, %k : index
            %down = arith.muli %k, %columns : index
            %in_b = arith.addi %down, %column : index
            %x = memref.load %a.held[%in_a] : {held["a"]}
            %y = memref.load %b.held[%in_b] : {held["b"]}
            %product = arith.mul{kind} %x, %y : {element}
            %next = arith.add{kind} %sum, %product : {element}
            scf.yield %next : {element}
          }}
          memref.store %total, %c.held[%at] : {held["c"]}
        }}
        %result = vector.load %c.held[%zero] : {held["c"]}, {flat["c"]}
        return %result : {flat["c"]}
      }}"""
