"""Users' traits and interfaces, as ODS's."""

from __future__ import annotations

from odsgen.generator.emit.tablegen import cpp_externs, spelling
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.expressions import interface_name
from odsgen.generator.emit.tablegen.spelling import camel, cpp_string, identifier
from odsgen.generator.model.library import Function, Interface
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.python_names import field_name

_BASES = {"Op": "OpTrait", "Type": "TypeTrait", "Attr": "AttributeTrait"}


def marker(dialect: Dialect, ref: Ref, of: str) -> str:
    """A trait that only marks an `Op`, a `Type` or an `Attr`."""
    name, within = identifier(ref.name), f"{of.lower()}_traits"
    base = f"::mlir::{_BASES[of]}::TraitBase<Concrete, {name}>"
    declaration = f"template <typename Concrete> struct {name} : {base} {{}};"
    enclosed = f"namespace {within} {{\n{declaration}\n}} // namespace {within}"
    dialect.traits[enclosed] = None
    return f'Odsgen_{of}Trait<"{dialect.namespace}::{within}", "{name}">'


def write_interface(dialect: Dialect, interface: Interface) -> None:
    methods = [_method(dialect, interface, each) for each in interface.questions]
    fields = {
        "cppNamespace": spelling.td_string(dialect.namespace),
        "description": spelling.description(interface.doc),
        "methods": "[\n{}\n  ]".format(",\n".join(methods)) if methods else "",
    }
    name = dialect.class_for(interface.ref)
    dialect.add_record(name, f'OpInterface<"{name}">', fields)


def _method(dialect: Dialect, interface: Interface, question: Function) -> str:
    result = cpp_externs.owned_type(dialect, question.result)
    parameters = cpp_externs.parameters(dialect, question)
    listed = ", ".join(f'"{type}":${name}' for type, name in parameters)
    given = spelling.braces(f"::odsgen::toVal({name})" for _, name in parameters)
    asked = f"{interface_name(interface.ref)}, {cpp_string(field_name(question.name))}"
    body = f"return ::odsgen::answer<{result}>($_op, {asked}, [&] {{ return ::odsgen::List{given}; }});"
    is_property = question.keyword == "property"
    name = identifier(f"get{camel(question.name)}" if is_property else question.name)
    return (
        f'    InterfaceMethod<{spelling.summary(question.doc)}, "std::optional<{result}>", "{name}",'
        f" (ins{' ' * bool(listed)}{listed}), [{{\n      {body}\n    }}]>"
    )
