; The bits of the next variadic argument, which is an `int` (1), a `long long` (2) or a `double` (3).

define internal i64 @odsgen.va_arg(ptr %list, i8 %kind) {
  switch i8 %kind, label %int [i8 2, label %long  i8 3, label %double]
int:
  %narrow = va_arg ptr %list, i32
  %widened = zext i32 %narrow to i64
  ret i64 %widened
long:
  %wide = va_arg ptr %list, i64
  ret i64 %wide
double:
  %real = va_arg ptr %list, double
  %bits = bitcast double %real to i64
  ret i64 %bits
}
