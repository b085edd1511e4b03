"""What the definitions ask about the ops around a kernel or a launch."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Operation

from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir.symbols import resolve

KERNEL = "gpu.kernel"


def is_kernel(op: Operation) -> bool:
    return KERNEL in op.attributes


def _around(op: Operation, name: str) -> Operation | None:
    found = op.parent_op()
    while found is not None and found.name != name:
        found = found.parent_op()
    return found


def runs_on_lanes(op: Operation) -> bool:
    kernel = _around(op, "gpu.func")
    return kernel is None or "VectorComputeFunctionINTEL" not in kernel.attributes


def launch_fault(launch: Any) -> str:
    if (module := _around(launch, "builtin.module")) is None:
        return ""
    if "gpu.container_module" not in module.attributes:
        return "the module around it needs the attribute `gpu.container_module`"
    name = launch.kernel
    path: list[Any] = resolve(module if module.parent is None else launch, name)
    container = path[0].name if path else None
    if container == "gpu.binary":
        return ""
    if container != "gpu.module" or len(path) <= name.count("::@"):
        return f"@{name} is not defined in a gpu.module"
    if not is_kernel(kernel := path[-1]):
        return f"@{name} is no `kernel`"
    given = tuple(operand.type for operand in launch.kernelOperands)
    if kernel.name == "gpu.func" and kernel.function_type.inputs.data != given:
        return f"@{name} takes ({join(kernel.function_type.inputs.data)}), not ({join(given)})"
    return ""
