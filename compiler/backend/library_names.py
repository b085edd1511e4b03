"""Keeps a module's functions and globals apart from the C library's of the same names.

LLVM calls the library by name, for `math.exp`, for a copy or for a wide division, and it takes a
call of such a name to mean what C says. A symbol that is local gives up its name. One that the
linker must see is refused where the code also needs the library's.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from odsgen.compiler.backend import binding, codegen
from odsgen.compiler.backend.elf import read_symbols
from odsgen.compiler.backend.llvm_ir.spelling import global_name
from odsgen.compiler.backend.machine import Machine
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note

_MATH = """
    acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh
    cbrt ccos ccosh ceil cexp cimag clog clog10 conj copysign cos cosh cpow cproj creal csin
    csinh csqrt ctan ctanh drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax
    fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp gamma hypot ilogb isinf isnan
    j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan
    nearbyint nextafter nexttoward pow pow10 remainder remquo rint round roundeven scalb
    scalbln scalbn signbit significand sin sincos sincospi sinh sqrt tan tanh tgamma trunc
    y0 y1 yn"""
_OTHERS = """
    _Exit _exit abort abs aligned_alloc alloca atexit atof atoi atol atoll bcmp bcopy bzero
    calloc exit fegetenv fegetmode fesetenv fesetmode fflush ffs ffsl ffsll fiprintf fls flsl
    flsll fork fprintf fputc fputs free fscanf fwrite imaxabs index iprintf isalnum isalpha
    isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit
    labs llabs longjmp malloc memccpy memchr memcmp memcpy memmove mempcpy memrchr memset
    memset_pattern16 posix_memalign printf putc putchar puts realloc rindex scanf setjmp
    siprintf snprintf sprintf sscanf stpcpy stpncpy strcasecmp strcat strchr strcmp strcpy
    strcspn strdup strftime strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup
    strnlen strpbrk strrchr strspn strstr strtod strtof strtol strtold strtoll strtoul strtoull
    toascii tolower toupper vfork vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf
    wcslen"""
_SUFFIXES = ("", "f", "l", "f16", "f32", "f64", "f128")
BUILTINS = frozenset(_OTHERS.split()).union(
    stem + suffix for stem in _MATH.split() for suffix in _SUFFIXES
)
"""The functions that LLVM or a C compiler knows by name."""

LOCAL = (llvm.Linkage.internal, llvm.Linkage.private)
_OPERANDS = re.compile(r"^[ \t]+[a-z]\S*[ \t](.*)", re.MULTILINE)


def is_defined(op: Any) -> bool:
    """Of an `llvm.func` or a global."""
    if op.linkage is llvm.Linkage.available_externally:
        return False
    has_value = isinstance(op, llvm.MlirGlobalOp) and op.value is not None
    return has_value or op.linkage in LOCAL or op.regions[0].first_block is not None


def takes_a_library_name(op: Any) -> bool:
    """The routines of compiler-rt and libgcc all start with two underscores."""
    is_symbol = isinstance(op, llvm.FuncOp | llvm.MlirGlobalOp)
    name = op.sym_name if is_symbol else ""
    # A program may supply the stack protector's guard and handler.
    is_routine = name.startswith("__") and not name.startswith("__stack_chk_")
    return (name in BUILTINS or is_routine) and is_defined(op)


def hidden(op: Any) -> Any:
    """A private symbol gets a prefix in the object file, so no call by name can reach it."""
    op.linkage, op.visibility_ = llvm.Linkage.private, llvm.Visibility.default
    return op


def separate_from_library(module: Operation) -> None:
    ops = list(module.regions[0].ops)
    named: list[Any] = list(filter(takes_a_library_name, ops))
    for op in named:
        if op.linkage in LOCAL:
            hidden(op)
    # As with `-fno-builtin-NAME`, the optimiser neither folds calls of these nor makes new ones.
    builtins = [op.sym_name for op in named if op.sym_name in BUILTINS]
    words = [StringAttr(f"no-builtin-{name}") for name in builtins]
    for op in ops if words else ():
        if isinstance(op, llvm.FuncOp) and op.body.first_block:
            own = op.passthrough or ()
            op.passthrough = (*own, *(word for word in words if word not in own))


def refuse_taken_names(
    module: Operation, write: Callable[[Any], str], machine: Machine, level: int
) -> None:
    """For code that keeps its public names. `write` gives the LLVM IR of one symbol."""
    ops: list[Any] = list(module.regions[0].ops)
    public = [op for op in ops if takes_a_library_name(op) and op.linkage not in LOCAL]
    if not public:
        return
    needed: set[str] = set()
    # What is folded at one level is called at another.
    for each in {0, level or 2}:
        try:
            needed |= _needed_by(_with_hidden(ops, public, write), machine, each)
        except Error:
            # Stock MLIR may compile what we cannot. Any other output reports the fault itself.
            stems = {op.name.removeprefix("llvm.intr.") for op in walk(module)}
            stems |= {"fmod"} if llvm.FremOp.name in stems else set()
            needed |= {stem + suffix for stem in stems for suffix in _SUFFIXES}
    hint = Note("rename it, or make it private")
    faults = [
        Diagnostic(
            f"@{op.sym_name} would take the place of the library's `{op.sym_name}`,"
            " which the code of this module calls",
            place_of(op),
            (hint,),
        )
        for op in public
        if op.sym_name in needed
    ]
    if faults:
        raise Error(*faults)


def _with_hidden(
    ops: Sequence[Any], public: Sequence[Any], write: Callable[[Any], str]
) -> str:
    """Only the back end knows what it calls. In this module's code, such a name is the library's."""
    copies = {op: hidden(op.clone()) for op in public}
    functions = [op for op in public if isinstance(op, llvm.FuncOp)]
    kept = [f"ptr {global_name(op.sym_name)}" for op in functions]
    ir = "\n".join(write(copies.get(op, op)) for op in ops)
    ir += f"@llvm.compiler.used = appending global [{len(kept)} x ptr] [{', '.join(kept)}]"
    return f'{ir}, section "llvm.metadata"\n'


def _needed_by(ir: str, machine: Machine, level: int) -> set[str]:
    """The symbols that the code needs. Where there is no ELF file to read, perhaps more."""
    is_elf = binding.llvm().get_object_format(machine.triple) == "ELF"
    if is_elf and not machine.back_end.assembler:
        symbols = read_symbols(codegen.object_code(ir, machine, level))
        # A routine that the back end has added is local.
        return {*symbols.undefined, *symbols.local}
    assembly = codegen.assembly(ir, machine, level)
    words = set(re.findall(r"(?<![\w.])\w+", " ".join(_OPERANDS.findall(assembly))))
    # Mach-O and 32-bit Windows put an underscore before each name.
    return words | {word.removeprefix("_") for word in words}
