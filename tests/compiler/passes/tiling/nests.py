"""Writes nests of loops as IR, from subscripts such as "i + 1" or "2 * j"."""

import ast
from itertools import count
from typing import NamedTuple

import numpy as np

OPERATORS = {ast.Add: "addi", ast.Sub: "subi", ast.Mult: "muli"}


class Program(NamedTuple):
    name: str
    text: str
    arrays: list


def nest(name, loops, statement, shape, lanes=0, attributes="", call=None):
    """`loops` maps each variable to its bounds and step, and `statement` is Python's.

    With `call`, the function `name` passes its arguments of those names to the nest.
    """
    type = f"memref<{'x'.join(map(str, shape))}xi32>"
    value = f"vector<{lanes}xi32>" if lanes else "i32"
    dialect, suffix = ("vector", f", {value}") if lanes else ("memref", "")
    lines, names = [], count()

    def emit(text):
        lines.append(f"%v{(number := next(names))} = {text}")
        return f"%v{number}"

    def element(node):
        subscripts = (
            node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        )
        return f"%{node.value.id}[{', '.join(compute(s, 'index') for s in subscripts)}]"

    def compute(node, of):
        if isinstance(node, ast.Name):
            return f"%{node.id}"
        if isinstance(node, ast.Constant):
            number = f"dense<{node.value}>" if "vector" in of else node.value
            return emit(f"arith.constant {number} : {of}")
        if isinstance(node, ast.Subscript):
            return emit(f"{dialect}.load {element(node)} : {type}{suffix}")
        left, right = compute(node.left, of), compute(node.right, of)
        return emit(f"arith.{OPERATORS[node.op.__class__]} {left}, {right} : {of}")

    for variable, bounds in loops.items():
        low, high, step = (
            compute(ast.parse(str(b)).body[0].value, "index") for b in bounds
        )
        lines.append(f"scf.for %{variable} = {low} to {high} step {step} {{")
    for assignment in ast.parse(statement).body:
        result = compute(assignment.value, value)
        lines.append(
            f"{dialect}.store {result}, {element(assignment.targets[0])} : {type}{suffix}"
        )
    parameters = ", ".join(f"%{array}: {type} {attributes}" for array in "abc")
    inner = f"{name}_nest" if call else name
    lines = [
        f"func.func @{inner}({parameters}) {{",
        *lines,
        "}\n" * len(loops),
        "return\n}",
    ]
    if call:
        passed = ", ".join(f"%{array}" for array in call)
        lines.append(f"func.func @{name}({parameters}) {{")
        lines.append(
            f"func.call @{inner}({passed}) : ({type}, {type}, {type}) -> ()\nreturn\n}}"
        )
    arrays = np.random.default_rng(0).integers(-99, 99, (3, *shape), np.int32)
    return Program(name, "\n".join(lines), list(arrays))


def random_nest(rng, name):
    variables = "ijk"[: rng.choice([2, 2, 3])]
    lanes = rng.choice([0, 0, 0, 2, 4])
    loops = {
        v: (rng.randint(2, 4), rng.randint(9, 21), rng.choice([1, 1, 2, lanes or 3]))
        for v in variables
    }
    rank = rng.choice([1, 2, 2, 2])

    def subscript():
        one, other = rng.sample(variables, 2)
        wide = f"{rng.choice([3, 16, 24])} * {one} + {other}"
        return (
            wide
            if rank == 1
            else rng.choice(
                [*[one] * 5, f"2 * {one}", f"{one} + {other}", "3", f"30 - {one}"]
            )
        )

    usual = [subscript() for _ in range(rank)]

    def element(array):
        parts = usual if rng.random() < 0.85 else [subscript() for _ in range(rank)]
        return f"{array}[{', '.join(part + rng.choice(['', '', ' + 1', ' - 1', ' - 2']) for part in parts)}]"

    statement = f"{element('a')} = {element(rng.choice('aab'))} * 3 + {element(rng.choice('abc'))}"
    call = rng.choice(["abc", "abc", "aac", "aba"])
    return nest(
        name, loops, statement, [600] if rank == 1 else [48, 48], lanes, call=call
    )
