"""Replaces the calls of an intrinsic in an LLVM module with code of ours.

llvmlite cannot edit an instruction. It can rename the intrinsic's declaration, link in a
definition of the new name, and inline that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from odsgen.compiler.backend.binding import llvm

Body = Callable[[Any], str | None]
"""Given a declaration, the instructions that take the place of a call, or None to keep it.

They find the arguments in `%a0`, `%a1` and so on.
"""


def replace_intrinsics(
    module: Any, context: Any, target_machine: Any, body_of: Body
) -> None:
    definitions = []
    for function in list(module.functions):
        if function.name.startswith("llvm.") and (body := body_of(function)):
            function.name = f"odsgen.{function.name}"
            result = function.global_value_type.get_function_return()
            parameters = ", ".join(
                f"{a.type} %a{n}" for n, a in enumerate(function.arguments)
            )
            head = f"linkonce_odr {result} @{function.name}({parameters})"
            definitions.append(f"define {head} alwaysinline {{\n{body}\n}}\n")
    if not definitions:
        return
    header = f'target datalayout = "{module.data_layout}"\ntarget triple = "{module.triple}"\n'
    module.link_in(llvm().parse_assembly(header + "".join(definitions), context))
    passes = llvm().create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    tuning = llvm().create_pipeline_tuning_options(speed_level=0)
    passes.run(module, llvm().create_pass_builder(target_machine, tuning))
