"""Random nests, in which each op must end up where stock MLIR puts it."""

import random
import re

from tests.support.commands import odsgen, tool


def body(chance, values, depth, names):
    values, lines = list(values), []
    for _ in range(chance.randint(1, 4)):
        name, (a, b) = f"%v{next(names)}", chance.choices(values, k=2)
        tag = f"{{tag.{name[1:]}}}"
        kind = chance.choice(["add", "add", "divide", "store", "for", "for", "if"])
        if kind == "store":
            lines.append(f"memref.store {a}, %m[] {tag} : memref<index>")
        elif kind == "for" and depth:
            inner = body(chance, [*values, name], depth - 1, names)
            step = chance.choice(["%one", "%n"])
            lines.append(f"scf.for {name} = {a} to {b} step {step} {{ {inner} }} {tag}")
        elif kind == "if" and depth:
            lines.append(
                f"scf.if %p {{ {body(chance, values, depth - 1, names)} }} {tag}"
            )
        else:
            op = "divui" if kind == "divide" else "addi"
            lines.append(f"{name} = arith.{op} {a}, {b} {tag} : index")
            values.append(name)
    return "\n".join(lines)


def places(text):
    """Each op's tag, with its indentation."""
    return re.findall(r"(?m)^( *).*(tag\.\w+)", text)


def test_ops_move_as_in_stock_mlir():
    chance, names = random.Random(0), iter(range(10_000))
    text = "".join(f"""func.func @f{n}(%n: index, %p: i1, %m: memref<index>) {{
          %one = arith.constant 1 : index
          {body(chance, ["%n", "%one"], 4, names)}
          return
        }}""" for n in range(30))
    ours = odsgen("opt", "--loop-invariant-code-motion", input=text).output
    theirs = tool("mlir-opt", "--loop-invariant-code-motion", input=text).output
    assert places(ours) == places(theirs) != places(tool("mlir-opt", input=text).output)
