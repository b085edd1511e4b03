"""Users' traits and interfaces, as ODS's."""

from __future__ import annotations

from collections.abc import Iterable

from odsgen.generator.emit.tablegen import cpp_externs, spelling
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.expressions import interface_name
from odsgen.generator.emit.tablegen.spelling import camel, cpp_string, identifier
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Implementation, Op
from odsgen.generator.model.library import Function, Interface
from odsgen.generator.model.sorts import Home, Ref
from odsgen.generator.runtime.support.python_names import field_name

_BASES = {"Op": "OpTrait", "Type": "TypeTrait", "Attr": "AttributeTrait"}
_SUBJECTS = {
    "op": ("Op", "$_op.getOperation()"),
    "type": ("Type", "$_type"),
    "attribute": ("Attr", "$_attr"),
}
_PRELUDE = Home("prelude", is_builtin=True)
_UPSTREAM = {
    "Call": "CallOpInterface",
    "Callable": "CallableOpInterface",
    "RegionBranch": "RegionBranchOpInterface",
    "RegionBranchTerminator": "RegionBranchTerminatorOpInterface",
    "LoopLike": "LoopLikeOpInterface",
    "ViewLike": "ViewLikeOpInterface",
    "DestinationStyle": "DestinationStyleOpInterface",
    "ShapedDim": "ShapedDimOpInterface",
    "ConditionallySpeculatable": "ConditionallySpeculatable",
}


def marker(dialect: Dialect, ref: Ref, of: str) -> str:
    """A trait that only marks an `Op`, a `Type` or an `Attr`."""
    name, within = identifier(ref.name), f"{of.lower()}_traits"
    base = f"::mlir::{_BASES[of]}::TraitBase<Concrete, {name}>"
    declaration = f"template <typename Concrete> struct {name} : {base} {{}};"
    enclosed = f"namespace {within} {{\n{declaration}\n}} // namespace {within}"
    dialect.traits[enclosed] = None
    return f'Odsgen_{of}Trait<"{dialect.namespace}::{within}", "{name}">'


def _implementations(dialect: Dialect, op: Op) -> dict[Ref, Implementation]:
    extended = (e.implementation for e in dialect.module.extensions if e.op == op.name)
    return {each.interface: each for each in (*op.implements, *extended)}


def from_prelude(dialect: Dialect, op: Op, name: str) -> Implementation | None:
    return _implementations(dialect, op).get(Ref(_PRELUDE, name))


def own_interfaces(dialect: Dialect, refs: Iterable[Ref]) -> list[str]:
    return [dialect.record_name(dialect.class_for(r)) for r in refs if dialect.owns(r)]


def interface_traits(dialect: Dialect, op: Op) -> list[str]:
    """The dialect's own interfaces, and what upstream calls the prelude's."""
    found = own_interfaces(dialect, _implementations(dialect, op))
    attached = [v for k, v in _UPSTREAM.items() if from_prelude(dialect, op, k)]
    if from_prelude(dialect, op, "Callable"):
        dialect.need("cf")  # The inliner joins blocks with its branch.
        if op.has("Symbol") and any(a.name == "function_type" for a in op.attributes):
            attached.append("FunctionOpInterface")
    loop = from_prelude(dialect, op, "LoopLike")
    for answer in loop.answers if loop else ():
        if answer.name == "is_parallel" and answer.value != ex.constant(False):
            found.append("HasParallelRegion")
    if _returns(dialect, op):
        found.append('NativeOpTrait<"ReturnLike">')
    return found + [f"Odsgen_Attached<{name}>" for name in attached]


def _returns(dialect: Dialect, op: Op) -> bool:
    """Whether it may end a function, as odsgen's inliner sees it."""
    if not op.has("Terminator") or op.results or op.successors:
        return False
    if op.has("NoReturn") or from_prelude(dialect, op, "RegionBranchTerminator"):
        return False
    ends = (region.ends for each in dialect.module.ops for region in each.regions)
    return op.has("ReturnLike") or op.has("Pure") or op.name in ends


def write_interface(dialect: Dialect, interface: Interface) -> None:
    methods = [_method(dialect, interface, each) for each in interface.questions]
    fields = {
        "cppNamespace": spelling.td_string(dialect.namespace),
        "description": spelling.description(interface.doc),
        "methods": "[\n{}\n  ]".format(",\n".join(methods)) if methods else "",
    }
    name = dialect.class_for(interface.ref)
    dialect.add_record(
        name, f'{_SUBJECTS[interface.subject][0]}Interface<"{name}">', fields
    )


def _method(dialect: Dialect, interface: Interface, question: Function) -> str:
    result = cpp_externs.owned_type(dialect, question.result)
    parameters = cpp_externs.parameters(dialect, question)
    listed = ", ".join(f'"{type}":${name}' for type, name in parameters)
    given = spelling.braces(f"::odsgen::toVal({name})" for _, name in parameters)
    asked = f"{interface_name(interface.ref)}, {cpp_string(field_name(question.name))}"
    subject = _SUBJECTS[interface.subject][1]
    body = f"return ::odsgen::answer<{result}>({subject}, {asked}, [&] {{ return ::odsgen::List{given}; }});"
    is_property = question.keyword == "property"
    name = identifier(f"get{camel(question.name)}" if is_property else question.name)
    return (
        f'    InterfaceMethod<{spelling.summary(question.doc)}, "std::optional<{result}>", "{name}",'
        f" (ins{' ' * bool(listed)}{listed}), [{{\n      {body}\n    }}]>"
    )
