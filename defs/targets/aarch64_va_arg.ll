; As `va_arg.ll`, whose instruction LLVM does not have for Arm's ABI. There a list holds the next
; place on the stack, the ends of the saved integer and float registers, and an offset from each end.

define internal i64 @odsgen.va_arg(ptr %list, i8 %kind) {
  %is_float = icmp eq i8 %kind, 3
  %bank = zext i1 %is_float to i32
  %end_at = getelementptr {ptr, [2 x ptr], [2 x i32]}, ptr %list, i32 0, i32 1, i32 %bank
  %offset_at = getelementptr {ptr, [2 x ptr], [2 x i32]}, ptr %list, i32 0, i32 2, i32 %bank
  %offset = load i32, ptr %offset_at
  %is_saved = icmp slt i32 %offset, 0
  br i1 %is_saved, label %register, label %stack
register:
  %size = shl i32 8, %bank
  %next_offset = add i32 %offset, %size
  store i32 %next_offset, ptr %offset_at
  %end = load ptr, ptr %end_at
  %saved_at = getelementptr i8, ptr %end, i32 %offset
  %saved = load i64, ptr %saved_at
  ret i64 %saved
stack:
  %place = load ptr, ptr %list
  %next_place = getelementptr i64, ptr %place, i32 1
  store ptr %next_place, ptr %list
  %passed = load i64, ptr %place
  ret i64 %passed
}
