"""The dialects and the modules that are measured."""

from __future__ import annotations

NARROW = {
    "vector<8xi8>": "vector<8xi16>",
    "vector<4xi16>": "vector<4xi32>",
    "vector<2xi32>": "vector<2xi64>",
}
FORMAT = "$a `,` $b attr-dict `:` type($a) `to` type($res)"


def smull_ods(count: int) -> str:
    """No family and no alias: each op is spelled out, as in the TableGen."""
    return "dialect bench\n" + "".join(f"""
/// Multiplies lanes into lanes of twice the width, way {at}.
op mul{at}[T: {" | ".join(NARROW)}](a: T, b: T) -> (res: widen(T)) {{
  is Pure, Commutative
  requires aarch64.neon
  intrinsic "llvm.aarch64.neon.smull"
  format "{FORMAT}"
}}
""" for at in range(count))


def smull_td(count: int) -> str:
    """The native ops alone. Upstream would need a raw op and a conversion for each too."""
    return """
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Bench_Dialect : Dialect { let name = "bench"; let cppNamespace = "::bench"; }
""" + "".join(
        f"""
def Mul{at}Op : Op<Bench_Dialect, "mul{at}", [Pure, Commutative, AllTypesMatch<["a", "b"]>,
    TypesMatchWith<"twice as wide", "a", "res", "::llvm::cast<::mlir::VectorType>($_self).scaleElementBitwidth(2)">]> {{
  let summary = "Multiplies lanes into lanes of twice the width, way {at}.";
  let arguments = (ins VectorOfLengthAndType<[8, 4, 2], [I8, I16, I32]>:$a,
                       VectorOfLengthAndType<[8, 4, 2], [I8, I16, I32]>:$b);
  let results = (outs VectorOfLengthAndType<[8, 4, 2], [I16, I32, I64]>:$res);
  let assemblyFormat = "{FORMAT}";
}}
""" for at in range(count)
    )


PLUGIN = """
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "dialect-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"
#include "dialect-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"
void bench::BenchDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "op-defs.inc"
      >();
}
extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "bench", "1",
          [](mlir::DialectRegistry *registry) { registry->insert<bench::BenchDialect>(); }};
}
"""


BUILD_SMULL = """
from xdsl.dialects.builtin import VectorType, i8
from xdsl.ir import Block
import bench
bench.mul2500(*Block(arg_types=[VectorType(i8, [8])] * 2).args)
"""


def smull_uses(count: int) -> str:
    uses = "".join(
        f"  %r{at} = bench.mul{at} %a, %a : vector<8xi8> to vector<8xi16>\n"
        for at in range(count)
    )
    return f"func.func @f(%a: vector<8xi8>) {{\n{uses}  return\n}}\n"


def arithmetic(count: int, size: int = 100) -> str:
    """Functions of `size` ops. Nothing in them folds, and nothing is unused."""
    names = ("addi", "muli", "xori", "subi")
    body = "".join(
        f"  %v{at + 2} = arith.{names[at % 4]} %v{at + 1}, %v{at} : i32\n"
        for at in range(size)
    )
    head, end = "(%v0: i32, %v1: i32) -> i32", f"  return %v{size + 1} : i32\n"
    return "".join(
        f"func.func @f{at}{head} {{\n{body}{end}}}\n" for at in range(count // size)
    )


def branches(count: int) -> str:
    """One function of that many blocks, each of which may leave."""
    blocks = "".join(
        f"^b{at}(%x{at}: i32):\n"
        f"  %y{at} = arith.muli %x{at}, %n : i32\n"
        f"  %c{at} = arith.cmpi eq, %y{at}, %n : i32\n"
        f"  cf.cond_br %c{at}, ^b{count}(%x{at} : i32), ^b{at + 1}(%y{at} : i32)\n"
        for at in range(count)
    )
    last = f"^b{count}(%r: i32):\n  return %r : i32\n"
    return f"func.func @f(%n: i32) -> i32 {{\n  cf.br ^b0(%n : i32)\n{blocks}{last}}}\n"


def rules(count: int) -> str:
    """All have one root, which is the hardest case for an index."""
    return (
        "dialect ruled\nop tag(a: i32; n: i32) -> i32 { is Pure }\nop done(a: i32) -> i32 { is Pure }\n"
        + "".join(
            f"rewrite r{at}: tag(a, n = {at}) => done(a)\n" for at in range(count)
        )
    )


def tagged(count: int) -> str:
    """One op in ten has a rule, however many there are."""
    body = "".join(
        f"  %v{at + 1} = ruled.tag %v{at} {{n = {-at if at % 10 else at // 10 % 10} : i32}} : (i32) -> i32\n"
        for at in range(count)
    )
    return f"func.func @f(%v0: i32) -> i32 {{\n{body}  return %v{count} : i32\n}}\n"


def devices(count: int) -> str:
    listed = "".join(f"  device d{at} {{ memory = {at} }}\n" for at in range(count))
    return f"use targets\ntarget many: targets.x86_64 {{\n{listed}}}\n"


def misspelt(count: int) -> str:
    """Each op has a wrong type, case, member, op name and feature, each like many names."""
    cases = ", ".join(f"case{at}" for at in range(count))
    return f"dialect bench\nenum Mode {{ {cases} }}\n" + "".join(f"""
alias Narrow{at} = i8
op o{at}(a: Narow{at}, part{at}: Int; mode: Mode = csae{at}) {{
  verify part{at}.op.prat{at} == 1 or part{at}.op.name == "bench.p{at}" else "no"
  requires x86.avx{at}x
}}
""" for at in range(count))


REFUSED = """
import sys
from odsgen.cli.group import odsgen
try:
    odsgen(["check", sys.argv[1]])
except SystemExit as end:
    sys.exit(end.code != 1)
"""


def cases(count: int) -> str:
    listed = ", ".join(f"case{at}" for at in range(count))
    return f"dialect bench\nenum Mode {{ {listed} }}\n" + "".join(
        f'op o{at}(; mode: Mode = case{at}) {{ format "$mode attr-dict" }}\n'
        for at in range(20)
    )
