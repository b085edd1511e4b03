; The guest's `printf`, which sends what the parent asks for. `printf.py` is the other side, and
; names the requests. A template, like `guest.ll`.

define weak signext i32 @printf(ptr %format, ...) {
entry:
  %list = alloca [4 x i64], align 16
  %cell = alloca i64
  call void @llvm.va_start(ptr %list)
  %address = ptrtoint ptr %format to $word
  call void @odsgen.tell($word $PRINT, $word %address)
  br label %next
next:
  call void @odsgen.move($word $read, $word 0, ptr %cell, $word 8)
  %kind = load i8, ptr %cell
  %request = load i64, ptr %cell
  %operand = lshr i64 %request, 8
  switch i8 %kind, label %argument [i8 0, label %done  i8 4, label %text]
argument:
  %bits = call i64 @odsgen.va_arg(ptr %list, i8 %kind)
  store i64 %bits, ptr %cell
  call void @odsgen.move($word $write, $word 0, ptr %cell, $word 8)
  br label %next
text:
  %text_at = inttoptr i64 %operand to ptr
  %length = call $word @strlen(ptr %text_at)
  call void @odsgen.tell($word $DONE, $word %length)
  call void @odsgen.move($word $write, $word 0, ptr %text_at, $word %length)
  br label %next
done:
  %count = trunc i64 %operand to i32
  ret i32 %count
}
