; Reads the registers that x86_target.ods names.

; A leaf or a subleaf past the last may hold anything, so it reads as 0.
define internal i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 %register) $attributes {
  %group = and i32 %leaf, u0x80000000
  %first = call { i32, i32, i32, i32 } asm "cpuid", "={eax},={ebx},={ecx},={edx},0,2"(i32 %group, i32 0)
  %last = extractvalue { i32, i32, i32, i32 } %first, 0
  %has.leaf = icmp ule i32 %leaf, %last
  %head = call { i32, i32, i32, i32 } asm "cpuid", "={eax},={ebx},={ecx},={edx},0,2"(i32 %leaf, i32 0)
  %last.subleaf = extractvalue { i32, i32, i32, i32 } %head, 0
  %has.subleaf = icmp ule i32 %subleaf, %last.subleaf
  %exists = and i1 %has.leaf, %has.subleaf
  %all = call { i32, i32, i32, i32 } asm "cpuid", "={eax},={ebx},={ecx},={edx},0,2"(i32 %leaf, i32 %subleaf)
  %slots = alloca { i32, i32, i32, i32 }
  store { i32, i32, i32, i32 } %all, ptr %slots
  %slot = getelementptr i32, ptr %slots, i32 %register
  %word = load i32, ptr %slot
  %wide = zext i32 %word to i64
  %result = select i1 %exists, i64 %wide, i64 0
  ret i64 %result
}

define internal i64 @odsgen.xcr0() $attributes {
  %flags = call i64 @odsgen.cpuid(i32 1, i32 0, i32 2)
  %flag = and i64 %flags, u0x8000000 ; OSXSAVE
  %enabled = icmp ne i64 %flag, 0
  br i1 %enabled, label %ask, label %none
ask:
  %word = call i32 asm sideeffect "xgetbv", "={eax},{ecx},~{edx}"(i32 0)
  %result = zext i32 %word to i64
  ret i64 %result
none:
  ret i64 0
}

define internal i64 @odsgen.cpuid_eax(i32 %leaf, i32 %subleaf) $attributes {
  %value = call i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 0)
  ret i64 %value
}

define internal i64 @odsgen.cpuid_ebx(i32 %leaf, i32 %subleaf) $attributes {
  %value = call i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 1)
  ret i64 %value
}

define internal i64 @odsgen.cpuid_ecx(i32 %leaf, i32 %subleaf) $attributes {
  %value = call i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 2)
  ret i64 %value
}

define internal i64 @odsgen.cpuid_edx(i32 %leaf, i32 %subleaf) $attributes {
  %value = call i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 3)
  ret i64 %value
}
