"""What Python does for a definition becomes a C++ function that the user supplies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import starmap

from odsgen.generator.emit.tablegen import spelling
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spelling import cpp_string, function, identifier
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.library import Function, Pass
from odsgen.generator.model.sorts import Sort

_REFUSING = "return parser.emitError(parser.getCurrentLocation()) << @;"
# A printer has no other way to fail.
_COMPLAINING = 'llvm::reportFatalUsageError(llvm::Twine("printing ") + @);'
_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "string": "std::string",
    "type": "::mlir::Type",
    "attribute": "::mlir::Attribute",
    "value": "::mlir::Value",
    "op": "::mlir::Operation *",
    "region": "::mlir::Region *",
    "block": "::mlir::Block *",
    "rewriter": "::mlir::OpBuilder *",
}


def owned_type(dialect: Dialect, sort: Sort) -> str:
    if sort.name == "list" and sort.item:
        return f"::llvm::SmallVector<{owned_type(dialect, sort.item)}>"
    if sort.name == "enum" and sort.about:
        return dialect.enum_class(dialect.definition(sort.about)) or "int64_t"
    return _TYPES.get(sort.name, "::odsgen::Val")


def passed_type(owned: str) -> str:
    if owned.startswith("::llvm::SmallVector"):
        return owned.replace("SmallVector", "ArrayRef", 1)
    return "::llvm::StringRef" if owned == "std::string" else owned


def declared(type: str, name: str) -> str:
    return f"{type}{name}" if type.endswith(("*", "&")) else f"{type} {name}"


def numbered(types: Iterable[str]) -> list[str]:
    return [declared(type, f"value{at}") for at, type in enumerate(types)]


def parameters(dialect: Dialect, function: Function) -> list[tuple[str, str]]:
    """The C++ type and name of each."""
    return [
        (passed_type(owned_type(dialect, each.sort)), identifier(each.name))
        for each in function.parameters
    ]


def _head(result: str, name: str, parameters: Iterable[str]) -> str:
    return f"{declared(result, name)}({', '.join(parameters)})"


def _declare(dialect: Dialect, within: str, head: str, stub: str) -> str:
    """`stub` has `@` for a message that says what is missing."""
    message = cpp_string(f"needs `{head}`, which the plug-in was built without")
    body = stub.replace("@", message)
    dialect.supplied[head] = within, function(f"LLVM_ATTRIBUTE_WEAK {head}", body)
    return f"`{head}`"


def _warn(
    dialect: Dialect,
    keyword: str,
    owner: Function | Pass,
    within: str,
    heads: Sequence[str],
) -> None:
    dialect.warn(
        f"the {keyword} `{owner.name}` is Python, which cannot cross to C++;"
        f" define {' and '.join(heads)} in the namespace {within.lstrip(':')}",
        owner.span,
    )


def declare_extern(dialect: Dialect, extern: Function) -> str:
    """Its C++ name."""
    result = owned_type(dialect, extern.result)
    result = f"std::optional<{result}>" if extern.may_decline else result
    within, name = spelling.namespace(extern.ref.home), identifier(extern.name)
    head = _head(result, name, starmap(declared, parameters(dialect, extern)))
    stub = "::odsgen::missing(@);\nreturn {};"
    _warn(dialect, "extern", extern, within, [_declare(dialect, within, head, stub)])
    return f"{within}::{name}"


def declare_pass(dialect: Dialect, found: Pass) -> str:
    """Its C++ name."""
    within, name = dialect.namespace, identifier(found.name)
    head = f"::llvm::LogicalResult {name}(::mlir::Operation *root)"
    cause = cpp_string(f"the pass {found.flag} is Python, so it ")
    stub = f"return ::mlir::emitError(root->getLoc(), {cause}) << @;"
    _warn(dialect, "pass", found, within, [_declare(dialect, within, head, stub)])
    return f"{within}::{name}"


def declare_syntax(dialect: Dialect, op: Op, class_name: str, reason: str) -> None:
    """For a format that ODS cannot say. ODS declares both methods."""
    parser = "::mlir::OpAsmParser &parser, ::mlir::OperationState &result"
    stubs = {
        f"::mlir::ParseResult {class_name}::parse({parser})": _REFUSING,
        f"void {class_name}::print(::mlir::OpAsmPrinter &printer)": _COMPLAINING,
    }
    heads = [_declare(dialect, dialect.namespace, *each) for each in stubs.items()]
    dialect.declared_by_ods.update(stubs)
    message = f"the format of {op.name} cannot cross to C++, for {reason}"
    dialect.warn(f"{message}; define {' and '.join(heads)}", op.span)


def declare_directive(
    dialect: Dialect,
    directive: Function,
    name: str,
    parsed: Sequence[str],
    printed: Sequence[str],
    is_optional: bool,
) -> None:
    """The parser and the printer for one use, each with those parameters."""
    result = f"::mlir::{'Optional' * is_optional}ParseResult"
    stubs = {
        _head(result, f"parse{name}", parsed): _REFUSING,
        _head("void", f"print{name}", printed): _COMPLAINING,
    }
    within = dialect.namespace
    heads = [_declare(dialect, within, *each) for each in stubs.items()]
    _warn(dialect, "directive", directive, within, heads)
