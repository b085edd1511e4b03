"""Joins the LLVM IR of several targets, and puts a dispatcher in each function's place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from odsgen.compiler.backend.versions import llvm_text
from odsgen.compiler.backend.versions.detection import CHOOSE, chooser, needed_features
from odsgen.compiler.backend.versions.llvm_text import Function, with_suffix
from odsgen.compiler.backend.versions.ranking import common_target, rank, register_bits
from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import error

_CHOSEN = "@odsgen.version"
_NOT_YET = -1
_INDIRECT_CALL = re.compile(r"\bcall .* %[\w.]+\(.*")
# The linker may take another module's definition, so calls must go by the plain name.
_REPLACEABLE = re.compile(r"\b(weak|linkonce) ")
_NOT_OF_A_VERSION = re.compile(
    r'"target-(cpu|features)"="[^"]*"|\bcomdat\(\$("[^"]*"|[^)]*)\)'
)
_SME_INTERFACE = re.compile(
    r'"aarch64_(pstate_sm_(enabled|compatible)|(in|out|inout|preserves)_za)"'
)


def join_versions(versions: Sequence[tuple[Target, str]]) -> str:
    """One module, to be compiled for the `common_target`, from each target's own.

    One of them, the baseline, must need no feature that another lacks.
    """
    versions = sorted(versions, key=lambda version: rank(version[0]))
    targets = [target for target, _ in versions]
    common = common_target(targets)
    alike_bits = register_bits(common)
    passes_differently = any(register_bits(each) != alike_bits for each in targets)
    # Without vector registers, even a narrow vector is passed in another way.
    if common.architecture == "riscv" and not common.has("riscv.zve32x"):
        alike_bits, passes_differently = 0, any(t.has("riscv.zve32x") for t in targets)
    shared: dict[str, str] = {}
    code: list[str] = []
    functions: list[dict[str, Function]] = []
    for position, (target, text) in enumerate(versions):
        lines, own = llvm_text.split_module(
            llvm_text.renumbered(text, position, len(versions))
        )
        callees = {
            f.symbol: with_suffix(f.symbol, target.name)
            for f in own
            if not _REPLACEABLE.search(f.linkage)
        }
        names: dict[str, str] = {}
        for number, line in enumerate(lines):
            if not line.startswith(("module asm ", "!llvm.module.flags ")):
                _share(line, shared, names, target.name)
            elif position == 0:
                shared[str(number)] = line
        if passes_differently:
            _check_foreign_calls(lines, own, alike_bits)
        functions.append({function.symbol: function for function in own})
        for function in own:
            code.append(llvm_text.renamed(_version(function, target), names, callees))
    for symbol, function in functions[0].items():
        if all(symbol in others for others in functions):
            code += (_thunk(function, t) for t in targets if _has_vectors(function))
            code.append("\n".join(_dispatcher(function, targets)))
    wanted = [needed_features(target) - needed_features(common) for target in targets]
    assert not wanted[0]
    choose = chooser(common, wanted, _attributes(common))
    chosen = f"{_CHOSEN} = internal global i32 {_NOT_YET}"
    return "\n\n".join(["\n".join([*shared.values(), chosen]), *code, choose]) + "\n"


def _share(
    line: str, shared: dict[str, str], names: dict[str, str], version: str
) -> None:
    """All versions have one copy of each global, unless it is a constant that differs."""
    if line.startswith(("target ", "source_filename", ";")):
        shared.setdefault(line.partition("=")[0], line)
    elif not line.startswith(("@", "declare ")) or not (
        symbol := llvm_text.symbol_in(line)
    ):
        shared[line] = line
    elif shared.setdefault(symbol, line) != line and re.match(
        r" = (private|internal) [\w ()]*constant ", llvm_text.bare(line)
    ):
        names[symbol] = with_suffix(symbol, version)
        shared[names[symbol]] = line.replace(symbol, names[symbol], 1)


def _check_foreign_calls(
    lines: Sequence[str], functions: Sequence[Function], vector_bits: int
) -> None:
    """Only the version's own functions, called by name, pass vectors as it does."""
    calls = [
        (f"{symbol} is defined elsewhere", llvm_text.bare(line))
        for line in lines
        if line.startswith("declare ")
        and not (symbol := llvm_text.symbol_in(line) or "").startswith("@llvm.")
    ]
    calls += [
        (f"{function.symbol} calls a function by its address", call)
        for function in functions
        for call in _INDIRECT_CALL.findall(llvm_text.bare(function.body))
    ]
    calls += [
        (f"{f.symbol} may be replaced by the linker", f"{f.result} {f.declared}")
        for f in functions
        if _REPLACEABLE.search(f.linkage)
    ]
    sizes = {"half": 16, "bfloat": 16, "float": 32}
    for what, text in calls:
        for lanes, element in re.findall(r"<(\d+) x (\w+)>", text):
            bits = int(element[1:]) if element[1:].isdigit() else sizes.get(element, 64)
            if int(lanes) * bits > vector_bits or bits == 1:
                raise error(
                    f"{what}, and the versions would each pass its "
                    f"<{lanes} x {element}> in other registers; pass it in memory"
                )


def _attributes(target: Target, *own_features: str) -> str:
    machine = target._machine
    assert machine is not None
    features = machine.with_features(*own_features).features
    return f'"target-cpu"="{machine.cpu}" "target-features"="{features}"'


def _with_target(attributes: str, target: Target) -> str:
    """String attributes stand after `unnamed_addr`, and before a section or metadata.

    A compiler's front end gives each function a CPU, which would hide the version's.
    """
    own = re.findall(r'"target-features"="([^"]*)"', attributes)
    attributes = _NOT_OF_A_VERSION.sub("", attributes)
    first = re.match(r"((local_)?unnamed_addr )?(addrspace\(\d+\) )?", attributes + " ")
    at = first.end() if first else 0
    return f"{attributes[:at]} {_attributes(target, *own)} {attributes[at:]}".strip()


def _version(function: Function, target: Target) -> str:
    if function.declared.endswith("..."):
        raise error(f"{function.symbol} is variadic, so it cannot have versions")
    if _SME_INTERFACE.search(function.attributes) and not re.match(
        "internal|private", function.linkage
    ):
        raise error(
            f"{function.symbol} is called in streaming mode or shares ZA, so it cannot have"
            " versions; make it private, and call it from a function that is neither"
        )
    symbol = with_suffix(function.symbol, target.name)
    head = f"{function.convention}{function.result} {symbol}({function.declared})"
    return f"define internal {head} {_with_target(function.attributes, target)} {{\n{function.body}"


def _is_vector(type: str) -> bool:
    """Or may hold one. Which registers carry a vector depends on the features."""
    return "<" in type or "%" in type


def _has_vectors(function: Function) -> bool:
    return any(
        map(_is_vector, [function.result, *(p.type for p in function.parameters)])
    )


def _arguments(function: Function) -> list[str]:
    return [f"{p.type}{p.attributes} %a{n}" for n, p in enumerate(function.parameters)]


def _in_memory(function: Function) -> str:
    """The parameters of a thunk: each vector's address, and last the result's."""
    pairs = enumerate(zip(function.parameters, _arguments(function), strict=True))
    passed = [f"ptr %m{n}" if _is_vector(p.type) else own for n, (p, own) in pairs]
    return ", ".join([*passed, *(["ptr %result"] if function.result != "void" else [])])


def _call(function: Function, target: Target, name: str) -> str:
    callee = with_suffix(function.symbol, target.name)
    call = f"call {function.convention}{function.result} {callee}({', '.join(_arguments(function))})"
    return f"  {call}" if function.result == "void" else f"  {name} = {call}"


def _thunk(function: Function, target: Target) -> str:
    symbol = with_suffix(function.symbol, f"{target.name}.in_memory")
    lines = [
        f"define internal void {symbol}({_in_memory(function)}) {_attributes(target)} {{"
    ]
    for n, parameter in enumerate(function.parameters):
        if _is_vector(parameter.type):
            lines.append(f"  %a{n} = load {parameter.type}, ptr %m{n}")
    lines.append(_call(function, target, "%value"))
    if function.result != "void":
        lines.append(f"  store {function.result} %value, ptr %result")
    return "\n".join([*lines, "  ret void", "}"])


def _dispatcher(function: Function, targets: Sequence[Target]) -> Iterator[str]:
    result, has_vectors = function.result, _has_vectors(function)
    head = f"{function.linkage}{function.convention}{result} {function.symbol}"
    yield f"define {head}({', '.join(_arguments(function))}) {{"
    yield "entry:"
    if has_vectors and result != "void":
        yield f"  %result = alloca {result}"
    for n, parameter in enumerate(function.parameters):
        if _is_vector(parameter.type):
            yield f"  %m{n} = alloca {parameter.type}"
            yield f"  store {parameter.type} %a{n}, ptr %m{n}"
    # Threads that race here all store the same number.
    cases = " ".join(f"i32 {n}, label %version{n}" for n in range(1, len(targets)))
    yield f"  %known = load atomic i32, ptr {_CHOSEN} monotonic, align 4"
    yield f"  switch i32 %known, label %version0 [ i32 {_NOT_YET}, label %ask {cases} ]"
    yield "ask:"
    yield f"  %chosen = call i32 {CHOOSE}()"
    yield f"  store atomic i32 %chosen, ptr {_CHOSEN} monotonic, align 4"
    yield f"  switch i32 %chosen, label %version0 [ {cases} ]"
    for n, target in enumerate(targets):
        yield f"version{n}:"
        if not has_vectors:
            yield _call(function, target, f"%value{n}")
        else:
            thunk = with_suffix(function.symbol, f"{target.name}.in_memory")
            yield f"  call void {thunk}({_in_memory(function)})"
            if result != "void":
                yield f"  %value{n} = load {result}, ptr %result"
        yield "  ret void" if result == "void" else f"  ret {result} %value{n}"
    yield "}"
