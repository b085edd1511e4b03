; arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA). Without it, AMX raises SIGILL.
define internal i64 @odsgen.tiles() $attributes {
  %status = call i64 asm sideeffect "syscall", "={rax},0,{rdi},{rsi},~{rcx},~{r11},~{flags}"(i64 158, i64 u0x1023, i64 18)
  %granted = icmp eq i64 %status, 0
  %result = zext i1 %granted to i64
  ret i64 %result
}
