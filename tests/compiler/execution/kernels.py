"""Entry points in LLVM IR, and the machines that the tests run them on."""

from xdsl.context import Context
from xdsl.parser import Parser

from odsgen.compiler import execution
from odsgen.compiler.backend.codegen import object_code
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.execution import Library, Signature, entry_symbol
from odsgen.compiler.target import Target
from odsgen.compiler.target.target import NOTHING, host_target

HOST = host_machine()
NEON = Machine("aarch64-unknown-linux-gnu", "generic", "+neon")
SVE = NEON.with_features("+sve")
RISCV = Machine("riscv64-unknown-linux-gnu", "generic-rv64", "+m,+a,+f,+d,+c,+v")
I686 = Machine("i686-unknown-linux-gnu", "pentium4", "")
MACHINES = {"host": HOST, "aarch64": NEON, "riscv64": RISCV, "i686": I686}


def run(ir, machine, *rest):
    """`execution.run`, for the target that is just this machine."""
    config = {"triple": machine.triple} | ({"cpu": machine.cpu} if machine.cpu else {})
    target = (
        host_target()
        if machine == HOST
        else Target(NOTHING, config=config, features=machine.features)
    )
    return execution.run(ir, target, *rest)


def signature(function_type: str, index_bits: int = 64, written=()) -> Signature:
    type = Parser(Context(), function_type).parse_type()
    arguments, results = type.inputs.data, type.outputs.data
    return Signature(
        "f", arguments, results, index_bits, frozenset(written), "k.mlir:1:1"
    )


def entry(count: int, body: str) -> str:
    """The entry point of @f, whose body finds its slots in %s0, %s1 and so on."""
    slots = "".join(
        f"%at{n} = getelementptr ptr, ptr %slots, i32 {n}\n%s{n} = load ptr, ptr %at{n}\n"
        for n in range(count)
    )
    heading = f'define void @"{entry_symbol("f")}"(ptr %slots)'
    return f"{heading} {{\nstart:\n{slots}{body}\nret void\n}}\n"


def copying(type: str) -> str:
    return entry(
        2, f"%x = load {type}, ptr %s0, align 1\nstore {type} %x, ptr %s1, align 1"
    )


def descriptor(rank: int, index: str = "i64") -> str:
    return f"{{ptr, ptr, {index}, [{rank} x {index}], [{rank} x {index}]}}"


def load(ir: str, function_type: str, **options):
    library = Library(object_code(ir, HOST, 2))
    return library.function(signature(function_type, **options))
