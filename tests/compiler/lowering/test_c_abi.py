"""Every kind of call, both ways, against C that clang compiles for the same machine."""

import json
import random
import re
import subprocess

import pytest

from odsgen.compiler.backend.tools import find_tool
from tests.support.commands import odsgen, pipeline

NARROW = {
    "i1": "bool", "i8": "int8_t", "si8": "int8_t", "ui8": "uint8_t", "i16": "int16_t",
    "ui16": "uint16_t", "i32": "int32_t", "ui32": "uint32_t",
}  # fmt: skip
COMMON = [*NARROW, "i64", "index", "f16", "f32", "f64", "f128"]
VECTORS = ["vector<16xi8>", "vector<4xf32>", "vector<8xf16>", "vector<2xindex>"]
# The options of clang, the name of qemu, the code of `leave`, and the types beyond the common.
X86_64 = "", "x86_64", "mov $60, %eax; syscall", ["i128", "f80", *VECTORS]
I686 = "-msse2", "i386", "mov 4(%esp), %ebx; mov $1, %eax; int $0x80", ["f80"]
AARCH64 = "", "aarch64", "mov x8, 93; svc 0", ["i128", "vector<2xi32>", *VECTORS]
RISCV = "-march=rv64gc", "riscv64", "li a7, 93; ecall", ["i128"]
MACHINES = {
    "--target x86_64": X86_64,
    "--versions x86_64,x86_64_v3": X86_64,
    "--target i686 --cpu pentium4": I686,
    "--target aarch64": AARCH64,
    "--target riscv64_v": RISCV,
    "--target riscv64_v --set index_bits=32": RISCV,
}
LIBRARY = """
void leave(int status);
void *memcpy(void *to, const void *from, __SIZE_TYPE__ n) {
  for (volatile char *at = to; n--;) at[n] = ((const char *)from)[n];
  return to;
}
__attribute__((noinline)) static bool same(const void *a, const void *b, int n) {
  while (n--) if (((const char *)a)[n] != ((const char *)b)[n]) return false;
  return true;
}
"""


def check_against_c(folder, options, module, definitions, checks):
    """Links the two into a program, which stops at the first check that does not hold."""
    flags, qemu, exit, _ = MACHINES[options]
    for emit, name in (("header", "k.h"), ("obj", "k.o")):
        pipeline(f"odsgen compile - {options} --emit {emit} -o {folder / name}", module)
    body = "".join(
        f"  if (!({each})) leave({n});\n" for n, each in enumerate(checks, 1)
    )
    (folder / "main.c").write_text(
        f'#include <stdarg.h>\n#include "k.h"\nasm("leave: {exit}");\n{LIBRARY}{definitions}\n'
        f"{'__attribute__((force_align_arg_pointer))' * ('86' in qemu)}\n"
        f"void _start(void) {{\n{body}  leave(0);\n}}\n"
    )
    clang = [find_tool("clang"), f"--target={qemu}-linux-gnu", *flags.split(), "-O2"]
    for command in (
        [*clang, "-ffreestanding", "-Werror", "-c", "main.c"],
        [find_tool("ld.lld"), "-static", "main.o", "k.o", "-o", "main"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    cpu = "rv64,v=true,vext_spec=v1.0" if qemu == "riscv64" else "max"
    status = subprocess.run(
        [find_tool(f"qemu-{qemu}"), "-cpu", cpu, folder / "main"]
    ).returncode
    assert status == 0, checks[status - 1] if status > 0 else "it crashed"


def narrow_calls(n, type):
    """Each function cuts its argument down, which leaves the other bits in the register."""
    signless = type.lstrip("su").replace("index", "i32")
    cut = f"%t = llvm.trunc %x : i64 to {signless}\n"
    cast = f"{cut} %v = builtin.unrealized_conversion_cast %t : {signless} to {type}\n"
    said = " {llvm.zeroext}" * (type in ("ui8", "ui16"))
    in_func = f"""
    func.func private @take{n}({type}) -> i64
    func.func private @wrapped{n}({type}) -> i64 attributes {{llvm.emit_c_interface}}
    func.func @weak{n}(%v: {type}) -> i64 attributes {{llvm.linkage = #llvm.linkage<weak>}} {{
      %r = arith.constant 77 : i64
      return %r : i64
    }}
    func.func @indirect{n}(%f: ({type}) -> i64, %x: i64) -> i64 {{
      {cast} %r = func.call_indirect %f(%v) : ({type}) -> i64
      return %r : i64
    }}
    func.func @give{n}(%x: i64) -> {type} attributes {{llvm.emit_c_interface}} {{
      {cast} return %v : {type}
    }}
    func.func private @hidden{n}(%x: i64) -> {type} {{ {cast} return %v : {type} }}
    func.func @callback{n}() -> ((i64) -> {type}) {{
      %f = func.constant @hidden{n} : (i64) -> {type}
      return %f : (i64) -> {type}
    }}"""
    in_func += "".join(f"""
    func.func @call_{callee}{n}(%x: i64) -> i64 {{
      {cast} %r = func.call @{callee}{n}(%v) : ({type}) -> i64
      return %r : i64
    }}""" for callee in ("take", "wrapped", "weak"))
    return in_func + f"""
    llvm.func @raw_take{n}({signless}{said}) -> i64
    llvm.func @raw_direct{n}(%x: i64) -> i64 {{
      {cut} %r = llvm.call @raw_take{n}(%t) : ({signless}) -> i64
      llvm.return %r : i64
    }}
    llvm.func @raw_indirect{n}(%f: !llvm.ptr, %x: i64) -> i64 {{
      {cut} %r = llvm.call %f(%t) : !llvm.ptr, ({signless}{said}) -> i64
      llvm.return %r : i64
    }}
    llvm.func @raw_give{n}(%x: i64) -> ({signless}{said}) {{ {cut} llvm.return %t : {signless} }}
    llvm.func @variadic{n}(%count: i32, %x: i64) -> i64 {{
      {cut} %r = llvm.call @last(%count{", %t" * 10}) vararg(!llvm.func<i64 (i32, ...)>)
        : (i32{f", {signless}{said}" * 10}) -> i64
      llvm.return %r : i64
    }}"""


@pytest.mark.parametrize("options", MACHINES)
def test_narrow_integers_are_extended(tmp_path, options):
    narrow = NARROW | ({"index": "int32_t"} if "index_bits" in options else {})
    module = """
    llvm.func @last(i32, ...) -> i64
    llvm.func @real(i32, ...) -> i64
    llvm.func @variadic_float(%count: i32, %x: f32) -> i64 {
      %r = llvm.call @real(%count, %x) vararg(!llvm.func<i64 (i32, ...)>) : (i32, f32) -> i64
      llvm.return %r : i64
    }"""
    definitions = """
    int64_t last(int count, ...) {
      va_list rest; va_start(rest, count);
      while (--count) va_arg(rest, int);
      return va_arg(rest, int);
    }
    int64_t real(int count, ...) {
      va_list rest; va_start(rest, count);
      return va_arg(rest, double) == 2.5;
    }
    volatile int64_t x = 0x1234567887658386;
    """
    checks = ["variadic_float(1, 2.5)"]
    for n, (type, c) in enumerate(narrow.items()):
        module += narrow_calls(n, type)
        # RISC-V extends even a `uint32_t` by its sign.
        widened = "(int32_t)" * (c == "uint32_t")
        callees = ["take", "_mlir_ciface_wrapped", "weak", "raw_take"]
        calls = [
            f"{name}{n}(x)"
            for name in ("call_take", "call_wrapped", "call_weak", "raw_direct")
        ]
        definitions += "".join(
            f"int64_t {name}{n}({c} v) {{ return {widened}v; }}\n" for name in callees
        )
        calls += [f"{name}{n}(take{n}, x)" for name in ("indirect", "raw_indirect")]
        calls += [f"variadic{n}({count}, x)" for count in (1, 10)]
        calls += [
            f"{widened}{name}{n}(x)"
            for name in ("give", "_mlir_ciface_give", "raw_give")
        ]
        calls.append(f"{widened}(({c} (*)(int64_t))callback{n}())(x)")
        expected = "(x & 1)" if c == "bool" else f"{widened}({c})x"
        checks += [f"(int64_t){call} == {expected}" for call in calls]
    check_against_c(tmp_path, options, module, definitions, checks)


@pytest.mark.parametrize(
    "options", [each for each in MACHINES if "index_bits" not in each]
)
def test_each_type_of_the_header_crosses_in_registers_and_on_the_stack(
    tmp_path, options
):
    """Each side compares what it gets with globals that both can see."""
    chance = random.Random(options)
    kinds = COMMON + MACHINES[options][3]
    types = [*kinds, *kinds[5:], "f32", "f64", "f16", "i8"]
    chance.shuffle(types)
    numbers = range(len(types))
    listed = ", ".join(types)
    values = ", ".join(f"%v{n}" for n in numbers)

    def load(n):
        return f"%m{n} = memref.get_global @sent{n} : memref<{types[n]}>\n%v{n} = memref.load %m{n}[] : memref<{types[n]}>\n"

    def store(n):
        return f"%m{n} = memref.get_global @got{n} : memref<{types[n]}>\nmemref.store %v{n}, %m{n}[] : memref<{types[n]}>\n"

    loads, stores = "".join(map(load, numbers)), "".join(map(store, numbers))
    module = f"""
    func.func private @c_takes({listed})
    func.func @passes() {{ {loads} func.call @c_takes({values}) : ({listed}) -> () \n return }}
    func.func @takes({", ".join(f"%v{n}: {t}" for n, t in enumerate(types))})
        attributes {{llvm.emit_c_interface}} {{ {stores} return }}
    func.func @all() -> ({listed}) attributes {{llvm.emit_c_interface}} {{
      {loads} return {values} : {listed}
    }}"""
    definitions, resets, checks = "", "", []
    for n, type in enumerate(types):
        module += "".join(
            f"\nmemref.global @{name}{n} : memref<{type}> = uninitialized"
            for name in ("sent", "got")
        )
        data = chance.randbytes(16).translate(bytes(range(128, 192)) * 4)
        data = b"\1" if type == "i1" else data
        size = "10" if type == "f80" else f"sizeof sent{n}"
        text = "".join(f"\\x{byte:x}" for byte in data)
        definitions += f"#define ARRIVED{n} same(&got{n}, &sent{n}, {size})\n"
        resets += f'memcpy(&sent{n}, "{text}", {size}); memcpy(&got{n}, (char[16]){{0}}, {size});\n'
        if type not in types[:n]:
            module += f"""
            func.func private @c_gives{n}() -> {type}
            func.func @gives{n}() -> {type} {{ {load(n)} return %v{n} : {type} }}
            func.func @gets{n}() {{ %v{n} = func.call @c_gives{n}() : () -> {type}\n {store(n)} return }}"""
            definitions += f"__typeof(sent{n}) c_gives{n}(void) {{ return sent{n}; }}\n"
            checks += [
                f"reset(), {call}, ARRIVED{n}"
                for call in (f"got{n} = gives{n}()", f"gets{n}()")
            ]
    sent = ", ".join(f"sent{n}" for n in numbers)
    definitions += f"""
    __attribute__((noinline)) static void reset(void) {{ {resets} }}
    __attribute__((noinline)) static bool arrived(void) {{ return {" && ".join(f"ARRIVED{n}" for n in numbers)}; }}
    void c_takes({", ".join(f"__typeof(sent{n}) v{n}" for n in numbers)}) {{
      {"".join(f"got{n} = v{n}; " for n in numbers)}
    }}
    odsgen_all_results each;"""
    kept = ", ".join(f"got{n} = each.r{n}" for n in numbers)
    calls = [
        "passes()",
        f"takes({sent})",
        f"_mlir_ciface_takes({sent})",
        f"_mlir_ciface_all(&each), {kept}",
    ]
    checks += [f"reset(), {call}, arrived()" for call in calls]
    check_against_c(tmp_path, options, module, definitions, checks)


@pytest.mark.parametrize(
    "triple",
    [
        "arm64-apple-macosx",
        "x86_64-apple-macosx",
        "powerpc64le-unknown-linux-gnu",
        "wasm32-unknown-unknown",
    ],
)
def test_where_nothing_runs_the_attributes_are_those_of_clang(triple):
    def extensions(ir):
        heads = re.findall(
            r"(?m)^(?:define|declare).* @(?:take|give)\d.*|call .*void %.*", ir
        )
        return sorted(
            (re.findall(r"@(\w+)", head), re.findall("signext|zeroext", head))
            for head in heads
        )

    module, source = "", "#include <stdbool.h>\n#include <stdint.h>\n"
    for n, (type, c) in enumerate(NARROW.items()):
        module += f"""
        func.func private @take{n}({type})
        func.func @give{n}(%f: ({type}) -> (), %m: memref<{type}>) -> {type} {{
          %v = memref.load %m[] : memref<{type}>
          func.call @take{n}(%v) : ({type}) -> ()
          func.call_indirect %f(%v) : ({type}) -> ()
          return %v : {type}
        }}"""
        source += f"void take{n}({c}); {c} give{n}(void (*f)({c}), {c} *m) {{ take{n}(*m); f(*m); return *m; }}\n"
    theirs = pipeline(
        f"clang --target={triple} -ffreestanding -xc -S -emit-llvm -o - -", source
    )
    ours = pipeline(
        f"odsgen compile - --set triple={triple} --set index_bits=64 -O0 --emit llvm",
        module,
    )
    assert len(extensions(theirs)) == 3 * len(NARROW)
    assert extensions(ours) == extensions(theirs)


THROUGH_A_VALUE = """
func.func @wide(%b: i8 {llvm.zeroext}) -> i32 {
  %r = arith.extui %b : i8 to i32
  return %r : i32
}
func.func private @apply(%f: (i8) -> i32, %b: i8) -> i32 attributes {no_inline} {
  %r = func.call_indirect %f(%b) SAID : (i8) -> i32
  return %r : i32
}
func.func @f(%b: i8) -> i32 {
  %f = func.constant @wide : (i8) -> i32
  %r = func.call @apply(%f, %b) : ((i8) -> i32, i8) -> i32
  return %r : i32
}"""


def test_a_call_through_a_value_must_pass_as_its_callees_ask():
    said = THROUGH_A_VALUE.replace("SAID", "{arg_attrs = [{llvm.zeroext}]}")
    ran = pipeline("odsgen run - -O0 --entry f --arg 200", said)
    assert json.loads(ran)["results"] == [200]
    refused = odsgen("compile", "-", input=THROUGH_A_VALUE.replace("SAID", ""))
    assert ":7:8: error: this call may reach @wide" in refused.messages


@pytest.mark.parametrize(
    "target", ["--target riscv64_v", "--set triple=riscv64-unknown-linux-gnu"]
)
def test_risc_v_passes_every_row_of_a_vector(target):
    shapes = [(2, 3, 5), (2, 3, 24), (18, 2, 8), (3, 32, 64), (2, 1, 256), (2, 4, 32)]
    chance = random.Random(0)
    types = [f"vector<{rows}x{lanes}xi{bits}>" for rows, lanes, bits in shapes]
    values = [
        [[chance.getrandbits(bits - 1) for _ in range(lanes)] for _ in range(rows)]
        for rows, lanes, bits in shapes
    ]
    parameters = ", ".join(f"%v{n}: {type}" for n, type in enumerate(types))
    names = ", ".join(f"%v{n}" for n in range(len(types)))
    module = f"func.func @f({parameters}) -> ({', '.join(types)}) {{ return {names} : {', '.join(types)} }}"
    arguments = " ".join(f"--arg '{value}'" for value in values)
    ran = pipeline(f"odsgen run - {target} -O0 --entry f {arguments}", module)
    assert json.loads(ran)["results"] == values


@pytest.mark.parametrize(
    "said",
    [
        'target_cpu = "x86-64-v3"',
        'target_features = #llvm.target_features<["+avx"]>',
        'passthrough = ["cold", ["target-features", "+avx"]]',
    ],
)
@pytest.mark.parametrize("dialect", ["func", "llvm"])
def test_a_wrapper_passes_vectors_with_the_features_of_its_function(dialect, said):
    module = f"""{dialect}.func @f(%v: vector<8xi32>) -> vector<8xi32> attributes {{{said}}} {{
      %r = llvm.add %v, %v : vector<8xi32>
      {dialect}.return %r : vector<8xi32>
    }}"""
    ran = pipeline(
        "odsgen run - --target x86_64 --entry f --arg [1,2,3,4,5,6,7,8]", module
    )
    assert json.loads(ran)["results"] == [list(range(2, 17, 2))]


NEEDS_THE_ABI = """
llvm.func @narrow(i8, i1) -> i16
llvm.func @wide(!llvm.struct<(array<2 x vector<8xf32>>, i8)>)
llvm.func internal @exp(%x: f64) -> f64 { llvm.return %x : f64 }
llvm.func @f(%a: i8, %b: i1, %x: f64, %s: !llvm.struct<(array<2 x vector<8xf32>>, i8)>) -> f64 {
  %r = llvm.call @narrow(%a, %b) : (i8, i1) -> i16
  llvm.call @wide(%s) : (!llvm.struct<(array<2 x vector<8xf32>>, i8)>) -> ()
  %y = llvm.call @exp(%x) : (f64) -> f64
  llvm.return %y : f64
}
"""


@pytest.mark.parametrize("target", ["x86_64", "aarch64", "riscv64_v"])
def test_opt_converts_for_a_target_as_compile_does(target):
    opt = f"odsgen opt --target {target} --convert-to-llvm"
    compile = f"odsgen compile - --target {target} --emit"
    converted = pipeline(opt, NEEDS_THE_ABI)
    assert converted == pipeline(f"{compile} mlir", NEEDS_THE_ABI)
    assert "no-builtin-exp" in converted
    assembly = pipeline(f"{compile} asm", NEEDS_THE_ABI)
    assert pipeline(f"{compile} asm", converted) == assembly
    assert pipeline(opt, converted) == converted


def test_opt_without_a_target_assumes_no_abi():
    converted = pipeline("odsgen opt --convert-to-llvm", NEEDS_THE_ABI)
    assert not re.search("signext|zeroext|no-builtin", converted)
