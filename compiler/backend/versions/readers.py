"""LLVM IR that reads the registers of `cpu_detection.ods`, with no run-time library."""

from __future__ import annotations

from odsgen.compiler.target import Target

_CPUID_REGISTERS = ("eax", "ebx", "ecx", "edx")
_CPUID = '{ i32, i32, i32, i32 } asm "cpuid", "={eax},={ebx},={ecx},={edx},0,2"'
_XSAVE_ENABLED = 1 << 27
# Far above the numbers of the versions' own metadata.
_FIRST_METADATA = 1 << 30

# A leaf or a subleaf past the last may hold anything.
_X86 = f"""
define internal i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 %register) ATTRIBUTES {{
  %group = and i32 %leaf, u0x80000000
  %first = call {_CPUID}(i32 %group, i32 0)
  %last = extractvalue {{ i32, i32, i32, i32 }} %first, 0
  %has.leaf = icmp ule i32 %leaf, %last
  %head = call {_CPUID}(i32 %leaf, i32 0)
  %last.subleaf = extractvalue {{ i32, i32, i32, i32 }} %head, 0
  %has.subleaf = icmp ule i32 %subleaf, %last.subleaf
  %exists = and i1 %has.leaf, %has.subleaf
  %all = call {_CPUID}(i32 %leaf, i32 %subleaf)
  %slots = alloca {{ i32, i32, i32, i32 }}
  store {{ i32, i32, i32, i32 }} %all, ptr %slots
  %slot = getelementptr i32, ptr %slots, i32 %register
  %word = load i32, ptr %slot
  %wide = zext i32 %word to i64
  %result = select i1 %exists, i64 %wide, i64 0
  ret i64 %result
}}

define internal i64 @odsgen.xcr0() ATTRIBUTES {{
  %flags = call i64 @odsgen.cpuid(i32 1, i32 0, i32 2)
  %flag = and i64 %flags, {_XSAVE_ENABLED}
  %enabled = icmp ne i64 %flag, 0
  br i1 %enabled, label %ask, label %none
ask:
  %word = call i32 asm sideeffect "xgetbv", "={{eax}},{{ecx}},~{{edx}}"(i32 0)
  %result = zext i32 %word to i64
  ret i64 %result
none:
  ret i64 0
}}
"""

# arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA). Without it, AMX raises SIGILL.
_TILES = """
define internal i64 @odsgen.tiles() ATTRIBUTES {
  %status = call i64 asm sideeffect "syscall", "={rax},0,{rdi},{rsi},~{rcx},~{r11},~{flags}"(i64 158, i64 u0x1023, i64 18)
  %granted = icmp eq i64 %status, 0
  %result = zext i1 %granted to i64
  ret i64 %result
}
"""

# riscv_hwprobe leaves the value 0 where the kernel lacks the call or the key. Vectors are
# bit 2 or 37 of key 4, unless prctl(PR_RISCV_V_GET_CONTROL) says that they are off.
_RISCV = """
define internal WORD @odsgen.system_call(WORD %number, WORD %first, WORD %second) ATTRIBUTES {
  %result = call WORD asm sideeffect "ecall", "={x10},{x17},0,{x11},{x12},{x13},{x14},~{memory}"(WORD %number, WORD %first, WORD %second, WORD 0, WORD 0, WORD 0)
  ret WORD %result
}

define internal i64 @odsgen.hwprobe(i64 %key) ATTRIBUTES {
  %pair = alloca [2 x i64]
  %value = getelementptr i64, ptr %pair, i32 1
  store i64 %key, ptr %pair
  store i64 0, ptr %value
  %address = ptrtoint ptr %pair to WORD
  call WORD @odsgen.system_call(WORD 258, WORD %address, WORD 1)
  %result = load i64, ptr %value
  ret i64 %result
}

define internal i64 @odsgen.vlenb(i1 %known) ATTRIBUTES {
  %extensions = call i64 @odsgen.hwprobe(i64 4)
  %vectors = and i64 %extensions, u0x2000000004
  %listed = icmp ne i64 %vectors, 0
  %control = call WORD @odsgen.system_call(WORD 167, WORD 70, WORD 0)
  %state = and WORD %control, u0x80000003
  %on = icmp ne WORD %state, 1
  %usable = and i1 %listed, %on
  %has = or i1 %known, %usable
  br i1 %has, label %ask, label %none
ask:
  %result = call i32 asm sideeffect "csrr $0, 0xC22", "=r"()
  %wide = zext i32 %result to i64
  ret i64 %wide
none:
  ret i64 0
}
"""


def reading(register: str, number: int, common: Target) -> tuple[str, list[str]]:
    """An instruction that gives the register as an i64, and the definitions that it needs."""
    match register.split():
        case ["xcr0"]:
            return "call i64 @odsgen.xcr0()", [_X86]
        case ["tiles"]:
            if "linux" in common.get("triple") and common.has("x86.64bit_mode"):
                return "call i64 @odsgen.tiles()", [_TILES]
            return "add i64 0, 1", []
        case [leaf, subleaf, name]:
            which = _CPUID_REGISTERS.index(name)
            call = f"@odsgen.cpuid(i32 u0x{int(leaf, 0):X}, i32 {subleaf}, i32 {which})"
            return f"call i64 {call}", [_X86]
        case ["hwprobe", key]:
            return f"call i64 @odsgen.hwprobe(i64 {key})", [_riscv(common)]
        case ["vlenb"]:
            known = int(common.has("riscv.zve32x"))
            return f"call i64 @odsgen.vlenb(i1 {known})", [_riscv(common)]
    name = f"!{_FIRST_METADATA + number}"
    call = f"call i64 @llvm.read_volatile_register.i64(metadata {name})"
    return call, [f'{name} = !{{!"{register}"}}']


def _riscv(common: Target) -> str:
    return _RISCV.replace("WORD", f"i{common.get('pointer_bits')}")
