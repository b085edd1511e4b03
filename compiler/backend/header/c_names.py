"""Which names a header can use, in C and in C++."""

from __future__ import annotations

import re

from odsgen.compiler.backend.header.c_types import NotInC
from odsgen.compiler.backend.library_names import BUILTINS

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
    continue contract_assert decltype default delete do double dynamic_cast else enum explicit
    export extern false float for friend goto if inline int long mutable namespace new noexcept
    not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
    requires restrict return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union
    unsigned using virtual void volatile while xor xor_eq"""
# Those that a compiler defines for some target, and the plainest of the standard headers.
_MACROS = """
    AVR FP_FAST_FMA FP_FAST_FMAF i386 linux mc68000 mips MIPSEB MIPSEL MSP430 powerpc PPC sparc
    sun unix WIN32 WIN64 WINNT complex errno I imaginary math_errhandling noreturn NULL stderr
    stdin stdout"""
_TAKEN = frozenset(f"{_KEYWORDS} {_MACROS}".split())
# What C reserves for the compiler, for <stdint.h> and for typedefs; and our own typedefs.
_RESERVED = re.compile(
    r"_[A-Z_].*|U?INT\w*_(MAX|MIN|WIDTH|C)|(PTRDIFF|SIG_ATOMIC|R?SIZE|WCHAR|WINT)_(MAX|MIN|WIDTH)"
    r"|.*_t|odsgen_.*"
)
# These have a meaning only outside a list of parameters.
_GLOBAL = frozenset(
    [
        "main",
        "std",
        "assert",
        "offsetof",
        "va_arg",
        "va_copy",
        "va_end",
        "va_list",
        "va_start",
    ]
)


def _is_free(name: str) -> bool:
    is_word = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) is not None
    return is_word and name not in _TAKEN and not _RESERVED.fullmatch(name)


def is_parameter_name(name: str) -> bool:
    """A parameter can do without one, so it takes none that looks like a macro's, as `EOF` does."""
    return _is_free(name) and not re.match("[A-Z][A-Z_0-9]", name)


def require_symbol_name(name: str) -> None:
    if not _is_free(name) or name in _GLOBAL:
        raise NotInC("C cannot use that name")
    if name in BUILTINS:
        raise NotInC("a C compiler would take it for the library's function")
