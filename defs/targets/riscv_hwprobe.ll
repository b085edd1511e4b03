; Reads the registers that riscv_target.ods names.
;
; riscv_hwprobe leaves the value 0 where the kernel lacks the call or the key. Vectors are
; bit 2 or 37 of key 4, unless prctl(PR_RISCV_V_GET_CONTROL) says that they are off.

define internal $word @odsgen.system_call($word %number, $word %first, $word %second) $attributes {
  %result = call $word asm sideeffect "ecall", "={x10},{x17},0,{x11},{x12},{x13},{x14},~{memory}"($word %number, $word %first, $word %second, $word 0, $word 0, $word 0)
  ret $word %result
}

define internal i64 @odsgen.hwprobe(i32 %number) $attributes {
  %key = zext i32 %number to i64
  %pair = alloca [2 x i64]
  %value = getelementptr i64, ptr %pair, i32 1
  store i64 %key, ptr %pair
  store i64 0, ptr %value
  %address = ptrtoint ptr %pair to $word
  call $word @odsgen.system_call($word 258, $word %address, $word 1)
  %result = load i64, ptr %value
  ret i64 %result
}

define internal i64 @odsgen.vlenb() $attributes {
  %known = load i1, ptr @odsgen.baseline_has_vectors
  %extensions = call i64 @odsgen.hwprobe(i32 4)
  %vectors = and i64 %extensions, u0x2000000004
  %listed = icmp ne i64 %vectors, 0
  %control = call $word @odsgen.system_call($word 167, $word 70, $word 0)
  %state = and $word %control, u0x80000003
  %on = icmp ne $word %state, 1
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
